//! A bot implements [`Bot`], and [`serve`] speaks the protocol for it.

use std::io::{self, BufRead, Write};

use referee_game::protocol::{End, FleetChoice, Hello, Place, PlacedShip, Reply, Shoot};
use referee_game::{Cell, Fleet};
use serde_json::{Value, from_slice};

/// A bot's strategy. The same value plays a whole match, so it may learn from game to game.
pub trait Bot {
    /// Starts a game and returns the bot's fleet. The bot should forget the last game's board here.
    fn place(&mut self, request: &Place) -> Fleet;

    /// Starts a game as [`Bot::place`] does, but may leave the fleet to the referee, which draws it off the clock.
    ///
    /// [`serve`] calls this, and by default this calls `place`. It is worth overriding for crowded rules, where
    /// [`Fleet::random`] can outlast a move; see [`Fleet::random_within`].
    fn choose_fleet(&mut self, request: &Place) -> FleetChoice {
        FleetChoice::Placed(self.place(request))
    }

    /// Chooses one shot among the open cells of `request.board`.
    fn shoot(&mut self, request: &Shoot) -> Cell;

    /// Shows how much the bot liked each cell for the shot that it has just chosen: a list of rows, higher for better.
    ///
    /// [`serve`] calls this after [`Bot::shoot`], and only if `hello` has `want_heat`. Replays draw it over the board.
    fn heat_map(&self, _request: &Shoot) -> Option<Vec<Vec<f32>>> {
        None
    }

    /// Tells the bot how the game ended.
    fn end(&mut self, _request: &End) {}
}

/// Plays on stdin and stdout until the input ends. `start` makes the bot when `hello` arrives.
pub fn serve(mut start: impl FnMut(&Hello) -> Box<dyn Bot>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    let mut output = io::stdout().lock();
    let mut playing: Option<(Box<dyn Bot>, Hello)> = None;
    // These buffers are reused, so that a turn allocates nothing.
    let mut line = Vec::new();
    let mut shoot = Shoot::default();
    let mut answer = Vec::new();
    loop {
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let reply = match (message_type(&line)?.as_ref(), &mut playing) {
            ("hello", _) => {
                let hello: Hello = from_slice(&line)?;
                playing = Some((start(&hello), hello));
                Reply::Acknowledgement {}
            }
            ("place", Some((bot, Hello { rules, .. }))) => match bot.choose_fleet(&from_slice(&line)?) {
                FleetChoice::Placed(fleet) => Reply::Fleet { ships: PlacedShip::list(rules, Some(&fleet)) },
                FleetChoice::Random => {
                    output.write_all(b"{\"ships\":\"random\"}\n")?;
                    output.flush()?;
                    continue;
                }
            },
            ("shoot", Some((bot, hello))) => {
                shoot.read_json(&line)?;
                let shot = bot.shoot(&shoot);
                let heat = if hello.want_heat { bot.heat_map(&shoot) } else { None };
                match heat {
                    Some(heat) => Reply::ShotWithHeat { shot, heat },
                    None => Reply::Shot { shot },
                }
            }
            ("end", Some((bot, _))) => {
                bot.end(&from_slice(&line)?);
                Reply::Acknowledgement {}
            }
            ("place" | "shoot" | "end", None) => return Err(io::Error::other("the first message must be hello")),
            _ => Reply::Acknowledgement {},
        };
        answer.clear();
        reply.write_json(&mut answer)?;
        answer.push(b'\n');
        output.write_all(&answer)?;
        output.flush()?;
    }
}

/// The referee writes `type` first, so the type can usually be read without parsing the line twice.
fn message_type(line: &[u8]) -> io::Result<std::borrow::Cow<'static, str>> {
    let name = line.strip_prefix(br#"{"type":""#).and_then(|rest| rest.split(|&byte| byte == b'"').next());
    if let Some(known) = ["shoot", "place", "end", "hello"].into_iter().find(|known| Some(known.as_bytes()) == name) {
        return Ok(known.into());
    }
    let message: Value = from_slice(line)?;
    Ok(message["type"].as_str().unwrap_or_default().to_owned().into())
}
