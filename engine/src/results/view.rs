//! How a reader wants to see the results.

use super::contest::Contest;
use crate::text::Untrusted;

/// These choices change no game, and nothing that is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The bot whose Elo is 0. Without one, the mean is 0.
    pub anchor: Option<Untrusted>,
    /// On a ladder, whether the standings also list the versions that no longer play.
    pub all_versions: bool,
}

impl View {
    /// What a reader gets who chooses nothing.
    pub fn usual(contest: &Contest) -> View {
        View { anchor: contest.default_anchor().cloned(), all_versions: false }
    }
}
