//! The variables that decide which languages are found.

use std::collections::BTreeMap;

/// PATH, and the variables that choose among installed versions. None is a secret, so they may be stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Languages(pub BTreeMap<String, String>);
