//! A review in sentences, for the terminal and the site.

use super::hiding::{Hiding, Lasting, SHOOTERS};
use super::judging::{JudgedShot, ShotKind};
use super::stored::Review;
use crate::text::{self, rounded};

impl ShotKind {
    /// To follow a number of shots.
    pub fn in_words(self) -> &'static str {
        match self {
            ShotKind::Hit => "that hit",
            ShotKind::Impossible => "where no ship could be",
            ShotKind::Finishing => "while finishing a ship",
            ShotKind::Searching => "while searching",
        }
    }

    /// What usually saves such shots.
    pub fn advice(self) -> &'static str {
        match self {
            ShotKind::Hit => "",
            ShotKind::Impossible => {
                "Before each shot, check that a ship that is still afloat can lie across that cell."
            }
            ShotKind::Finishing => {
                "After two hits in a line, follow the line, and leave a ship alone once it is known to have sunk."
            }
            ShotKind::Searching => {
                "Spread the search out, and prefer the cells that the ships afloat can cover in the most ways."
            }
        }
    }
}

/// The summary, and then whatever qualifies it.
pub fn describe_shooting(review: &Review) -> Vec<String> {
    let Review { bot, reference, shooting, left_out, .. } = review;
    let mut sentences = Vec::new();
    if shooting.games == 0 {
        sentences.push(match left_out {
            0 => format!("{bot} has no stored game in which it shot."),
            _ => format!("A fault ended every game of {bot}, or of its reference, {reference}."),
        });
    } else {
        sentences.push(summary(review));
    }
    if shooting.cut_short > 0 {
        let lost = text::count(shooting.cut_short, "game");
        sentences.push(format!("In the {lost} that it lost, {reference} counts only until it has as many hits."));
    }
    if *left_out > 0 {
        sentences.push(format!("The figures leave out {} that a fault ended.", text::count(*left_out, "game")));
    }
    sentences
}

fn summary(Review { bot, reference, shooting, .. }: &Review) -> String {
    let extra = rounded(shooting.own.total() - shooting.reference.total(), 1);
    let direction = if extra < 0.0 { "fewer" } else { "more" };
    let parts = shooting.losses().map(|(kind, loss)| {
        let loss = rounded(loss, 1);
        // A part that goes the other way than the whole says so.
        let other_way = match loss {
            ..0.0 if extra >= 0.0 => " fewer",
            0.05.. if extra < 0.0 => " more",
            _ => "",
        };
        format!("{:.1}{other_way} {}", loss.abs(), kind.in_words())
    });
    let [first, second, third] = parts;
    let doubt = match shooting.margin {
        Some(margin) if extra.abs() <= margin => format!(" Up to {margin:.1} shots could be chance."),
        _ => String::new(),
    };
    let amount = extra.abs();
    format!("{bot} needs {amount:.1} shots {direction} than {reference}: {first}, {second}, and {third}.{doubt}")
}

pub fn describe_hiding(hiding: &Hiding) -> Vec<String> {
    let [plain, learner] = SHOOTERS;
    let [against_plain, against_learner] = hiding.lasting.map(lasting);
    let fleets = text::count(hiding.fleets as u64, "fleet");
    let repeats = if hiding.has_repeats() {
        let different = text::count(hiding.different as u64, "different one");
        format!(
            "Its fleets repeat: there {} only {different} in {fleets}.",
            if hiding.different == 1 { "is" } else { "are" }
        )
    } else {
        format!("In {fleets}, it repeats no more than chance would.")
    };
    vec![
        format!("Against {plain}, which does not learn, its fleets last {against_plain}."),
        format!("Against {learner}, which learns, they last {against_learner}."),
        repeats,
    ]
}

fn lasting(lasting: Lasting) -> String {
    let gain = lasting.gain();
    let own = lasting.own.mean;
    let uniform = lasting.uniform.mean;
    let comparison = match gain.margin {
        None => "where uniform fleets last".into(),
        Some(margin) if gain.mean.abs() <= margin => "not clearly different from the uniform fleets'".into(),
        Some(_) => {
            format!(
                "{:.1} {} than the uniform fleets'",
                gain.mean.abs(),
                if gain.mean > 0.0 { "more" } else { "fewer" }
            )
        }
    };
    format!("{own:.1} shots, {comparison} {uniform:.1}")
}

/// Such as `F5 had about 12%, and G5 about 80%.`
pub fn describe_shot(shot: &JudgedShot) -> String {
    let about = if shot.is_exact { "" } else { "about " };
    let best = format!("{about}{}%", percent(shot.best_chance));
    let JudgedShot { cell, best_cell, .. } = shot;
    if shot.kind == ShotKind::Impossible && shot.best_chance == 0.0 {
        format!("No ship could be at {cell}, nor anywhere else.")
    } else if shot.kind == ShotKind::Impossible {
        format!("No ship could be at {cell}. The best cell was {best_cell}, with {best}.")
    } else if percent(shot.chance) == percent(shot.best_chance) {
        format!("The chance at {cell} was {best}, as good as any.")
    } else {
        format!(
            "The chance at {cell} was {about}{}%. The best cell was {best_cell}, with {best}.",
            percent(shot.chance)
        )
    }
}

/// Only what is impossible or certain is 0 or 100.
pub fn percent(chance: f32) -> u8 {
    match chance {
        ..=0.0 => 0,
        0.999_99.. => 100,
        _ => ((chance * 100.0).round() as u8).clamp(1, 99),
    }
}
