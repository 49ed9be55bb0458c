//! The bots' pages that have been made from one snapshot, for when a class opens the same one.

use std::collections::VecDeque;
use std::sync::Mutex;

use axum::body::Bytes;
use referee_engine::audience::Viewer;
use referee_engine::system::lock;

const MAX_PAGES: usize = 64;

/// All that a page depends on.
#[derive(PartialEq, Eq)]
pub struct BotPageKey {
    pub name: String,
    pub viewer: Viewer,
    pub before: Option<u32>,
}

#[derive(Default)]
pub struct BotPages(Mutex<VecDeque<(BotPageKey, Bytes)>>);

impl BotPages {
    pub fn get(&self, wanted: &BotPageKey) -> Option<Bytes> {
        lock(&self.0).iter().find(|(key, _)| key == wanted).map(|(_, html)| html.clone())
    }

    pub fn insert(&self, key: BotPageKey, html: Bytes) {
        let mut pages = lock(&self.0);
        pages.push_front((key, html));
        pages.truncate(MAX_PAGES);
    }
}
