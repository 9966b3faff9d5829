//! The JSON Schema of a study's result, whose columns and figures differ by its kind.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::StudyResult;
use super::result::FORMAT;

impl JsonSchema for StudyResult {
    fn schema_name() -> Cow<'static, str> {
        "Study".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let row = json_schema!({
            "type": "object", "additionalProperties": { "type": ["number", "string", "null"] },
        });
        json_schema!({
            "type": "object",
            "properties": {
                "format": { "const": FORMAT },
                "kind": { "type": "string" },
                "columns": { "type": "array", "items": { "type": "string" } },
                "rows": { "type": "array", "items": row, "description": "Each case, by column." },
                "summary": { "type": "object", "description": "What it found as a whole." },
            },
            "required": ["format", "kind", "columns", "rows", "summary"],
        })
    }
}
