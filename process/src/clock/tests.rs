//! Scripted moves, judged with no real time.

use Doing::*;

use super::*;
use crate::reading::Usage;

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Computing,
    ComputingOnFourCores,
    Sleeping,
    /// Ready to run. The kernel reports this wait only once it is over.
    Queued,
    /// The referee is stopped too.
    Suspended,
    /// It has answered and sleeps, while the referee waits for a core.
    AnsweredUnseen,
    /// In children of a millisecond each, which it waits for.
    InChildren,
    /// The same, but the kernel keeps no record of them.
    InHiddenChildren,
}

/// Plays a move with a limit of 100 ms, millisecond by millisecond.
/// Returns the charge in ms, or the real time at which the move was lost.
fn judge(script: &[(Doing, u64)]) -> Result<u128, u128> {
    judge_by(Reading::default(), script)
}

/// `system` says what the readings lack.
fn judge_by(system: Reading, script: &[(Doing, u64)]) -> Result<u128, u128> {
    let limit = Duration::from_millis(100);
    let tick = Duration::from_millis(1);
    let baseline = Reading { processes: [(1, Usage::default())].into(), ..system };
    // Earlier moves have left the children's time just short of a tick.
    let mut reading = baseline.clone();
    let mut children = Duration::from_millis(9);
    let mut now = Duration::ZERO;
    let mut watch = Stopwatch::new(Allowance { limit, free: limit }, false);
    let mut wake = now + watch.next_wait();
    let mut unreported = Duration::ZERO;
    for doing in script.iter().flat_map(|&(doing, ms)| (0..ms).map(move |_| doing)) {
        now += tick;
        reading.processes.retain(|&pid, _| pid == 1);
        let own = reading.processes.entry(1).or_default();
        match doing {
            Computing => own.cpu += tick,
            ComputingOnFourCores => own.cpu += 4 * tick,
            Queued => unreported += tick,
            Sleeping | Suspended | AnsweredUnseen => {}
            InChildren | InHiddenChildren => {
                reading.processes.insert(1 + now.as_millis() as i32, Usage { cpu: tick / 2, page_faults: 5 });
            }
        }
        if doing == InChildren {
            children += tick;
            reading.reaped.cpu = Duration::from_millis(children.as_millis() as u64 / 10 * 10);
            reading.reaped.page_faults += 10;
        }
        if doing != Queued && !reading.lacks_details {
            *reading.queued.entry(1).or_default() += std::mem::take(&mut unreported);
        }
        reading.is_active = !matches!(doing, Sleeping | AnsweredUnseen);
        reading.is_runnable = reading.is_active;
        if now >= wake && !matches!(doing, Suspended | AnsweredUnseen) {
            watch.tick(now);
            if watch.wants_reading() {
                watch.record(&baseline, &reading);
                if watch.is_out_of_time() {
                    return Err(watch.elapsed.as_millis());
                }
            }
            wake = now + watch.next_wait();
        }
    }
    watch.tick(now);
    watch.record_last(&baseline, &reading);
    if watch.is_overspent() { Err(watch.elapsed.as_millis()) } else { Ok(watch.charge().as_millis()) }
}

#[test]
fn an_answer_within_the_limit_is_charged_what_it_took() {
    assert_eq!(judge(&[(Computing, 3)]), Ok(3));
    assert_eq!(judge(&[(Computing, 99)]), Ok(99));
    assert_eq!(judge(&[(Sleeping, 45)]), Ok(45));
    assert_eq!(judge(&[(ComputingOnFourCores, 90)]), Ok(90));
}

#[test]
fn computing_or_sleeping_past_the_limit_is_caught_at_once() {
    assert_eq!(judge(&[(Computing, 150)]), Err(106));
    assert_eq!(judge(&[(Sleeping, 150)]), Err(106));
}

#[test]
fn sleeping_and_computing_add_up() {
    assert!(judge(&[(Sleeping, 90), (Computing, 60)]).is_err());
    assert!(judge(&[(Computing, 60), (Sleeping, 90)]).is_err());
}

#[test]
fn waiting_for_a_core_is_free() {
    assert_eq!(judge(&[[(Queued, 40), (Computing, 5)]; 10].concat()), Ok(50));
    assert_eq!(judge(&[(Queued, 300), (Sleeping, 49), (Queued, 300), (Computing, 1)]), Ok(50));
}

#[test]
fn a_suspension_costs_one_wait_at_most() {
    assert_eq!(judge(&[(Sleeping, 20), (Suspended, 60_000), (Sleeping, 30)]), Ok(69));
    assert_eq!(judge(&[(Computing, 20), (Suspended, 60_000), (Computing, 30)]), Ok(69));
}

#[test]
fn starving_itself_gains_a_program_no_cpu_time() {
    assert!(judge(&[[(Queued, 20), (Computing, 10)]; 11].concat()).is_err());
}

#[test]
fn an_overloaded_core_is_waited_for_while_the_cpu_time_is_known_exactly() {
    assert_eq!(judge(&[(Queued, 5000), (Computing, 50)]), Ok(50));
    assert_eq!(judge(&[(Queued, 40_000)]), Err(30_001));
    assert_eq!(judge(&[(InChildren, 5), (Queued, 5000)]), Err(1001));
}

#[test]
fn childrens_time_counts_but_its_rounding_does_not() {
    assert!(judge(&[(Queued, 200), (Computing, 95), (InChildren, 1)]).is_ok());
    assert!(judge(&[(InChildren, 130)]).is_err());
}

#[test]
fn a_program_whose_children_leave_no_record_is_charged_real_time() {
    assert_eq!(judge(&[(InHiddenChildren, 90)]), Ok(90));
    assert_eq!(judge(&[(InHiddenChildren, 600)]), Err(106));
}

#[test]
fn sleeping_after_the_answer_is_free_however_late_the_referee_looks() {
    assert!(judge(&[(Computing, 97), (Sleeping, 3), (AnsweredUnseen, 20)]).is_ok());
}

#[test]
fn where_the_system_tells_no_queue_times_they_are_estimated() {
    let judge = |script: &[_]| judge_by(Reading { lacks_details: true, ..Reading::default() }, script);
    assert_eq!([judge(&[(Computing, 99)]), judge(&[(Sleeping, 45)])], [Ok(99), Ok(45)]);
    assert_eq!([judge(&[(Computing, 150)]), judge(&[(Sleeping, 150)])], [Err(106); 2]);
    assert_eq!(judge(&[[(Queued, 40), (Computing, 5)]; 10].concat()), Ok(50));
    assert_eq!(judge(&[(Queued, 300), (Sleeping, 50), (Queued, 300), (Computing, 10)]), Ok(60));
    assert!(judge(&[(Queued, 300), (Sleeping, 60), (Computing, 60)]).is_err());
}
