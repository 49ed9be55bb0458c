//! The figures in `docs/speed.md` and `docs/clock.md`: `cargo bench -p referee -- NAME`. Use an idle machine.
#![allow(clippy::print_stdout, clippy::unwrap_used)]

mod clock;
mod floor;
mod intake;
mod ladder;
mod ladder_simulation;
mod scale;
mod site;
mod speed;
mod workspace;

const BENCHMARKS: &[(&str, fn())] = &[
    ("turns", speed::turns),
    ("start", speed::start),
    ("starters", speed::starters),
    ("clock", clock::under_load),
    ("games-tenth", || scale::games(100_000)),
    ("games-full", || scale::games(1_000_000)),
    ("intake", intake::classes),
    ("ladder-first", ladder::first_placing),
    ("ladder-tenth", || ladder::at_scale(20)),
    ("ladder-full", || ladder::at_scale(200)),
    ("ladder-simulation", ladder_simulation::run),
    ("site", site::under_load),
    ("knockout", scale::knockout),
    ("bots-tenth", || scale::bots(100)),
    ("bots-full", || scale::bots(1000)),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        // This program is also each process that a benchmark needs.
        ["as-echo"] => floor::echo(),
        ["as-load"] => clock::load(),
        ["as-bot", manner, micros] => clock::bot(manner, micros.parse().unwrap()),
        [] => speed::turns(),
        ref names => names.iter().for_each(|name| run(name)),
    }
}

fn run(name: &str) {
    let known: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    let found = BENCHMARKS.iter().find(|(known, _)| *known == name);
    found.unwrap_or_else(|| panic!("choose among {known:?}")).1();
}
