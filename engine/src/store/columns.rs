//! Single values, as they go into a column and come out of one.

use std::error::Error;

use rusqlite::types::{Assign, FromSql, FromSqlResult, Type, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::spec::{BotId, MatchId, VersionId};
use crate::text::Untrusted;

macro_rules! stored_as_numbers {
    ($($id:ident),*) => {$(
        impl ToSql for $id {
            fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(target)
            }
        }

        impl FromSql for $id {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<$id> {
                FromSql::column_result(value).map($id)
            }
        }
    )*};
}

stored_as_numbers!(BotId, MatchId, VersionId);

impl ToSql for Untrusted {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.raw().to_sql(target)
    }
}

impl FromSql for Untrusted {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Untrusted> {
        value.as_str().map(Untrusted::from)
    }
}

pub(super) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| bad_text(column, error))
}

/// The error for a column whose text makes no sense. It is reported as a damaged file.
pub(super) fn bad_text(column: usize, why: impl Into<Box<dyn Error + Send + Sync>>) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, why.into())
}

/// Caps an id to fit SQLite's integers, which are signed.
pub(super) fn to_sql_integer(id: u64) -> i64 {
    id.try_into().unwrap_or(i64::MAX)
}
