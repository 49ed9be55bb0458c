//! `referee new` writes these files. They are in this package because a package can embed only its own files.

/// A starter is a small bot in one language.
#[derive(Clone, Copy, Debug)]
pub struct Starter {
    pub language: &'static str,
    /// These programs must be on PATH to build and run it.
    pub tools: &'static [&'static str],
    /// Each file is a name and its contents. The source file comes first.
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

impl Starter {
    /// Every starter. Later versions may add more.
    pub const ALL: &'static [Starter] = {
        let [python, javascript, rust, c, java] = STARTERS;
        &[python, javascript, rust, c, starter!("c++", ["c++"], "bot.cpp"), java, starter!("go", ["go"], "bot.go")]
    };
}

/// The first five starters. [`Starter::ALL`] has the later ones too.
pub const STARTERS: [Starter; 5] = [
    starter!("python", ["python3"], "bot.py"),
    starter!("javascript", ["node"], "bot.mjs"),
    // If the file were named Cargo.toml, Cargo would treat its folder as another package and not publish it.
    starter!("rust", ["cargo"], "bot.rs", "Cargo.toml" from "Cargo.toml.in"),
    starter!("c", ["cc"], "bot.c"),
    starter!("java", ["javac", "java"], "Bot.java"),
];
