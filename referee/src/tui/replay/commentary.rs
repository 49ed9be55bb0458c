//! One step of a game in words: the shot or the ending, and what the bots logged for it.

use std::time::Duration;

use ratatui::text::{Line, Span};
use referee_engine::record::{Fault, LogEntry, Message, Shot, Stream};
use referee_engine::{describe, review, text};

use super::shown_game::ShownGame;
use crate::tui::board::{BAD, FAINT, GOOD, STRONG, Theme, Viewpoint};

const MAX_QUOTE_LENGTH: usize = 64;

pub struct Commentary<'a> {
    pub game: &'a ShownGame,
    pub step: usize,
    /// A side is not shown the other's log, as that may give ships away.
    pub viewpoint: Viewpoint,
    pub theme: Theme,
    /// Whether to include all of a fault, and the lines that `--wire` recorded.
    pub is_detailed: bool,
    pub shows_chances: bool,
}

impl Commentary<'_> {
    /// The whole commentary, most important first, as the panel may cut it short.
    pub fn lines(&self) -> Vec<Line<'static>> {
        [self.verdict(), self.event(), self.final_logs()].concat()
    }

    /// The opening or the shot. There is none on the step of a fault.
    pub fn event(&self) -> Vec<Line<'static>> {
        if self.step == 0 {
            return self.opening();
        }
        if self.step > self.game.record.shots.len() {
            return Vec::new();
        }
        let position = self.game.position(self.step);
        match position.last_shot() {
            Some(shot) => self.shot(shot, position.shot_results(self.viewpoint)),
            None => Vec::new(),
        }
    }

    fn opening(&self) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        if let Some(side) = self.game.position(0).turn() {
            let name = self.game.styled_name(side);
            lines.push(Line::from(vec!["Both fleets are placed. ".into(), name, " shoots first.".into()]));
        } else if !self.game.is_over {
            lines.push(Line::from("The bots are placing their fleets."));
        }
        lines.extend(self.log(|entry| matches!(entry.moment.message, Some(Message::Hello | Message::Place))));
        lines
    }

    fn shot(&self, shot: &Shot, results: Vec<Span<'static>>) -> Vec<Line<'static>> {
        let name = self.game.styled_name(shot.by);
        let mut line = Line::from(vec![format!("Shot {}: ", self.step).into(), name, " fires at ".into()]);
        line.extend(results);
        // A person's shots have no time, nor do those of games exported without times.
        if shot.took > Duration::ZERO {
            line.push_span(Span::styled(format!(" ({})", text::duration(shot.took)), FAINT));
        }
        // A log counts only its own bot's shots.
        let own_shots = self.game.record.shots[..self.step].iter().filter(|earlier| earlier.by == shot.by).count();
        let mut lines = vec![line];
        if self.shows_chances
            && let Some(judged) = self.game.judged_shots().get(self.step - 1)
        {
            let words = review::describe_shot(judged);
            lines.push(if judged.is_poor() { Span::styled(format!("! {words}"), BAD).into() } else { words.into() });
        }
        lines.extend(self.log(|entry| entry.by == shot.by && entry.moment.shot as usize == own_shots));
        lines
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
                lines.extend(self.evidence(fault));
            }
        }
        lines
    }

    /// The bot's answer, its stderr and a hint. In brief, only the last line of stderr is kept, which names the error.
    fn evidence(&self, fault: &Fault) -> Vec<Line<'static>> {
        let mut facts = Vec::new();
        if self.is_detailed {
            facts.push(("asked", fault.asked.to_string()));
            facts.push(("answered", fault.reply.to_string()));
            facts.extend(fault.stderr.lines().map(|line| ("stderr", line)));
            facts.push(("hint", self.detailed_hint(fault)));
        } else {
            facts.push(("answered", text::shorten(&fault.reply.to_string(), MAX_QUOTE_LENGTH)));
            facts.push(("stderr", fault.stderr.lines().last().unwrap_or_default()));
            facts.push(("hint", fault.hint.to_string()));
        }
        let mut lines = Vec::new();
        for (label, fact) in facts {
            if !fact.is_empty() {
                lines.push(Span::styled(format!("  {label:<10}"), FAINT) + Span::raw(fact));
            }
        }
        lines
    }

    /// For a stored game, the hint ends with the command that shows the fault again.
    fn detailed_hint(&self, fault: &Fault) -> String {
        match &self.game.rerun_names {
            Some(names) => fault.with_rerun_hint(self.game.record.id, &names[fault.by]).hint.to_string(),
            None => fault.hint.to_string(),
        }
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
