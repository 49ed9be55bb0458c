//! The top of `referee --help`, which lists the commands by who uses them. clap can only make one list.

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    (
        "If you write a bot",
        &["new", "check", "match", "bench", "review", "compare", "tune", "logs", "rerun", "submit", "pull"],
    ),
    ("If you organise a contest", &["tournament", "resume", "merge", "ladder", "serve", "marks"]),
    ("If you want to watch or play", &["leaderboard", "games", "replay", "report", "play"]),
    ("For other programs", &["export", "bot", "worker", "completions"]),
];

pub fn with_groups(command: Command) -> Command {
    let heading = *command.get_styles().get_header();
    let literal = *command.get_styles().get_literal();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        template += &format!("\n{heading}{title}:{heading:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            template += &format!("  {literal}{name:11}{literal:#}  {about}\n");
        }
    }
    command.help_template(format!("{template}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"))
}
