//! Tests what admiral learns across a match.

use referee_game::protocol::{End, Outcome, Place, PlacedShip, Reason, Shoot};
use referee_game::{Board, Cell, Direction, Fleet, Placement, Preset, Rules, Touching};

use crate::support::{MOVE_MS, mean_shots_against, preset, sink, start, uniform_fleets, wins};

fn fleets_where(count: usize, habit: impl Fn(&[Placement]) -> bool) -> Vec<Fleet> {
    let rules = Rules::classic();
    (0..).map(|seed| Fleet::random(&rules, seed)).filter(|fleet| habit(fleet.placements())).take(count).collect()
}

fn is_on_edge(ship: &Placement) -> bool {
    ship.cells().any(|cell| cell.row().is_multiple_of(9) || cell.column().is_multiple_of(9))
}

fn shots_saved_over_density(rules: &Rules, fleets: &[Fleet]) -> f64 {
    let [density, admiral] =
        ["density", "admiral"].map(|bot| mean_shots_against(&mut *start(bot, rules, MOVE_MS), rules, fleets));
    density - admiral
}

#[test]
fn admiral_saves_shots_against_each_steady_habit() {
    let neighbours = |ships: &[Placement], ship: &Placement| {
        ships.iter().filter(|&other| other != ship && ship.clashes(*other, Touching::Never)).count()
    };
    let habits = [
        ("edge", fleets_where(100, |ships| ships.iter().all(is_on_edge))),
        ("apart", fleets_where(100, |ships| ships.iter().all(|ship| neighbours(ships, ship) == 0))),
        ("clustered", fleets_where(100, |ships| ships.iter().all(|ship| neighbours(ships, ship) > 0))),
        ("horizontal", fleets_where(100, |ships| ships.iter().all(|ship| ship.direction == Direction::Horizontal))),
    ];
    for (habit, fleets) in habits {
        let saved = shots_saved_over_density(&Rules::classic(), &fleets);
        assert!(saved > 2.0, "{habit}: {saved}");
    }
}

#[test]
fn admiral_learns_a_reused_fleet_even_if_it_is_never_shown() {
    for reveal_fleets in [true, false] {
        let mut draft = Preset::Classic.draft(10, 10);
        draft.reveal_fleets = reveal_fleets;
        let rules = draft.validate().unwrap();
        let mut admiral = start("admiral", &rules, MOVE_MS);
        let fleets = vec![Fleet::random(&rules, 1); 10];
        mean_shots_against(&mut *admiral, &rules, &fleets);
        let shots = mean_shots_against(&mut *admiral, &rules, &fleets);
        assert!(shots < 19.0, "{shots}");
    }
}

#[test]
fn uniform_fleets_leave_most_of_admirals_games_exactly_as_they_were() {
    let rules = Rules::classic();
    let [mut learner, mut untrained] = ["admiral"; 2].map(|name| start(name, &rules, MOVE_MS));
    let unchanged = (1..).zip(uniform_fleets(&rules, 100)).filter(|(game, fleet)| {
        let (shots, end) = sink(&mut *learner, &rules, *game, fleet);
        learner.end(&end);
        shots == sink(&mut *untrained, &rules, *game, fleet).0
    });
    let unchanged = unchanged.count();
    assert!(unchanged > 50, "{unchanged}");
}

#[test]
fn a_change_of_habit_costs_admiral_less_than_it_has_gained() {
    let mut fleets = fleets_where(20, |ships| ships.iter().all(is_on_edge));
    fleets.extend(fleets_where(20, |ships| !ships.iter().any(is_on_edge)));
    let saved = shots_saved_over_density(&Rules::classic(), &fleets);
    assert!(saved > 2.0, "{saved}");
}

#[test]
fn admiral_places_well_enough_to_win_most_games_against_density() {
    let won = wins(["admiral", "density"], &preset(Preset::Classic), 200);
    assert!(won >= 170, "{won}");
}

#[test]
fn admiral_plays_on_after_reports_and_fleets_that_cannot_be_true() {
    let rules = Rules::classic();
    let larger = Preset::Russian.draft(14, 14).validate().unwrap();
    let oversized = Fleet::random(&larger, 1);
    let false_reports = |fleet: &Fleet| {
        let mut board = Board::new(&larger, fleet.clone());
        larger.cells().try_for_each(|cell| board.fire(cell).map(drop)).ok();
        [board.announcements(), board.announcements()].concat()
    };
    let mut admiral = start("admiral", &rules, MOVE_MS);
    let mut message = Shoot::default();
    Board::new(&rules, Fleet::random(&rules, 1)).brief(&mut message);
    message.results = false_reports(&oversized);
    message.incoming = false_reports(&oversized);
    let repeated = vec![PlacedShip::list(&rules, Some(&Fleet::random(&rules, 1)))[0].clone(); 30];
    for ships in [PlacedShip::list(&larger, Some(&oversized)), repeated, Vec::new()] {
        let mut end = End::new(&rules, 1, Outcome::Win, Reason::Sunk, None, None);
        end.opponent_ships = ships;
        end.incoming = false_reports(&oversized);
        admiral.end(&end);
        admiral.place(&Place::new(1, 1, true));
        assert!(message.board.is_open(admiral.shoot(&message)));
        assert_eq!(admiral.shoot(&Shoot::default()), Cell::A1);
    }
    let shots = mean_shots_against(&mut *admiral, &rules, &uniform_fleets(&rules, 20));
    assert!(shots < 50.0, "{shots}");
}
