//! Invitation links, in every format. Scripts depend on these fields: add, but never rename or remove.

use std::io::{self, Write};

use referee_engine::export::{distinct_columns, json};
use referee_engine::ladder::Invitation;
use referee_engine::text::Untrusted;
use serde_json::{Map, Value};

use super::console::{STRONG, paint};
use super::table::{Cell, Format, Table};

const OWN_COLUMNS: [&str; 3] = ["bot", "token", "link"];
/// A screen shows this many of a roster's values, which is enough to tell whose link it is.
const VALUES_ON_SCREEN: usize = 3;

pub fn write(out: &mut dyn Write, invitations: &[Invitation], format: Format) -> io::Result<()> {
    let of_roster: Vec<Untrusted> =
        invitations.first().iter().flat_map(|first| &first.row).map(|(column, _)| column.clone()).collect();
    let mut columns = OWN_COLUMNS.map(Untrusted::from).to_vec();
    columns.extend(distinct_columns(OWN_COLUMNS.into_iter(), &of_roster));
    match format {
        Format::Json => {
            let object = |invitation| {
                columns.iter().map(|column| column.raw().to_owned()).zip(values(invitation).map(Value::from)).collect()
            };
            json::write_line(out, &invitations.iter().map(object).collect::<Vec<Map<_, _>>>())
        }
        // A table would cut the links to fit the screen.
        Format::Table => invitations.iter().try_for_each(|Invitation { bot, link, row, .. }| {
            let others = row.iter().map(|(_, value)| value).filter(|value| !value.is_empty() && *value != bot);
            let who: String = others.take(VALUES_ON_SCREEN).map(|value| format!("  {value}")).collect();
            writeln!(out, "{}{who}\n  {link}", paint(STRONG, bot))
        }),
        Format::Csv | Format::Markdown => {
            let mut table = Table::new(columns.iter().map(Untrusted::raw));
            table.rows.extend(invitations.iter().map(|invitation| values(invitation).map(Cell::text).collect()));
            table.write(out, format)
        }
    }
}

fn values(Invitation { bot, token, link, row }: &Invitation) -> impl Iterator<Item = &str> {
    [bot.raw(), token, link].into_iter().chain(row.iter().map(|(_, value)| value.raw()))
}
