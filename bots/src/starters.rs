//! The files that `referee new` writes. They live in this package, as a package embeds only its own files.

/// A small bot in one language.
#[derive(Clone, Copy, Debug)]
pub struct Starter {
    pub language: &'static str,
    /// The programs that it needs on PATH.
    pub tools: &'static [&'static str],
    /// Names and contents, the source first.
    pub files: &'static [(&'static str, &'static str)],
}

macro_rules! starter {
    ($language:literal, $tools:expr, $source:literal $(, $name:literal from $stored:literal)?) => {
        Starter {
            language: $language,
            tools: &$tools,
            files: &[
                ($source, include_str!(concat!("../starters/", $language, "/", $source))),
                $(($name, include_str!(concat!("../starters/", $language, "/", $stored))),)?
                ("bot.toml", include_str!(concat!("../starters/", $language, "/bot.toml"))),
            ],
        }
    };
}

pub const STARTERS: [Starter; 5] = [
    starter!("python", ["python3"], "bot.py"),
    starter!("javascript", ["node"], "bot.mjs"),
    // Under its own name, Cargo would take the folder for a package, and leave it out of this one.
    starter!("rust", ["cargo"], "bot.rs", "Cargo.toml" from "Cargo.toml.in"),
    starter!("c", ["cc"], "bot.c"),
    starter!("java", ["javac", "java"], "Bot.java"),
];
