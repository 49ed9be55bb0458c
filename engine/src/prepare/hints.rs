//! Likely causes of a failed start or build, from the command, the bot's folder and what it wrote to stderr.

use std::path::Path;

use referee_process::{Launch, Program};

use super::languages::Language;
use super::listing::files_in;
use super::missing_library;
use crate::spec::Command;
use crate::text;

const BOT_MAY: &str = "a bot may read its own folder and the installed languages, and write only to its TMPDIR. \
                       It has no network, /proc or /dev/shm, and none of your environment";
const BUILD_MAY: &str = "a build may read the installed languages, and write only to its own folder and its TMPDIR. \
                         It has no network, so it can download nothing";
/// How programs report what the sandbox refuses them.
#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "Permission denied", "permission denied", "not permitted", "EACCES", "EPERM", "AccessDenied", "Read-only file system",
    "name resolution", "EAI_AGAIN", "UnknownHost", "Address family not supported", "Could not resolve",
];

const NO_NETWORK: &str = "The sandbox has no network. Put the packages that it needs in the bot's folder.";

/// How toolchains report what the sandbox cannot allow: the words that one line has, and the hint to give.
#[rustfmt::skip]
const KNOWN_DENIALS: &[(&[&str], &str)] = &[
    (&["pthread_getattr_np failed"],
        "Mono needs /proc/self/maps, which only a command's first process may read in the sandbox. \
         Run mono or mcs directly, or with `exec` from a script."),
    (&["pyenv: cannot rehash"],
        "pyenv cannot rewrite its shims in the sandbox. Run pip directly, from bash, or in a virtual environment."),
    (&["ENOTCACHED"], NO_NETWORK),
    (&["/etc/", "ermission denied"],
        "Most of /etc is closed in the sandbox, as it may hold secrets. The organiser can add a file to `sandbox_read`."),
];

/// A hint for a bot that failed before it answered `hello`, if its command is known to cause that.
pub fn for_failed_start(launch: &Launch) -> Option<String> {
    let Program::At(program) = &launch.program else { return None };
    let has = |flags: &[&str]| launch.arguments.iter().any(|word| flags.contains(&word.as_str()));
    match program.file_stem()?.to_str()? {
        name @ ("npm" | "yarn" | "pnpm") if !has(&["--silent", "-s"]) => {
            Some(format!("{name} prints its own lines to stdout. Add --silent after `{name}`, or run node itself."))
        }
        name @ ("conda" | "mamba") if has(&["run"]) && !has(&["--no-capture-output", "--live-stream"]) => {
            Some(format!("`{name} run` does not pass stdin on to the bot. Add --no-capture-output after `run`."))
        }
        name @ ("mvn" | "gradle" | "gradlew") if !has(&["--quiet", "-q"]) => {
            Some(format!("{name} prints its own lines to stdout. Use it in `build`, and run java itself in `command`."))
        }
        "docker" | "podman" if !has(&["-i", "--interactive"]) && has(&["run"]) => {
            Some("A container gets stdin only with -i. Add it after `run`.".into())
        }
        _ => unexpanded(program, &launch.arguments),
    }
}

/// A hint for a bot that crashed, from the end of its stderr. `usual` is the hint to give otherwise.
pub fn for_crash(launch: &Launch, stderr: &str, python_packages: &[String], usual: &str) -> String {
    let is_sandboxed = launch.policy.is_some();
    if let Some(hint) = missing_library::hint(&launch.dir, stderr, python_packages, is_sandboxed) {
        hint
    } else if misses_file_in_a_home(&launch.dir, stderr) {
        "It opens a file by a whole path into someone's home folder, and this machine has no such file. Keep the file \
         with the bot, and open it by its name alone."
            .into()
    } else if !is_sandboxed {
        usual.into()
    } else if let Some(hint) = known_denial(stderr) {
        hint.into()
    } else if is_denial(stderr) {
        format!(
            "The sandbox refused it something, so it can work outside and still fail here. In the sandbox {BOT_MAY}."
        )
    } else {
        format!("{usual} If it works outside the sandbox: inside, {BOT_MAY}.")
    }
}

pub(super) fn for_failed_build(
    command: &Command,
    output: &str,
    python_packages: &[String],
    is_sandboxed: bool,
) -> Option<String> {
    let (program, arguments) = command.build.as_ref()?.split_first()?;
    let of_library = missing_library::hint(&command.dir, output, python_packages, is_sandboxed);
    if let Some(hint) = of_library.or_else(|| unexpanded(Path::new(program), arguments)) {
        Some(hint)
    } else if !is_sandboxed {
        None
    } else if let Some(hint) = known_denial(output) {
        Some(hint.into())
    } else if is_denial(output) || output.contains("offline") {
        Some(format!("It may work outside the sandbox. Inside, {BUILD_MAY}."))
    } else {
        None
    }
}

/// A site hides the folders in a path, so its author could not tell this from a file that was not sent.
fn misses_file_in_a_home(dir: &Path, stderr: &str) -> bool {
    let own_folder = dir.to_string_lossy();
    let mut missing = stderr.lines().filter(|line| line.contains("o such file") && !line.contains(&*own_folder));
    missing.any(|line| ["'/home/", " /home/", "/Users/", r"\Users\"].iter().any(|home| line.contains(home)))
}

fn known_denial(output: &str) -> Option<&'static str> {
    let is_shown = |words: &[&str]| output.lines().any(|line| words.iter().all(|word| line.contains(word)));
    KNOWN_DENIALS.iter().find(|(words, _)| is_shown(words)).map(|&(_, hint)| hint)
}

fn is_denial(output: &str) -> bool {
    DENIALS.iter().any(|denial| output.contains(denial))
}

/// A hint about a word that only a shell would expand. A shell's own script is left alone.
fn unexpanded(program: &Path, arguments: &[String]) -> Option<String> {
    let interpreter = Language::of_interpreter(&program.to_string_lossy());
    if interpreter.is_some_and(|language| language.names[0] == "shell") {
        return None;
    }
    // Java expands a `*` in its class path itself.
    let is_class_path = |index: usize| index > 0 && matches!(&*arguments[index - 1], "-cp" | "-classpath");
    let mut words = arguments.iter().enumerate().filter(|(index, word)| !is_class_path(*index) && !word.contains(' '));
    words.find_map(|(_, word)| needs_shell(word))
}

fn needs_shell(word: &str) -> Option<String> {
    let is_windows_variable = word.starts_with('%') && word[1..].contains('%');
    let shell_would_expand = word.starts_with('~') || word.contains(['$', '*']) || is_windows_variable;
    if !shell_would_expand {
        return None;
    }
    let word = text::shorten(&text::escape(word), 60);
    Some(format!("Commands run without a shell, so nothing expands `{word}`. Write it out, or use sh -c '...'."))
}

/// For a file that a command names but that is missing: words that say what is there instead, and the fix.
pub(super) fn for_missing_file(word: &str, dir: &Path) -> Option<(String, String)> {
    if let Some(hint) = needs_shell(word) {
        return Some((", as no shell expands it".into(), hint));
    }
    let wanted = word.trim_start_matches("./");
    let name_of = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let stem_of = |path: &str| name_of(path).split('.').next().map(str::to_owned);
    let is_build_source =
        |file: &str| !wanted.contains('.') && Language::of_file(Path::new(file)).is_some() && !file.ends_with(".exe");
    let has_same_suffix = |file: &str| {
        let suffix = Path::new(file).extension();
        suffix.is_some() && suffix == Path::new(wanted).extension()
    };
    let files: Vec<String> = files_in(dir).collect();
    let find = |is_alike: &dyn Fn(&str) -> bool| files.iter().find(|file| is_alike(file));

    // The likeliest mistakes come first.
    let (file, fix) = if let Some(file) = find(&|file| file.eq_ignore_ascii_case(wanted)) {
        (file, "Letter case matters here: make the two names the same.")
    } else if let Some(file) = find(&|file| without_slashes(file) == without_slashes(wanted)) {
        (file, "Write paths with /, not with a backslash.")
    } else if let Some(file) = find(&|file| name_of(file) == name_of(wanted)) {
        (file, "Give that path in the command.")
    } else if let Some(file) = find(&|file| file.ends_with(".ipynb")) {
        (file, "A notebook cannot run as a bot: export it as a script.")
    } else if let Some(file) = find(&|file| file.ends_with(".exe") && !cfg!(windows)) {
        (file, "That is built for Windows. Add a `build` command for the source.")
    } else if let Some(file) = find(&|file| stem_of(file) == stem_of(wanted) && !is_build_source(file)) {
        (file, "Rename it, or change the command.")
    } else {
        (find(&has_same_suffix)?, "Change the command, if that is the bot.")
    };
    Some((format!(", but there is `{}`", text::escape(file)), fix.to_owned()))
}

/// What is left of a Windows path once TOML has read `\b` as a backspace, or the command's splitting has dropped `\`.
fn without_slashes(path: &str) -> String {
    let letter = |character| match character {
        '\x08' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\r' => 'r',
        '\x0c' => 'f',
        '\x1b' => 'e',
        other => other,
    };
    path.trim_start_matches('.').chars().filter(|character| !matches!(character, '/' | '\\')).map(letter).collect()
}
