//! The referee's cost a turn and a match. Whatever is compared is measured by turns, so that drift hits both alike.

use crate::floor::{self, Pipes};
use crate::workspace::{RANDOM_TWICE, Workspace, median};

/// Turns a second, measured one straight after the other.
struct Rates {
    tuned: f64,
    floor: f64,
    referee: f64,
}

/// One long match for each worker.
pub fn write_turns_cup(workspace: &Workspace, concurrency: usize) {
    workspace.write("cup.toml", &format!("games = 1000\nrounds = {concurrency}\n{RANDOM_TWICE}"));
}

/// A whole tournament, from its start to its leaderboard, against the floor. Only shots count as turns.
pub fn turns() {
    let workspace = Workspace::new();
    println!("concurrency  floor/s  referee/s  ratio (least to most)  tuned/s  ratio");
    for concurrency in [1, 2] {
        write_turns_cup(&workspace, concurrency);
        let measure = |_| Rates {
            tuned: floor::turns_a_second(Pipes::Tuned, concurrency, 185_000),
            floor: floor::turns_a_second(Pipes::Plain, concurrency, 185_000),
            referee: workspace.play(&format!("-j {concurrency}")).turns_a_second(),
        };
        let samples: Vec<Rates> = (0..21).map(measure).collect();
        let tuned = median(samples.iter().map(|rates| rates.tuned));
        let floor = median(samples.iter().map(|rates| rates.floor));
        let referee = median(samples.iter().map(|rates| rates.referee));
        let of_tuned = median(samples.iter().map(|rates| 100.0 * rates.referee / rates.tuned));

        let of_floor = samples.iter().map(|rates| 100.0 * rates.referee / rates.floor);
        let least = of_floor.clone().fold(f64::MAX, f64::min);
        let most = of_floor.clone().fold(0.0, f64::max);
        let ratio = format!("{:.0}% ({least:.0} to {most:.0})", median(of_floor));
        println!("{concurrency:>11}  {floor:>7.0}  {referee:>9.0}  {ratio:>21}  {tuned:>7.0}  {of_tuned:>4.0}%");
    }
}

/// Matches of one tiny game, one at a time: starting two builtins, and ending them.
pub fn start() {
    const MATCHES: f64 = 500.0;
    let workspace = Workspace::new();
    let rules = "rules = { rows = 2, columns = 2, ships = [1] }";
    workspace.write("cup.toml", &format!("games = 1\nrounds = {MATCHES}\n{rules}\n{RANDOM_TWICE}"));
    for flags in ["", "--sandbox"] {
        let seconds = median((0..5).map(|_| workspace.play(&format!("-j 1 {flags}")).seconds));
        println!("{:.2} ms a match {flags}", seconds * 1e3 / MATCHES);
    }
}

struct StarterSpeed {
    start_ms: f64,
    turns_a_second: f64,
}

impl StarterSpeed {
    /// A match of one game is taken off a longer one, which leaves the start out of the turns.
    fn measure(workspace: &Workspace, games: u32, flags: &str) -> StarterSpeed {
        let play = |games: u32| workspace.play(&format!("-j 1 --no-build --games {games} {flags}"));
        let short = play(1);
        let long = play(games);
        let turns_a_second = (long.shots - short.shots) / (long.seconds - short.seconds);
        StarterSpeed { start_ms: short.seconds * 1e3, turns_a_second }
    }
}

struct StarterSample {
    floor: f64,
    open: StarterSpeed,
    confined: StarterSpeed,
}

/// Each starter against itself.
pub fn starters() {
    println!("starter     start ms  turns/s  of floor  sandboxed start ms  sandbox's cost a turn");
    for (language, games) in [("c", 600), ("rust", 500), ("java", 500), ("javascript", 200), ("python", 100)] {
        let workspace = Workspace::new();
        workspace.run(&format!("new {language} bot"));
        workspace.write("cup.toml", "seed = 1\nbot = [{ name = 'a', dir = 'bot' }, { name = 'b', dir = 'bot' }]");
        workspace.run("tournament cup.toml --dry-run");
        let measure = |_| StarterSample {
            floor: floor::turns_a_second(Pipes::Plain, 1, 50_000),
            open: StarterSpeed::measure(&workspace, games, ""),
            confined: StarterSpeed::measure(&workspace, games, "--sandbox"),
        };
        let samples: Vec<StarterSample> = (0..11).map(measure).collect();
        let median_of = |figure: fn(&StarterSample) -> f64| median(samples.iter().map(figure));
        let start = median_of(|sample| sample.open.start_ms);
        let turns = median_of(|sample| sample.open.turns_a_second);
        let share = median_of(|sample| 100.0 * sample.open.turns_a_second / sample.floor);
        let confined_start = median_of(|sample| sample.confined.start_ms);
        let cost = median_of(|sample| 100.0 * (sample.open.turns_a_second / sample.confined.turns_a_second - 1.0));
        println!("{language:<10}  {start:>8.0}  {turns:>7.0}  {share:>7.0}%  {confined_start:>18.0}  {cost:>+20.1}%");
    }
}
