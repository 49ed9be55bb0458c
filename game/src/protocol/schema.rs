//! Generates `docs/protocol.schema.json` from the message types. `UPDATE_SCHEMA=1 cargo test` rewrites the file.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::{Reply, Request};
use crate::{Cell, Chart, Direction};

impl JsonSchema for Cell {
    fn schema_name() -> Cow<'static, str> {
        "Cell".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": "^[A-Z]([1-9]|1[0-9]|2[0-6])$"})
    }
}

impl JsonSchema for Chart {
    fn schema_name() -> Cow<'static, str> {
        "Board".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "array", "items": {"type": "string", "pattern": "^[.ox#?]{2,26}$"}})
    }
}

/// A bot may leave out a ship's length and direction, so its ships need a schema of their own.
pub(super) fn fleet(generator: &mut SchemaGenerator) -> Schema {
    let cell = generator.subschema_for::<Cell>();
    let direction = generator.subschema_for::<Direction>();
    let ship = json_schema!({
        "type": "object",
        "properties": {"name": {"type": "string"}, "at": cell, "direction": direction},
        "required": ["name", "at"],
    });
    json_schema!({"anyOf": [{"const": "random"}, {"type": "array", "items": ship}]})
}

#[test]
fn the_published_schema_is_that_of_the_types() {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let request = generator.subschema_for::<Request<'_>>();
    let reply = generator.subschema_for::<Reply>();
    let schema = json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The referee's protocol, version 1, in canonical spelling",
        "if": {"required": ["type"]},
        "then": request,
        "else": reply,
        "$defs": generator.take_definitions(true),
    });
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/protocol.schema.json");
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "run `UPDATE_SCHEMA=1 cargo test`");
}
