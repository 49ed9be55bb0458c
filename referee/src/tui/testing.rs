//! What the screens' tests share.

use proptest::prelude::*;
use ratatui::crossterm::event::KeyCode;
use ratatui::text::Line;

use super::board::Theme;
use super::viewport::Viewport;

pub const CLASSIC: Viewport = Viewport { width: 80, height: 24, theme: Theme { has_unicode: true, has_colour: true } };

/// The screen's text, which must fit its viewport.
#[track_caller]
pub fn picture(lines: &[Line<'_>], viewport: Viewport) -> String {
    let text: String = lines.iter().map(|line| line.to_string().trim_end().to_owned() + "\n").collect();
    let fits = lines.len() <= viewport.height && lines.iter().all(|line| line.width() <= viewport.width);
    assert!(fits, "{viewport:?}\n{text}");
    assert!(viewport.theme.has_unicode || text.is_ascii(), "{text}");
    text
}

pub fn any_viewport() -> impl Strategy<Value = Viewport> {
    (0..200usize, 0..60usize, any::<bool>(), any::<bool>()).prop_map(|(width, height, has_unicode, has_colour)| {
        Viewport { width, height, theme: Theme { has_unicode, has_colour } }
    })
}

pub fn any_keys() -> impl Strategy<Value = Vec<KeyCode>> {
    use KeyCode::*;
    let special = [Up, Down, Left, Right, PageUp, PageDown, Home, End, Enter, Esc, Tab, Backspace];
    let keys: Vec<KeyCode> = " +-?lLvbz139hu\x1b".chars().map(Char).chain(special).collect();
    prop::collection::vec(prop::sample::select(keys), 1..25)
}
