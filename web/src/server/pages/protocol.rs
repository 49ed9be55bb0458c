//! The parts of the rules page that are written in Markdown: the protocol, and the organiser's own words.

use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub static PROTOCOL_HTML: LazyLock<String> = LazyLock::new(|| to_html(include_str!("../../../protocol.md")));

fn to_html(markdown: &str) -> String {
    let mut events: Vec<Event<'_>> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    drop_terminal_parts(&mut events);
    give_headings_ids(&mut events);
    lower_headings(&mut events);
    unlink_other_files(&mut events);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// Any HTML in it is shown as text.
pub fn about_html(markdown: &str) -> String {
    let as_text = |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        other => other,
    };
    let mut events: Vec<Event<'_>> = Parser::new_ext(markdown, Options::ENABLE_TABLES).map(as_text).collect();
    lower_headings(&mut events);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// Comments mark the parts that need `referee` itself, which a reader of the site may not have.
fn drop_terminal_parts(events: &mut Vec<Event<'_>>) {
    let mut is_inside = false;
    events.retain(|event| match event {
        Event::Html(comment) => {
            is_inside = comment.starts_with("<!-- terminal");
            false
        }
        _ => !is_inside,
    });
}

/// The links within the page lead to these.
fn give_headings_ids(events: &mut [Event<'_>]) {
    for index in 1..events.len() {
        if let [Event::Start(Tag::Heading { id, .. }), Event::Text(title)] = &mut events[index - 1..=index] {
            *id = Some(title.to_lowercase().replace(' ', "-").into());
        }
    }
}

/// The rules page has a title of its own.
fn lower_headings(events: &mut [Event<'_>]) {
    for event in events {
        if let Event::Start(Tag::Heading { level, .. }) | Event::End(TagEnd::Heading(level)) = event {
            *level = HeadingLevel::try_from(*level as usize + 1).unwrap_or(*level);
        }
    }
}

/// The site does not have the manual's other files, so a link to one becomes plain text.
fn unlink_other_files(events: &mut Vec<Event<'_>>) {
    let mut is_link_kept = false;
    events.retain(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            is_link_kept = dest_url.starts_with('#');
            is_link_kept
        }
        Event::End(TagEnd::Link) => is_link_kept,
        _ => true,
    });
}
