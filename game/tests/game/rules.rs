use proptest::prelude::*;
use referee_game::{Cell, CellError, Preset, RulesDraft, RulesError, Ship};

use crate::{cell, draft, seeded};

#[test]
fn a_cell_is_a_column_letter_and_a_row_number() {
    assert_eq!((cell("B3").row(), cell("B3").column()), (2, 1));
    assert_eq!(cell(" z 26 ").to_string(), "Z26");
    for text in ["", "B", "3", "3B", "B-3", "B+3", "B3x", "É3", "B3.0"] {
        assert_eq!(text.parse::<Cell>(), Err(CellError::Malformed), "{text}");
    }
    for text in ["A0", "A27", "AA1", "A99999999999999999999999"] {
        assert_eq!(text.parse::<Cell>(), Err(CellError::OffEveryBoard), "{text}");
    }
}

#[test]
fn the_scaled_fleet_follows_the_board() {
    let lengths = |rows, columns| -> Vec<usize> {
        Preset::Scaled.draft(rows, columns).ships.iter().map(|ship| ship.length).collect()
    };
    assert_eq!(lengths(6, 8), [2, 2, 2]);
    assert_eq!(lengths(7, 7), [3, 3, 2, 2, 2]);
    assert_eq!(lengths(8, 10), [3, 3, 2, 2, 2]);
    assert_eq!(lengths(9, 9), [5, 3, 3, 2, 2, 2]);
}

#[test]
fn only_the_classic_lengths_get_the_classic_names() {
    assert_eq!(&*Ship::from_lengths(&[5, 4, 3, 3, 2])[3].name, "submarine");
    assert_eq!(&*Ship::from_lengths(&[2, 3, 3, 4, 5])[3].name, "ship-4");
}

#[test]
fn the_russian_fleet_fits_9x9_and_is_too_crowded_on_8x8() {
    assert!(Preset::Russian.draft(9, 9).validate().is_ok());
    assert_eq!(Preset::Russian.draft(8, 8).validate(), Err(RulesError::Crowded));
}

#[test]
fn unplayable_rules_are_refused_with_the_cause() {
    let refusal = |change: fn(&mut RulesDraft)| {
        let mut draft = draft(10, &[3, 2]);
        change(&mut draft);
        draft.validate().unwrap_err().to_string()
    };
    assert!(refusal(|draft| draft.rows = 1).contains("2 to 26 rows, not 1"));
    assert!(refusal(|draft| draft.columns = 27).contains("2 to 26 columns, not 27"));
    assert!(refusal(|draft| draft.ships.clear()).contains("1 to 26 ships, not 0"));
    assert!(refusal(|draft| draft.ships = Ship::from_lengths(&[1; 27])).contains("not 27"));
    assert!(refusal(|draft| draft.ships[0].length = 11).contains("ship-1 has length 11"));
    assert!(refusal(|draft| draft.ships[0].length = 0).contains("ship-1 has length 0"));
    assert!(refusal(|draft| draft.ships[0].name = "Big One".into()).contains("cannot name a ship"));
    assert!(refusal(|draft| draft.ships[0].name = "ship-2".into()).contains("two ships are named ship-2"));
    assert!(refusal(|draft| (draft.salvo, draft.extra_shot_on_hit) = (true, true)).contains("cannot be combined"));
    assert!(refusal(|draft| draft.ships = Ship::from_lengths(&[10; 11])).contains("too crowded"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_is_a_cell_that_prints_as_itself_or_an_error(text in "\\PC{0,6}|[a-zA-Z ]{1,2}[0-9]{1,2}") {
        if let Ok(cell) = text.parse::<Cell>() {
            prop_assert_eq!(cell.to_string().parse(), Ok(cell));
        }
    }
}
