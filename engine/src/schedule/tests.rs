//! What every schedule promises, and what each promises of its own, over generated fields and results.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::knockout::{Bracket, MAX_FURTHER_GAMES};
use super::matches::{needs_further_game, pending, total_matches};
use super::swiss;
use super::types::Finished;
use crate::config::Draft;
use crate::record::{Fixture, MatchScore};
use crate::spec::{BotSpec, Kind, ScheduleKind, Settings};

const GAMES: u32 = 2;

fn field(bots: usize, schedule: ScheduleKind) -> Settings {
    let bots = (0..bots).map(|bot| BotSpec::new(bot.to_string().into(), Kind::Builtin("random".into())));
    Draft { schedule: Some(schedule), games: Some(GAMES), ..Draft::default() }.resolve(bots.collect()).unwrap()
}

fn swiss_field(bots: usize, stages: u32) -> Settings {
    Settings { stages: Some(stages), ..field(bots, ScheduleKind::Swiss) }
}

/// A result that follows from `luck` and the fixture alone. Now and then both bots lose a game.
fn by_luck(settings: &Settings, luck: u64) -> impl Fn(&Fixture) -> MatchScore {
    move |fixture| {
        let (mut rng, mut wins, mut games) = (ChaCha8Rng::seed_from_u64(luck ^ fixture.id), [0; 2], 0);
        while games < GAMES || needs_further_game(settings, games - GAMES, wins) {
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
fn run(
    settings: &Settings,
    play: impl Fn(&Fixture) -> MatchScore,
    mut choose: impl FnMut(Vec<Fixture>) -> Vec<Fixture>,
) -> (Vec<Fixture>, Finished) {
    let (mut fixtures, mut finished) = (Vec::new(), Finished::new());
    while let ready @ [_, ..] = &pending(settings, &finished).collect::<Vec<_>>()[..] {
        for fixture in choose(ready.to_vec()) {
            finished.insert(fixture.id, play(&fixture));
            fixtures.push(fixture);
        }
    }
    fixtures.sort_by_key(|fixture| fixture.id);
    (fixtures, finished)
}

fn unordered([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

fn pairs(fixtures: &[Fixture]) -> Vec<[usize; 2]> {
    fixtures.iter().map(|fixture| unordered(fixture.bots)).collect()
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

fn any_settings() -> impl Strategy<Value = Settings> {
    (2..14usize, prop::sample::select(ScheduleKind::NAMED), 1..4u32, 1..16u32, 0..13usize).prop_map(
        |(bots, (_, kind), rounds, stages, panel)| match kind {
            ScheduleKind::RoundRobin => Settings { rounds, ..field(bots, kind) },
            ScheduleKind::Gauntlet => {
                let panel = (0..panel % bots).map(|bot| bot.to_string().into()).collect();
                Settings { rounds, panel, ..field(bots, kind) }
            }
            ScheduleKind::Swiss => swiss_field(bots, stages),
            ScheduleKind::Knockout => field(bots, kind),
        },
    )
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn the_order_in_which_matches_finish_changes_nothing(settings in any_settings(), luck: u64) {
        let mut rng = ChaCha8Rng::seed_from_u64(luck);
        let one_at_random = |ready: Vec<Fixture>| vec![*ready.choose(&mut rng).unwrap()];
        let play = || by_luck(&settings, luck);
        prop_assert_eq!(run(&settings, play(), one_at_random), run(&settings, play(), |all| all));
    }

    #[test]
    fn a_run_has_the_promised_matches_and_repeats_no_id_or_seed(settings in any_settings(), luck: u64) {
        let (fixtures, finished) = run(&settings, by_luck(&settings, luck), |all| all);
        prop_assert!(fixtures.iter().map(|fixture| fixture.id).eq(1..=total_matches(&settings)));
        let (mut seed_keys, mut game_ids) = (HashSet::new(), HashSet::new());
        for Fixture { id, round, bots, first_game, .. } in fixtures {
            prop_assert!(bots[0] != bots[1] && seed_keys.insert((round, unordered(bots))));
            prop_assert!((first_game..).take(finished[&id].games as usize).all(|game| game_ids.insert(game)));
        }
    }

    #[test]
    fn a_gauntlet_sets_each_challenger_against_each_of_the_panel_both_ways(
        on_panel in prop::collection::vec(any::<bool>(), 2..12).prop_filter("two groups", |on| on.contains(&true) && on.contains(&false)),
    ) {
        let bots = on_panel.len();
        let panel = (0..bots).filter(|&bot| on_panel[bot]).map(|bot| bot.to_string().into()).collect();
        let (fixtures, _) = run(&Settings { panel, rounds: 2, ..field(bots, ScheduleKind::Gauntlet) }, by_seed, |all| all);
        let mut played: Vec<[usize; 2]> = fixtures.iter().map(|fixture| fixture.bots).collect();
        played.sort_unstable();
        let across = (0..bots).flat_map(|a| (0..bots).map(move |b| [a, b])).filter(|&[a, b]| on_panel[a] != on_panel[b]);
        prop_assert_eq!(played, across.collect::<Vec<_>>());
    }

    #[test]
    fn a_swiss_stage_has_fair_byes_and_no_rematch_that_it_could_avoid(bots in 2..11usize, luck: u64) {
        let settings = swiss_field(bots, bots as u32 + 2);
        let (fixtures, finished) = run(&settings, by_luck(&settings, luck), |all| all);
        let (mut met, mut byes) = (HashSet::new(), vec![0; bots]);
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
            resting.into_iter().for_each(|bot| byes[bot] += 1);
        }
        prop_assert!(swiss::scores(bots, &finished).iter().map(|score| score.byes).eq(byes));
    }

    #[test]
    fn a_knockout_leaves_one_bot_and_nobody_plays_on_after_a_loss(bots in 2..140usize, luck: u64) {
        let settings = field(bots, ScheduleKind::Knockout);
        let (fixtures, finished) = run(&settings, by_luck(&settings, luck), |all| all);
        let mut alive: HashSet<usize> = (0..bots).collect();
        for &MatchScore { bots: [a, b], wins, .. } in finished.values() {
            prop_assert!(alive.contains(&a) && alive.contains(&b));
            alive.remove(&if wins[0] == wins[1] { a.max(b) } else if wins[0] < wins[1] { a } else { b });
        }
        let progress = Bracket::new(bots, &finished).progress(bots);
        prop_assert_eq!(alive.len(), 1);
        prop_assert_eq!(alive, (0..bots).filter(|&bot| progress[bot].is_unbeaten).collect());
        let opening: HashSet<usize> = fixtures.iter().filter(|tie| tie.round == 1).flat_map(|tie| tie.bots).collect();
        prop_assert_eq!(opening, (bots.next_power_of_two() - bots..bots).collect(), "the top seeds have the byes");
    }

    #[test]
    fn without_an_upset_each_knockout_round_sets_the_best_against_the_worst(bots in 2..140usize) {
        for Fixture { round, bots: [a, b], .. } in run(&field(bots, ScheduleKind::Knockout), by_seed, |all| all).0 {
            prop_assert_eq!(a + b + 1, bots.next_power_of_two() >> (round - 1));
        }
    }
}

#[test]
fn without_a_panel_the_first_bot_meets_the_rest() {
    assert_eq!(pairs(&run(&field(4, ScheduleKind::Gauntlet), by_seed, |all| all).0), [[0, 1], [0, 2], [0, 3]]);
}

#[test]
fn swiss_sets_the_upper_half_of_equal_bots_against_the_lower() {
    let played = pairs(&run(&field(8, ScheduleKind::Swiss), by_seed, |all| all).0);
    assert_eq!(played[..4], [[0, 4], [1, 5], [2, 6], [3, 7]]);
    assert_eq!(played[4..8], [[0, 2], [1, 3], [4, 6], [5, 7]]);
    assert_eq!((played[8], played.len()), ([0, 1], 12));
}

#[test]
fn swiss_points_count_wins_draws_and_byes_and_buchholz_the_opponents() {
    let stage =
        |id: u64, bots, wins| (id, MatchScore { id, round: id as u32, bots, wins, games: 2, is_finished: true });
    let finished = Finished::from([stage(1, [0, 1], [2, 0]), stage(2, [2, 0], [1, 1]), stage(3, [1, 2], [0, 0])]);
    let figures: Vec<_> = swiss::scores(3, &finished).iter().map(|score| (score.points(), score.buchholz())).collect();
    assert_eq!(figures, [(2.5, 5.0), (1.0, 5.0), (1.5, 5.0)]);
}

#[test]
fn a_small_swiss_with_many_stages_spreads_its_rematches() {
    let played = pairs(&run(&swiss_field(4, 9), by_seed, |all| all).0);
    assert!(played.iter().all(|pair| played.iter().filter(|other| *other == pair).count() == 3), "{played:?}");
}

#[test]
fn a_thousand_bots_are_paired_quickly_and_without_a_rematch() {
    let (settings, started) = (swiss_field(1001, 12), Instant::now());
    let played = pairs(&run(&settings, by_luck(&settings, 1), |all| all).0);
    println!("12 stages in {:?}", started.elapsed());
    assert_eq!(played.iter().collect::<HashSet<_>>().len(), 12 * 500);
    // Far above what a debug build needs on a busy machine, and far below a search of the whole field.
    assert!(started.elapsed() < Duration::from_secs(60));
}

#[test]
fn only_a_knockout_plays_on_after_a_tie_and_in_twos_up_to_the_cap() {
    let knockout = field(2, ScheduleKind::Knockout);
    let scores = [(0, [2, 0]), (0, [1, 1]), (1, [2, 1]), (2, [3, 1]), (2, [2, 2]), (MAX_FURTHER_GAMES, [11, 11])];
    let go_on = scores.map(|(further, wins)| needs_further_game(&knockout, further, wins));
    assert_eq!(go_on, [false, true, true, false, true, false]);
    assert!(!needs_further_game(&field(2, ScheduleKind::Swiss), 0, [1, 1]));
}
