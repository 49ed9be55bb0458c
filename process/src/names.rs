//! Names for temporary files and pipes.

use rand::RngExt;

pub(crate) fn unguessable_name() -> String {
    format!("{:016x}", rand::rng().random::<u64>())
}
