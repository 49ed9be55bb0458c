//! Holding a sandboxed bot or build at one point, until the test lets it go on.

use super::*;

/// It gives up by itself, but only after the test would have.
const WAIT: &str = r#"n=0; until [ -e "${0%/*}/$1" ] || [ $n -ge 1000 ]; do sleep 0.1; n=$((n + 1)); done"#;

impl Site {
    /// Returns the flag that lets bots see the gates.
    pub fn make_gates(&self) -> String {
        self.arena.write("gates/wait", WAIT);
        format!("--sandbox-read {}", quote(&self.arena.path("gates").to_string_lossy()))
    }

    /// A shell command that ends once the gate is open.
    pub fn wait_at(&self, gate: &str) -> String {
        format!("sh {} {gate}", quote(&self.arena.path("gates/wait").to_string_lossy()))
    }

    pub fn open(&self, gate: &str) {
        self.arena.write(&format!("gates/{gate}"), "");
    }

    /// Nothing can write outside the sandbox, so this looks at the list of processes.
    pub fn is_waiting_at(&self, gate: &str) -> bool {
        let wanted = format!("sh\0{}\0{gate}\0", self.arena.path("gates/wait").display());
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        processes.any(|process| fs::read(process.path().join("cmdline")).is_ok_and(|words| words == wanted.as_bytes()))
    }

    #[track_caller]
    pub fn await_arrival_at(&self, gate: &str) {
        eventually(&format!("something waits at the gate {gate}"), || self.is_waiting_at(gate));
    }

    /// Uploads a bot whose build waits at a gate, and which logs the gate's name.
    #[track_caller]
    pub fn upload_held_at(&self, caller: &str, gate: &str) {
        self.upload_with_build(caller, &format!("echo {gate} >&2"), &self.wait_at(gate)).is(202);
    }

    /// A bot that passes its check, but waits at a gate in a match, which has more games.
    pub fn slow_bot(&self, gate: &str) -> String {
        let waits = format!("case $line in *'\"games\":10,'*) {};; esac; case $line in", self.wait_at(gate));
        bot("").replacen("case $line in", &waits, 1)
    }
}
