use referee_game::protocol::Reason;
use referee_game::{Rules, Side};

use super::*;
use crate::record::{Fault, Fixture, GameRecord, LogEntry, Message, Moment, Stream};
use crate::results::Contest;
use crate::spec::{BotId, BotSpec, Command, Kind, Lineup, Run};
use crate::testing;

const WRITTEN: &str = "see /home/kim/bot.py";
const REDACTED: &str = "see …/bot.py";

fn ada_and_bo() -> Contest {
    let entry = |name: &str| BotSpec::new(name.into(), Kind::Command(Command::default()));
    let lineup = Lineup::of(vec![entry("ada"), entry("bo")]);
    Contest::Run(Run { lineup, ..testing::run(&Rules::classic()) })
}

/// Ada is the first side. Both bots log a path, and then crash.
fn game() -> GameRecord {
    let mut game = GameRecord::unplayed(&Fixture::single([BotId(0), BotId(1)], 1), 1);
    for by in Side::BOTH {
        let moment = Moment { message: Some(Message::Hello), shot: 0 };
        let text = WRITTEN.into();
        game.log.push(LogEntry { by, moment, stream: Stream::Stderr, text, time_ms: None, retry_error: None });
        game.faults.push(Fault {
            by,
            message: Message::Hello,
            reason: Reason::Crash,
            detail: WRITTEN.into(),
            asked: WRITTEN.into(),
            reply: WRITTEN.into(),
            hint: WRITTEN.into(),
            stderr: WRITTEN.into(),
            predates_rerun: false,
        });
    }
    game
}

#[test]
fn a_private_game_goes_only_to_its_two_entrants() {
    let contest = ada_and_bo();
    let sees = |viewer: Viewer, shown| Audience::new(&contest, &viewer, shown).game(game()).is_some();
    assert!(sees(Viewer::Anyone, GamesShown::ToEveryone));
    assert!(sees(Viewer::Entrant("bo".into()), GamesShown::ToTheirEntrants));
    assert!(!sees(Viewer::Entrant("cy".into()), GamesShown::ToTheirEntrants));
    assert!(!sees(Viewer::Anyone, GamesShown::ToTheirEntrants));
}

#[test]
fn an_entrant_gets_only_their_own_log_and_evidence_and_no_path() {
    let contest = ada_and_bo();
    let viewer = Viewer::Entrant("ada".into());
    let visible = Audience::new(&contest, &viewer, GamesShown::ToEveryone).game(game()).unwrap();
    let seen = visible.into_record_with_log();

    let log: Vec<_> = seen.log.iter().map(|entry| (entry.by, entry.text.raw())).collect();
    assert_eq!(log, [(Side::First, REDACTED)]);
    for (fault, evidence) in seen.faults.iter().zip([REDACTED, ""]) {
        assert_eq!(fault.detail.raw(), REDACTED);
        assert_eq!([&fault.asked, &fault.reply, &fault.hint, &fault.stderr].map(|text| text.raw()), [evidence; 4]);
    }
}
