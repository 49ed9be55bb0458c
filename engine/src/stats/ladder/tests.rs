//! Small simulations. `cargo bench -p referee -- ladder-simulation` runs large ones.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::placing::LadderRatings;
use super::simulation::World;
use crate::stats::ratings::rate;
use crate::testing::score;

#[test]
fn a_whole_round_robin_gives_a_tournaments_ratings_however_often_one_pair_meets_again() {
    let mut world = World::new(1, 8);
    world.settle();
    let expected = rate(8, &world.scores).by_bot(Some(0));
    let repeated = world.scores[0];
    world.scores.extend([repeated; 500]);
    for (version, expected) in expected.into_iter().enumerate() {
        assert!((world.ratings().elo(version).unwrap() - expected.unwrap().elo).abs() < 2.0);
    }
}

#[test]
fn the_same_matches_in_another_order_give_the_same_ratings() {
    let mut world = World::new(2, 8);
    world.place_all(20);
    world.add("3", 100.0);
    world.place_all(10);
    let all = |world: &World| Vec::from_iter((0..9).map(|version| world.ratings().rating(version).unwrap()));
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
    let (mut covered, mut intervals, mut told_apart) = (0, 0, 0);
    for seed in 0..60 {
        let mut world = World::new(seed, 9);
        world.luck = if seed % 2 == 0 { 0.0 } else { 60.0 };
        world.place_all(40);
        let copy = world.add_copy("1", 1);
        world.place_all(10);
        let [hits, all] = world.coverage();
        (covered, intervals) = (covered + hits, intervals + all);
        told_apart += u32::from(world.ratings().compare_with_previous(copy).unwrap().is_better().is_some());
    }
    assert!(covered * 100 >= intervals * 93 && told_apart <= 3, "{covered} of {intervals}; {told_apart} of 60");
}

#[test]
fn a_better_version_is_called_better_and_the_old_one_keeps_a_comparable_rating() {
    let mut world = World::new(3, 8);
    let old = world.add("mine", -100.0);
    world.place_all(20);
    let before = world.ratings().rating(old).unwrap();
    let new = world.add("mine", 200.0);
    world.place_all(5);
    let (ratings, comparison) = (world.ratings(), world.ratings().compare_with_previous(new).unwrap());
    assert!(comparison.old == old && comparison.is_better() == Some(true) && comparison.matchups[0].is_clear);
    assert!((ratings.elo(old).unwrap() - before.elo).abs() < before.margin);
}

#[test]
fn versions_that_win_or_lose_everything_are_placed_in_the_end_even_as_the_anchor() {
    let mut world = World::new(4, 4);
    let [best, worst] = [("best", 5000.0), ("worst", -5000.0)].map(|(bot, strength)| world.add(bot, strength));
    world.place_all(10);
    let ratings = world.ratings();
    assert!(ratings.elo(best) > Some(700.0) && ratings.elo(worst) < Some(-700.0) && world.scores.len() < 100);
    assert!(ratings.rating(1).unwrap().margin <= 50.0);
    (0..40).for_each(|index| world.play([index % 4, (index / 4 % 3 + index % 4 + 1) % 4]));
    let from_worst = LadderRatings::new(&world.ladder, &world.scores, Some(worst));
    assert!((0..6).all(|version| from_worst.is_placed(version)));
}

#[test]
fn a_ladder_with_next_to_no_games_has_no_false_ratings() {
    let world = World::new(5, 4);
    for scores in [vec![], vec![score([0, 1], [0, 0])], vec![score([1, 2], [1, 0])]] {
        let ratings = LadderRatings::new(&world.ladder, &scores, Some(0));
        assert!(ratings.anchor.is_none() && ratings.rating(3).is_none() && !ratings.is_placed(1));
        assert!(ratings.contenders().iter().all(|contender| contender.elo.is_finite()));
    }
}
