//! The matches of `referee compare`, and its verdict, which faults cannot buy.

use super::round_robin;
use super::sequential::{Evidence, Verdict};
use super::types::Pairing;
use crate::record::MatchTotals;
use crate::spec::{BotId, ComparePlan, Question, Run};

/// Against opponents, the new and the old bot take turns, and the two matches of a round have the same seeds.
pub(super) fn pairings(plan: ComparePlan, bots: usize) -> Box<dyn Iterator<Item = Pairing> + Send> {
    if plan.question == Question::HeadToHead {
        return Box::new(round_robin::pairings(bots, plan.max_matches));
    }
    let opponents = bots - 2;
    Box::new((0..plan.max_matches as usize).map(move |index| {
        let round = index / 2;
        let mut pair = [BotId(index % 2), BotId(2 + round % opponents)];
        if plan.question == Question::Pool && round / opponents % 2 == 1 {
            pair.reverse();
        }
        (round as u32 + 1, pair)
    }))
}

/// Why a new bot that won enough does not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    /// It would not, had the old bot done as well as can be in the games that it lost by a fault.
    OldBotsFaults,
    NewBotsFaults,
}

pub struct Comparison {
    /// From the games as they were played.
    pub evidence: Evidence,
    /// The same, with the old bot's faults counted in its favour.
    cautious: Evidence,
    /// The fewest shots that can sink a fleet.
    ship_cells: u64,
}

impl Comparison {
    pub fn new(run: &Run, plan: ComparePlan, finished: impl IntoIterator<Item = MatchTotals>) -> Comparison {
        let evidence = Evidence::new(plan.test, plan.question, run.lineup.bots.len() - 2, &run.conditions);
        let ship_cells = run.conditions.rules.ships.iter().map(|ship| ship.length as u64).sum();
        let mut comparison = Comparison { cautious: evidence.clone(), evidence, ship_cells };
        for totals in finished {
            comparison.add(totals);
        }
        comparison
    }

    pub fn add(&mut self, mut totals: MatchTotals) {
        self.evidence.add(totals);
        if let Some(old) = totals.score.bots.iter().position(|&bot| bot == ComparePlan::OLD) {
            let lost_by_fault = u64::from(totals.score.wins[1 - old]).saturating_sub(totals.tallies[1 - old].sinkings);
            totals.score.wins[1 - old] -= lost_by_fault as u32;
            totals.score.wins[old] += lost_by_fault as u32;
            totals.tallies[old].sinkings += lost_by_fault;
            totals.tallies[old].sinking_shots += lost_by_fault * self.ship_cells;
        }
        self.cautious.add(totals);
    }

    /// The test that decides when to stop. A pass waits for the cautious one.
    pub fn deciding(&self) -> &Evidence {
        let has_passed = self.evidence.verdict() == Verdict::Stronger;
        let is_behind = !self.cautious.is_final() || self.cautious.matches > self.evidence.matches;
        if has_passed && is_behind { &self.cautious } else { &self.evidence }
    }

    pub fn verdict(&self) -> (Verdict, Option<Objection>) {
        match self.evidence.verdict() {
            Verdict::Stronger if self.cautious.verdict() != Verdict::Stronger => {
                (Verdict::Undecided, Some(Objection::OldBotsFaults))
            }
            Verdict::Stronger if self.deciding().has_new_bot_more_faults() => {
                (Verdict::NotStronger, Some(Objection::NewBotsFaults))
            }
            verdict => (verdict, None),
        }
    }
}
