//! Text for spreadsheets.

/// Without this at its start, Excel does not read a CSV file as UTF-8.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Puts a quote before text that a spreadsheet would run as a formula. A negative number stays a number.
pub fn not_a_formula(text: &str) -> String {
    let start = text.trim_start();
    let is_negative_number = start.strip_prefix('-').is_some_and(|rest| {
        rest.starts_with(|first: char| first.is_ascii_digit())
            && rest.replacen(['.', ','], "", 1).bytes().all(|byte| byte.is_ascii_digit())
    });
    if start.starts_with(['=', '+', '-', '@']) && !is_negative_number { format!("'{text}") } else { text.to_owned() }
}

pub fn csv<'a>(rows: impl Iterator<Item = &'a Vec<String>>, delimiter: u8) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).delimiter(delimiter).from_writer(Vec::new());
    for row in rows {
        // Writing cannot fail: it is to memory, and rows may have any length.
        let _ = writer.write_record(row);
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_number_stays_and_a_formula_becomes_text() {
        assert_eq!(
            ["-5", "-0,5", "-1+A1", "-", " =1", "a"].map(not_a_formula),
            ["-5", "-0,5", "'-1+A1", "'-", "' =1", "a"]
        );
    }
}
