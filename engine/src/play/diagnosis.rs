//! Putting a fault into words: what went wrong, and the likely fix.

use referee_game::protocol::Reason;
use referee_process::{Ending, ExceededLimit, Failure, Launch, Scratch, Stall};

use crate::error::Result;
use crate::prepare::hints;
use crate::record::Message;
use crate::spec::Limits;

pub struct Diagnosis {
    pub reason: Reason,
    pub detail: String,
    pub hint: String,
}

const LOGS_GO_TO_STDERR: &str = "Stdout is for answers only, one JSON object a line; send logs to stderr.";

/// A failure of the referee itself is not the bot's fault, so it is returned as an error.
pub fn of_failure(failure: Failure, message: Message, limits: &Limits) -> Result<Diagnosis> {
    let (reason, detail, hint) = match failure {
        Failure::Referee(error) => return Err(error.into()),
        Failure::Timeout(stall) => return Ok(of_timeout(stall, message, limits)),
        Failure::Overflow => (Reason::BadReply, "over 64 KiB came without a whole answer".into(), LOGS_GO_TO_STDERR),
        Failure::Memory | Failure::Ended(Ending::Stopped(ExceededLimit::Memory { .. })) => (
            Reason::Memory,
            format!("the bot took more than {} MB", limits.memory_mb.unwrap_or_default()),
            "Use less memory, child processes included, or raise memory_mb. Keep any heap size that you set, such as Java's -Xmx, well below it.",
        ),
        Failure::Ended(ending) => (Reason::Crash, format!("the bot {ending}"), crash_hint(ending, message)),
    };
    Ok(Diagnosis { reason, detail, hint: hint.into() })
}

pub fn of_failed_start(cause: &str) -> Diagnosis {
    let hint = "Check that its program is still there, and is built for this machine.";
    Diagnosis { reason: Reason::Crash, detail: format!("the bot could not be started: {cause}"), hint: hint.into() }
}

pub fn of_malformed(why: String, message: Message, line: &[u8]) -> Diagnosis {
    let shape = match message {
        Message::Hello | Message::End => "{}",
        Message::Place => {
            r#"{"ships":"random"} or {"ships":[{"name":"carrier","at":"A1","direction":"vertical"},...]}"#
        }
        Message::Shoot => r#"{"shot":"B3"}"#,
    };
    let answers_another = serde_json::from_slice::<serde_json::Map<_, _>>(line).is_ok_and(|object| match message {
        Message::Place => !object.contains_key("ships") && (object.is_empty() || object.contains_key("shot")),
        _ => !object.contains_key("shot") && (object.is_empty() || object.contains_key("ships")),
    });
    let hint = match line.trim_ascii() {
        _ if answers_another => format!("Answer {message} with {shape}, and every message with exactly one line."),
        b"{" => "Write the whole object on one line, without indenting it.".into(),
        [b'{', b'\'', ..] => "JSON has double quotes: in Python, print json.dumps(answer).".into(),
        [b'{', ..] => format!("Answer {message} with {shape}."),
        _ => format!("{LOGS_GO_TO_STDERR} Answer {message} with {shape}."),
    };
    Diagnosis { reason: Reason::BadReply, detail: why, hint }
}

pub fn of_illegal(why: &str, message: Message) -> Diagnosis {
    let (reason, hint) = match message {
        Message::Place => (
            Reason::IllegalPlacement,
            r#"Place each ship of hello's rules once, with "at" its top-left cell, or answer {"ships":"random"}."#,
        ),
        _ => (Reason::IllegalShot, r#"Shoot a cell that "board" shows as "."; B3 is board[2][1]."#),
    };
    Diagnosis { reason, detail: why.into(), hint: hint.into() }
}

fn of_timeout(stall: Stall, message: Message, limits: &Limits) -> Diagnosis {
    let (key, allowed) = match (message, limits.bank_ms) {
        (Message::Hello, _) => ("start_ms", format!("{} ms", limits.start_ms)),
        (_, 0) => ("move_ms", format!("{} ms", limits.move_ms)),
        (_, bank_ms) => ("move_ms", format!("{} ms and what was left of the {bank_ms} ms bank", limits.move_ms)),
    };
    let hint = match stall {
        Stall::Computing => format!("It was still computing. Do less, or raise {key}."),
        Stall::Starved => {
            "It had time left, but was waiting for a core: the machine is overloaded. Lower --concurrency.".into()
        }
        Stall::HidingChildren => {
            "Its children may end without being waited for, so it is charged real time. Leave SIGCHLD alone.".into()
        }
        Stall::NotReading => {
            format!("It had not read the message. Read stdin line by line; if it is just slow, raise {key}.")
        }
        Stall::MidLine => "It had written part of a line. End each answer with a newline, then flush stdout.".into(),
        Stall::Waiting => {
            format!("Answer every message, and flush stdout after each answer; if it is just slow, raise {key}.")
        }
    };
    Diagnosis { reason: Reason::Timeout, detail: format!("no answer within {allowed}"), hint }
}

/// Improves the hint where the bot's command or its stderr shows a known cause.
pub fn refine_hint(
    diagnosis: &mut Diagnosis,
    launch: &Launch,
    python_packages: &[String],
    message: Message,
    stderr: &str,
) {
    if let Some(hint) = hints::for_failed_start(launch).filter(|_| message == Message::Hello) {
        diagnosis.hint = hint;
    } else if diagnosis.reason == Reason::Crash && !stderr.is_empty() {
        diagnosis.hint = hints::for_crash(launch, stderr, python_packages, &diagnosis.hint);
    }
}

fn crash_hint(ending: Ending, message: Message) -> &'static str {
    match ending {
        Ending::SUCCESS => "One process plays a whole match: keep answering until stdin ends.",
        Ending::KILLED => "Something else killed it, perhaps the kernel for want of memory.",
        _ if ending.is_interrupt() => "A signal from outside ends a bot this way, such as a job scheduler's SIGTERM.",
        // Outside the sandbox the referee cannot know whether the bot uses TMPDIR, so the run goes on.
        Ending::Exited(_) | Ending::Signalled(_) if Scratch::check_room().is_err() => {
            "The disk for temporary files is full, which may be the cause. Make room there, or set TMPDIR."
        }
        Ending::Exited(_) | Ending::Signalled(_) => match message {
            Message::Hello => "It failed as it started: run its command by hand in its folder.",
            _ => "Its stderr may say why.",
        },
        Ending::ClosedStdin | Ending::ClosedStdout => "Keep stdin and stdout open until stdin ends.",
        Ending::SupervisorKilled => "A bot must not signal its parent process.",
        Ending::Stopped(ExceededLimit::Disk { .. }) => "Keep less in the scratch folder, or raise scratch_mb.",
        Ending::Stopped(ExceededLimit::Pause) => {
            "A bot must stay stopped during its opponent's move: do not send it SIGCONT."
        }
        Ending::Stopped(ExceededLimit::Unreadable) => "Make each program that it runs readable as well as executable.",
        Ending::Stopped(_) => "Start fewer, or raise `processes`.",
    }
}
