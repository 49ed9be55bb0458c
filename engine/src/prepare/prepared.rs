//! A bot that is ready to play, in a run or on a ladder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use referee_process::{Launch, Program};

use super::copies::WorkingCopy;
use super::fingerprint::Hasher;
use super::host::Host;
use super::languages::Language;
use super::launch;
use super::sent::Sent;
use super::watched::WatchedFiles;
use crate::error::{Error, Result};
use crate::record::{Change, DataFiles, Finding, Fingerprint, Grade, Step};
use crate::spec::{BotId, BotSpec, Command, Limits, Values};
use crate::system::lock;
use crate::text::Explanation;

/// Why a bot cannot be started, and how to fix that.
#[derive(Clone)]
pub enum NotReady {
    Build(Explanation),
    Program(Explanation),
}

pub type Readiness = Result<PreparedBot, NotReady>;

/// A bot that has been built, and whose program has been found.
pub struct PreparedBot {
    spec: BotSpec,
    host: Host,
    limits: Limits,
    /// How to start it from its own files.
    launch: Arc<Launch>,
    files: Files,
}

enum Files {
    /// The files are their author's, who may edit them during a run. The results then say so.
    Watched(WatchedFiles),
    /// The files must never change, and the spec's `dir` is from `top`. In the sandbox the bot cannot write to them.
    /// Outside, it plays in a copy, which is thrown away once it has been changed.
    Protected {
        top: PathBuf,
        /// Where copies are made.
        work: PathBuf,
        /// Copies that are as they were made, and that no match is using.
        spare: Mutex<Vec<WorkingCopy>>,
    },
    /// Workers build and run it, from a copy that never changes. A run's bot also has its author's files.
    Sent(Box<Sent>, Option<WatchedFiles>),
}

/// What one match starts a bot from.
pub struct Instance {
    pub(crate) launch: Arc<Launch>,
    copy: Option<WorkingCopy>,
}

impl NotReady {
    /// As a check of this bot would have them.
    pub fn findings(self, bot: &BotSpec) -> Vec<Finding> {
        match self {
            NotReady::Build(why) => vec![Finding::new(Step::Build, Grade::Failed, why)],
            NotReady::Program(why) => vec![Finding::of_build(bot), Finding::new(Step::Start, Grade::Failed, why)],
        }
    }

    pub fn explanation(self) -> Explanation {
        let (NotReady::Build(why) | NotReady::Program(why)) = self;
        why
    }
}

impl Instance {
    /// A builtin with no limit on memory, outside the sandbox, as the opponent of a check or of a person.
    pub fn of_builtin(name: &str) -> Instance {
        Instance { launch: launch::builtin_launch(name).into(), copy: None }
    }
}

impl PreparedBot {
    /// A bot that plays in its own folder.
    pub(super) fn watched(spec: &BotSpec, host: &Host, limits: &Limits, hasher: &mut Hasher) -> Result<Readiness> {
        let launch = match launch::of_bot(spec, host, limits) {
            Ok(launch) => launch,
            Err(why) => return Ok(Err(NotReady::Program(why.into()))),
        };
        let files = Files::Watched(WatchedFiles::new(spec, &launch, host, hasher)?);
        Ok(Ok(PreparedBot { spec: spec.clone(), host: host.clone(), limits: *limits, launch: launch.into(), files }))
    }

    /// A run's bot, of which `sent` has a copy.
    pub(super) fn sent(spec: &BotSpec, sent: Sent, host: &Host, limits: &Limits, hasher: &mut Hasher) -> Result<Self> {
        // Its program is looked for on the workers. Here only its own folder is looked at.
        let mut launch = Launch::default();
        if let Some(command) = spec.command() {
            launch.dir = command.dir.clone();
            launch.program = Program::At(command.dir.join(command.argv.first().map_or("", String::as_str)));
        }
        let mut watched = WatchedFiles::new(spec, &launch, host, hasher)?;
        if let Some(command) = spec.command() {
            watched = watched.only_sources(command);
        }
        let files = Files::Sent(sent.into(), Some(watched));
        Ok(PreparedBot { spec: spec.clone(), host: host.clone(), limits: *limits, launch: launch.into(), files })
    }

    /// A bot whose files, at `top`, must never change. Any copy of them is made in `work`.
    /// If the host has remote workers, the files are its source, and whether it can run shows only on those.
    pub fn protected(spec: BotSpec, top: &Path, work: &Path, host: &Host, limits: &Limits) -> Readiness {
        if let Some(remote) = host.workers().remote {
            let files = Files::Sent(Sent::new(remote, &spec, top, host, limits).into(), None);
            return Ok(PreparedBot { spec, host: host.clone(), limits: *limits, launch: Arc::default(), files });
        }
        let launch = launch::of_bot(&spec.inside(top), host, limits).map_err(|why| NotReady::Program(why.into()))?;
        let files = Files::Protected { top: top.to_owned(), work: work.to_owned(), spare: Mutex::default() };
        Ok(PreparedBot { spec, host: host.clone(), limits: *limits, launch: launch.into(), files })
    }

    pub fn spec(&self) -> &BotSpec {
        &self.spec
    }

    /// A bot whose files cannot change needs none, and has an empty one.
    pub fn fingerprint(&self) -> Fingerprint {
        self.watched_files().map(|files| files.fingerprint.clone()).unwrap_or_default()
    }

    /// `None` if it runs in this process's own children.
    pub(crate) fn as_sent(&self) -> Option<&Sent> {
        if let Files::Sent(sent, _) = &self.files { Some(sent) } else { None }
    }

    /// The other files in its folder that are still as they were when it was prepared.
    pub fn untouched_data(&self) -> DataFiles {
        self.watched_files().map(|files| files.untouched_data(&self.launch.dir)).unwrap_or_default()
    }

    /// Whether the two run the same files in the same way, wherever those lie.
    pub fn is_same_program(&self, other: &PreparedBot) -> bool {
        let (Some(ours), Some(theirs)) = (self.spec.command(), other.spec.command()) else {
            return self.spec.kind == other.spec.kind;
        };
        let started_as = |command: &Command| {
            let mut filled = command.with_params_filled_in();
            // A git revision has this set to its own copy.
            filled.env.remove("PYTHONPATH");
            (filled.argv, filled.env, filled.build)
        };
        started_as(ours) == started_as(theirs) && self.own_files() == other.own_files()
    }

    /// Its code and data by path. A built program is left out, as it may hold the name of its folder.
    fn own_files(&self) -> DataFiles {
        let is_built = self.spec.command().is_some_and(|command| command.build.is_some());
        let mut files = self.untouched_data();
        for (path, hash) in self.fingerprint().files.unwrap_or_default() {
            let is_product = is_built && Language::of_file(&path).is_none();
            files.extend(hash.filter(|_| !is_product).map(|hash| (path.to_string_lossy().into_owned(), hash)));
        }
        files
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Looks for a file that has changed since the bot was prepared. `id` is the bot's own.
    pub fn new_change(&self, id: BotId) -> Option<Change> {
        self.watched_files()?.new_change(id)
    }

    /// How it differs from the bot that a run began with.
    pub(super) fn change_since(&self, id: BotId, stored: &Fingerprint, hasher: &mut Hasher) -> Option<Change> {
        self.watched_files()?.change_since(id, &self.launch, stored, hasher)
    }

    fn watched_files(&self) -> Option<&WatchedFiles> {
        match &self.files {
            Files::Watched(files) => Some(files),
            Files::Sent(_, files) => files.as_ref(),
            Files::Protected { .. } => None,
        }
    }

    /// The bot for one match.
    pub fn instance(&self) -> Result<Instance> {
        let needs_copy = !self.host.is_sandboxed() && self.spec.command().is_some();
        match &self.files {
            Files::Protected { top, work, spare } if needs_copy => {
                // The work folder may have been deleted since a copy was given back.
                let given_back = lock(spare).pop().filter(WorkingCopy::is_as_made);
                let copy = given_back.map_or_else(|| WorkingCopy::of(top, work), Ok)?;
                Ok(Instance { launch: self.launch_of(&self.spec.inside(copy.path()))?, copy: Some(copy) })
            }
            Files::Sent(..) => Err(Error::Failed(format!("{} runs only on workers", self.spec.name))),
            _ => Ok(Instance { launch: self.launch.clone(), copy: None }),
        }
    }

    /// The bot for one match, with other values for some of its parameters.
    pub fn instance_with(&self, values: &Values) -> Result<Instance> {
        let mut instance = self.instance()?;
        if !values.is_empty() {
            let spec = self.spec.with_values(values);
            instance.launch = self.launch_of(&match (&instance.copy, &self.files) {
                (Some(copy), _) => spec.inside(copy.path()),
                (None, Files::Protected { top, .. }) => spec.inside(top),
                (None, Files::Watched(_) | Files::Sent(..)) => spec,
            })?;
        }
        Ok(instance)
    }

    /// Lets a later match use the instance's copy again. Its processes must have ended.
    pub fn give_back(&self, instance: Instance) {
        if let Files::Protected { spare, .. } = &self.files
            && let Some(copy) = instance.copy.filter(WorkingCopy::is_as_made)
        {
            lock(spare).push(copy);
        }
    }

    fn launch_of(&self, spec: &BotSpec) -> Result<Arc<Launch>> {
        match launch::of_bot(spec, &self.host, &self.limits) {
            Ok(launch) => Ok(launch.into()),
            Err(why) => Err(Error::Failed(format!("{} cannot run: {why}", spec.name))),
        }
    }
}
