//! Who handed in which entry. Only `referee marks` shows more of it than the public names.

use crate::text::{Explanation, Untrusted};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roster {
    pub columns: Vec<Untrusted>,
    /// One for each entry, and one for each row of the file that has no entry.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The public name.
    pub bot: Untrusted,
    /// One for each column. An entry that matches no row has none.
    pub values: Vec<Untrusted>,
    /// What the organiser should look at, such as a row that matches two entries.
    pub problem: Option<Explanation>,
}
