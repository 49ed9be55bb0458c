//! Fits the weights of `admiral`'s search, and prints them after each round, as they stand in `search.rs`.
//!
//! `cargo run --release -p referee-bots --features tuning --example fit_weights -- ROUNDS GAMES [--afresh]`
#![expect(clippy::print_stdout)]

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (rounds, games, afresh) = match &arguments[..] {
        [rounds, games] => (rounds, games, false),
        [rounds, games, flag] if flag == "--afresh" => (rounds, games, true),
        _ => return Err("give the number of rounds, the games in each, and perhaps --afresh".into()),
    };
    referee_bots::fit_weights(rounds.parse()?, games.parse()?, afresh, |weights| println!("{weights}"));
    Ok(())
}
