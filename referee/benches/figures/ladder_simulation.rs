//! How well a ladder rates and pairs 50 bots whose true chances are known. It is seeded, and times nothing.

use referee_engine::spec::VersionId;
use referee_engine::stats::simulation::World;

const BOTS: usize = 50;
const NEWCOMERS: u64 = 600;
const LADDERS: u64 = 300;
/// The width of the intervals was chosen on lower seeds.
const FIRST_SEED: u64 = 1000;
/// The mean square of an error of 25 Elo.
const GOOD_ENOUGH: f64 = 25.0 * 25.0;

pub fn run() {
    for (kind, is_best) in [("typical", false), ("the new best", true)] {
        let [ladder, _] = games_to_settle(is_best, false, 16);
        let [random, plain] = games_to_settle(is_best, true, 70);
        let of_random = 100.0 * ladder / random;
        let of_plain = 100.0 * ladder / plain;
        println!(
            "{kind}: {ladder:.0} games; paired at random {random:.0} ({of_random:.0}%), and plainly rated {plain:.0} ({of_plain:.0}%)"
        );
    }
    for luck in [0.0, 60.0] {
        whole_ladders(luck);
    }
}

/// How often the intervals hold the truth, and how often a copy of a version is told apart from it.
fn whole_ladders(luck: f64) {
    let mut games = 0;
    let mut covered = 0;
    let mut intervals = 0;
    let mut twins_told_apart = 0;
    let mut versions_told_apart = 0;
    for seed in FIRST_SEED..FIRST_SEED + LADDERS {
        let mut world = World::new(seed, BOTS);
        world.luck = luck;
        world.settle_all(25);
        games += 100 * world.scores.len() as u64;
        for bot in 10..20 {
            let strength = world.typical_strength();
            world.add(&bot.to_string(), strength);
        }
        let twin = world.add_copy("twin", VersionId(1));
        let next_version = world.add_copy("2", VersionId(2));
        world.settle_all(5);

        let [hits, all] = world.coverage();
        covered += hits;
        intervals += all;
        let ratings = world.ratings();
        let are_told_apart = |copy, original| {
            let lead = ratings.difference(copy, original).unwrap();
            lead.elo.abs() > lead.margin
        };
        twins_told_apart += u32::from(are_told_apart(twin, VersionId(1)));
        versions_told_apart += u32::from(are_told_apart(next_version, VersionId(2)));
    }
    let twins = 100.0 * f64::from(twins_told_apart) / LADDERS as f64;
    let versions = 100.0 * f64::from(versions_told_apart) / LADDERS as f64;
    let coverage = 100.0 * covered as f64 / intervals as f64;
    let games = games / LADDERS;
    println!(
        "luck {luck}: {games} games place all; {coverage:.1}% covered; told apart: {twins}% of twins, {versions}% of versions"
    );
}

/// The games after which the newcomers' ratings are within 25 Elo of the truth, as a root mean square:
/// as a ladder rates them, and as a tournament would.
fn games_to_settle(is_best: bool, at_random: bool, matches: usize) -> [f64; 2] {
    let errors_of_newcomer = |seed| {
        let mut world = World::new(seed, BOTS);
        world.play_long_round_robin();
        let strength = if is_best { world.best_strength() + 100.0 } else { world.typical_strength() };
        world.add("new", strength);
        world.errors_of_newcomer(matches, at_random)
    };
    let newcomers: Vec<_> = (0..NEWCOMERS).map(errors_of_newcomer).collect();
    [0, 1].map(|method| {
        let mean_square = |played: usize| {
            newcomers.iter().map(|errors| errors[played][method].powi(2)).sum::<f64>() / NEWCOMERS as f64
        };
        let Some(reached) = (1..matches).find(|&played| mean_square(played) <= GOOD_ENOUGH) else {
            return f64::INFINITY;
        };
        let before = mean_square(reached - 1);
        let part_of_a_match = (before - GOOD_ENOUGH) / (before - mean_square(reached));
        100.0 * (reached as f64 + part_of_a_match)
    })
}
