//! `referee pull`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::export::PullIndex;
use referee_engine::spec::MatchId;
use referee_engine::system::catch_interrupts;
use referee_engine::{run, text};

use super::site::{Problem, Site};
use crate::print::console;
use crate::print::progress::Progress;

#[derive(Args)]
pub struct Pull {
    /// The site's address; your token is taken from REFEREE_TOKEN
    #[arg(long, value_name = "URL")]
    from: String,
    /// The results file, which must not exist [default: a new one in results/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Pull {
    pub fn run(self) -> Result<()> {
        let site = Site::new("--from", &self.from)?.signed_in()?;
        let index: PullIndex = site.get("pull")?;
        if index.matches.is_empty() {
            let advice = "A version plays once it has passed its check. The site keeps only its newest games, \
                          and none from before a rejudge.";
            return Err(Error::Failed(format!("the site has no games of {}\n{advice}", index.bot)));
        }
        catch_interrupts()?;
        let mut fetch = |id: MatchId| match site.get(&format!("pull/{id}")) {
            Ok(games) => Ok(Some(games)),
            Err(Problem::NotFound(_)) => Ok(None),
            Err(problem) => Err(problem.into()),
        };
        let mut progress = Progress::new(0, index.matches.len() as u64 * u64::from(index.games));
        let pulled = run::write_pulled(&index, self.out.as_deref(), &mut fetch, &mut progress)?;
        drop(progress);

        if pulled.matches_gone > 0 {
            console::warn(format_args!("the site dropped {} meanwhile", text::count(pulled.matches_gone, "old match")));
        }
        let flags = format!("--bot={} --lost --sort margin", text::shell_word(index.bot.raw()));
        let games = text::count(pulled.games, "game");
        console::print(|out| {
            writeln!(out, "Wrote {games} of {} to {}.\n", index.bot, text::path(&pulled.path))?;
            let command = console::results_command("games", &pulled.path, &flags);
            writeln!(out, "{}", console::suggestion("List its heaviest defeats:", &command))
        })
    }
}
