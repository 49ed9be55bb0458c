//! One step of a game in words: the shot or the ending, and what the bots logged for it.

use std::time::Duration;

use ratatui::text::{Line, Span};
use referee_game::Side;

use super::showing::{Showing, home};
use crate::record::{Fault, LogEntry, Message, Stream};
use crate::text;
use crate::views::board::{BAD, FAINT, GOOD, SEATS, STRONG, Theme, Viewpoint};
use crate::views::words;

const LONGEST_QUOTE: usize = 64;

pub struct Commentary<'a> {
    pub showing: &'a Showing,
    pub step: usize,
    /// One side never saw the other's log, which may well give its ships away.
    pub viewpoint: Viewpoint,
    pub theme: Theme,
    /// Whether to include all of a fault, and the lines that `--wire` recorded.
    pub is_whole: bool,
}

impl Commentary<'_> {
    /// The most important first, for a panel that may cut it short.
    pub fn lines(&self) -> Vec<Line<'static>> {
        [self.verdict(), self.event(), self.aftermath()].concat()
    }

    /// The opening or the shot. There is none on the step of a fault.
    pub fn event(&self) -> Vec<Line<'static>> {
        let Showing { game, is_over, .. } = self.showing;
        let position = self.showing.position(self.step);
        let Some(shot) = position.last_shot().filter(|_| self.step <= game.shots.len()) else {
            let opening = match position.turn() {
                _ if self.step > 0 => return Vec::new(),
                Some(side) => Some(vec!["Both fleets are placed. ".into(), self.name(side), " shoots first.".into()]),
                None => (!is_over).then(|| vec!["The bots are placing their fleets.".into()]),
            };
            let log = self.log(|entry| matches!(entry.moment.message, Some(Message::Hello | Message::Place)));
            return opening.map(Line::from).into_iter().chain(log).collect();
        };
        let mut line =
            Line::from(vec![format!("Shot {}: ", self.step).into(), self.name(shot.by), " fires at ".into()]);
        line.extend(position.call(self.viewpoint));
        // People, and games exported without times, have none.
        if shot.took > Duration::ZERO {
            line.push_span(Span::styled(format!(" ({})", text::duration(shot.took)), FAINT));
        }
        let number = game.shots[..self.step].iter().filter(|earlier| earlier.by == shot.by).count();
        let log = self.log(|entry| entry.by == shot.by && entry.moment.shot as usize == number);
        [vec![line], log].concat()
    }

    /// At the end, who won and why.
    pub fn verdict(&self) -> Vec<Line<'static>> {
        let Showing { game, names, .. } = self.showing;
        if !self.showing.is_ending(self.step) {
            return Vec::new();
        }
        let style = STRONG.patch(if game.losing_faults().next().is_some() { BAD } else { GOOD });
        let mut lines = vec![Span::styled(words::outcome(game, names), style).into()];
        for fault in &game.faults {
            if fault.message == Message::End {
                lines.push(Span::styled(format!("{} {}.", names[fault.by], words::deed(fault)), BAD).into());
            }
            if self.viewpoint.sees(fault.by) {
                lines.extend(evidence(fault, self.is_whole));
            }
        }
        lines
    }

    /// At the end, what was logged after each bot's last shot.
    pub fn aftermath(&self) -> Vec<Line<'static>> {
        let game = &self.showing.game;
        let is_late = |entry: &LogEntry| match entry.moment.message {
            Some(Message::Hello | Message::Place) => false,
            Some(Message::Shoot) => entry.moment.shot as usize > game.shots_by(entry.by).count(),
            Some(Message::End) | None => true,
        };
        if self.showing.is_ending(self.step) { self.log(is_late) } else { Vec::new() }
    }

    fn log(&self, is_wanted: impl Fn(&LogEntry) -> bool) -> Vec<Line<'static>> {
        let entries = self.showing.game.log.iter().filter(|entry| self.viewpoint.sees(entry.by) && is_wanted(entry));
        let mut lines = Vec::new();
        for entry in entries {
            let mark = match entry.stream {
                Stream::Stderr => self.theme.pick('│', entry.stream.mark()),
                Stream::Sent | Stream::Received if !self.is_whole => continue,
                other => other.mark(),
            };
            let label = Span::styled(format!("  {} {mark} ", text::shorten(&self.showing.names[entry.by], 12)), FAINT);
            lines.extend(text::inert_lines(&entry.text).map(|line| Line::from(vec![label.clone(), line.into()])));
        }
        lines
    }

    fn name(&self, side: Side) -> Span<'static> {
        Span::styled(self.showing.names[side].clone(), SEATS[usize::from(side != home(&self.showing.game))])
    }
}

/// What came back and the likely mend. In short, a crash's stderr is only its last line, which names the error.
fn evidence(fault: &Fault, is_whole: bool) -> Vec<Line<'static>> {
    let mut stderr: Vec<String> = text::inert_lines(&fault.stderr).collect();
    let mut quotes = [("asked", text::inert(&fault.asked)), ("answered", text::inert(&fault.reply))];
    if !is_whole {
        stderr.drain(..stderr.len().saturating_sub(1));
        quotes = [("asked", String::new()), ("answered", text::shorten(&quotes[1].1, LONGEST_QUOTE))];
    }
    let stderr = stderr.into_iter().map(|line| ("stderr", line));
    let facts = quotes.into_iter().chain(stderr).chain([("mend", text::inert(&fault.hint))]);
    let line = |(label, fact): (&str, String)| vec![Span::styled(format!("  {label:<10}"), FAINT), fact.into()].into();
    facts.filter(|(_, fact)| !fact.is_empty()).map(line).collect()
}
