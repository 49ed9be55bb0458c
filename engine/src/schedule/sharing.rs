//! How a ladder's workers are shared among checks and matches, so that nobody's slow job holds up another's.
//!
//! A job that is not chosen stands still, and goes on when it is chosen again. Short checks come first. What they
//! leave goes in turn to long checks, to short matches and to long matches.

use std::collections::VecDeque;
use std::time::Duration;

/// A check is long once its entrant has had this much of a worker since their last verdict.
pub const LONG_CHECK: Duration = Duration::from_secs(2);
/// Each kind of work has a worker for this long at a time. Jobs that differ by less count as equally far on.
const TURN: Duration = Duration::from_millis(500);
/// A short check that has begun is set aside for a newer one only while fewer than this many a worker have begun.
const SHORT_CHECKS_PER_WORKER: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    ShortCheck,
    LongCheck,
    ShortMatch,
    LongMatch,
}

const IN_TURN: [Work; 3] = [Work::LongCheck, Work::ShortMatch, Work::LongMatch];

/// A job that wants a worker.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub work: Work,
    /// How much of a worker it has had.
    pub worked: Duration,
    pub has_begun: bool,
}

/// Asked for a match that has not begun yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    /// Other jobs are waiting for this worker.
    ItsTurn,
    /// The worker would have nothing to do.
    SpareWorker,
}

/// Returns the indexes of the claims that get a worker. Among equals, the earlier claim goes first.
/// `begin_match` is offered the other workers, and returns whether it has used one. `now` is any steady clock.
pub fn share_workers(
    workers: usize,
    now: Duration,
    claims: &[Claim],
    begin_match: &mut dyn FnMut(Offer) -> bool,
) -> Vec<usize> {
    let mut chosen = short_checks(workers, claims);
    let mut lines = IN_TURN.map(|work| line_of(work, claims));
    let turn = (now.as_millis() / TURN.as_millis()) as usize;
    let mut has_new_matches = true;
    'workers: for worker in chosen.len()..workers {
        for kind in (0..IN_TURN.len()).map(|step| (turn + worker + step) % IN_TURN.len()) {
            if let Some(claim) = lines[kind].pop_front() {
                chosen.push(claim);
                continue 'workers;
            }
            if IN_TURN[kind] == Work::ShortMatch && has_new_matches {
                has_new_matches = begin_match(Offer::ItsTurn);
                if has_new_matches {
                    continue 'workers;
                }
            }
        }
        if !begin_match(Offer::SpareWorker) {
            break;
        }
    }
    chosen
}

fn short_checks(workers: usize, claims: &[Claim]) -> Vec<usize> {
    let line = line_of(Work::ShortCheck, claims);
    let begun = line.iter().filter(|&&index| claims[index].has_begun).count();
    let mut may_begin = (SHORT_CHECKS_PER_WORKER * workers).saturating_sub(begun);
    let mut chosen = Vec::new();
    for index in line {
        if claims[index].has_begun {
            chosen.push(index);
        } else if may_begin > 0 {
            may_begin -= 1;
            chosen.push(index);
        }
    }
    chosen.truncate(workers);
    chosen
}

/// Whoever has had the least goes first. Short matches keep their order, as each will soon end.
fn line_of(work: Work, claims: &[Claim]) -> VecDeque<usize> {
    let mut line: Vec<usize> = (0..claims.len()).filter(|&index| claims[index].work == work).collect();
    if work != Work::ShortMatch {
        line.sort_by_key(|&index| (claims[index].worked.as_millis() / TURN.as_millis(), !claims[index].has_begun));
    }
    line.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begun(work: Work, seconds: f64) -> Claim {
        Claim { work, worked: Duration::from_secs_f64(seconds), has_begun: true }
    }

    const NEW_CHECK: Claim = Claim { work: Work::ShortCheck, worked: Duration::ZERO, has_begun: false };

    #[test]
    fn a_new_check_goes_before_all_that_have_taken_longer() {
        let claims = [
            begun(Work::LongCheck, 9.0),
            begun(Work::LongMatch, 9.0),
            begun(Work::ShortMatch, 0.0),
            begun(Work::ShortCheck, 1.0),
            NEW_CHECK,
        ];
        for turn in 0..3 {
            assert_eq!(share_workers(1, TURN * turn, &claims, &mut |_| panic!()), [4]);
            assert_eq!(share_workers(2, TURN * turn, &claims, &mut |_| panic!()), [4, 3]);
        }
    }

    #[test]
    fn short_checks_do_not_pile_up_half_done() {
        let claims = [begun(Work::ShortCheck, 1.0), begun(Work::ShortCheck, 0.6), NEW_CHECK];
        assert_eq!(share_workers(1, Duration::ZERO, &claims, &mut |_| panic!()), [1]);
    }

    #[test]
    fn any_number_of_long_jobs_leave_new_matches_a_third() {
        let mut claims = vec![begun(Work::LongCheck, 9.0); 10];
        claims.extend([begun(Work::LongMatch, 9.0); 10]);
        for workers in [1, 2, 8] {
            let mut new_matches = 0;
            let mut long_checks = 0;
            for turn in 0..30 {
                let chosen = share_workers(workers, TURN * turn, &claims, &mut |offer| {
                    assert_eq!(offer, Offer::ItsTurn);
                    new_matches += 1;
                    true
                });
                long_checks += chosen.iter().filter(|&&index| index < 10).count();
            }
            assert_eq!((new_matches, long_checks), (10 * workers, 10 * workers));
        }
    }

    #[test]
    fn no_worker_is_left_idle() {
        let mut spare = 0;
        let chosen = share_workers(4, Duration::ZERO, &[begun(Work::LongMatch, 9.0)], &mut |offer| {
            spare += usize::from(offer == Offer::SpareWorker);
            offer == Offer::SpareWorker
        });
        assert_eq!((chosen, spare), (vec![0], 3));
    }
}
