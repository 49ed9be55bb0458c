//! Breaking styled lines so that they fit a width.

use std::ops::Range;

use ratatui::text::{Line, Span};

pub fn wrap_all(lines: &[Line<'_>], width: usize) -> Vec<Line<'static>> {
    lines.iter().flat_map(|line| wrap(line, width)).collect()
}

/// Breaks a line at its spaces, and keeps its styles. An indented first span is a label, and hangs to the left.
pub fn wrap(line: &Line<'_>, width: usize) -> Vec<Line<'static>> {
    match &line.spans[..] {
        [label, rest @ ..] if label.content.starts_with("  ") && label.width() <= width / 2 => {
            wrap_beside_label(label, &Line::from(rest.to_vec()), width)
        }
        _ => wrap_styled(line, width),
    }
}

fn wrap_beside_label(label: &Span<'_>, text: &Line<'_>, width: usize) -> Vec<Line<'static>> {
    let mut lines = wrap_styled(text, width - label.width());
    for (index, line) in lines.iter_mut().enumerate() {
        let margin = if index == 0 {
            Span::styled(label.content.to_string(), label.style)
        } else {
            Span::raw(" ".repeat(label.width()))
        };
        line.spans.insert(0, margin);
    }
    lines
}

/// `textwrap` knows no styles, so it wraps the plain text, and each piece is then looked up in the styled line.
fn wrap_styled(line: &Line<'_>, width: usize) -> Vec<Line<'static>> {
    let plain = line.to_string();
    let options = textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut lines = Vec::new();
    let mut end = 0;
    for piece in textwrap::wrap(&plain, options) {
        let skipped_spaces = plain[end..].find(&*piece).unwrap_or(0);
        let start = end + skipped_spaces;
        end = start + piece.len();
        lines.push(part_of(line, &plain, start..end));
    }
    lines
}

/// These bytes of a line's `plain` text, with the styles that they have in the line.
fn part_of(line: &Line<'_>, plain: &str, bytes: Range<usize>) -> Line<'static> {
    let mut part = Line::default();
    let mut span_start = 0;
    for span in &line.spans {
        let span_end = span_start + span.content.len();
        let overlap = bytes.start.max(span_start)..bytes.end.min(span_end);
        if let Some(text) = plain.get(overlap) {
            part.push_span(Span::styled(text.to_owned(), span.style));
        }
        span_start = span_end;
    }
    part
}
