//! A ladder's class: its roster, the names that are in use, and keeping its code in the sandbox.

use std::collections::{BTreeMap, BTreeSet};

use super::folder::Ladder;
use super::refusal::{LadderResult, Refusal};
use crate::config::{LadderFile, RosterFile};
use crate::error::Result;
use crate::spec::LADDER_FILE;
use crate::text::{self, Untrusted};

/// It keeps a slip in a name from making a second entrant.
pub(super) struct KnownNames {
    /// Those in the log, which have been invited or have handed something in.
    in_use: BTreeSet<Untrusted>,
    on_roster: Option<BTreeSet<Untrusted>>,
    /// Both kinds, without case or accents.
    by_folded: BTreeMap<String, Untrusted>,
    renames: BTreeMap<Untrusted, Untrusted>,
}

impl KnownNames {
    /// Refuses a new name that looks like a known one, and warns of one that is not on the roster.
    pub(super) fn admit(&mut self, name: &Untrusted) -> Result<(), Refusal> {
        if self.in_use.contains(name) {
            return Ok(());
        }
        if let Some(new) = self.renames.get(name) {
            return Err(Refusal::Renamed { old: name.clone(), new: new.clone() });
        }
        let known = self.by_folded.entry(text::folded(name.raw())).or_insert_with(|| name.clone());
        if known != name {
            return Err(Refusal::LooksLike { name: name.clone(), known: known.clone() });
        }
        if let Some(roster) = self.on_roster.as_ref().filter(|roster| !roster.contains(name)) {
            let closest = text::closest(name.raw(), roster.iter().map(Untrusted::raw));
            let guess = closest.map(|name| format!(" Did you mean {}?", text::escape(name))).unwrap_or_default();
            log::warn!("{name} is not on the roster, so their marks will belong to no student.{guess}");
        }
        Ok(())
    }
}

impl Ladder {
    /// With each bot under the name that it has now.
    pub fn roster_file(&self) -> Result<Option<RosterFile>> {
        let Some(setting) = &self.file.roster else { return Ok(None) };
        let mut roster = RosterFile::read(setting, Some(&self.store.seed()?))?;
        let renames = self.store.renames()?;
        for row in &mut roster.rows {
            if let Some(new) = renames.get(&row.name) {
                row.name = new.clone();
            }
        }
        Ok(Some(roster))
    }

    pub(super) fn known_names(&self) -> Result<KnownNames> {
        let in_use: BTreeSet<Untrusted> = self.store.entries()?.bots.into_keys().collect();
        let on_roster: Option<BTreeSet<_>> =
            self.roster_file()?.map(|roster| roster.rows.into_iter().map(|row| row.name).collect());
        // Of two that look alike, the one that is in use is kept.
        let all = on_roster.iter().flatten().chain(&in_use);
        let by_folded = all.map(|name| (text::folded(name.raw()), name.clone())).collect();
        Ok(KnownNames { by_folded, in_use, on_roster, renames: self.store.renames()? })
    }

    /// A bot that is in the log or on the roster, even if it has handed nothing in.
    pub fn entrant_named(&self, name: &str) -> LadderResult<Untrusted> {
        let name = Untrusted::name(name);
        let known = self.known_names()?;
        let all = || known.in_use.iter().chain(known.on_roster.iter().flatten());
        if all().any(|known| *known == name) {
            return Ok(name);
        }
        if let Some(new) = known.renames.get(&name) {
            return Err(Refusal::Renamed { old: name, new: new.clone() }.into());
        }
        let row = self.roster_file()?.and_then(|roster| roster.rows.into_iter().find(|row| row.key == name));
        // A name that only has this one as a part is another student's.
        let of_like_length = all().map(Untrusted::raw).filter(|other| other.len().abs_diff(name.raw().len()) <= 2);
        let closest =
            row.map(|row| row.name).or_else(|| text::closest(name.raw(), of_like_length).map(Untrusted::from));
        Err(Refusal::NoSuchBot { name, closest }.into())
    }

    /// Turns the sandbox on before a class is added, unless the settings say that it is to be off.
    pub fn made_safe_for_class(self) -> LadderResult<Ladder> {
        if self.file.choices.sandbox.is_some() {
            return Ok(self);
        }
        if self.store.conditions()?.is_some() {
            return Err(Refusal::ClassNeedsSandbox.into());
        }
        let mut choices = self.file.choices.clone();
        choices.sandbox = Some(true);
        choices.host_without_packages()?;
        let path = self.path.join(LADDER_FILE);
        LadderFile::set(&path, "sandbox", "true")?;
        log::info!("This is a whole class, so {} now has sandbox = true.", text::path(&path));
        Ok(Ladder::open(&self.path)?)
    }
}
