//! What the tests of the sandbox need.

use std::os::unix::process::CommandExt;

use super::*;

/// Has a system call fail in the command and all that it starts. Given values, only if its second argument is one.
#[expect(unsafe_code)]
pub fn fail_call(command: &mut Command, call: libc::c_long, second_arguments: &[u64], errno: i32) {
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    };

    let is = |&value: &u64| SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, value).unwrap();
    let rules = second_arguments.iter().map(|value| SeccompRule::new(vec![is(value)]).unwrap()).collect();
    let failure = SeccompAction::Errno(errno as u32);
    let arch = env::consts::ARCH.try_into().unwrap();
    let filter: BpfProgram =
        SeccompFilter::new([(call, rules)].into(), SeccompAction::Allow, failure, arch).unwrap().try_into().unwrap();
    // SAFETY: applying a filter makes two system calls and allocates nothing.
    unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(io::Error::other)) };
}

impl Arena {
    /// For root: programs run here as `nobody`, from copies that this user can reach.
    pub fn of_ordinary_user() -> Arena {
        let mut arena = Arena::new();
        assert!(arena.program("cp").arg(REFEREE).arg(scripted_bot()).arg(".").status().unwrap().success());
        arena.1 = Some(65534);
        arena.hand_over();
        arena
    }

    /// Gives all that is here to the user who runs the programs.
    pub fn hand_over(&self) {
        if let Some(user) = self.1 {
            assert!(
                Command::new("chown")
                    .args(["-hR", &format!("{user}:{user}")])
                    .arg(self.0.path())
                    .status()
                    .unwrap()
                    .success()
            );
        }
    }

    pub fn scripted_bot(&self) -> PathBuf {
        self.1.map_or_else(scripted_bot, |_| self.path("scripted_bot"))
    }

    /// A process that does nothing, for a bot to aim at.
    pub fn start_bystander(&self) -> Running {
        Running::of(self.program(self.scripted_bot()).args(["--at", "exit", "--hang"]))
    }
}
