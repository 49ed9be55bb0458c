//! How well a ladder rates and pairs 50 bots whose true chances are known. It is seeded, and times nothing.

use referee_engine::stats::simulation::World;

const BOTS: usize = 50;
const NEWCOMERS: u64 = 600;
const LADDERS: u64 = 300;
/// The width of the intervals was chosen on lower seeds.
const FIRST_SEED: u64 = 1000;

pub fn run() {
    for (kind, is_best) in [("typical", false), ("the new best", true)] {
        let ([ladder, _], [random, plain]) = (games_to_place(is_best, false, 16), games_to_place(is_best, true, 70));
        let [of_random, of_plain] = [random, plain].map(|games| 100.0 * ladder / games);
        println!(
            "{kind}: {ladder:.0} games; paired at random {random:.0} ({of_random:.0}%), and plainly rated {plain:.0} ({of_plain:.0}%)"
        );
    }
    for luck in [0.0, 60.0] {
        let (mut covered, mut intervals, mut told_apart, mut games) = (0, 0, [0, 0], 0);
        for seed in FIRST_SEED..FIRST_SEED + LADDERS {
            let mut world = World::new(seed, BOTS);
            world.luck = luck;
            world.place_all(25);
            games += 100 * world.scores.len();
            for bot in 10..20 {
                let strength = world.typical_strength();
                world.add(&bot.to_string(), strength);
            }
            let copies = [(1, world.add_copy("twin", 1)), (2, world.add_copy("2", 2))];
            world.place_all(5);
            let ([hits, all], ratings) = (world.coverage(), world.ratings());
            (covered, intervals) = (covered + hits, intervals + all);
            for ((original, copy), count) in copies.into_iter().zip(&mut told_apart) {
                let lead = ratings.difference(copy, original).unwrap();
                *count += u32::from(lead.elo.abs() > lead.margin);
            }
        }
        let [twins, versions] = told_apart.map(|count| 100.0 * f64::from(count) / LADDERS as f64);
        let (coverage, games) = (100.0 * covered as f64 / intervals as f64, games as u64 / LADDERS);
        println!(
            "luck {luck}: {games} games place all; {coverage:.1}% covered; told apart: {twins}% of twins, {versions}% of versions"
        );
    }
}

/// The games after which the newcomers' ratings are within 25 Elo of the truth, as a root mean square:
/// as a ladder rates them, and as a tournament would.
fn games_to_place(is_best: bool, at_random: bool, matches: usize) -> [f64; 2] {
    let newcomer = |seed| {
        let mut world = World::new(seed, BOTS);
        world.settle();
        let strength = if is_best { world.best_strength() + 100.0 } else { world.typical_strength() };
        world.add("new", strength);
        world.errors_of_newcomer(matches, at_random)
    };
    let errors = Vec::from_iter((0..NEWCOMERS).map(newcomer));
    [0, 1].map(|method| {
        let square = |played: usize| errors.iter().map(|it| it[played][method].powi(2)).sum::<f64>() / NEWCOMERS as f64;
        let Some(reached) = (1..matches).find(|&played| square(played) <= 625.0) else { return f64::INFINITY };
        100.0 * (reached as f64 + (square(reached - 1) - 625.0) / (square(reached - 1) - square(reached)))
    })
}
