//! What every schedule promises, and what each promises of its own, over generated fields and results.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use referee_game::Preset;

use super::knockout::{Bracket, MAX_FURTHER_GAMES};
use super::matches::{max_further_games, needs_further_game, pending, total_matches};
use super::swiss;
use super::types::Finished;
use crate::record::{Fixture, MatchScore};
use crate::spec::{BotId, BotSpec, Kind, Lineup, MatchId, Mode, Run, Schedule, ScheduleKind};
use crate::testing;

const GAMES: u32 = 2;

/// A tournament of bots that are named by their numbers.
fn tournament(bots: usize, schedule: Schedule) -> Run {
    let bots = (0..bots).map(|bot| BotSpec::new(bot.to_string().into(), Kind::Builtin("random".into())));
    let mut run = testing::run(&Preset::Classic.draft(10, 10).validate().unwrap());
    run.conditions.games = GAMES;
    run.lineup = Lineup::of(bots.collect());
    run.mode = Mode::Tournament(schedule);
    run
}

fn swiss_of(bots: usize, stages: u32) -> Run {
    tournament(bots, Schedule::Swiss { stages: Some(stages) })
}

fn gauntlet_of(bots: usize, rounds: u32, panel: impl IntoIterator<Item = usize>) -> Run {
    let panel = panel.into_iter().map(|bot| bot.to_string().into()).collect();
    tournament(bots, Schedule::Gauntlet { rounds, panel, shard: None })
}

/// A result that follows from `luck` and the fixture alone. Now and then both bots lose a game.
fn by_luck(run: &Run, luck: u64) -> impl Fn(&Fixture) -> MatchScore {
    move |fixture| {
        let mut rng = ChaCha8Rng::seed_from_u64(luck ^ fixture.id.0);
        let mut wins = [0; 2];
        let mut games = 0;
        while games < GAMES || needs_further_game(max_further_games(run), games - GAMES, wins) {
            wins[rng.random_range(0..2)] += u32::from(rng.random_bool(0.9));
            games += 1;
        }
        MatchScore { games, ..result(fixture, wins) }
    }
}

fn by_seed(fixture: &Fixture) -> MatchScore {
    result(fixture, if fixture.bots[0] < fixture.bots[1] { [GAMES, 0] } else { [0, GAMES] })
}

fn result(&Fixture { id, round, bots, games, .. }: &Fixture, wins: [u32; 2]) -> MatchScore {
    MatchScore { id, round, bots, wins, games, is_finished: true }
}

/// Plays a whole run, finishing those of the pending matches that `choose` returns each time.
fn play_in_order(
    run: &Run,
    play: impl Fn(&Fixture) -> MatchScore,
    mut choose: impl FnMut(Vec<Fixture>) -> Vec<Fixture>,
) -> (Vec<Fixture>, Finished) {
    let mut fixtures = Vec::new();
    let mut finished = Finished::new();
    loop {
        let ready: Vec<Fixture> = pending(run, &finished).collect();
        if ready.is_empty() {
            break;
        }
        for fixture in choose(ready) {
            finished.insert(fixture.id, play(&fixture));
            fixtures.push(fixture);
        }
    }
    fixtures.sort_by_key(|fixture| fixture.id);
    (fixtures, finished)
}

fn play_all(run: &Run, play: impl Fn(&Fixture) -> MatchScore) -> (Vec<Fixture>, Finished) {
    play_in_order(run, play, |all| all)
}

fn numbers(bots: [BotId; 2]) -> [usize; 2] {
    bots.map(usize::from)
}

fn unordered([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

fn pairs(fixtures: &[Fixture]) -> Vec<[usize; 2]> {
    fixtures.iter().map(|fixture| unordered(numbers(fixture.bots))).collect()
}

/// Finds the fewest rematches by trying every pairing.
fn fewest_rematches(bots: &[usize], met: &HashSet<[usize; 2]>) -> usize {
    let [first, rest @ ..] = bots else { return 0 };
    let with = |partner: &usize| {
        let others: Vec<usize> = rest.iter().copied().filter(|bot| bot != partner).collect();
        usize::from(met.contains(&unordered([*first, *partner]))) + fewest_rematches(&others, met)
    };
    rest.iter().map(with).min().unwrap()
}

fn any_tournament() -> impl Strategy<Value = Run> {
    let choices = (2..14usize, prop::sample::select(ScheduleKind::NAMED), 1..4u32, 1..16u32, 0..13usize);
    choices.prop_map(|(bots, (_, kind), rounds, stages, panel)| match kind {
        ScheduleKind::RoundRobin => tournament(bots, Schedule::RoundRobin { rounds, shard: None }),
        ScheduleKind::Gauntlet => gauntlet_of(bots, rounds, 0..panel % bots),
        ScheduleKind::Swiss => swiss_of(bots, stages),
        ScheduleKind::Knockout => tournament(bots, Schedule::Knockout),
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn the_order_in_which_matches_finish_changes_nothing(run in any_tournament(), luck: u64) {
        let mut rng = ChaCha8Rng::seed_from_u64(luck);
        let one_at_random = |ready: Vec<Fixture>| vec![*ready.choose(&mut rng).unwrap()];
        let play = || by_luck(&run, luck);
        prop_assert_eq!(play_in_order(&run, play(), one_at_random), play_all(&run, play()));
    }

    #[test]
    fn a_run_has_the_promised_matches_and_repeats_no_id_or_seed(run in any_tournament(), luck: u64) {
        let (fixtures, finished) = play_all(&run, by_luck(&run, luck));
        prop_assert!(fixtures.iter().map(|fixture| fixture.id.0).eq(1..=total_matches(&run)));
        let mut seed_keys = HashSet::new();
        let mut game_ids = HashSet::new();
        for Fixture { id, round, bots, first_game, .. } in fixtures {
            prop_assert!(bots[0] != bots[1] && seed_keys.insert((round, unordered(numbers(bots)))));
            prop_assert!((first_game..).take(finished[&id].games as usize).all(|game| game_ids.insert(game)));
        }
    }

    #[test]
    fn a_gauntlet_sets_each_challenger_against_each_of_the_panel_both_ways(
        on_panel in prop::collection::vec(any::<bool>(), 2..12).prop_filter("two groups", |on| on.contains(&true) && on.contains(&false)),
    ) {
        let bots = on_panel.len();
        let panel = (0..bots).filter(|&bot| on_panel[bot]);
        let (fixtures, _) = play_all(&gauntlet_of(bots, 2, panel), by_seed);
        let mut played: Vec<[usize; 2]> = fixtures.iter().map(|fixture| numbers(fixture.bots)).collect();
        played.sort_unstable();
        let across = (0..bots).flat_map(|a| (0..bots).map(move |b| [a, b])).filter(|&[a, b]| on_panel[a] != on_panel[b]);
        prop_assert_eq!(played, across.collect::<Vec<_>>());
    }

    #[test]
    fn a_swiss_stage_has_fair_byes_and_no_rematch_that_it_could_avoid(bots in 2..11usize, luck: u64) {
        let run = swiss_of(bots, bots as u32 + 2);
        let (fixtures, finished) = play_all(&run, by_luck(&run, luck));
        let mut met = HashSet::new();
        let mut byes = vec![0; bots];
        for stage in pairs(&fixtures).chunks(bots / 2) {
            let resting: Vec<usize> = (0..bots).filter(|bot| !stage.as_flattened().contains(bot)).collect();
            prop_assert_eq!(resting.len(), bots % 2, "nobody plays twice in a stage");
            let due = (0..bots).filter(|&bot| Some(&byes[bot]) == byes.iter().min());
            let choices: Vec<Option<usize>> = if bots % 2 == 1 { due.map(Some).collect() } else { vec![None] };
            prop_assert!(choices.contains(&resting.first().copied()), "a second bye came before everyone's first");
            let playing = |bye| (0..bots).filter(|&bot| Some(bot) != bye).collect::<Vec<_>>();
            let fewest = choices.into_iter().map(|bye| fewest_rematches(&playing(bye), &met)).min();
            prop_assert_eq!(Some(stage.iter().filter(|pair| met.contains(*pair)).count()), fewest);
            met.extend(stage);
            for bot in resting {
                byes[bot] += 1;
            }
        }
        prop_assert!(swiss::scores(bots, &finished).iter().map(|score| score.byes).eq(byes));
    }

    #[test]
    fn a_knockout_leaves_one_bot_and_nobody_plays_on_after_a_loss(bots in 2..140usize, luck: u64) {
        let run = tournament(bots, Schedule::Knockout);
        let (fixtures, finished) = play_all(&run, by_luck(&run, luck));
        let mut alive: HashSet<usize> = (0..bots).collect();
        for &MatchScore { bots: [BotId(a), BotId(b)], wins, .. } in finished.values() {
            prop_assert!(alive.contains(&a) && alive.contains(&b));
            let loser = match wins[0].cmp(&wins[1]) {
                Ordering::Less => a,
                Ordering::Equal => a.max(b),
                Ordering::Greater => b,
            };
            alive.remove(&loser);
        }
        let progress = Bracket::new(bots, &finished).progress(bots);
        prop_assert_eq!(alive.len(), 1);
        prop_assert_eq!(alive, (0..bots).filter(|&bot| progress[BotId(bot)].is_unbeaten).collect());
        let first_round = fixtures.iter().filter(|fixture| fixture.round == 1);
        let opening: HashSet<usize> = first_round.flat_map(|fixture| numbers(fixture.bots)).collect();
        prop_assert_eq!(opening, (bots.next_power_of_two() - bots..bots).collect(), "the top seeds have the byes");
    }

    #[test]
    fn without_an_upset_each_knockout_round_sets_the_best_against_the_worst(bots in 2..140usize) {
        let (fixtures, _) = play_all(&tournament(bots, Schedule::Knockout), by_seed);
        for Fixture { round, bots: [BotId(a), BotId(b)], .. } in fixtures {
            prop_assert_eq!(a + b + 1, bots.next_power_of_two() >> (round - 1));
        }
    }
}

#[test]
fn without_a_panel_the_first_bot_meets_the_rest() {
    let (fixtures, _) = play_all(&gauntlet_of(4, 1, []), by_seed);
    assert_eq!(pairs(&fixtures), [[0, 1], [0, 2], [0, 3]]);
}

#[test]
fn swiss_sets_the_upper_half_of_equal_bots_against_the_lower() {
    let (fixtures, _) = play_all(&tournament(8, Schedule::Swiss { stages: None }), by_seed);
    let played = pairs(&fixtures);
    assert_eq!(played[..4], [[0, 4], [1, 5], [2, 6], [3, 7]]);
    assert_eq!(played[4..8], [[0, 2], [1, 3], [4, 6], [5, 7]]);
    assert_eq!((played[8], played.len()), ([0, 1], 12));
}

#[test]
fn swiss_points_count_wins_draws_and_byes_and_buchholz_the_opponents() {
    let stage = |round: u32, bots, wins| {
        let id = MatchId(round.into());
        (id, MatchScore { id, round, games: 2, ..testing::score(bots, wins) })
    };
    let finished = Finished::from([stage(1, [0, 1], [2, 0]), stage(2, [2, 0], [1, 1]), stage(3, [1, 2], [0, 0])]);
    let figures: Vec<_> = swiss::scores(3, &finished).iter().map(|score| (score.points(), score.buchholz())).collect();
    assert_eq!(figures, [(2.5, 5.0), (1.0, 5.0), (1.5, 5.0)]);
}

#[test]
fn a_small_swiss_with_many_stages_spreads_its_rematches() {
    let (fixtures, _) = play_all(&swiss_of(4, 9), by_seed);
    let played = pairs(&fixtures);
    assert!(played.iter().all(|pair| played.iter().filter(|other| *other == pair).count() == 3), "{played:?}");
}

#[test]
fn a_thousand_bots_are_paired_quickly_and_without_a_rematch() {
    let run = swiss_of(1001, 12);
    let started = Instant::now();
    let (fixtures, _) = play_all(&run, by_luck(&run, 1));
    let played = pairs(&fixtures);
    println!("12 stages in {:?}", started.elapsed());
    assert_eq!(played.iter().collect::<HashSet<_>>().len(), 12 * 500);
    // Far above what a debug build needs on a busy machine, and far below a search of the whole field.
    assert!(started.elapsed() < Duration::from_secs(60));
}

#[test]
fn only_a_knockout_plays_on_after_a_tie_and_in_twos_up_to_the_cap() {
    let cap = max_further_games(&tournament(2, Schedule::Knockout));
    let scores = [(0, [2, 0]), (0, [1, 1]), (1, [2, 1]), (2, [3, 1]), (2, [2, 2]), (MAX_FURTHER_GAMES, [11, 11])];
    let go_on = scores.map(|(further, wins)| needs_further_game(cap, further, wins));
    assert_eq!(go_on, [false, true, true, false, true, false]);
    assert!(!needs_further_game(max_further_games(&swiss_of(2, 1)), 0, [1, 1]));
}
