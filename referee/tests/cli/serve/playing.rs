//! A person against a bot.

use serde_json::json;

use super::*;

fn challenge(site: &Site, caller: &str, opponent: &str) -> Answer {
    site.send(caller, "POST /play", &[("content-type", "application/json")], json!({"opponent": opponent}).to_string())
}

#[test]
fn a_whole_game_sends_no_hidden_ship_and_is_not_rated() {
    let site = Site::of_ladder("", "");
    site.await_rest();
    let id = challenge(&site, "", "admiral").is(200)["id"].as_str().unwrap().to_owned();
    let act = |action: Value| site.send("", &format!("POST /play/{id}"), &[], action.to_string()).is(200);
    assert!(act(json!({"ships": []}))["error"].is_string() && act(json!({"shot": "A1"}))["phase"] == "placing");
    let fleet = act(json!({"shuffle": true}))["fleet"].take();
    let mut view = act(json!({"ships": fleet}));
    assert!(view["fleet"] == fleet && act(json!({"shot": "Z9"}))["error"].is_string());
    let mut cells = (1..=5).flat_map(|row| ('A'..='E').map(move |column| format!("{column}{row}")));
    while view["phase"] == "shooting" {
        // The only ships that are sent are the person's own.
        assert_eq!(view.to_string().matches(r#""direction""#).count(), fleet.as_array().unwrap().len());
        view = act(json!({"shot": cells.next().unwrap()}));
    }
    assert!(view["phase"] == "over" && view["opponent_ships"].as_array().unwrap().len() == 3);
    assert_eq!(site.get("", &format!("/play/{id}")).is(200), view);
    let again = act(json!({"rematch": true}));
    assert!(again["phase"] == "placing" && again["wins"] == view["wins"] && again["opponent_ships"] == json!([]));
    assert!(!site.arena.ok("export club").contains("admiral") && !site.log().contains(&id));
    site.send("", &format!("DELETE /play/{id}"), &[], "").is(200);
    site.get("", &format!("/play/{id}")).is(404);
}

#[test]
fn only_its_owner_plays_an_entrants_bot_and_the_games_are_bounded_in_number() {
    let Some(site) = Site::new("") else { return };
    site.upload("ada", bot("")).is(202);
    site.checked("ada", 1);
    assert_eq!(["", "bo"].map(|caller| challenge(&site, caller, "ada").status), [401, 403]);
    let [first, second] =
        [(); 2].map(|()| format!("/play/{}", challenge(&site, "ada", "ada").is(200)["id"].as_str().unwrap()));
    assert_eq!(
        [site.get("ada", &first), site.get("ada", &second), site.get("bo", &second)].map(|it| it.status),
        [404, 200, 404]
    );
    assert_eq!(site.send("ada", &format!("POST {second}"), &[], r#"{"ships":"random"}"#).is(200)["phase"], "shooting");
    (1..32).for_each(|_| drop(challenge(&site, "", "random").is(200)));
    challenge(&site, "", "random").is(429);
}

#[test]
fn a_site_places_a_bot_that_is_added_meanwhile_shows_it_and_stops_cleanly() {
    let mut site = Site::of_ladder("", "");
    site.arena.ok(&format!("ladder add club {} --name ada", quote(&scripted(""))));
    eventually("it is placed", || standing(&site.arena.json("leaderboard club"), "ada")["placed"] == true);
    eventually("it is shown", || site.get("", "/bots/ada").status == 200);
    for path in ["/", "/rules", "/screen", "/starters/python.zip", "/api/v1/bots/ada"] {
        assert_eq!(site.get("", path).status, 200, "{path}");
    }
    let server = site.server.take().unwrap();
    server.signal(Signal::TERM);
    server.finish().exits(0);
    site.arena.await_no_processes();
}
