//! A trait to implement, and the loop that speaks the protocol for it.

use std::io::{self, BufRead, Write};

use referee_game::protocol::{End, Hello, Place, PlacedShip, Reply, Shoot};
use referee_game::{Cell, Fleet, Rules};
use serde_json::{Value, from_slice};

/// A strategy. One value plays a whole match, so it may learn from game to game.
pub trait Bot {
    /// Starts a game: forget the last one's board, and place a fleet.
    fn place(&mut self, request: &Place) -> Fleet;

    /// Chooses one shot among the open cells of `request.board`.
    fn shoot(&mut self, request: &Shoot) -> Cell;

    /// Hears how the game ended.
    fn end(&mut self, _request: &End) {}
}

/// Plays on stdin and stdout until the input ends. `start` makes the bot when `hello` arrives.
pub fn serve(mut start: impl FnMut(&Hello) -> Box<dyn Bot>) -> io::Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut playing: Option<(Box<dyn Bot>, Rules)> = None;
    // All are reused, so that a turn allocates nothing.
    let (mut line, mut shoot, mut answer) = (Vec::new(), Shoot::default(), Vec::new());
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
                playing = Some((start(&hello), hello.rules));
                Reply::Acknowledgement {}
            }
            ("place", Some((bot, rules))) => {
                Reply::Fleet { ships: PlacedShip::list(rules, Some(&bot.place(&from_slice(&line)?))) }
            }
            ("shoot", Some((bot, _))) => {
                shoot.read_json(&line)?;
                Reply::Shot { shot: bot.shoot(&shoot) }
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

/// The referee writes `type` first, which spares a second parse.
fn message_type(line: &[u8]) -> io::Result<std::borrow::Cow<'static, str>> {
    let name = line.strip_prefix(br#"{"type":""#).and_then(|rest| rest.split(|&byte| byte == b'"').next());
    if let Some(known) = ["shoot", "place", "end", "hello"].into_iter().find(|known| Some(known.as_bytes()) == name) {
        return Ok(known.into());
    }
    let message: Value = from_slice(line)?;
    Ok(message["type"].as_str().unwrap_or_default().to_owned().into())
}
