//! A site whose bots all run on workers.

use super::*;

#[test]
fn uploads_are_checked_and_played_in_the_workers_sandbox_and_staff_see_the_workers() {
    if !has_sandbox() {
        return;
    }
    let mut site = Site::not_started(Arena::new(), "--sandbox", "");
    let kim = site.arena.json("ladder invite club kim --staff")[0]["token"].as_str().unwrap().to_owned();
    let flags = "--on 'env SLURMD_NODENAME=node7 SLURM_CPUS_PER_TASK=1' --on 'ls /no-such-folder' -j 0";
    site.start_with(site.arena.command(&format!("serve club --listen 127.0.0.1:0 {flags}")));

    // Its build takes no slot while it sleeps, so the other entrant need not wait for the only one.
    site.upload_held_at("bo", "build");
    site.await_arrival_at("build");
    let settings = quote(&site.arena.path("club/ladder.toml").to_string_lossy());
    site.enter("ada", &format!("cat {settings} && exit 1"));
    let page = site.get(&kim, "/staff").text;
    assert!(page.contains("node7") && page.contains("of 1 slot busy") && page.contains("no-such-folder"), "{page}");
    site.open("build");
    assert_eq!(site.statuses("bo"), ["active"]);

    site.upload_with_build("ada", "", "echo \"no luck in $PWD/x.c\"; exit 1").is(202);
    assert_has(&site.checked("ada", 2).to_string(), "no luck in …/x.c");
    eventually("ada has played", || {
        !site.arena.ok("games club --bot ada --format csv").lines().skip(1).all(str::is_empty)
    });
    assert_eq!(site.arena.games("club --times")[0]["played_on"], "node7");
    assert_eq!(fs::read_dir(site.arena.path("club/builds")).into_iter().flatten().count(), 0);
    assert!(!site.get("ada", "/play").text.contains(">ada@1</option>"));
    eventually("the languages are known", || {
        site.get("", "/api/v1/rules").is(200)["languages"] != serde_json::json!([])
    });
}
