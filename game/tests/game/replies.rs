use proptest::prelude::*;
use referee_game::protocol::{FleetChoice, Reason, ReplyError, parse_acknowledgement, parse_fleet, parse_shot};
use referee_game::{Direction, Fleet};

use crate::{cell, rules, seeded};

#[test]
fn a_shot_is_read_however_it_is_formatted() {
    for line in [r#"{"shot":"B3"}"#, "\u{feff} { \"shot\" : \" b3 \" }\r", r#"{"why":[1,{}],"shot":"\u00423"}"#] {
        assert_eq!(parse_shot(line.as_bytes()), Ok(cell("B3")), "{line}");
    }
}

#[test]
fn a_line_of_the_wrong_shape_is_malformed_and_says_why() {
    let deep = format!("{}1{}", r#"{"a":"#.repeat(5000), "}".repeat(5000));
    let cases: [(&[u8], &str); 9] = [
        (b"thinking...", "not a JSON object"),
        (br#"["B3"]"#, "not a JSON object"),
        (b"{\"shot\":\"\xff\"}", "not valid UTF-8"),
        (b"{'shot': 'B3'}", "not valid JSON: key must be a string at column 2"),
        (br#"{"shot":"B3"}{}"#, "trailing characters"),
        (b"{}", "the answer has no \"shot\""),
        (br#"{"shot":[1,2]}"#, "\"shot\" is not a string"),
        (br#"{"shot":"3B"}"#, "\"3B\" is no cell"),
        (deep.as_bytes(), "recursion limit"),
    ];
    for (line, cause) in cases {
        assert!(matches!(parse_shot(line), Err(ReplyError::Malformed(why)) if why.contains(cause)), "{cause}");
    }
}

#[test]
fn a_cell_that_no_board_has_is_illegal_rather_than_malformed() {
    assert_eq!(parse_shot(br#"{"shot":"A0"}"#), Err(ReplyError::Illegal("A0 is off the board".into())));
    let fleet = parse_fleet(br#"{"ships":[{"name":"ship-1","at":"B99"}]}"#, &rules(4, &[1]));
    assert_eq!(fleet, Err(ReplyError::Illegal("ship-1 at B99 is off the board".into())));
}

#[test]
fn ships_come_in_any_order_and_any_letter_case() {
    let rules = rules(4, &[3, 1]);
    let line = br#"{"ships":[{"name":"SHIP-2","at":"d4"},{"name":"ship-1","at":"a1","direction":"V"}]}"#;
    let fleet = Fleet::new(&rules, [(cell("A1"), Direction::Vertical), (cell("D4"), Direction::Vertical)]).unwrap();
    assert_eq!(parse_fleet(line, &rules), Ok(FleetChoice::Placed(fleet)));
    assert_eq!(parse_fleet(br#"{"ships":"Random"}"#, &rules), Ok(FleetChoice::Random));
}

#[test]
fn a_reason_from_a_later_version_is_still_read() {
    assert_eq!(serde_json::from_str::<Reason>("\"resigned\"").unwrap(), Reason::Other);
    assert_eq!(Reason::IllegalShot.to_string(), "illegal_shot");
}

fn nearly_a_reply() -> impl Strategy<Value = Vec<u8>> {
    let ship =
        r#"\{"name":"(ship-[0-3]|\PC{0,200}|x{500})","at":"([A-E][0-5]|\PC{0,3})"(,"direction":("[hvx]"|null|7))?\}"#;
    let fleet = prop::collection::vec(ship, 0..4).prop_map(|ships| format!(r#"{{"ships":[{}]}}"#, ships.join(",")));
    let texts = prop_oneof![fleet, r#"\{"shot":("\PC{0,200}"|"x{500}"|[0-9]+|null)\}?"#];
    prop_oneof![prop::collection::vec(any::<u8>(), 0..60), texts.prop_map(String::into_bytes)]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_bytes_give_a_value_or_a_short_ascii_error(line in nearly_a_reply()) {
        let errors = [parse_shot(&line).err(), parse_fleet(&line, &rules(4, &[3, 1])).err(), parse_acknowledgement(&line).err()];
        for error in errors.iter().flatten().map(ToString::to_string) {
            prop_assert!(error.is_ascii() && error.len() < 400, "{error}");
        }
    }
}
