//! `--like`: the rules and limits of a site or a ladder.

use std::path::Path;

use referee_engine::config::ConditionChoices;
use referee_engine::error::{Error, Result};
use referee_engine::export::RulesJson;
use referee_engine::{ladder, text};

use super::site::Site;
use crate::print::console;

/// The other flags go first. No package is installed for this, as a site must not decide what is run here.
pub fn apply(source: &str, flags: ConditionChoices) -> Result<ConditionChoices> {
    if source.contains("://") {
        let site: RulesJson = Site::new("--like", source)?.get("rules")?;
        say_packages(site.python_packages.iter().map(ToString::to_string).collect());
        return Ok(flags.like(&site.rules, &site.limits));
    }
    if !Path::new(source).exists() {
        let advice = "Give a ladder's folder, or a site's address with its https://.";
        return Err(Error::Input(format!("--like: there is no {}\n{advice}", text::escape(source))));
    }
    let results = ladder::open_results(Path::new(source))?;
    let conditions = results.contest().conditions();
    say_packages(conditions.python_packages.iter().map(|package| text::escape(package)).collect());
    Ok(flags.like(&conditions.rules, &conditions.limits))
}

fn say_packages(packages: Vec<String>) {
    if !packages.is_empty() {
        let packages = text::list(packages.iter().map(String::as_str), "and");
        console::note(format_args!("There, Python has {packages}. Here, a bot has what you have installed."));
    }
}
