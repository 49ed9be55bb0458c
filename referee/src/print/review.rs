//! What `referee review` found.

use std::borrow::Cow;
use std::io::{self, Write};

use referee_engine::describe;
use referee_engine::export::json;
use referee_engine::record::{Fault, cell_number};
use referee_engine::results::Results;
use referee_engine::review::{self, Hiding, JudgedShot, Lasting, Review, SHOOTERS, ShotCounts, ShotKind, WorstShot};
use referee_engine::spec::BotId;
use referee_engine::text::{self, Untrusted, rounded};
use referee_game::{Cell as BoardCell, Mark};
use serde::Serialize;

use super::console::{self, BAD, FAINT, GOOD, STRONG, paint};
use super::logs::{write_evidence, write_rerun};
use super::table::{Cell, Format, Table, escape_markdown, json_name};

/// A loss of fewer shots a game than this gets no advice.
const MIN_LOSS_FOR_ADVICE: f64 = 0.5;

pub struct Shown<'a> {
    pub results: &'a Results,
    pub review: &'a Review,
    /// With the bot that made it, and the id of its game.
    pub first_fault: Option<(BotId, (u64, Fault))>,
}

/// Scripts depend on these fields, and on those of its parts: add, but never rename or remove.
#[derive(Serialize)]
struct ReviewJson<'a> {
    bot: &'a Untrusted,
    games: u64,
    games_cut_short: u64,
    games_left_out: u64,
    shots: ShotCounts,
    reference: ReferenceJson<'a>,
    margin: Option<f64>,
    worst: Vec<WorstJson>,
    hiding: Option<HidingJson>,
    results_file: Cow<'a, str>,
}

#[derive(Serialize)]
struct ReferenceJson<'a> {
    bot: &'a Untrusted,
    shots: ShotCounts,
}

#[derive(Serialize)]
struct WorstJson {
    game: u64,
    shot: usize,
    kind: ShotKind,
    cell: BoardCell,
    chance: f64,
    best_cell: BoardCell,
    best_chance: f64,
    exact: bool,
}

#[derive(Serialize)]
struct HidingJson {
    fleets: usize,
    different: usize,
    repeats: bool,
    fixed: LastingJson,
    learning: LastingJson,
}

#[derive(Serialize)]
struct LastingJson {
    bot: &'static str,
    shots: f64,
    uniform_shots: f64,
    margin: Option<f64>,
}

impl Shown<'_> {
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        match format {
            Format::Json => json::write_line(out, &self.to_json()),
            Format::Csv => self.csv_table().write(out, format),
            Format::Markdown => self.write_markdown(out),
            Format::Table => self.write_text(out),
        }
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let shooting = &self.review.shooting;
        let mut sentences = review::describe_shooting(self.review).into_iter();
        console::paragraph(out, 0, &paint(STRONG, sentences.next().unwrap_or_default()))?;
        if shooting.games > 0 {
            writeln!(out)?;
            self.table().write(out, Format::Table)?;
            let mut notes = vec![self.basis()];
            notes.extend(sentences);
            console::next_paragraph(out, &notes.join(" "))?;
        }
        if let Some((bot, (game, fault))) = &self.first_fault {
            let name = &self.results.contest().bots()[*bot].name;
            console::next_paragraph(out, &paint(BAD, format!("In game {game}, {name} {}.", describe::fault(fault))))?;
            write_evidence(out, fault, false)?;
            write_rerun(out, self.results.path(), *game, name)?;
        }
        let mut has_board = false;
        for (kind, loss) in shooting.losses() {
            if let Some(worst) = shooting.worst.iter().find(|worst| worst.shot.kind == kind) {
                self.write_worst(out, worst, loss)?;
                has_board = true;
            }
        }
        if has_board {
            let legend = "A board shows what the bot had been told (o miss, x hit, # sunk, ? in the air), and each \
                          other cell's chance of a hit in percent. [ ] is the shot, and ( ) the best cell. Where a \
                          sentence says \"about\", the chances are estimates.";
            console::next_paragraph(out, legend)?;
        }
        if let Some(hiding) = &self.review.hiding {
            writeln!(out, "\n{}", paint(STRONG, "Hiding"))?;
            console::paragraph(out, 2, &review::describe_hiding(hiding).join("\n"))?;
        }
        Ok(())
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}\n", escape_markdown(&review::describe_shooting(self.review).join(" ")))?;
        self.table().write(out, Format::Markdown)?;
        writeln!(out, "\n{}\n", escape_markdown(&self.basis()))?;
        for WorstShot { game, shot } in &self.review.shooting.worst {
            writeln!(out, "- Game {game}, shot {}: {}", shot.index + 1, review::describe_shot(shot))?;
        }
        if let Some(hiding) = &self.review.hiding {
            writeln!(out, "\n{}", review::describe_hiding(hiding).join(" "))?;
        }
        Ok(())
    }

    fn basis(&self) -> String {
        let games = text::count(self.review.shooting.games, "game");
        format!("Means over {games}, on the same fleets, {}.", describe::rules(self.results.contest().rules()))
    }

    fn write_worst(&self, out: &mut dyn Write, WorstShot { game, shot }: &WorstShot, loss: f64) -> io::Result<()> {
        let number = shot.index + 1;
        let title = format!("Its worst shot {}: game {game}, shot {number}", shot.kind.in_words());
        writeln!(out, "\n{}", paint(STRONG, title))?;
        console::paragraph(out, 2, &review::describe_shot(shot))?;
        if loss >= MIN_LOSS_FOR_ADVICE {
            console::paragraph(out, 2, shot.kind.advice())?;
        }
        writeln!(out)?;
        self.write_board(out, shot)?;
        let flags = format!("--game {game} --shot {number}");
        let command = console::results_command("replay", self.results.path(), &flags);
        writeln!(out, "\n  {}", paint(console::COMMAND, command))
    }

    fn write_board(&self, out: &mut dyn Write, shot: &JudgedShot) -> io::Result<()> {
        let rules = self.results.contest().rules();
        let letters: String =
            (b'A'..).take(rules.columns).map(|letter| format!("{:>4} ", char::from(letter))).collect();
        writeln!(out, "    {}", paint(FAINT, letters.trim_end()))?;
        for row in 0..rules.rows {
            let mut line = paint(FAINT, format!("{:>4}", row + 1));
            for cell in rules.cells().filter(|cell| cell.row() == row) {
                let (content, style) = match shot.chart.get(cell) {
                    Some(Mark::Open) | None => {
                        (review::percent(shot.chances[cell_number(rules, cell)]).to_string(), anstyle::Style::new())
                    }
                    Some(Mark::Miss) => ("o".into(), FAINT),
                    Some(mark) => (char::from(mark as u8).to_string(), STRONG),
                };
                line += &if cell == shot.cell {
                    paint(BAD.bold(), format!("{:>5}", format!("[{content}]")))
                } else if cell == shot.best_cell {
                    paint(GOOD.bold(), format!("{:>5}", format!("({content})")))
                } else {
                    paint(style, format!("{content:>4}")) + " "
                };
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }

    fn table(&self) -> Table {
        let Review { bot, reference, shooting, .. } = self.review;
        let mut table =
            Table::new(["Shots a game".into(), bot.to_string(), reference.to_string(), "Difference".into()]);
        let row = |title: &str, own: f64, reference: f64| {
            let difference = Cell::figure(format!("{:+.1}", rounded(own - reference, 1))).styled(STRONG);
            vec![
                Cell::text(title),
                Cell::figure(format!("{own:.1}")),
                Cell::figure(format!("{reference:.1}")),
                difference,
            ]
        };
        for (kind, _) in shooting.losses() {
            table.rows.push(row(
                &format!("Misses {}", kind.in_words()),
                shooting.own.of(kind),
                shooting.reference.of(kind),
            ));
        }
        table.rows.push(row("Hits", shooting.own.hits, shooting.reference.hits));
        table.rows.push(row("All", shooting.own.total(), shooting.reference.total()));
        table
    }

    fn csv_table(&self) -> Table {
        let Review { bot, reference, shooting, .. } = self.review;
        let misses = [ShotKind::Impossible, ShotKind::Finishing, ShotKind::Searching];
        let mut table = Table::new(["bot", "games", "hits"].map(String::from).into_iter().chain(misses.map(json_name)));
        for (name, counts) in [(bot, tidy(shooting.own)), (reference, tidy(shooting.reference))] {
            let mut row = vec![Cell::text(name), Cell::figure(shooting.games), Cell::figure(counts.hits)];
            row.extend(misses.map(|kind| Cell::figure(counts.of(kind))));
            table.rows.push(row);
        }
        table
    }

    fn to_json(&self) -> ReviewJson<'_> {
        let Review { bot, reference, left_out, shooting, hiding } = self.review;
        ReviewJson {
            bot,
            games: shooting.games,
            games_cut_short: shooting.cut_short,
            games_left_out: *left_out,
            shots: tidy(shooting.own),
            reference: ReferenceJson { bot: reference, shots: tidy(shooting.reference) },
            margin: shooting.margin.map(|margin| rounded(margin, 3)),
            worst: shooting.worst.iter().map(worst_json).collect(),
            hiding: hiding.as_ref().map(hiding_json),
            results_file: self.results.path().to_string_lossy(),
        }
    }
}

fn tidy(counts: ShotCounts) -> ShotCounts {
    ShotCounts::from_fn(|kind| rounded(counts.of(kind), 4))
}

fn worst_json(WorstShot { game, shot }: &WorstShot) -> WorstJson {
    WorstJson {
        game: *game,
        shot: shot.index + 1,
        kind: shot.kind,
        cell: shot.cell,
        chance: rounded(shot.chance.into(), 4),
        best_cell: shot.best_cell,
        best_chance: rounded(shot.best_chance.into(), 4),
        exact: shot.is_exact,
    }
}

fn hiding_json(hiding: &Hiding) -> HidingJson {
    let lasting_json = |bot, lasting: Lasting| LastingJson {
        bot,
        shots: rounded(lasting.own.mean, 3),
        uniform_shots: rounded(lasting.uniform.mean, 3),
        margin: lasting.gain().margin.map(|margin| rounded(margin, 3)),
    };
    HidingJson {
        fleets: hiding.fleets,
        different: hiding.different,
        repeats: hiding.has_repeats(),
        fixed: lasting_json(SHOOTERS[0], hiding.lasting[0]),
        learning: lasting_json(SHOOTERS[1], hiding.lasting[1]),
    }
}
