//! Reading a text file as an editor saved it, and replacing one.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::escape::escape;
use super::format::shorten;

pub enum ReadError {
    Io(io::Error),
    TooLarge,
    /// Holds the cause, and on a later line how to fix it.
    NotText(String),
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. Every line ending becomes `\n`.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<String, ReadError> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes)).map_err(ReadError::Io)?;
    decode(&bytes, max_bytes)
}

/// The same for a file that is in memory.
pub fn decode(bytes: &[u8], max_bytes: u64) -> Result<String, ReadError> {
    if bytes.len() as u64 > max_bytes {
        return Err(ReadError::TooLarge);
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(ReadError::NotText("it is not plain text\nSave it as UTF-8.".into()));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    if is_malformed {
        for (number, line) in (1..).zip(text.lines()) {
            if line.contains(char::REPLACEMENT_CHARACTER) {
                let encoding = encoding.name();
                let line = shorten(&escape(line.trim_end()), 76);
                let why = format!("line {number} is not {encoding}\n    {line}\nSave the file as UTF-8.");
                return Err(ReadError::NotText(why));
            }
        }
    }
    Ok(text)
}

/// Replaces a file in one step, so that nobody ever reads half of it.
pub fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    // `tempfile` would make a file that only its owner can read, so we create it ourselves.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.persist(path)?;
    Ok(())
}
