//! `referee rerun`: feeding a transcript to a bot, and comparing its answers with the stored ones.

use std::time::Duration;

use referee_game::protocol::{self, FleetChoice};
use referee_game::{Fleet, Side};

use super::bot::Bot;
use super::heat_reply;
use super::match_loop::EXIT_TIMEOUT;
use super::player::{Player, Timed, TurnError};
use super::transcript::{Answer, Prompt, Transcript};
use crate::error::Result;
use crate::prepare::PreparedBot;
use crate::record::{Fault, GameRecord, Heat, LogEntry, Message, Moment, OwnSeeds};
use crate::spec::Recording;
use crate::system::Cancel;

/// One answer, beside the stored one.
#[derive(Clone)]
pub struct Difference {
    pub game: GameRecord,
    pub side: Side,
    pub moment: Moment,
    /// How many shots both sides had fired before it.
    pub fired: usize,
    pub stored: Answer,
    pub now: Answer,
    pub took: Duration,
    pub heat: Option<Heat>,
}

#[derive(Default)]
pub struct Rerun {
    /// How many messages the bot was sent, and how many it answered otherwise.
    pub messages: u64,
    pub differences: u64,
    pub first: Option<Difference>,
    /// The first in the game that was asked for, if `first` is in an earlier one.
    pub first_in_last_game: Option<Difference>,
    /// The bot's last answer, if that was a fault. It may be the stored fault again.
    pub fault: Option<Difference>,
    /// The ways in which the messages may differ from what was really sent.
    pub doubts: Vec<&'static str>,
}

/// `on_log` gets what the bot logs, with the id of the game. Only a failure stops the feeding early.
pub fn rerun(
    transcript: &Transcript<'_>,
    prepared: &PreparedBot,
    on_log: &mut dyn FnMut(u64, Vec<LogEntry>),
) -> Result<Rerun> {
    let instance = prepared.instance()?;
    let cancel = Cancel::default();
    let mut bot = Bot::new(&instance, transcript.conditions(), Recording { wire: false, heat: true }, &cancel);
    let last_game = *transcript.games.end();
    let mut rerun = Rerun::default();
    let mut has_failed = false;
    rerun.doubts = transcript.walk(true, &mut |prompt| {
        if has_failed {
            return Ok(());
        }
        let answered = ask(&mut bot, transcript, &prompt, transcript.seeds(prompt.game, prompt.side)?);
        on_log(prompt.game.id, bot.take_log());
        let ((now, heat), took) = match answered {
            Ok(answered) => answered,
            Err(TurnError::Illegal(why)) => ((Answer::Illegal(why.into()), None), Duration::ZERO),
            Err(error) => {
                let fault = Fault { by: prompt.side, ..error.into_fault()? };
                ((Answer::Failure(fault.into()), None), Duration::ZERO)
            }
        };
        has_failed = matches!(now, Answer::Failure(_));
        let is_fault = has_failed || matches!(now, Answer::Illegal(_));
        let differs = !is_same(&prompt.stored, &now);
        let difference = || Difference {
            game: prompt.game.clone(),
            side: prompt.side,
            moment: prompt.moment,
            fired: prompt.fired,
            stored: prompt.stored.clone(),
            now: now.clone(),
            took,
            heat: heat.clone(),
        };
        rerun.messages += 1;
        rerun.differences += u64::from(differs);
        rerun.fault = is_fault.then(difference);
        match &rerun.first {
            None if differs => rerun.first = Some(difference()),
            Some(first) if differs && first.game.id != last_game && prompt.game.id == last_game => {
                rerun.first_in_last_game.get_or_insert_with(difference);
            }
            _ => {}
        }
        Ok(())
    })?;
    bot.dismiss();
    bot.await_exit(EXIT_TIMEOUT)?;
    on_log(last_game, bot.take_log());
    Ok(rerun)
}

fn ask(
    bot: &mut Bot<'_>,
    transcript: &Transcript<'_>,
    prompt: &Prompt<'_>,
    seeds: OwnSeeds,
) -> Timed<(Answer, Option<Heat>)> {
    let rules = &transcript.conditions().rules;
    let Prompt { line, moment, .. } = prompt;
    match moment.message {
        Some(Message::Place) => {
            let (choice, took) = bot.relay(*moment, line, |line| protocol::parse_fleet(line, rules))?;
            let fleet = match choice {
                FleetChoice::Placed(fleet) => fleet,
                FleetChoice::Random => Fleet::random(rules, seeds.for_fleet),
            };
            Ok(((Answer::Fleet(fleet), None), took))
        }
        Some(Message::Shoot) => {
            let ((cell, heat), took) = bot.relay(*moment, line, |line| heat_reply::parse(line, rules))?;
            let illegal = prompt.duel.and_then(|duel| duel.clone().fire(cell).err());
            let answer = illegal.map_or(Answer::Shot(cell), |why| Answer::Illegal(why.to_string().into()));
            Ok(((answer, bot.accept_heat(heat)), took))
        }
        _ => {
            let ((), took) = bot.relay(*moment, line, protocol::parse_acknowledgement)?;
            Ok(((Answer::Acknowledgement, None), took))
        }
    }
}

fn is_same(stored: &Answer, now: &Answer) -> bool {
    match (stored, now) {
        (Answer::Failure(stored), Answer::Failure(now)) => stored.reason == now.reason,
        _ => stored == now,
    }
}
