//! The page's style and script, each joined from its files.

pub const STYLE: &str = concat!(
    include_str!("../styles/page.css"),
    include_str!("../styles/tables.css"),
    include_str!("../styles/cards.css"),
    include_str!("../styles/replays.css"),
);

macro_rules! scripts {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../scripts/", $path)))),*]
    };
}

/// The report's modules by name. Each comes after those that it imports.
const MODULES: &[(&str, &str)] = scripts![
    "dom.js",
    "data.js",
    "address.js",
    "charts.js",
    "cards.js",
    "board.js",
    "viewer.js",
    "game-list.js",
    "replays.js",
    "report.js",
];
/// What only the live site needs.
const SITE_MODULES: &[(&str, &str)] = scripts![
    "site/deadline.js",
    "site/entrant.js",
    "site/games.js",
    "site/history.js",
    "site/identity.js",
    "site/join.js",
    "site/page.js",
    "site/placing.js",
    "site/play.js",
    "site/play-board.js",
    "site/ranking.js",
    "site/requests.js",
    "site/screen.js",
    "site/staff.js",
    "site/update.js",
];
const SITE_STYLE: &str = concat!(
    include_str!("../styles/site.css"),
    include_str!("../styles/play.css"),
    include_str!("../styles/screen.css")
);

/// Joins the modules and drops their imports. So each import must be one line, and top-level names must be unique.
pub fn script() -> String {
    let lines = MODULES.iter().flat_map(|(_, module)| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

/// The media type and the text of a file that the site serves.
pub fn for_site(name: &str) -> Option<(&'static str, &'static str)> {
    match name {
        "report.css" => Some(("text/css; charset=utf-8", STYLE)),
        "site.css" => Some(("text/css; charset=utf-8", SITE_STYLE)),
        _ => MODULES
            .iter()
            .chain(SITE_MODULES)
            .find(|(path, _)| *path == name)
            .map(|&(_, text)| ("text/javascript; charset=utf-8", text)),
    }
}
