//! Submissions in every shape, and generated archives, through the one entry point.

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

use super::{Original, Recipe, Submission, copy_into};
use crate::spec::Command;

const PYTHON: &str = "import sys\ndef main():\n  for line in sys.stdin: shot\n";
const C: &str = "int main(void) {\n getchar();\n}\n";
const GO: &str = "package main\nfunc main() { fmt.Scan() }";
const JAVA: &str = "public class Player {\n public static void main(String[] a) { System.in.read(); }\n}\n";

/// A path, and its content. Content that begins with `->` makes a link.
type Tree<'a> = &'a [(&'a str, &'a str)];

fn zip(tree: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    for (path, content) in tree {
        // The writer refuses a name that it already has.
        if let Some(target) = content.as_ref().strip_prefix(b"->") {
            let _ = archive.add_symlink(*path, String::from_utf8_lossy(target), options);
        } else if archive.start_file(*path, options).is_ok() {
            archive.write_all(content.as_ref()).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}

/// The names go straight into the header, as the library would refuse the bad ones.
fn header(path: &str, link: Option<&str>, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.as_old_mut().linkname[..link.map_or(0, str::len)].copy_from_slice(link.unwrap_or("").as_bytes());
    header.set_entry_type(if link.is_some() { tar::EntryType::Symlink } else { tar::EntryType::Regular });
    header.set_size(size);
    header.set_cksum();
    header
}

fn tar_gz(tree: Tree<'_>) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, content) in tree {
        let link = content.strip_prefix("->");
        let content = if link.is_some() { "" } else { content };
        archive.append(&header(path, link, content.len() as u64), content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn read(archive: &[u8], given: Option<&Command>) -> Result<Submission, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("it.zip"), archive).unwrap();
    Submission::read(&Original::Alone(folder.path().join("it.zip")), given).map_err(|why| why.to_string())
}

/// `folder: build; command`, or the refusal.
fn outcome(archive: &[u8]) -> String {
    let submission = match read(archive, None) {
        Ok(submission) => submission,
        Err(why) => return why,
    };
    match submission.recipe() {
        Recipe::Recognised { build, argv } => {
            format!("{}: {}; {}", submission.folder(), build.clone().unwrap_or_default().join(" "), argv.join(" "))
        }
        other => format!("{}: {other:?}", submission.folder()),
    }
}

#[track_caller]
fn assert_gives(tree: Tree<'_>, expected: &str) {
    for archive in [zip(tree), tar_gz(tree)] {
        assert!(outcome(&archive).contains(expected), "{tree:?} gave: {}", outcome(&archive));
    }
}

#[test]
fn the_bot_is_found_among_helpers_tests_and_leftovers() {
    assert_gives(
        &[("a/b/mine.py", PYTHON), ("a/report.pdf", ""), ("__MACOSX/a/b/._mine.py", PYTHON)],
        "a/b: ; python3 mine.py",
    );
    assert_gives(&[("p\\src\\bot.py", PYTHON), ("p\\venv\\x.py", PYTHON)], "p: ; python3 src/bot.py");
    assert_gives(
        &[("run.py", "import wire"), ("wire.py", PYTHON), ("plot.py", ""), ("test_run.py", "import run")],
        "python3 run.py",
    );
    assert_gives(
        &[("p/ai/__init__.py", ""), ("p/ai/go.py", "from . import io"), ("p/ai/io.py", PYTHON)],
        "p: ; python3 -m ai.go",
    );
    let guarded = format!("{PYTHON}if __name__ == '__main__': main()");
    assert_gives(&[("core.py", &guarded), ("analyse.py", "import core\ndef main(): core.aim()")], "python3 core.py");
    assert_gives(&[("core.py", &guarded), ("go.py", "from core import main\nmain()")], "python3 go.py");
    assert_gives(&[("Player.java", JAVA), ("Checks.java", "import org.junit.Test;")], "classes.out Player.java;");
    assert_gives(
        &[("b.c", "int main(void) { setbuf(stdout, NULL);\n getchar();\n}"), ("x.c", "int main(void);")],
        "b.c x.c",
    );
    assert_gives(
        &[("go.mod", ""), ("cmd/b/main.go", GO), ("board/board.go", "")],
        ": go build -o bot.out ./cmd/b; ./bot.out",
    );
    assert_gives(
        &[("p/main.go", GO), ("p/aim.go", ""), ("p/aim_test.go", "")],
        "p: go build -o bot.out main.go aim.go;",
    );
    let typed = r#"{"main":"index.js","scripts":{"build":"tsc","start":"tsc && node --x dist/b.js 1"}}"#;
    assert_gives(&[("package.json", typed), ("src/b.ts", "")], ": npm run --silent build; node dist/b.js");
    assert_gives(&[("bot.py", PYTHON), ("np/cli.py", PYTHON), ("np-1.dist-info/RECORD", "")], "python3 bot.py");
    assert_gives(&[("bot.py", PYTHON), ("np/cli.py", PYTHON), ("np/__init__.py", "")], "python3 bot.py");
    assert_gives(&[("-c.py", PYTHON)], "python3 ./-c.py");
    assert_gives(&[("index.js", "process.stdin"), ("node_modules/x/cli.js", "process.stdin")], ": ; node index.js");
    assert_gives(
        &[("a.js", "process.stdin"), ("b.js", "process.stdin"), ("package.json", r#"{"main":"b.js"}"#)],
        "node b.js",
    );
    assert_gives(&[("m.c", C), ("x.c", ""), ("inc/x.h", ""), ("tests/t.c", C)], "cc -O2 m.c x.c -I./inc -lm");
    assert_gives(&[("m.c", C), ("Makefile", "ai: m.c\n")], ": make -B; ./ai");
    assert_gives(
        &[("x/Cargo.toml", "[package]\nname = 'sub'"), ("x/src/main.rs", "")],
        "--bin=sub; ./target/release/sub",
    );
    assert_gives(&[("Player-1.java", JAVA)], " Player.java; java ");
    let packaged = format!("package a.b;\n{JAVA}");
    assert_gives(
        &[("p/src/main/java/a/b/Player.java", &packaged), ("p/src/test/java/T.java", "")],
        "out src/main/java/a/b/Player.java;",
    );
    assert_gives(&[("Player.java", &packaged)], "classes.out a.b.Player");
    assert_gives(&[("p/bot.toml", ""), ("p/old/bot.toml", ""), ("x.py", "input()")], "p: BotFile(\"bot.toml\")");
    assert_gives(&[("Bot.toml.txt", "")], "BotFile(\"Bot.toml.txt\")");
    assert_gives(
        &[("lib/real", PYTHON), ("link", "->lib"), ("bot.py", "->link/real"), (".#lock", "->nobody")],
        "python3 bot.py",
    );
}

#[test]
fn what_cannot_run_is_named() {
    assert_gives(&[("bot.py", PYTHON), ("bot_v2.py", PYTHON), ("b.c", C)], "could be the bot: b.c, bot.py, bot_v2.py");
    assert_gives(&[("a/bot.toml", ""), ("b/bot.toml", "")], "several bots: a/bot.toml, b/bot.toml");
    assert_gives(&[("bot.py", PYTHON), ("starter/bot.toml", "")], "several bots: starter/bot.toml, bot.py");
    assert_gives(&[("bot.py", "\n")], "bot.py is empty");
    let starter = referee_bots::starters::Starter::ALL[0].files[0].1;
    assert_gives(&[("mine.py", ""), ("given/bot.toml", ""), ("given/bot.py", starter)], "several bots");
    assert_gives(&[("App/Board.cs", "x"), ("App/Program.cs", "x")], "written in C#, which needs a bot.toml");
    assert_gives(&[("index.ts", "x"), ("bun.lockb", "#!/usr/bin/env bun")], "node built/index.js");
    assert_gives(&[("src/Main.kt", "x"), ("gradlew", "#!/bin/sh"), ("gradle/gradle-wrapper.jar", "")], "in Kotlin");
    assert_gives(&[("lib/a.rb", "x"), ("bot.rb", "x")], "command = \"ruby bot.rb\"");
    assert_gives(&[("big.c", &format!("{}{C}", " ".repeat(300_000)))], "too much source code to search");
    assert_gives(&[("work.ipynb", "{}")], "work.ipynb is a notebook");
    assert_gives(&[("bot.py.txt", PYTHON)], "bot.py.txt has an extra suffix");
    let exe = if cfg!(windows) { ": ; ./bot.exe" } else { "bot.exe was built for Windows" };
    assert_gives(&[("bot.exe", "MZ\0"), ("helper.dll", "MZ\0")], exe);
    assert_gives(&[("x.rar", "Rar!")], "x.rar: it is a RAR archive");
    assert_gives(&[("essay.pdf", "")], "no program, only essay.pdf");
    assert_gives(&[("x", ""), ("x/y", "")], "both a file and a folder");
    for (path, content) in
        [("../x", ""), ("a/../../x", ""), ("/x", ""), ("..\\x", ""), ("C:\\x", ""), ("l", "->/etc"), ("a/l", "->../..")]
    {
        assert_gives(&[("bot.py", PYTHON), (path, content)], "leads outside");
    }
}

#[test]
fn the_organisers_command_runs_where_its_script_is() {
    let given = Command { argv: vec!["python3".into(), "main.py".into()], ..Command::default() };
    let nested = read(&zip(&[("a/b/main.py", ""), ("a/tool.py", PYTHON)]), Some(&given)).unwrap();
    assert_eq!((nested.folder(), nested.recipe()), ("a/b", &Recipe::Given));
    assert!(read(&zip(&[("only.py", "")]), Some(&given)).unwrap().files.has("main.py"));
}

#[test]
fn archives_inside_archives_are_opened_to_a_depth() {
    let mut archive = tar_gz(&[("bot.py", PYTHON)]);
    for depth in 1..=4 {
        archive = zip(&[("in/next.zip", &archive[..]), ("notes.txt", b"")]);
        assert!(outcome(&archive).contains(if depth < 4 { "python3 bot.py" } else { "nested over 3 deep" }));
    }
}

#[test]
fn an_archive_is_opened_unless_a_bot_lies_beside_it() {
    let bot = zip(&[("bot.py", PYTHON)]);
    let report = zip(&[("report.pdf", "")]);
    assert!(outcome(&zip(&[("v1.zip", &bot[..]), ("report.zip", &report)])).contains("v1.zip: ; python3 bot.py"));
    assert!(outcome(&zip(&[("v1.zip", &bot[..]), ("v2.zip", &bot)])).contains("v1.zip/bot.py, v2.zip/bot.py"));
    assert!(outcome(&zip(&[("v1.zip", &bot[..]), ("new.py", PYTHON.as_bytes())])).contains("python3 new.py"));
    assert!(outcome(&zip(&[("v1.zip", &bot[..]), ("play.py", b"input()")])).contains("bot.py, play.py"));
}

#[test]
fn encrypted_and_damaged_archives_are_refused() {
    let tree = [("bot.py", PYTHON)];
    let mut encrypted = zip(&tree);
    let directory = encrypted.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    // These are the flags in the file's own header and in the directory.
    encrypted[6] = 1;
    encrypted[directory + 8] = 1;
    assert!(outcome(&encrypted).contains("encrypted"));
    for whole in [zip(&tree), tar_gz(&tree)] {
        for length in 0..whole.len() {
            assert!(outcome(&whole[..length]).contains("damaged"), "{length}");
        }
    }
}

#[test]
fn the_limits_are_counted_while_unpacking() {
    let names: Vec<String> = (0..10_000).map(|number| number.to_string()).collect();
    let mut tree: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "")).collect();
    tree[0] = ("bot.py", PYTHON);
    assert!(outcome(&tar_gz(&tree)).contains("python3"));
    tree.push(("one more", ""));
    assert!(outcome(&tar_gz(&tree)).contains("limit of 10,000 files"));
    assert!(outcome(&vec![0; (50 << 20) + 1]).contains("limit of 50 MB"));

    // A gzip file may be made of several, so a small piece can be repeated.
    let compress = |mut content: &mut dyn Read| {
        let mut piece = GzEncoder::new(Vec::new(), Compression::fast());
        io::copy(&mut content, &mut piece).unwrap();
        piece.finish().unwrap()
    };
    let zeros = compress(&mut io::repeat(0).take(1 << 20)).repeat(4000);
    for path in ["data", ".git/left out"] {
        let bomb = [compress(&mut &header(path, None, 4000 << 20).as_bytes()[..]), zeros.clone()].concat();
        assert!(outcome(&bomb).contains("limit of 200 MB"), "{path}");
    }
}

fn paths_in(archive: &[u8]) -> String {
    let submission = read(archive, None).unwrap();
    submission.listing().map(|(path, _)| path).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_environment_is_left_out_whatever_its_name_and_an_include_is_kept_wherever_it_is_packed() {
    let tree = [
        ("p/env/bin/python", "->/usr/bin/python3"),
        ("p/env/lib/x.py", PYTHON),
        ("p/env/pyvenv.cfg", ""),
        ("p/target/release/bot", ""),
        ("p/target/release/deps/x", ""),
        ("p/lib/__pycache__/x.pyc", ""),
        ("p/lib/x.py", ""),
        ("p/bot.toml", "command = 'target/release/bot'\ninclude = ['target/release/b*', 'lib']"),
    ];
    for archive in [zip(&tree), tar_gz(&tree)] {
        assert_eq!(paths_in(&archive), "p/bot.toml p/lib/x.py p/target/release/bot");
        let left_out = read(&archive, None).unwrap().left_out().unwrap().summary;
        assert!(left_out.contains("p/env (a virtual environment)"), "{left_out}");
    }
}

#[test]
fn ordinary_archives_are_read_whoever_packed_them() {
    let tree = [("bot.py", PYTHON)];
    let mut old_tar = tar::Builder::new(Vec::new());
    let mut old_header = tar::Header::new_old();
    old_header.set_size(PYTHON.len() as u64);
    old_tar.append_data(&mut old_header, "bot.py", PYTHON.as_bytes()).unwrap();
    let mut bzip2 = zip::ZipWriter::new(Cursor::new(Vec::new()));
    bzip2.start_file("bot.py", SimpleFileOptions::default().compression_method(zip::CompressionMethod::Bzip2)).unwrap();
    bzip2.write_all(PYTHON.as_bytes()).unwrap();
    for archive in [
        [tar_gz(&tree), vec![0; 9000]].concat(),
        [b"#!/usr/bin/env python3\n".to_vec(), zip(&tree)].concat(),
        zip(&[("/", ""), tree[0]]),
        old_tar.into_inner().unwrap(),
        bzip2.finish().unwrap().into_inner(),
    ] {
        assert_eq!(paths_in(&archive), "bot.py");
    }
    let decomposed = [tree[0], ("zu\u{308}ge", "")];
    assert_eq!([paths_in(&zip(&decomposed)), paths_in(&tar_gz(&decomposed))], ["bot.py z\u{fc}ge"; 2]);

    let mut lzma = zip(&tree);
    let directory = lzma.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    // These are the method in the file's own header and in the directory.
    lzma[8] = 14;
    lzma[directory + 10] = 14;
    assert!(outcome(&lzma).contains("compressed with LZMA"), "{}", outcome(&lzma));
}

#[test]
fn what_is_held_besides_the_files_is_bounded() {
    let mut long_name = header("long", None, 2 << 20);
    long_name.set_entry_type(tar::EntryType::GNULongName);
    long_name.set_cksum();
    assert!(outcome(&[long_name.as_bytes(), &vec![b'a'; 3 << 20][..]].concat()).contains("over 1 MB long"));

    let names: Vec<String> = (0..120).map(|number| format!(".git/{number}{}", "/a".repeat(30_000))).collect();
    let listed: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "")).collect();
    assert!(outcome(&zip(&listed)).contains("over the limit"));

    let large = "x".repeat(300_000);
    let names: Vec<String> = (0..9).map(|number| format!("more/{number}.py")).collect();
    let mut tree: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), large.as_str())).collect();
    tree.push(("bot.py", PYTHON));
    let submission = read(&zip(&tree), None).unwrap();
    let sources = super::sources::Sources::of(&submission.files);
    assert!(sources.has("bot.py") && sources.paths().map(|path| sources.text(path).len()).sum::<usize>() <= 1 << 20);
}

#[test]
fn with_a_bot_file_no_source_is_looked_into() {
    let submission = read(&zip(&[("bot.toml", &b""[..]), ("Other.java", b"public class A {} // \xff")]), None).unwrap();
    assert_eq!(submission.file("Other.java"), b"public class A {} // \xff");
}

fn paths_below(folder: &Path) -> Vec<walkdir::DirEntry> {
    WalkDir::new(folder).min_depth(1).into_iter().map(Result::unwrap).collect()
}

proptest! {
    #![proptest_config(crate::testing::seeded(600))]

    #[test]
    fn whatever_an_archive_holds_only_plain_files_are_written_and_only_in_its_own_folder(
        entries in prop::collection::vec(("/?((a|b|a|b|\\.|\\.\\.|C:|é)[/\\\\]){0,3}(a|b|c|d)", "(->/?((a|b|\\.\\.)/){0,3}(a|b|c))?"), 0..5),
        is_zip: bool,
        damage in prop::option::weighted(0.3, any::<(prop::sample::Index, u8)>()),
    ) {
        let mut tree: Vec<(&str, &str)> = entries.iter().map(|(path, content)| (&**path, &**content)).collect();
        tree.push(("bot.py", PYTHON));
        let mut archive = if is_zip { zip(&tree) } else { tar_gz(&tree) };
        if let Some((index, byte)) = damage {
            *index.get_mut(&mut archive) = byte;
        }
        let Ok(submission) = read(&archive, None) else { return Ok(()) };
        prop_assert!(damage.is_some() || !entries.iter().any(|(path, _)| path.starts_with('/') || path.starts_with("..")));

        let outer = tempfile::tempdir().unwrap();
        let copies = outer.path().join("1/2/3/4");
        let copy = copy_into(&copies, &"it".into(), &submission).unwrap();
        // A zip has no checksum of its names.
        prop_assert!(fs::read_to_string(copy.join("bot.py")).map_or(damage.is_some(), |text| text == PYTHON));
        for entry in paths_below(outer.path()) {
            let is_expected = copies.starts_with(entry.path());
            prop_assert!(!entry.path_is_symlink() && (is_expected || entry.path().starts_with(&copy)), "{entry:?}");
        }
    }
}
