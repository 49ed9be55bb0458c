//! The compiled part of `referee_gym`. `referee-game` has the rules, and `package/referee_gym` the Gymnasium classes.

mod many;
mod observation;
mod one;
mod setup;
mod table;

/// It keeps the games of a vector close together in memory, which makes their steps much quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{many::Games, one::Game};
}
