//! A value that is made when it is first needed.

use std::sync::{Mutex, OnceLock, PoisonError};

use referee_engine::error::Result;

#[derive(Default)]
pub struct Cached<T> {
    value: OnceLock<T>,
    /// Held while the value is made, so that those who come meanwhile wait for it instead of making it again.
    making: Mutex<()>,
}

impl<T> Cached<T> {
    /// The value, if it has been made. This never waits.
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    /// An error is returned and not kept, so the next caller tries again.
    pub fn get_or_make(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _making = self.making.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = make()?;
        Ok(self.value.get_or_init(|| value))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;
    use std::time::Duration;

    use referee_engine::error::Error;

    use super::*;

    #[test]
    fn an_error_is_returned_and_not_kept() {
        let cached = Cached::default();
        let error = cached.get_or_make(|| Err(Error::Failed("no page".into()))).unwrap_err();
        assert_eq!(error.to_string(), "no page");
        assert_eq!(cached.get(), None);
        assert_eq!(cached.get_or_make(|| Ok("page")).unwrap(), &"page");
        assert_eq!(cached.get(), Some(&"page"));
    }

    #[test]
    fn it_is_made_only_once_for_all_who_wait() {
        const CALLERS: usize = 8;
        let cached = Cached::default();
        let times_made = AtomicUsize::new(0);
        let start = Barrier::new(CALLERS);
        let make_slowly = || {
            times_made.fetch_add(1, Ordering::SeqCst);
            thread::sleep(Duration::from_millis(20));
            Ok("page")
        };
        thread::scope(|scope| {
            for _ in 0..CALLERS {
                scope.spawn(|| {
                    start.wait();
                    assert_eq!(cached.get_or_make(make_slowly).unwrap(), &"page");
                });
            }
        });
        assert_eq!(times_made.into_inner(), 1);
    }
}
