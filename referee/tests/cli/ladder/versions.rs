//! Adding versions, and what a version is.

use std::fs;

use super::*;
use crate::class::tar_gz;

#[test]
fn a_bot_gets_a_new_version_only_for_new_content_and_a_rejected_one_leaves_the_last_playing() {
    let arena = small_ladder("");
    write_bot(&arena, "ada", "", "random");
    assert_eq!(add(&arena, "ada"), ["ada@1 active"]);
    arena.write("ada/.git/HEAD", "");
    arena.write("ada/__pycache__/x.pyc", "");
    arena.write(
        "ada.tar.gz",
        tar_gz(&[("copy/other/bot.toml", &fs::read_to_string(arena.path("ada/bot.toml")).unwrap())]),
    );
    assert_eq!([add(&arena, "ada"), add(&arena, "ada.tar.gz")].concat(), ["ada@1 unchanged"; 2]);

    write_bot(&arena, "ada", "--log 'no such luck' --exit 3", "hunt");
    assert_eq!([add(&arena, "ada"), add(&arena, "ada")].concat(), ["ada@2 rejected"; 2]);
    assert_eq!(active(&arena), ["ada@1", "hunt@1", "parity@1"]);
    assert_has(&arena.ok("ladder history lab ada"), "no such luck");
    arena.run("ladder restore lab ada@2").exits(2).says("has not passed");

    write_bot(&arena, "elsewhere", "", "hunt");
    assert_eq!(add(&arena, "elsewhere --name ada --note 'hunts now'"), ["ada@3 active"]);
    assert_eq!(add(&arena, "ada.tar.gz"), ["ada@1 active"]);
    assert_eq!(add(&arena, "elsewhere --name ada"), ["ada@3 active"]);
    arena.ok("ladder retire lab ada");
    assert_eq!((add(&arena, "elsewhere --name ada"), active(&arena).len()), (vec!["ada@3 unchanged".into()], 2));
    arena.ok("ladder restore lab ada@1");
    let history = arena.json("ladder history lab ada");
    assert_eq!(column(history["versions"].as_array().unwrap(), "status"), ["active", "rejected", "replaced"]);
    assert_eq!(history["versions"][2]["note"], "hunts now");
}

#[test]
fn a_download_that_is_added_again_undoes_no_restore() {
    let arena = small_ladder("--sandbox=false");
    write_bot(&arena, "class/bo", "", "hunt");
    for builtin in ["hunt", "random"] {
        write_bot(&arena, "class/ada", "", builtin);
        add(&arena, "class");
    }
    arena.ok("ladder restore lab ada@1");
    assert_eq!(add(&arena, "class"), ["ada@2 unchanged", "bo@1 unchanged"]);
    assert_eq!(arena.statuses("lab", "ada"), ["active", "replaced"]);
    assert_eq!(add(&arena, "class/ada"), ["ada@2 active"]);
}

#[test]
fn build_products_in_the_original_are_no_change() {
    if !has_program("cc") {
        return;
    }
    let arena = small_ladder("");
    arena.ok("new c mine");
    assert_eq!(add(&arena, "mine"), ["mine@1 active"]);
    let product = arena.path("mine/bot").with_extension(std::env::consts::EXE_EXTENSION);
    assert!(!product.exists());
    arena.ok("check mine --games 1 --move-ms 30000");
    assert!(product.exists());
    assert_eq!(add(&arena, "mine"), ["mine@1 unchanged"]);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_version_stays_as_it_was_whatever_it_writes_and_wherever_the_ladder_goes() {
    let arena = small_ladder("");
    write_shell_bot(&arena, "ada", "[ -e used ] && exit 9; touch used; echo 'exit 8' > new; mv new bot.sh", "hunt");
    // A check starts it several times in one folder, so it behaves until that is over.
    let vandal = fs::read_to_string(arena.path("ada/bot.sh")).unwrap();
    arena.write("ada/bot.sh", format!("[ -n \"$PLAYING\" ] || exec \"$REFEREE\" bot hunt\n{vandal}"));
    assert_eq!(add(&arena, "ada"), ["ada@1 active"]);
    arena
        .shell("rm -r ada; mkdir far; mv lab far/away; PLAYING=1 \"$REFEREE\" ladder run far/away --games 300")
        .exits(0);
    let leaderboard = arena.json("leaderboard far/away");
    assert!(standing(&leaderboard, "ada")["games"].as_u64() > Some(100));
    assert!(standing(&leaderboard, "ada")["first_fault"].is_null(), "{leaderboard}");
    assert_eq!(arena.shell("find far -name used").stdout, "");
}

#[test]
fn a_whole_folder_of_submissions_is_added_at_once_under_the_rosters_names() {
    let arena = small_ladder("--sandbox=false");
    write_bot(&arena, "class/Ada L_17_file/project", "", "hunt");
    write_bot(&arena, "class/Bo M_18_file", "", "random");
    write_bot(&arena, "class/Stranger", "", "random");
    arena.write("class/cy_19_3_bot.zip", "PK");
    arena.write("class/list.txt", "");
    arena.write("class/Ada L_17_assignsubmission_onlinetext/onlinetext.html", "");
    arena.write("class/di_21_4_essay.pdf", "");
    arena.write("lab/class.csv", "match,name,group\n17,Falcon,A\n18,Heron,B\n19,Ibis,B\n20,Jay,A\n21,Kite,A");
    set(&arena, "keep_mb", "roster = 'class.csv'\nkeep_mb");
    assert_eq!(
        add(&arena, "class"),
        ["Kite@1 rejected", "Stranger@null rejected", "Falcon@1 active", "Heron@1 active", "Ibis@1 rejected"]
    );
    arena.run("ladder add lab class").exits(1).says("list.txt is skipped");
    arena.ok("ladder retire lab Heron");
    arena.ok("ladder run lab");
    let marks = arena.json("marks lab");
    assert_eq!(column(marks.as_array().unwrap(), "status"), ["played", "excluded", "excluded", "missing", "excluded"]);
    assert!(marks[1]["reason"] == "it is retired" && marks[2]["reason"].to_string().contains("damaged"));
    assert!(marks[0]["bot"] == "Falcon" && marks[0]["group"] == "A" && marks[0]["elo"].is_f64());
    arena.ok("ladder final lab --games 2 --out final.db");
    assert!(arena.json("marks final.db")[0]["group"] == "A" && arena.json("marks final.db")[0]["games"] == 4);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_canvas_student_is_the_same_bot_every_week() {
    let arena = small_ladder("--sandbox=false");
    for (file, builtin, added) in
        [("1/ada_18_500_bot.sh", "random", "ada_18@1 active"), ("2/ada_18_777_bot-1.sh", "hunt", "ada_18@2 active")]
    {
        arena.write(&format!("week{file}"), format!("#!/bin/sh\nexec \"$REFEREE\" bot {builtin}"));
        assert_eq!(add(&arena, &format!("week{}", &file[..1])), [added]);
    }
}

#[test]
fn a_command_is_kept_with_its_program_and_names_are_guarded() {
    let arena = small_ladder("");
    assert_eq!(add(&arena, &format!("{} random", quote(&scripted("")))), ["scripted_bot@1 active", "random@1 active"]);
    write_bot(&arena, "parity", "", "random");
    assert_eq!(add(&arena, "./parity"), ["parity@null rejected"]);
    assert_eq!(add(&arena, "./parity --name a@2"), ["a@2@null rejected"]);
    arena.run("ladder add lab ./parity hunt --name x").exits(2).says("--name is for one bot");
    arena.run("ladder add lab nothing").exits(2).says("is not a builtin");
    arena.run("ladder add nowhere hunt").exits(2).says("referee ladder new nowhere");
    arena.run("ladder history lab hnut").exits(2).says("Did you mean hunt?");
    arena.run("ladder new lab").exits(2).says("not empty");
}

#[test]
fn a_builtin_that_has_changed_becomes_a_new_version() {
    let arena = small_ladder("");
    database(&arena).execute("UPDATE versions SET hash = 'hunt builtin version 0' WHERE bot = 'hunt'", []).unwrap();
    arena.ok("ladder run lab --games 20");
    assert_eq!(active(&arena), ["hunt@2", "parity@1"]);
    arena.run("ladder restore lab hunt@1").exits(2).says("another release");
}

#[test]
fn in_the_sandbox_a_version_cannot_read_the_ladder_or_a_rival() {
    if !has_sandbox() {
        return;
    }
    let arena = small_ladder("--sandbox");
    fs::create_dir(arena.path("spy")).and_then(|()| fs::copy(scripted_bot(), arena.path("spy/bot"))).unwrap();
    arena.write("spy/bot.toml", "command = 'sh bot.sh'");
    arena.write("spy/bot.sh", "cat ../../ladder.toml || cat ../../ladder.db || ls .. || mkdir mine || exec ./bot");
    assert_eq!(add(&arena, "spy"), ["spy@1 active"]);
    assert!(standing(&arena.json("ladder run lab --games 60"), "spy")["first_fault"].is_null());
    assert_has(&arena.ok("logs lab --bot spy"), "ladder.db: Permission denied");
}
