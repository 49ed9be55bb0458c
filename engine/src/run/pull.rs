//! Writing the games that were pulled from a site as a results file.
//!
//! The file is built here from checked games, and holds no command. So a site cannot make its entrants run anything.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::export::{ListedMatch, ListedVersion, PullIndex, PulledMatch};
use crate::play::Observer;
use crate::record::{ExitLogs, Fingerprint, Fixture};
use crate::spec::{BotId, BotSpec, Conditions, Kind, Lineup, MatchId, Mode, Recording, Run, Schedule};
use crate::store::{Destination, Writer};
use crate::system::Cancel;
use crate::text;

/// Ids stay exact as JSON numbers.
const MAX_ID: u64 = 1 << 53;

pub struct Pulled {
    pub path: PathBuf,
    pub games: u64,
    /// The matches that the site pruned while the others were being fetched.
    pub matches_gone: u64,
}

/// `fetch` gives a match's games, or `None` if the site no longer has them. If this fails, no file is left.
pub fn write_pulled(
    index: &PullIndex,
    out: Option<&Path>,
    fetch: &mut dyn FnMut(MatchId) -> Result<Option<PulledMatch>>,
    observer: &mut dyn Observer,
) -> Result<Pulled> {
    let versions: BTreeSet<&ListedVersion> = index.matches.iter().flat_map(|listed| &listed.bots).collect();
    let versions: Vec<&ListedVersion> = versions.into_iter().collect();
    let run = run_of(index, &versions);
    let destination = Destination::create(out, &run.name)?;
    let path = destination.path().to_owned();
    let write = || {
        let fingerprints = vec![Fingerprint::default(); versions.len()].into();
        let mut store = Writer::create(destination, &run, None, &fingerprints)?;
        let mut matches_gone = 0;
        for listed in &index.matches {
            Cancel::default().check()?;
            match fetch(listed.id)? {
                Some(pulled) => add_match(&mut store, index, &versions, listed, pulled)?,
                None => matches_gone += 1,
            }
            store.commit_if_due()?;
            observer.progress(store.games());
        }
        store.complete()?;
        Ok(Pulled { path: path.clone(), games: store.games(), matches_gone })
    };
    write().inspect_err(|_| drop(fs::remove_file(&path)))
}

/// The entrant's versions have met the others, and the others have not met, just as in a gauntlet.
fn run_of(index: &PullIndex, versions: &[&ListedVersion]) -> Run {
    let spec = |listed: &&ListedVersion| {
        BotSpec::new(format!("{}@{}", listed.bot.raw(), listed.version).into(), Kind::OnSite(listed.bot.clone()))
    };
    let others = versions.iter().filter(|listed| listed.bot != index.bot);
    Run {
        name: index.name.clone(),
        seed: "unknown".into(),
        conditions: Conditions {
            games: index.games,
            sandbox: false,
            rules: index.rules.clone(),
            limits: index.limits,
            python_packages: Vec::new(),
        },
        lineup: Lineup::of(versions.iter().map(spec).collect()),
        mode: Mode::Tournament(Schedule::Gauntlet {
            rounds: 1,
            panel: others.map(|listed| spec(listed).name).collect(),
            shard: None,
        }),
        recording: Recording::default(),
        no_pin: false,
        file: None,
        default_anchor: None,
    }
}

fn add_match(
    store: &mut Writer,
    index: &PullIndex,
    versions: &[&ListedVersion],
    listed: &ListedMatch,
    pulled: PulledMatch,
) -> Result<()> {
    let wrong = |why: &str| {
        let why = text::shorten(&text::escape(why), 200);
        Error::Failed(format!("the site sent a match that cannot be right, number {}: {why}", listed.id))
    };
    let first_game = pulled.games.first().map_or(0, |game| game.id);
    if !(1..MAX_ID).contains(&first_game) || listed.id.0 >= MAX_ID || listed.bots[0] == listed.bots[1] {
        return Err(wrong("its ids or its bots are not those of a match"));
    }
    let bots = listed.bots.each_ref().map(|bot| BotId(versions.partition_point(|other| *other < bot)));
    let fixture = Fixture { id: listed.id, round: listed.round, bots, games: index.games, first_game, is_solo: false };
    store.begin_match(&fixture, None)?;
    for (number, game) in (1..).zip(pulled.games) {
        let is_home = listed.bots[0].bot == index.bot;
        let (game, seeds) = game.verify(&index.rules, &fixture, number, is_home).map_err(|why| wrong(&why))?;
        store.add_game(&game)?;
        store.add_seeds(game.id, seeds)?;
    }
    store.finish_match(listed.id, &ExitLogs::default())
}
