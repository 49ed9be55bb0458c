//! Keeping a match on one core, and choosing cores that no other referee on this machine has chosen.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::{Mutex, PoisonError};

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// A core is claimed by binding a socket of its name. The kernel frees the name however this process ends.
static CLAIMS: Mutex<Vec<(usize, UnixDatagram)>> = Mutex::new(Vec::new());

/// The cores that this process may use, beginning with the one it is on, which the scheduler found the least busy.
pub fn cores() -> Vec<usize> {
    let Ok(allowed) = sched_getaffinity(None) else { return Vec::new() };
    let mut cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    let current = cores.iter().position(|&core| core == sched_getcpu());
    cores.rotate_left(current.unwrap_or(0));
    cores
}

/// This many cores, or none if there are fewer. It takes those that others have claimed only if it must.
pub fn claim_cores(count: usize) -> Vec<usize> {
    let mut cores = cores();
    if count > cores.len() {
        return Vec::new();
    }
    let mut claims = CLAIMS.lock().unwrap_or_else(PoisonError::into_inner);
    for &core in &cores {
        if claims.len() < count {
            let name = SocketAddr::from_abstract_name(format!("referee-core-{core}"));
            claims.extend(name.and_then(|name| UnixDatagram::bind_addr(&name)).map(|socket| (core, socket)));
        }
    }
    cores.sort_by_key(|&core| !claims.iter().any(|&(claimed, _)| claimed == core));
    cores.truncate(count);
    cores
}

/// Keeps this thread, and every process that it starts, on one core.
pub fn pin_to(core: usize) {
    let mut only = CpuSet::new();
    only.set(core);
    let _ = sched_setaffinity(None, &only);
}

/// Whether this thread may use one core only.
pub fn is_pinned() -> bool {
    sched_getaffinity(None).is_ok_and(|allowed| allowed.count() == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_core_that_another_has_claimed_comes_last() {
        let all = cores();
        let name = SocketAddr::from_abstract_name(format!("referee-core-{}", all[0])).unwrap();
        // Another referee on this machine may have it already, which does as well.
        let other = UnixDatagram::bind_addr(&name);
        let chosen = claim_cores(all.len());
        let claimed: Vec<usize> = CLAIMS.lock().unwrap().iter().map(|&(core, _)| core).collect();
        assert!(chosen.len() == all.len() && chosen.starts_with(&claimed));
        assert!(other.is_err() || !claimed.contains(&all[0]));
        assert!(claim_cores(all.len() + 1).is_empty());
    }
}
