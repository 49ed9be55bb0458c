//! Who may sign in to a ladder's site: each entrant has a token, and so has each member of staff.

use std::collections::BTreeSet;
use std::fs;

use referee_bots::Builtin;

use super::folder::Ladder;
use super::refusal::{LadderResult, Refusal};
use crate::config::{RosterFile, Row, check_bot_name, random_seed};
use crate::error::Result;
use crate::store::ladder::{Link, NewToken, Role, TokenState};
use crate::text::Untrusted;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

pub struct Invitation {
    pub bot: Untrusted,
    pub token: String,
    pub link: String,
    /// The roster's row that it is for, as each column's name and value.
    pub row: Vec<(Untrusted, Untrusted)>,
}

impl Ladder {
    /// A name that is invited again gets a new token, and its old one stops working. A team gets one for each member.
    pub fn invite(&self, names: &[String], role: Role) -> LadderResult<Vec<Invitation>> {
        self.begin_inviting(role)?;
        let roster = if role == Role::Entrant { self.roster_file()? } else { None };
        let mut known = self.known_names()?;
        let mut seen = BTreeSet::new();
        let mut wanted = Vec::new();
        for bot in names.iter().map(|name| Untrusted::name(name)) {
            let problem = if seen.insert(bot.clone()) { problem_with(&bot) } else { Some("it is named twice".into()) };
            if let Some(problem) = problem {
                return Err(Refusal::CannotInvite { bot, problem }.into());
            }
            if role == Role::Entrant {
                known.admit(&bot)?;
            }
            let rows: Vec<&Row> = roster.iter().flat_map(|roster| &roster.rows).filter(|row| row.name == bot).collect();
            if rows.is_empty() {
                wanted.push((bot.clone(), None));
            }
            wanted.extend(rows.into_iter().map(|row| (bot.clone(), Some(row))));
        }
        Ok(self.give_links(role, roster.as_ref(), wanted)?)
    }

    /// A link for each row of the roster that has none, and has had none revoked.
    pub fn invite_roster(&self) -> LadderResult<Vec<Invitation>> {
        let links = self.store.links(true)?;
        let has_link: BTreeSet<(&Untrusted, &str)> = links.iter().map(|link| (&link.bot, link.member.raw())).collect();
        self.invite_rows(|row| !has_link.contains(&(&row.name, row.key.raw())) && !has_link.contains(&(&row.name, "")))
    }

    /// A new link for one row, which leaves the rest of its team signed in. `member` is the row's `match`.
    pub fn invite_member(&self, bot: &Untrusted, member: &Untrusted) -> LadderResult<Vec<Invitation>> {
        let invitations = self.invite_rows(|row| row.name == *bot && row.key == *member)?;
        let problem = || "that row is no longer on the roster".into();
        if invitations.is_empty() {
            Err(Refusal::CannotInvite { bot: bot.clone(), problem: problem() }.into())
        } else {
            Ok(invitations)
        }
    }

    fn invite_rows(&self, is_wanted: impl Fn(&Row) -> bool) -> LadderResult<Vec<Invitation>> {
        self.begin_inviting(Role::Entrant)?;
        let roster = self.roster_file()?.ok_or(Refusal::NoRoster)?;
        let mut known = self.known_names()?;
        let mut wanted = Vec::new();
        for row in roster.rows.iter().filter(|row| is_wanted(row)) {
            if let Some(problem) = problem_with(&row.name) {
                return Err(Refusal::CannotInvite { bot: row.name.clone(), problem }.into());
            }
            known.admit(&row.name)?;
            wanted.push((row.name.clone(), Some(row)));
        }
        Ok(self.give_links(Role::Entrant, Some(&roster), wanted)?)
    }

    fn begin_inviting(&self, role: Role) -> LadderResult<()> {
        let has_sandbox = self.begin_change()?.sandbox;
        if has_sandbox || role == Role::Staff { Ok(()) } else { Err(Refusal::NoSandbox.into()) }
    }

    fn give_links(
        &self,
        role: Role,
        roster: Option<&RosterFile>,
        wanted: Vec<(Untrusted, Option<&Row>)>,
    ) -> Result<Vec<Invitation>> {
        let site = self.site_address();
        let mut tokens = Vec::new();
        let mut invitations = Vec::new();
        for (bot, row) in wanted {
            let token = format!("{}{}", random_seed().raw(), random_seed().raw());
            let member = row.map(|row| row.key.clone()).unwrap_or_default();
            tokens.push(NewToken { name: bot.clone(), member, token: token.clone() });
            let columns = roster.iter().flat_map(|roster| roster.columns.iter().cloned());
            let values = (0..).map(|index| row.and_then(|row| row.values.get(index).cloned()).unwrap_or_default());
            invitations.push(Invitation {
                bot,
                link: format!("{site}/join#token={token}"),
                token,
                row: columns.zip(values).collect(),
            });
        }
        self.store.invite(role, &tokens)?;
        Ok(invitations)
    }

    /// Makes someone's token stop working. It works even while the settings are wrong, as it may be urgent.
    pub fn revoke(&self, bot: &Untrusted) -> LadderResult<()> {
        if !self.store.revoke(bot)? {
            return Err(Refusal::NotInvited { bot: bot.clone() }.into());
        }
        Ok(())
    }

    pub fn token_state(&self, token: &str) -> Result<TokenState> {
        self.store.token_state(token)
    }

    pub fn projector_token(&self, staff: &Untrusted) -> Result<Option<String>> {
        self.store.projector_token(staff)
    }

    /// The entrants' links that work.
    pub fn links(&self) -> Result<Vec<Link>> {
        self.store.links(false)
    }

    /// From here on, the log has this member of staff's name with each act.
    pub fn acting_as(mut self, staff: Option<Untrusted>) -> Ladder {
        self.store.staff = staff;
        self
    }

    /// `url` from the settings, or else where the site was last served, or else where it is by default.
    fn site_address(&self) -> String {
        let last_served = || fs::read_to_string(self.work("address")).ok();
        self.file.site.url.clone().or_else(last_served).unwrap_or_else(|| format!("http://{DEFAULT_ADDRESS}"))
    }
}

pub(super) fn problem_with(name: &Untrusted) -> Option<String> {
    if Builtin::named(name.raw()).is_some() {
        Some("a builtin has this name".into())
    } else {
        check_bot_name(name).err()
    }
}
