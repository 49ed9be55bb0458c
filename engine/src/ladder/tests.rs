//! Any order of uploads, checks, restores, retirements, the deadline and restarts, against a plain model.
//!
//! The ladder and its database are real. The test gives the verdicts itself, so that a check can end at any moment.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::{Ladder, LadderError, Refusal, Upload, UploadDetails, UploadLog};
use crate::config::{ConditionChoices, LadderFile};
use crate::record::{Finding, Grade, Step};
use crate::spec::{Act, LADDER_FILE, Status, Version};
use crate::store::ladder::CheckResult;
use crate::text::{Explanation, Untrusted};

const ENTRANTS: [&str; 2] = ["ada", "bo"];

/// Files below `FIRST_BAD` pass their check, and the others fail it. The last cannot even be read.
type File = u8;
const FIRST_BAD: File = 4;
const UNREADABLE: File = 6;

#[derive(Clone, Copy, Debug)]
enum Action {
    BeginUpload(File),
    EndUpload,
    Upload(File),
    /// Ends one of the entrant's checks, whichever this number picks.
    EndCheck(usize),
    Restore(File),
    Retire,
    Rejudge,
    Deadline,
    Restart,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        8 => (0..=UNREADABLE).prop_map(Action::BeginUpload),
        8 => Just(Action::EndUpload),
        16 => (0..=UNREADABLE).prop_map(Action::Upload),
        20 => (0..4usize).prop_map(Action::EndCheck),
        12 => (0..UNREADABLE).prop_map(Action::Restore),
        3 => Just(Action::Retire),
        2 => Just(Action::Rejudge),
        1 => Just(Action::Deadline),
        3 => Just(Action::Restart),
    ]
}

/// What one entrant has done, in order.
#[derive(Default)]
struct Model {
    done: Vec<Done>,
    /// The files that have passed a check, and those that have done so since the last rejudge.
    ever_passed: BTreeSet<File>,
    passed: BTreeSet<File>,
    /// The uploads that arrived whole, whatever became of them.
    arrived: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Done {
    Chose(File),
    /// An upload that is under way, or that came to nothing.
    Nothing,
    WasRetired,
}

impl Model {
    /// The last choice since the last retirement that is good enough.
    fn last_choice(&self, is_good: impl Fn(File) -> bool) -> Option<File> {
        for done in self.done.iter().rev() {
            match *done {
                Done::Chose(file) if is_good(file) => return Some(file),
                Done::WasRetired => return None,
                _ => {}
            }
        }
        None
    }

    fn is_retired(&self) -> bool {
        self.done.contains(&Done::WasRetired) && self.last_choice(|file| self.ever_passed.contains(&file)).is_none()
    }
}

struct Sending {
    upload: Upload,
    file: File,
    /// Its place in the model.
    place: usize,
    is_late: bool,
}

struct World {
    ladder: Ladder,
    log: UploadLog,
    sending: BTreeMap<&'static str, Sending>,
    models: BTreeMap<&'static str, Model>,
    is_closed: bool,
    folder: TempDir,
}

impl World {
    fn new() -> World {
        let folder = tempfile::tempdir().unwrap();
        Ladder::create(folder.path(), LadderFile::new(ConditionChoices::default()), None).unwrap();
        // No bot is started here, so this machine need not have a sandbox.
        fs::write(folder.path().join(LADDER_FILE), "sandbox = true\nuploads_per_hour = 1000\n").unwrap();
        World {
            ladder: Ladder::open(folder.path()).unwrap(),
            log: UploadLog::default(),
            sending: BTreeMap::new(),
            models: ENTRANTS.map(|name| (name, Model::default())).into(),
            is_closed: false,
            folder,
        }
    }

    fn model(&mut self, name: &str) -> &mut Model {
        self.models.get_mut(name).unwrap()
    }

    /// Each version's note is the number of its file.
    fn versions(&self, name: &str) -> Vec<(File, Version)> {
        let all = self.ladder.results().unwrap().contest().ladder().unwrap().versions.clone();
        all.of_bot(&name.into()).map(|version| (version.note.raw().parse().unwrap(), version.clone())).collect()
    }

    fn playing(&self, name: &str) -> Option<File> {
        let active: Vec<_> = self.versions(name).into_iter().filter(|(_, version)| version.is_active()).collect();
        assert!(active.len() <= 1);
        active.first().map(|(file, _)| *file)
    }

    fn act(&mut self, name: &'static str, action: Action) {
        match action {
            Action::BeginUpload(file) => self.begin_upload(name, file),
            Action::EndUpload => self.end_upload(name),
            Action::Upload(file) => {
                self.begin_upload(name, file);
                self.end_upload(name);
            }
            Action::EndCheck(pick) => {
                let mut queued = self.versions(name);
                queued.retain(|(_, version)| version.status == Status::Queued);
                if let Some((file, version)) = queued.get(pick % queued.len().max(1)) {
                    self.end_check(name, *file, version);
                }
            }
            Action::Restore(file) => self.restore(name, file),
            Action::Retire if !self.versions(name).is_empty() => {
                self.ladder.retire(name).unwrap();
                self.model(name).done.push(Done::WasRetired);
            }
            Action::Retire => {}
            Action::Rejudge => {
                self.ladder.store.rejudge(Some(&[Untrusted::from(name)].into())).unwrap();
                self.model(name).passed.clear();
            }
            // The open ladder is not told, as a server is not when a final closes entries.
            Action::Deadline => {
                LadderFile::close(&self.folder.path().join(LADDER_FILE)).unwrap();
                self.is_closed = true;
            }
            Action::Restart => {
                self.sending.clear();
                self.log = UploadLog::default();
                self.ladder = Ladder::open(self.folder.path()).unwrap();
            }
        }
    }

    fn begin_upload(&mut self, name: &'static str, file: File) {
        let file_name = if file == UNREADABLE { "bot.zip" } else { "bot.py" };
        let details = UploadDetails {
            file_name: Some(file_name.into()),
            note: file.to_string().into(),
            stated_bytes: 0,
            is_trial: false,
        };
        let begun = self.ladder.begin_upload(&self.log, &name.into(), details);
        assert_eq!(begun.is_ok(), !self.sending.contains_key(name));
        if let Ok(upload) = begun {
            let place = self.model(name).done.len();
            self.model(name).done.push(Done::Nothing);
            self.sending.insert(name, Sending { upload, file, place, is_late: self.is_closed });
        }
    }

    fn end_upload(&mut self, name: &'static str) {
        let Some(Sending { upload, file, place, is_late }) = self.sending.remove(name) else { return };
        fs::write(upload.file(), format!("print({file})\n")).unwrap();
        self.model(name).arrived += 1;
        match self.ladder.finish_upload(upload) {
            Ok(_) if !is_late && file != UNREADABLE => self.model(name).done[place] = Done::Chose(file),
            Err(LadderError::Refused(Refusal::Closed { .. })) if is_late => {}
            Err(LadderError::Refused(Refusal::Unreadable(_))) if !is_late && file == UNREADABLE => {}
            other => panic!("file {file}, late: {is_late}, gave {other:?}"),
        }
    }

    fn end_check(&mut self, name: &str, file: File, version: &Version) {
        let grade = if file < FIRST_BAD { Grade::Passed } else { Grade::Failed };
        let findings = vec![Finding::new(Step::Start, grade, Explanation::default())];
        let store = &self.ladder.store;
        let result = CheckResult { findings, languages: None };
        assert!(store.finish_check(version, &result, store.log_length().unwrap()).unwrap());
        if file < FIRST_BAD {
            self.model(name).passed.insert(file);
            self.model(name).ever_passed.insert(file);
        }
    }

    fn restore(&mut self, name: &str, file: File) {
        let Some((_, version)) = self.versions(name).into_iter().find(|(own, _)| *own == file) else { return };
        let restored = self.ladder.restore_own(version.name().raw(), &name.into());
        let model = &self.models[name];
        assert_eq!(restored.is_ok(), model.ever_passed.contains(&file) && !model.is_retired() && !self.is_closed);
        if restored.is_ok() {
            self.model(name).done.push(Done::Chose(file));
        }
    }

    /// As a final does: it waits for the uploads, and then ends only the checks that the ladder calls deciding.
    fn finish(&mut self, name: &'static str) {
        self.end_upload(name);
        let deciding = |world: &World| world.ladder.store.entries().unwrap().bots.get(&name.into())?.deciding();
        while let Some(id) = deciding(self) {
            let (file, version) = self.versions(name).into_iter().find(|(_, version)| version.id == id).unwrap();
            self.end_check(name, file, &version);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(23),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_last_choice_that_passes_counts(actions in prop::collection::vec((0..ENTRANTS.len(), action()), 10..80)) {
        let mut world = World::new();
        for (entrant, action) in actions {
            let name = ENTRANTS[entrant];
            world.act(name, action);
            let model = &world.models[name];
            prop_assert_eq!(world.playing(name), model.last_choice(|file| model.passed.contains(&file)));
        }
        for name in ENTRANTS {
            world.finish(name);
            let model = &world.models[name];
            prop_assert_eq!(world.playing(name), model.last_choice(|file| file < FIRST_BAD));

            // Nobody who sent something is recorded as having sent nothing.
            let log = world.ladder.log(None).unwrap();
            let own = log.iter().filter(|line| line.bot.raw() == name);
            let sent: Vec<_> = own.filter(|line| matches!(line.event, Act::HandedIn | Act::Refused)).collect();
            prop_assert_eq!(sent.len(), model.arrived);
            for line in sent.iter().filter(|line| line.event == Act::Refused) {
                prop_assert!(world.folder.path().join(line.file.as_ref().unwrap().raw()).is_file());
            }
        }
    }
}
