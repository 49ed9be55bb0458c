//! Small simulations. `cargo bench -p referee -- ladder-simulation` runs large ones.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::simulation::World;
use crate::spec::{BotId, VersionId};
use crate::stats::ratings::rate;
use crate::testing::score;

#[test]
fn a_whole_round_robin_gives_a_tournaments_ratings_however_often_one_pair_meets_again() {
    let mut world = World::new(1, 8);
    world.play_long_round_robin();
    let expected = rate(8, &world.scores).by_bot(Some(BotId(0)));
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
