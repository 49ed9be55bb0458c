//! The figures in `docs/speed.md` and `docs/clock.md`: `cargo bench -p referee -- NAME`. Use an idle machine.
#![allow(clippy::print_stdout, clippy::unwrap_used)]

mod against;
mod clock;
mod course;
mod floor;
mod intake;
mod ladder;
mod ladder_simulation;
mod large_field;
mod review;
#[cfg(target_os = "linux")]
mod rush;
mod scale;
mod site;
mod speed;
#[cfg(target_os = "linux")]
mod unpacking;
mod workers;
mod workspace;

const BENCHMARKS: &[(&str, fn())] = &[
    ("turns", speed::turns),
    ("start", speed::start),
    ("starters", speed::starters),
    ("clock", clock::under_load),
    ("games-tenth", || scale::games(100_000)),
    ("games-full", || scale::games(1_000_000)),
    ("intake", intake::classes),
    #[cfg(target_os = "linux")]
    ("unpacking-tenth", || unpacking::compare(10)),
    #[cfg(target_os = "linux")]
    ("unpacking-full", || unpacking::compare(100)),
    ("ladder-first", ladder::first_settling),
    ("ladder-tenth", || ladder::at_scale(20)),
    ("ladder-full", || ladder::at_scale(200)),
    ("ladder-simulation", ladder_simulation::run),
    ("course-tenth", || course::marks_and_staff_page(100)),
    ("course-full", || course::marks_and_staff_page(1000)),
    ("site", site::under_load),
    #[cfg(target_os = "linux")]
    ("rush-tenth", || rush::Rush { entrants: 20, seconds: 12, build_ms: 4000 }.compare()),
    #[cfg(target_os = "linux")]
    ("rush", || rush::Rush { entrants: 100, seconds: 120, build_ms: 20_000 }.compare()),
    ("review", review::thousand_games),
    ("worker", workers::one_local_worker),
    ("workers-500", workers::five_hundred_slots),
    ("knockout", scale::knockout),
    ("bots-tenth", || scale::bots(100)),
    ("bots-full", || scale::bots(1000)),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        // This program is also each process that a benchmark needs.
        ["as-echo"] => floor::echo(),
        #[cfg(target_os = "linux")]
        ["as-intake", archive] => unpacking::take_in(archive),
        ["as-worker", ..] => workers::simulate(),
        ["as-load"] => clock::load(),
        ["as-bot", manner, micros] => clock::bot(manner, micros.parse().unwrap()),
        ["against"] => panic!("write: against /path/to/older/referee [MEASUREMENT]"),
        ["against", older] => against::run(older, None),
        ["against", older, measurement] => against::run(older, Some(measurement)),
        [] => speed::turns(),
        ref names => {
            for name in names {
                run(name);
            }
        }
    }
}

fn run(name: &str) {
    let Some((_, benchmark)) = BENCHMARKS.iter().find(|(known, _)| *known == name) else {
        let known: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        panic!("choose among {known:?}, or `against PATH`");
    };
    benchmark();
}
