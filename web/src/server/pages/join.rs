//! The page that an invitation link opens. Its script signs in with the token after the `#`.

use askama::Template;

use super::frame::{Frame, Page, page};
use crate::server::access::Caller;
use crate::server::snapshot::Snapshot;

#[derive(Template)]
#[template(path = "site/join.html")]
struct Join {
    frame: Frame,
}

pub fn join(snapshot: &Snapshot, caller: &Caller) -> Page {
    page(&Join { frame: Frame::new(snapshot, caller, 0, "Signing in") })
}
