//! Which milestones and probes are waiting to be played, and storing how they went.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use super::assessment_job::{Assessed, AssessmentJob, Seat};
use super::check_job::CheckRules;
use crate::error::{Error, Result, cause};
use crate::ladder::assessing::{FixedGames, Player, games_file};
use crate::ladder::folder::Ladder;
use crate::ladder::hosts::Hosts;
use crate::ladder::preparing::spec_of;
use crate::spec::{BotSpec, Conditions, Lineup, Mode, Recording, Run, Schedule};
use crate::store::ladder::{AssessmentId, Entries, LogLength};
use crate::text;

#[derive(Clone)]
pub(super) struct Waiting {
    pub(super) id: AssessmentId,
    player: Player,
    games: FixedGames,
}

pub(super) struct Assessments<'a> {
    ladder: &'a Ladder,
    conditions: &'a Conditions,
    /// It has those that are being played too.
    pub(super) waiting: Vec<Waiting>,
    has_warned: bool,
}

impl<'a> Assessments<'a> {
    pub(super) fn new(ladder: &'a Ladder, conditions: &'a Conditions) -> Assessments<'a> {
        Assessments { ladder, conditions, waiting: Vec::new(), has_warned: false }
    }

    pub(super) fn update(&mut self, entries: &Entries) -> Result<()> {
        let plan = self.ladder.plan(entries, self.conditions)?;
        if !std::mem::replace(&mut self.has_warned, true) {
            plan.problems().for_each(|problem| log::warn!("{problem}"));
        }
        // Two milestones may have the same games.
        let mut seen: HashSet<AssessmentId> = self.ladder.store.assessments()?.into_keys().collect();
        self.waiting.clear();
        for (player, games) in plan.wanted(entries) {
            let id = games.id_of(player);
            if seen.insert(id.clone()) {
                self.waiting.push(Waiting { id, player, games: games.clone() });
            }
        }
        Ok(())
    }

    pub(super) fn job(
        &self,
        waiting: &Waiting,
        entries: &Entries,
        hosts: &mut Hosts,
        rules: &CheckRules,
    ) -> Result<AssessmentJob> {
        let seats = [self.seat(waiting.player, entries, hosts)?, self.seat(waiting.games.opponent, entries, hosts)?];
        let named = |seat: &Seat, name: &str| BotSpec { name: name.into(), ..seat.spec.inside(&seat.files) };
        let run = Run {
            name: "milestone".into(),
            seed: waiting.games.seed.clone(),
            conditions: Conditions { games: waiting.games.games, ..self.conditions.clone() },
            lineup: Lineup::of(vec![named(&seats[0], "entrant"), named(&seats[1], "opponent")]),
            mode: Mode::Tournament(Schedule::RoundRobin { rounds: 1, shard: None }),
            recording: Recording::default(),
            no_pin: false,
            file: None,
            default_anchor: None,
        };
        Ok(AssessmentJob {
            seats,
            run,
            keeps_games: waiting.games.are_kept,
            source: waiting.id.version.map(|version| self.ladder.source_of(&entries.versions[version])),
            work: self.ladder.work("assessments"),
            rules: rules.clone(),
        })
    }

    fn seat(&self, player: Player, entries: &Entries, hosts: &mut Hosts) -> Result<Seat> {
        Ok(match player {
            Player::Builtin(builtin) => {
                Seat { spec: BotSpec::builtin(builtin.name), files: PathBuf::new(), build: None, host: hosts.usual()? }
            }
            Player::Version(version) => {
                let stored = &entries.versions[version];
                Seat {
                    spec: spec_of(stored),
                    files: self.ladder.files_for(stored, hosts.workers),
                    build: self.ladder.build_for(stored, hosts.workers),
                    host: hosts.of(stored)?,
                }
            }
        })
    }

    /// The games are put in their place first, so that a stored result always has them.
    pub(super) fn store(&mut self, id: &AssessmentId, assessed: Assessed, since: LogLength) -> Result<()> {
        let store = &self.ladder.store;
        let _lock = self.ladder.lock("assessments").take(&Default::default())?;
        self.waiting.retain(|waiting| waiting.id != *id);
        // Another referee may have played them meanwhile.
        if store.was_rejudged_since(since)? || store.has_assessment(id)? {
            return Ok(());
        }
        if let Some(((from, _folder), to)) =
            assessed.games_file.zip(games_file(id).map(|file| self.ladder.dir.join(file)))
        {
            let moved = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(from, &to));
            moved.map_err(|error| Error::Failed(format!("cannot write {}: {}", text::path(&to), cause(&error))))?;
        }
        store.add_assessment(id, &assessed.result, since).map(drop)
    }
}
