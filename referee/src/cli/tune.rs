//! `referee tune`.

use clap::{Args, value_parser};
use referee_engine::config::{self, PARAMS_EXAMPLE, RunChoices, choose};
use referee_engine::error::{Error, Result};
use referee_engine::measure::own_bot_file;
use referee_engine::prepare::Builds;
use referee_engine::spec::{BotSpec, Lineup, MAX_GAMES, Mode, Objective, TuningPlan};
use referee_engine::{ladder, text};

use super::run::RunFlags;

/// With the bot's own defaults, these are the opponents unless others are given.
const USUAL_OPPONENTS: [&str; 2] = ["parity", "density"];
const MAX_MATCHES: u64 = 100_000;

#[derive(Args)]
pub struct Tune {
    /// A bot whose bot.toml has ranges under [params]; a value given as in mybot:HIT=5 is held fixed
    bot: String,
    /// An opponent; may be repeated. With --objective shots, it only places fleets [default: the bot's own defaults, parity and density]
    #[arg(long, value_name = "BOT")]
    against: Vec<String>,
    /// wins, or shots: the fewest to sink a fleet
    #[arg(long, value_name = "GOAL", default_value = "wins", value_parser = |text: &str| choose(text, Objective::NAMED))]
    objective: Objective,
    /// Games for the search and the final test together
    #[arg(long, value_name = "N", default_value_t = 50_000, value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    max_games: u32,
    /// Games in each match [default: 100, or fewer if --max-games is under 20,000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    games: Option<u32>,
    /// Make the best values the defaults in bot.toml, if they do better than those in the test
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    run: RunFlags,
}

impl Tune {
    pub fn run(self) -> Result<()> {
        let games = self.games.unwrap_or((self.max_games / 200).clamp(4, 100));
        let matches = u64::from(self.max_games / games);
        if !(TuningPlan::MIN_MATCHES..=MAX_MATCHES).contains(&matches) {
            return Err(Error::Input(format!(
                "--max-games {} allows {} of {games}, and tuning takes 50 to 100,000 matches\n\
                 Change --max-games or --games.",
                self.max_games,
                text::count(matches, "match")
            )));
        }
        let mut plan = TuningPlan::new(self.objective, matches);
        let mut arguments = [std::slice::from_ref(&self.bot), &self.against].concat();
        if self.against.is_empty() && self.objective == Objective::Wins {
            arguments.extend(USUAL_OPPONENTS.map(String::from));
            plan.first_opponent = TuningPlan::DEFAULTS;
        }
        let mut choices = RunChoices { name: Some("tune".into()), ..self.run.choices(Some(games))? };
        let mut bots = ladder::read_bots(&arguments, &mut choices)?;
        self.check(&bots[0])?;
        if bots.len() == 1 {
            config::add_bot(&mut bots, BotSpec::drawn_fleets("uniform"));
        }
        let tuned = BotSpec::new(format!("{}-tuned", bots[0].name.raw()).into(), bots[0].kind.clone());
        config::add_bot(&mut bots, tuned);
        // The tuned bot comes first.
        bots.rotate_right(1);
        plan.writes = self.write;
        self.run.play(choices.resolve(Lineup::of(bots), Mode::Tune(plan))?, Builds::All)
    }

    fn check(&self, bot: &BotSpec) -> Result<()> {
        let params = bot.command().map(|command| &command.params);
        if !params.is_some_and(|params| params.values().any(|param| param.range.is_some())) {
            let advice = match params {
                None => "A builtin cannot be tuned: name your own bot's folder.".into(),
                Some(params) if params.is_empty() => format!(
                    "Add one to its bot.toml, and read it from the environment variable of its name:\n  \
                     [params]\n  {PARAMS_EXAMPLE}"
                ),
                Some(_) => {
                    "A value after the bot's name is held fixed. Leave one out, or give one a `min` and a `max`.".into()
                }
            };
            return Err(Error::Input(format!("{} has no parameter with a range to search\n{advice}", bot.name)));
        }
        if self.write && own_bot_file(bot).is_none() {
            let advice = "Leave --write out, or name a folder that has a bot.toml at its top.";
            return Err(Error::Input(format!("{} plays from a copy, so --write would be lost\n{advice}", bot.name)));
        }
        Ok(())
    }
}
