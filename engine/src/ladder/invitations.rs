//! Who may sign in to a ladder's site: each entrant has a token, and so has each member of staff.

use std::fs;

use referee_bots::Builtin;
use serde::Serialize;

use super::folder::Ladder;
use super::refusal::{LadderResult, Refusal};
use crate::config::{check_bot_name, random_seed};
use crate::error::Result;
use crate::store::ladder::{Role, TokenState};
use crate::text::{self, Untrusted};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct Invitation {
    pub bot: Untrusted,
    pub token: String,
    pub link: String,
}

impl Ladder {
    /// A name that is invited again gets a new token, and its old one stops working.
    pub fn invite(&self, names: &[String], role: Role) -> LadderResult<Vec<Invitation>> {
        if !self.begin_change()?.sandbox && role == Role::Entrant {
            return Err(Refusal::NoSandbox.into());
        }
        let mut tokens: Vec<(Untrusted, String)> = Vec::new();
        for bot in names.iter().map(|name| Untrusted::name(name)) {
            let problem = if Builtin::named(bot.raw()).is_some() {
                Some("a builtin has this name".into())
            } else if tokens.iter().any(|(other, _)| *other == bot) {
                Some("it is named twice".into())
            } else {
                check_bot_name(&bot).err()
            };
            if let Some(problem) = problem {
                return Err(Refusal::CannotInvite { bot, problem }.into());
            }
            tokens.push((bot, format!("{}{}", random_seed().raw(), random_seed().raw())));
        }
        if role == Role::Entrant
            && let Some(roster) = self.file.read_roster()?
        {
            for (bot, _) in tokens.iter().filter(|(bot, _)| roster.members.iter().all(|member| member.bot != *bot)) {
                let closest = text::closest(bot.raw(), roster.members.iter().map(|member| member.bot.raw()));
                let guess = closest.map(|name| format!(" Did you mean {}?", text::escape(name))).unwrap_or_default();
                log::warn!("{bot} is not on the roster, so their marks will belong to no student.{guess}");
            }
        }
        self.store.invite(role, &tokens)?;
        let site = self.site_address();
        let invitation = |(bot, token)| Invitation { bot, link: format!("{site}/join#token={token}"), token };
        Ok(tokens.into_iter().map(invitation).collect())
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

    /// `url` from the settings, or else where the site was last served, or else where it is by default.
    fn site_address(&self) -> String {
        let last_served = || fs::read_to_string(self.work("address")).ok();
        self.file.site.url.clone().or_else(last_served).unwrap_or_else(|| format!("http://{DEFAULT_ADDRESS}"))
    }
}
