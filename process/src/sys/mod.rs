//! Every platform call, with the same names on each system. `docs/platforms.md` says what has been run on which.
//!
//! The two main types are `Tree`, a running program with all its descendants, and `PipeEnds`.

cfg_select! {
    windows => {
        mod windows;
        pub use windows::*;
    }
    all(target_os = "linux", not(feature = "macos-on-linux")) => {
        mod linux;
        mod unix;
        pub use linux::*;
        pub use unix::*;
    }
    _ => {
        mod macos;
        mod unix;
        pub use macos::*;
        pub use unix::*;
    }
}
