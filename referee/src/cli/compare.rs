//! `referee compare`.

use std::ops::RangeInclusive;

use clap::{Args, value_parser};
use referee_engine::config::{self, RunChoices, choose};
use referee_engine::error::{Error, Result};
use referee_engine::ladder;
use referee_engine::prepare::Builds;
use referee_engine::schedule::Evidence;
use referee_engine::spec::{BotSpec, ComparePlan, Lineup, MAX_GAMES, Mode, Objective, Question, SequentialTest};

use super::run::RunFlags;

/// Uniform fleets have no habits to learn, so short matches lose nothing, and let a test end sooner.
const GAMES_ON_UNIFORM_FLEETS: u32 = 20;

#[derive(Args)]
pub struct Compare {
    /// The changed bot: a builtin's name, a bot's folder, archive or source file, or a quoted command
    new: String,
    /// The bot that it has to beat, such as mybot@HEAD from git, or lab/mybot@3 from the ladder lab
    old: String,
    /// Ask which does better against these bots. With --objective shots, they only place fleets
    #[arg(long, value_name = "BOT", num_args = 1..)]
    against: Vec<String>,
    /// wins, or shots: which sinks the same fleets sooner
    #[arg(long, value_name = "GOAL", default_value = "wins", value_parser = |text: &str| choose(text, Objective::NAMED))]
    objective: Objective,
    /// A lead that should fail [default: 0]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true, value_parser = within(-1000.0..=1000.0))]
    elo0: Option<f64>,
    /// A lead that should pass; the nearer to --elo0, the longer the test [default: 10]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true, value_parser = within(-1000.0..=1000.0))]
    elo1: Option<f64>,
    /// With --objective shots, the shots saved on a fleet that should fail [default: 0]
    #[arg(long, value_name = "SHOTS", allow_negative_numbers = true, value_parser = within(-100.0..=100.0))]
    shots0: Option<f64>,
    /// With --objective shots, the saving that should pass [default: 0.5]
    #[arg(long, value_name = "SHOTS", allow_negative_numbers = true, value_parser = within(-100.0..=100.0))]
    shots1: Option<f64>,
    /// The chance of passing a bot that leads by --elo0 or --shots0
    #[arg(long, value_name = "P", default_value_t = 0.05, value_parser = within(0.000_001..=0.4))]
    alpha: f64,
    /// The chance of failing a bot that leads by --elo1 or --shots1
    #[arg(long, value_name = "P", default_value_t = 0.05, value_parser = within(0.000_001..=0.4))]
    beta: f64,
    /// Games in each match [default: 100, or 20 on uniform fleets]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    games: Option<u32>,
    /// Give up, undecided, after this many games [default: 100,000, or 400,000 for wins against a pool]
    #[arg(long, value_name = "N")]
    max_games: Option<u64>,
    /// Give every match seeds of its own, instead of playing each again with the seats swapped
    #[arg(long, conflicts_with = "against")]
    no_mirror: bool,
    #[command(flatten)]
    run: RunFlags,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let usual = SequentialTest::USUAL;
        let [elo0, elo1] = rising("elo", [self.elo0.unwrap_or(usual.elo0), self.elo1.unwrap_or(usual.elo1)])?;
        let test = SequentialTest { elo0, elo1, alpha: self.alpha, beta: self.beta, mirrored: !self.no_mirror };
        let question = self.question()?;
        let has_uniform_fleets = self.objective == Objective::Shots && self.against.is_empty();
        let games = self.games.or(has_uniform_fleets.then_some(GAMES_ON_UNIFORM_FLEETS));
        let mut choices = RunChoices { name: Some("compare".into()), ..self.run.choices(games)? };

        let mut bots = ladder::read_bots(&[vec![self.new, self.old], self.against].concat(), &mut choices)?;
        if has_uniform_fleets {
            config::add_bot(&mut bots, BotSpec::drawn_fleets("uniform"));
        }
        let evidence = Evidence::new(test, question, bots.len() - 2, &choices.conditions.conditions()?);
        let max_matches = evidence.matches_within(self.max_games.unwrap_or(question.usual_max_games()))?;
        let plan = ComparePlan { test, question, max_matches };
        self.run.play(choices.resolve(Lineup::of(bots), Mode::Compare(plan))?, Builds::All)
    }

    fn question(&self) -> Result<Question> {
        let refuse = |why: &str| Err(Error::Input(why.into()));
        match self.objective {
            Objective::Wins if self.shots0.or(self.shots1).is_some() => {
                refuse("--shots0 and --shots1 apply only with --objective shots")
            }
            Objective::Wins if self.against.is_empty() => Ok(Question::HeadToHead),
            Objective::Wins => Ok(Question::Pool),
            Objective::Shots if self.elo0.or(self.elo1).is_some() => {
                refuse("--objective shots measures no Elo\nGive --shots0 and --shots1 instead.")
            }
            Objective::Shots if self.no_mirror => {
                refuse("--objective shots always pairs its games\nLeave --no-mirror out.")
            }
            Objective::Shots => {
                let [shots0, shots1] = rising("shots", [self.shots0.unwrap_or(0.0), self.shots1.unwrap_or(0.5)])?;
                Ok(Question::Shots { shots0, shots1 })
            }
        }
    }
}

fn rising(flag: &str, [low, high]: [f64; 2]) -> Result<[f64; 2]> {
    if high <= low {
        return Err(Error::Input(format!("--{flag}1 ({high}) must be above --{flag}0 ({low})")));
    }
    Ok([low, high])
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("use a number from {} to {}", range.start(), range.end()))
    }
}
