//! Encodes data for embedding in the page. `scripts/data.js` reads it back.

use referee_engine::error::{Error, Result};
use serde::Serialize;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
pub const LARGEST_DIGIT: u64 = DIGITS.len() as u64 - 1;

/// Each number as `width` digits of base 64, the most significant first.
pub fn pack(width: u32, numbers: impl Iterator<Item = usize>) -> String {
    let mut digits = String::with_capacity(numbers.size_hint().0 * width as usize);
    for number in numbers {
        for place in (0..width).rev() {
            digits.push(char::from(DIGITS[(number >> (6 * place)) % 64]));
        }
    }
    digits
}

/// JSON without a `<`, so that no text in it can end its `script` element, or open a comment there.
pub fn script_json(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(|error| Error::Failed(format!("cannot make the page: {error}")))?;
    Ok(if json.contains('<') { json.replace('<', "\\u003c") } else { json })
}
