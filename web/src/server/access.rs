//! Who may see what. Whatever leaves the server about a game, a version or a run passes through here.
//!
//! Nobody gets the seed, a path, a source, or more of a roster than the public names. Logs, findings, notes and the
//! evidence of a fault go only to the bot's own entrant. A game goes to its two entrants, unless it is public.

use axum::http::StatusCode;
use referee_engine::export::{History, LeaderboardJson};
use referee_engine::record::{Finding, GameRecord};
use referee_engine::text::{Explanation, Untrusted};
use referee_game::Side;
use serde_json::{Value, json};

use super::failure::{Reply, refuse};
use super::snapshot::Snapshot;
use crate::report::redact::Redactor;

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Caller {
    #[default]
    Anyone,
    /// Someone with the token of the bot of this name.
    Entrant(Untrusted),
}

/// The fields of a leaderboard, and of a fault in it, that anyone may read. A new field is private until it is listed.
#[rustfmt::skip]
const PUBLIC_FIELDS: &[&str] = &[
    "name", "schedule", "stages", "panel", "shard", "complete", "games", "games_per_match", "assumes_independent_games",
    "sandbox", "excluded", "anchor", "changed", "standings", "bracket",
];
const PUBLIC_FAULT_FIELDS: &[&str] = &["game", "by", "message", "reason"];

impl Caller {
    pub fn name(&self) -> Option<&Untrusted> {
        if let Caller::Entrant(name) = self { Some(name) } else { None }
    }

    pub fn require_entrant(&self) -> Reply<&Untrusted> {
        let why = "this needs an entrant's token; open your invitation link, or send `Authorization: Bearer TOKEN`";
        self.name().map_or_else(|| refuse(StatusCode::UNAUTHORIZED, why), Ok)
    }

    pub fn owns(&self, snapshot: &Snapshot, bot: usize) -> bool {
        self.name() == Some(snapshot.settings.plain_name(bot))
    }

    /// The indexes of the versions whose logs and evidence the caller may read.
    pub fn own_versions(&self, snapshot: &Snapshot) -> Vec<usize> {
        self.name().map(|name| snapshot.versions_of(name)).unwrap_or_default()
    }

    pub fn may_see_games(&self, snapshot: &Snapshot, bots: [usize; 2]) -> bool {
        let are_all_public = snapshot.ladder_file.as_ref().is_none_or(|file| file.site.shows_all_games);
        let are_builtins = bots.iter().all(|&bot| snapshot.settings.bots[bot].command().is_none());
        are_all_public || are_builtins || bots.iter().any(|&bot| self.owns(snapshot, bot))
    }

    pub fn require_games(&self, snapshot: &Snapshot, bots: [usize; 2]) -> Reply<()> {
        if self.may_see_games(snapshot, bots) {
            return Ok(());
        }
        let status = if self.name().is_some() { StatusCode::FORBIDDEN } else { StatusCode::UNAUTHORIZED };
        refuse(status, "on this ladder a game is shown only to its two entrants")
    }

    /// A game with only what the caller may read of it.
    pub fn view_of_game(&self, snapshot: &Snapshot, mut game: GameRecord) -> Reply<GameRecord> {
        self.require_games(snapshot, game.bots.0)?;
        let is_own = |side: Side| self.owns(snapshot, game.bots[side]);
        let redactors = game.bots.map(|bot| redactor(snapshot, bot));
        game.log.retain(|entry| is_own(entry.by));
        for entry in &mut game.log {
            entry.text = redactors[entry.by].apply(entry.text.raw()).into();
        }
        for fault in &mut game.faults {
            let redactor = &redactors[fault.by];
            // An entrant has no results to rerun a game from.
            (fault.detail, fault.hint) = (redactor.apply(fault.detail.raw()).into(), fault.advice());
            for text in [&mut fault.asked, &mut fault.reply, &mut fault.hint, &mut fault.stderr] {
                *text = if is_own(fault.by) { redactor.apply(text.raw()).into() } else { Untrusted::default() };
            }
        }
        Ok(game)
    }

    /// A bot's history as JSON. Only its entrant gets its notes, and why a version was rejected.
    pub fn view_of_history(&self, snapshot: &Snapshot, history: &History<'_>) -> Value {
        let mut json = json!(history);
        for (version, entry) in history.versions.iter().zip(json["versions"].as_array_mut().into_iter().flatten()) {
            entry["reason"] =
                json!(version.reason.and_then(|reason| self.view_of_reason(snapshot, version.id, reason)));
            entry["note"] = json!(self.owns(snapshot, version.id).then_some(version.note));
        }
        json
    }

    pub fn view_of_reason(&self, snapshot: &Snapshot, version: usize, reason: &Explanation) -> Option<Explanation> {
        self.owns(snapshot, version).then(|| without_paths(reason, &redactor(snapshot, version)))
    }

    /// The steps of a version's check, or `None` unless it is the caller's own.
    pub fn view_of_findings(
        &self,
        snapshot: &Snapshot,
        version: usize,
        mut findings: Vec<Finding>,
    ) -> Option<Vec<Finding>> {
        let redactor = self.owns(snapshot, version).then(|| redactor(snapshot, version))?;
        for finding in &mut findings {
            finding.detail = without_paths(&finding.detail, &redactor);
            let of_fault = finding
                .fault
                .iter_mut()
                .flat_map(|it| [&mut it.detail, &mut it.asked, &mut it.reply, &mut it.hint, &mut it.stderr]);
            for text in of_fault.chain(finding.log.iter_mut().map(|entry| &mut entry.text)) {
                *text = redactor.apply(text.raw()).into();
            }
        }
        Some(findings)
    }
}

/// The leaderboard as anyone may read it.
pub fn public_leaderboard(snapshot: &Snapshot) -> Value {
    let keep = |object: &mut Value, fields: &[&str]| {
        object.as_object_mut().into_iter().for_each(|object| object.retain(|key, _| fields.contains(&key.as_str())));
    };
    let mut json = json!(LeaderboardJson::new(&snapshot.board()));
    keep(&mut json, PUBLIC_FIELDS);
    json["excluded"].as_array_mut().into_iter().flatten().for_each(|entry| keep(entry, &["bot"]));
    json["standings"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .for_each(|row| keep(&mut row["first_fault"], PUBLIC_FAULT_FIELDS));
    json
}

/// Why an upload could not be read, for the entrant who sent it.
pub fn view_of_refusal(snapshot: &Snapshot, why: &Explanation) -> Explanation {
    without_paths(why, &Redactor::of_excluded(&snapshot.settings))
}

fn redactor(snapshot: &Snapshot, bot: usize) -> Redactor<'_> {
    Redactor::of_bot(&snapshot.settings, &snapshot.settings.bots[bot])
}

/// The command that repeats a build is the organiser's, and is left out too.
fn without_paths(explanation: &Explanation, redactor: &Redactor<'_>) -> Explanation {
    let details = explanation.details.iter().map(|line| redactor.apply(line)).collect();
    Explanation { summary: redactor.apply(&explanation.summary), command: None, details }
}
