//! Fitting a garbage collector to `memory_mb`.
//!
//! Java, Node and Go size their heaps from the machine's memory. Left alone, they would go over a smaller limit
//! before collecting their garbage. A size that the bot sets for itself comes after ours, and so wins.

use referee_process::Launch;

use super::languages::Language;
use crate::spec::Command;

/// What a runtime needs besides its heap, on top of an eighth of the limit.
const RUNTIME_MB: u64 = 48;

pub(super) fn fit(launch: &mut Launch, command: &Command, memory_mb: u64) {
    let heap_mb = (memory_mb - memory_mb / 8).saturating_sub(RUNTIME_MB).max(memory_mb / 4).max(4);
    let java = format!("-XX:ErgoHeapSizeLimit={heap_mb}m");
    let mut options = vec![("NODE_OPTIONS", format!("--max-old-space-size={heap_mb}"))];
    // The variable also reaches a JVM that a script starts, but the JVM then says so on stderr.
    match Language::of_interpreter(&command.argv[0]) {
        Some(language) if language.names[0] == "java" => launch.arguments.insert(0, java),
        _ => options.push(("JAVA_TOOL_OPTIONS", java)),
    }
    let is_sandboxed = launch.policy.is_some();
    let given = |name: &str| match command.env.get(name) {
        Some(value) => Some(value.clone()),
        None if is_sandboxed => None,
        None => std::env::var(name).ok(),
    };
    for (name, option) in options {
        let value = match given(name) {
            Some(given) => format!("{option} {given}"),
            None => option,
        };
        launch.env.insert(name.into(), value);
    }
    launch.env.insert("GOMEMLIMIT".into(), given("GOMEMLIMIT").unwrap_or(format!("{heap_mb}MiB")));
}

/// Whether a crashed bot's stderr says that it filled its heap.
pub fn ran_out_of_heap(stderr: &str) -> bool {
    ["java.lang.OutOfMemoryError: Java heap space", "JavaScript heap out of memory"]
        .iter()
        .any(|words| stderr.contains(words))
}
