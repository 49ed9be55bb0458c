//! The page's style and script, each joined from its files.

pub const STYLE: &str = concat!(
    include_str!("style/page.css"),
    include_str!("style/tables.css"),
    include_str!("style/cards.css"),
    include_str!("style/replays.css"),
);

/// Each after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/charts.js"),
    include_str!("script/cards.js"),
    include_str!("script/waters.js"),
    include_str!("script/viewer.js"),
    include_str!("script/game-list.js"),
    include_str!("script/main.js"),
];

/// One module, as a page has no files to import. So an import takes one line, and top-level names are unique.
pub fn script() -> String {
    let lines = MODULES.into_iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
