//! What a file's first bytes say about the system that it was built for.

use std::env::consts::{ARCH, OS};

pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Whether it is a script with a `#!` line, or a binary.
pub(super) fn is_program(start: &[u8]) -> bool {
    is_script(start) || is_binary(start)
}

/// Whether it has a `#!` line, even one that a byte-order mark keeps from working.
pub(super) fn is_script(start: &[u8]) -> bool {
    start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).starts_with(b"#!")
}

/// Whether it is a binary for any system.
pub(super) fn is_binary(start: &[u8]) -> bool {
    system(start).is_some()
}

/// Whether it is a binary for this system, on any processor.
pub(super) fn is_native(start: &[u8]) -> bool {
    system(start).is_some_and(|system| system.eq_ignore_ascii_case(OS))
}

pub(super) fn needs_execute_bit(start: &[u8]) -> bool {
    is_script(start) || system(start) == Some("Linux") || (cfg!(unix) && is_native(start))
}

/// The system that a binary was built for, if it is another than this one.
pub(super) fn foreign(start: &[u8]) -> Option<&'static str> {
    let system = system(start)?;
    if !is_native(start) {
        return Some(system);
    }
    // These two bytes of an ELF header name the processor.
    match (system, start.get(18..20)) {
        ("Linux", Some([62, 0])) if ARCH != "x86_64" => Some("Linux on x86-64"),
        ("Linux", Some([183, 0])) if ARCH != "aarch64" => Some("Linux on ARM"),
        _ => None,
    }
}

fn system(start: &[u8]) -> Option<&'static str> {
    match start {
        [b'M', b'Z', ..] if start.iter().take(64).any(|&byte| byte == 0) => Some("Windows"),
        // The second is a binary for several processors. A Java class has the same first four bytes, then a higher number.
        [0xcf | 0xce, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..=9, ..] => Some("macOS"),
        [0x7f, b'E', b'L', b'F', ..] => Some("Linux"),
        _ => None,
    }
}

/// The cause and the fix, to follow the name of a foreign binary.
pub(super) fn explain(system: &str) -> String {
    format!("was built for {system}, and cannot run on this system\nHand in its source, to be built here.")
}
