//! One step of a game in words: the shot or the ending, and what the bots logged for it.

use std::time::Duration;

use ratatui::text::{Line, Span};
use referee_engine::record::{Fault, LogEntry, Message, Stream};
use referee_engine::{describe, text};

use super::shown_game::ShownGame;
use crate::tui::board::{BAD, FAINT, GOOD, STRONG, Theme, Viewpoint};

const MAX_QUOTE_LENGTH: usize = 64;

pub struct Commentary<'a> {
    pub game: &'a ShownGame,
    pub step: usize,
    /// One side never saw the other's log, which may well give its ships away.
    pub viewpoint: Viewpoint,
    pub theme: Theme,
    /// Whether to include all of a fault, and the lines that `--wire` recorded.
    pub is_detailed: bool,
}

impl Commentary<'_> {
    /// The whole commentary, most important first, as the panel may cut it short.
    pub fn lines(&self) -> Vec<Line<'static>> {
        [self.verdict(), self.event(), self.final_logs()].concat()
    }

    /// The opening or the shot. There is none on the step of a fault.
    pub fn event(&self) -> Vec<Line<'static>> {
        let ShownGame { record, is_over, .. } = self.game;
        let name = |side| self.game.styled_name(side);
        let position = self.game.position(self.step);
        let Some(shot) = position.last_shot().filter(|_| self.step <= record.shots.len()) else {
            let opening = match position.turn() {
                _ if self.step > 0 => return Vec::new(),
                Some(side) => Some(vec!["Both fleets are placed. ".into(), name(side), " shoots first.".into()]),
                None => (!is_over).then(|| vec!["The bots are placing their fleets.".into()]),
            };
            let log = self.log(|entry| matches!(entry.moment.message, Some(Message::Hello | Message::Place)));
            return opening.map(Line::from).into_iter().chain(log).collect();
        };
        let mut line = Line::from(vec![format!("Shot {}: ", self.step).into(), name(shot.by), " fires at ".into()]);
        line.extend(position.shot_results(self.viewpoint));
        // A person's shots have no time, nor do those of games exported without times.
        if shot.took > Duration::ZERO {
            line.push_span(Span::styled(format!(" ({})", text::duration(shot.took)), FAINT));
        }
        let number = record.shots[..self.step].iter().filter(|earlier| earlier.by == shot.by).count();
        let log = self.log(|entry| entry.by == shot.by && entry.moment.shot as usize == number);
        [vec![line], log].concat()
    }

    /// At the end, who won and why.
    pub fn verdict(&self) -> Vec<Line<'static>> {
        let ShownGame { record, names, .. } = self.game;
        if !self.game.is_ending(self.step) {
            return Vec::new();
        }
        let style = STRONG.patch(if record.losing_faults().next().is_some() { BAD } else { GOOD });
        let mut lines = vec![Span::styled(describe::outcome(record, names), style).into()];
        for fault in &record.faults {
            if fault.message == Message::End {
                lines.push(Span::styled(format!("{} {}.", names[fault.by], describe::fault(fault)), BAD).into());
            }
            if self.viewpoint.sees(fault.by) {
                lines.extend(evidence(fault, self.is_detailed));
            }
        }
        lines
    }

    /// At the end, what was logged after each bot's last shot.
    pub fn final_logs(&self) -> Vec<Line<'static>> {
        let record = &self.game.record;
        let is_late = |entry: &LogEntry| match entry.moment.message {
            Some(Message::Hello | Message::Place) => false,
            Some(Message::Shoot) => entry.moment.shot as usize > record.shots_by(entry.by).count(),
            Some(Message::End) | None => true,
        };
        if self.game.is_ending(self.step) { self.log(is_late) } else { Vec::new() }
    }

    fn log(&self, is_wanted: impl Fn(&LogEntry) -> bool) -> Vec<Line<'static>> {
        let entries = self.game.record.log.iter().filter(|entry| self.viewpoint.sees(entry.by) && is_wanted(entry));
        let mut lines = Vec::new();
        for entry in entries {
            let marker = match entry.stream {
                Stream::Stderr => self.theme.pick('│', entry.stream.mark()),
                Stream::Sent | Stream::Received if !self.is_detailed => continue,
                other => other.mark(),
            };
            let [name, _] = text::shorten_pair([&self.game.names[entry.by], &self.game.names[!entry.by]], 12);
            let label = Span::styled(format!("  {name} {marker} "), FAINT);
            lines.extend(entry.text.lines().map(|line| Line::from(vec![label.clone(), line.into()])));
        }
        lines
    }
}

/// The bot's answer and a hint. Unless `is_detailed`, only the last line of stderr is kept, which names the error.
fn evidence(fault: &Fault, is_detailed: bool) -> Vec<Line<'static>> {
    let mut stderr: Vec<String> = fault.stderr.lines().collect();
    let mut quotes = [("asked", fault.asked.to_string()), ("answered", fault.reply.to_string())];
    if !is_detailed {
        stderr.drain(..stderr.len().saturating_sub(1));
        quotes = [("asked", String::new()), ("answered", text::shorten(&quotes[1].1, MAX_QUOTE_LENGTH))];
    }
    let hint = if is_detailed { fault.hint.clone() } else { fault.advice() };
    let stderr = stderr.into_iter().map(|line| ("stderr", line));
    let facts = quotes.into_iter().chain(stderr).chain([("hint", hint.to_string())]);
    let line = |(label, fact): (&str, String)| vec![Span::styled(format!("  {label:<10}"), FAINT), fact.into()].into();
    facts.filter(|(_, fact)| !fact.is_empty()).map(line).collect()
}
