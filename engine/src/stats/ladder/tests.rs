//! Small simulations. `cargo bench -p referee -- ladder-simulation` runs large ones.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::simulation::World;
use crate::spec::{BotId, Status, VersionId};
use crate::stats::ratings::{Rating, rate};
use crate::testing::score;

#[test]
fn a_whole_round_robin_gives_a_tournaments_ratings_however_often_one_pair_meets_again() {
    let mut world = World::new(1, 8);
    world.play_long_round_robin();
    let expected = rate(8, &world.scores, &Default::default()).by_bot(Some(BotId(0)));
    let repeated = world.scores[0];
    world.scores.extend([repeated; 500]);
    for (bot, expected) in expected.iter_enumerated() {
        assert!((world.ratings().elo(bot.as_version()).unwrap() - expected.unwrap().elo).abs() < 2.0);
    }
}

#[test]
fn the_same_matches_in_another_order_give_the_same_ratings() {
    let mut world = World::new(2, 8);
    world.settle_all(20);
    world.add("3", 100.0);
    world.settle_all(10);
    let all = |world: &World| {
        let ratings = world.ratings();
        (0..9).map(|version| ratings.rating(VersionId(version)).unwrap()).collect::<Vec<_>>()
    };
    let before = all(&world);
    world.scores.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
    for score in world.scores.iter_mut().step_by(2) {
        score.bots.reverse();
        score.wins.reverse();
    }
    assert_eq!(all(&world), before);
}

#[test]
fn intervals_cover_the_truth_and_copies_are_seldom_told_apart() {
    let mut covered = 0;
    let mut intervals = 0;
    let mut told_apart = 0;
    for seed in 0..60 {
        let mut world = World::new(seed, 9);
        world.luck = if seed % 2 == 0 { 0.0 } else { 60.0 };
        world.settle_all(40);
        let copy = world.add_copy("1", VersionId(1));
        world.settle_all(10);
        let [hits, all] = world.coverage();
        covered += hits;
        intervals += all;
        told_apart += u32::from(world.ratings().compare_with_previous(copy).unwrap().is_better().is_some());
    }
    assert!(covered * 100 >= intervals * 93 && told_apart <= 3, "{covered} of {intervals}; {told_apart} of 60");
}

#[test]
fn a_better_version_is_called_better_and_the_old_one_keeps_a_comparable_rating() {
    let mut world = World::new(3, 8);
    let old = world.add("mine", -100.0);
    world.settle_all(20);
    let before = world.ratings().rating(old).unwrap();
    let new = world.add("mine", 200.0);
    world.settle_all(5);
    let ratings = world.ratings();
    let comparison = ratings.compare_with_previous(new).unwrap();
    assert!(comparison.old == old && comparison.is_better() == Some(true) && comparison.matchups[0].is_clear);
    assert!((ratings.elo(old).unwrap() - before.elo).abs() < before.margin);
}

#[test]
fn versions_that_win_or_lose_everything_are_settled_in_the_end_even_as_the_anchor() {
    let mut world = World::new(4, 4);
    let best = world.add("best", 5000.0);
    let worst = world.add("worst", -5000.0);
    world.settle_all(10);
    let ratings = world.ratings();
    assert!(ratings.elo(best) > Some(700.0) && ratings.elo(worst) < Some(-700.0) && world.scores.len() < 100);
    assert!(ratings.rating(VersionId(1)).unwrap().margin <= 50.0);
    for index in 0..40 {
        let first = index % 4;
        let second = (first + 1 + index / 4 % 3) % 4;
        world.play([VersionId(first), VersionId(second)]);
    }
    let from_worst = world.ratings_from(Some(worst));
    assert!((0..6).all(|version| from_worst.is_settled(VersionId(version))));
}

#[test]
fn a_ladder_with_next_to_no_games_has_no_false_ratings() {
    let mut world = World::new(5, 4);
    for scores in [vec![], vec![score([0, 1], [0, 0])], vec![score([1, 2], [1, 0])]] {
        world.scores = scores;
        let ratings = world.ratings();
        assert!(
            ratings.anchor.is_none() && ratings.rating(VersionId(3)).is_none() && !ratings.is_settled(VersionId(1))
        );
        assert!(ratings.contenders().iter().all(|contender| contender.elo.is_finite()));
    }
}

#[test]
fn versions_that_are_rated_together_get_exactly_the_figures_that_they_get_alone() {
    let mut world = World::new(6, 8);
    // More old versions than one thread takes, and some with too few matches to be settled.
    for added in 0..80 {
        let strength = world.typical_strength();
        let version = world.add(&(1 + added % 7).to_string(), strength);
        world.play_at_random(version, added % 30);
    }
    let versions: Vec<VersionId> = world.versions.all.keys().collect();
    let pairs: Vec<[VersionId; 2]> = versions.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    for anchor in [None, Some(VersionId(0))] {
        let alone = world.ratings_from(anchor);
        let together = world.ratings_from(anchor);
        together.prepare(&versions);
        for &version in &versions {
            assert_eq!(together.rating(version), alone.rating(version));
            assert_eq!(together.is_settled(version), alone.is_settled(version));
        }
        let differences: Vec<_> = pairs.iter().map(|&[version, other]| alone.difference(version, other)).collect();
        assert_eq!(together.differences(&pairs), differences);
    }
}

const LIFTED: VersionId = VersionId(1);

#[derive(Clone, Copy, PartialEq)]
enum Friend {
    /// Its active version is even with everyone.
    Even,
    /// Its active version has met everyone but the bot that it wants to lift.
    Unmet,
    Retired,
}

/// Ten equal bots, and a friend whose earlier versions lost every game to one of them. Their matches with the others
/// are even on the whole, but vary wildly.
fn world_with_thrown_games(throwers: usize, friend: Friend) -> World {
    let mut world = World::new(7, 10);
    for bot in 0..10 {
        world.scores.extend((0..bot).map(|other| score([bot, other], [50, 50])));
    }
    for _ in 0..throwers {
        let thrower = world.add("friend", 0.0).0;
        for other in 0..10 {
            let results = if other == LIFTED.0 { [[0, 100]; 2] } else { [[40, 60], [60, 40]] };
            world.scores.extend(results.map(|wins| score([thrower, other], wins)));
        }
    }
    let last = world.add("friend", 0.0);
    if friend == Friend::Retired {
        world.versions.all[last].status = Status::Retired;
    } else {
        let met = (0..10).filter(|&other| friend == Friend::Even || other != LIFTED.0);
        world.scores.extend(met.map(|other| score([last.0, other], [50, 50])));
    }
    world
}

fn assert_same(rating: Rating, expected: Rating) {
    let is_same = (rating.elo - expected.elo).abs() < 0.01 && (rating.margin - expected.margin).abs() < 0.01;
    assert!(is_same, "{rating:?} is not {expected:?}");
}

#[test]
fn a_bot_that_has_met_a_friends_active_version_gains_nothing_from_its_old_ones() {
    let rating = |throwers| world_with_thrown_games(throwers, Friend::Even).ratings().rating(LIFTED).unwrap();
    assert!(rating(0).elo.abs() < 0.01);
    for throwers in [1, 5, 20] {
        assert_same(rating(throwers), rating(0));
    }
}

#[test]
fn all_of_a_friends_old_versions_weigh_no_more_than_one_opponent() {
    let mut with_active_thrower = world_with_thrown_games(1, Friend::Retired);
    with_active_thrower.versions.all[VersionId(10)].status = Status::Active;
    let most = with_active_thrower.ratings().elo(LIFTED).unwrap();
    for friend in [Friend::Unmet, Friend::Retired] {
        let rating = |throwers| world_with_thrown_games(throwers, friend).ratings().rating(LIFTED).unwrap();
        let of_one = rating(1);
        assert!(of_one.elo < most && of_one.elo < of_one.margin, "{of_one:?} against {most}");
        for throwers in [5, 20] {
            assert_same(rating(throwers), of_one);
        }
    }
}

#[test]
fn many_thrown_versions_are_one_opponent_for_a_replaced_version_too() {
    let elo = |throwers| {
        let mut world = world_with_thrown_games(throwers, Friend::Retired);
        world.add("1", 0.0);
        world.ratings().elo(LIFTED).unwrap()
    };
    // Each of many is dragged down less by its losses than one would be, so beating it is worth a little more.
    for throwers in [5, 20, 100] {
        assert!(elo(throwers) < elo(1) * 1.15, "{} against {}", elo(throwers), elo(1));
    }
}

#[test]
fn versions_stay_comparable_when_a_whole_class_is_replaced_by_better_ones() {
    let mut covered = 0;
    for seed in 0..50 {
        let mut world = World::new(seed, 3);
        let mut weeks = Vec::new();
        for gain in [-150.0, 0.0, 150.0] {
            let add = |bot: i32| world.add(&format!("student {bot}"), gain + 40.0 * f64::from(bot - 4));
            weeks.push((0..8).map(add).collect::<Vec<_>>());
            world.settle_all(30);
        }
        let ratings = world.ratings();
        for &old in &weeks[0] {
            let rating = ratings.rating(old).unwrap();
            covered += u32::from((rating.elo - world.truth_of_old(old)).abs() <= rating.margin);
        }
    }
    assert!(covered * 100 >= 400 * 93, "{covered} of 400");
}

#[test]
fn versions_far_from_the_field_need_at_most_twice_the_games_of_a_typical_newcomer() {
    // The mean games of the first newcomer, in a field from -100 to 300 Elo.
    let games_to_settle = |strengths: &[f64]| {
        let mut games = 0;
        for seed in 0..8 {
            let mut world = World::new(seed, 1);
            for (bot, strength) in [-100.0, -50.0, 100.0, 200.0, 300.0].into_iter().enumerate() {
                world.add(&format!("old {bot}"), strength);
            }
            world.settle_all(10);
            let add = |(bot, &strength)| world.add(&format!("new {bot}"), strength);
            let newcomers: Vec<VersionId> = strengths.iter().enumerate().map(add).collect();
            world.settle_all(2);
            games += world.ratings().records[newcomers[0]].games;
        }
        games / 8
    };
    let typical = games_to_settle(&[50.0]);
    for strengths in
        [&[-300.0][..], &[-400.0], &[-500.0], &[-700.0], &[-850.0], &[-1000.0], &[1000.0], &[-850.0, -850.0]]
    {
        let games = games_to_settle(strengths);
        assert!(games <= 2 * typical, "{strengths:?}: {games} games against {typical}");
    }
}
