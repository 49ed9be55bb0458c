//! The actions for the tests of Linux's sandbox and meter.

mod evasions;
mod probes;

use std::io;

use serde_json::Value;

use crate::actions;

pub fn perform(action: &str, value: &str) -> io::Result<()> {
    let number = || value.parse::<u64>().expect("a number");
    match action {
        "spin-unwaited" => evasions::spin_in_unwaited_children(number()),
        "spin-masked" => evasions::spin_behind_waited_children(number()),
        "handle-sigchld" => evasions::on_child_end(0),
        "wake" => evasions::wake_when_paused(),
        "probe" => probes::probe(value)?,
        "fill" | "fill-hidden" => probes::fill(number(), action != "fill")?,
        "eat-shared" | "eat-unmapped" => evasions::eat_shared(number() as usize, action == "eat-unmapped"),
        "vfork" => evasions::share_memory_with_child(number()),
        "without-main-thread" => {
            let (action, value) = value.split_once('=').expect("an action");
            let action = action.to_owned();
            let value = value.to_owned();
            evasions::without_main_thread(move || {
                let _ = actions::perform(&action, &value, &Value::Null, &mut Vec::new());
            });
        }
        _ => panic!("there is no action {action}"),
    }
    Ok(())
}
