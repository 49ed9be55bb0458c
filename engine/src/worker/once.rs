//! Making a thing once, although several tasks need it at the same time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, TryLockError};
use std::time::Duration;

use crate::error::Error;
use crate::system::{Cancel, lock};

const POLL: Duration = Duration::from_millis(10);

pub(super) struct OnceEach<K, V>(Mutex<HashMap<K, Arc<Mutex<Option<V>>>>>);

impl<K, V> Default for OnceEach<K, V> {
    fn default() -> OnceEach<K, V> {
        OnceEach(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> OnceEach<K, V> {
    /// Waits if another task is making it. A failure is not kept, so the next task tries again.
    pub(super) fn get_or_make<E: From<Error>>(
        &self,
        key: K,
        cancel: &Cancel,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        let entry = lock(&self.0).entry(key).or_default().clone();
        let mut known = loop {
            match entry.try_lock() {
                Ok(known) => break known,
                Err(TryLockError::Poisoned(known)) => break known.into_inner(),
                Err(TryLockError::WouldBlock) => cancel.wait(POLL).map_err(Error::from)?,
            }
        };
        match &*known {
            Some(value) => Ok(value.clone()),
            None => Ok(known.insert(make()?).clone()),
        }
    }
}
