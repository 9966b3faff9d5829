//! The OpenAPI document, made from the types that the calls read and write.

use std::sync::LazyLock;

use axum::Router;
use axum::routing::get;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::api::ask::Options;
use super::api::choices::Choices;
use super::api::commands::path_of;
use super::api::files::{Replacing, Saved, SpecFile};
use super::api::plant::PlantView;
use super::api::studies::StudyStatus;
use super::reply::{BYTES, JSON, VERDICT, reply};
use super::store::Listing;
use crate::engine::{Command, Format, View};
use crate::error::ErrorKind;
use crate::spec::Spec;

const SCHEMAS: &str = "/components/schemas";

static DOCUMENT: LazyLock<String> = LazyLock::new(|| Writer::new().document().to_string());

pub fn routes() -> Router {
    Router::new().route("/api/openapi.json", get(async || reply(JSON, DOCUMENT.as_str())))
}

/// A type may be read more freely than it is written, so each way has a generator.
struct Writer {
    input: SchemaGenerator,
    output: SchemaGenerator,
}

impl Writer {
    fn new() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|own| own.definitions_path = SCHEMAS.into())
            .with_transform(RecursiveTransform(without_null_default));
        let output = settings.clone().for_serialize().into_generator();
        // The mark is taken off again wherever a name means one thing both ways.
        let input = settings.with(|own| own.definitions_path = format!("{SCHEMAS}/input").into());
        Self { input: input.into_generator(), output }
    }

    fn document(mut self) -> Value {
        let mut paths = self.other_paths();
        for &command in Command::ALL {
            paths[path_of(command)] = json!({ "post": self.command(command) });
        }
        let error = error_schema(ErrorKind::json_schema(&mut self.output).into());
        let mut schemas = self.output.take_definitions(true);
        schemas.insert("Error".to_owned(), error);
        let mut renamed = Vec::new();
        for (name, schema) in self.input.take_definitions(true) {
            let clashes = schemas.get(&name).is_some_and(|written| *written != schema);
            let own_name = if clashes { format!("{name}Input") } else { name.clone() };
            renamed.push((format!("{SCHEMAS}/input/{name}\""), format!("{SCHEMAS}/{own_name}\"")));
            schemas.insert(own_name, schema);
        }
        let document = json!({
            "openapi": "3.1.0",
            "info": {
                "title": "mixwright",
                "version": env!("CARGO_PKG_VERSION"),
                "description": "The provably cheapest concrete recipe. Results are SI, for one m³. Paths in a request are names in the server's folder.",
            },
            "security": [{}, { "token": [] }],
            "paths": paths,
            "components": {
                "schemas": schemas,
                "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            },
        });
        let text =
            renamed.iter().fold(document.to_string(), |text, (old, new)| text.replace(old, new));
        serde_json::from_str(&text).expect("only names were changed")
    }

    fn command(&mut self, command: Command) -> Value {
        let (definition, id) = (command.definition(), command.name().replace(' ', "_"));
        let operation = operation(&id, command.summary(), "200", self.answer_of(command));
        let mut body = body(JSON, (definition.request_schema)(&mut self.input).into());
        if !definition.example.is_empty() {
            let example = toml::from_str(definition.example).expect("the examples are tested");
            body["content"][JSON]["example"] = example;
        }
        let mut operation = self.taking::<Options>(operation, body);
        // The first parameter is the format.
        let formats = Vec::from_iter(command.formats().iter().map(Format::to_string));
        operation["parameters"][0]["schema"] = json!({ "type": "string", "enum": formats });
        operation
    }

    fn answer_of(&mut self, command: Command) -> Value {
        let mut content = Value::Null;
        command.formats().iter().for_each(|format| content[format.media_type()] = json!({}));
        let own = (command.definition().answer_schema)(&mut self.output);
        content[JSON]["schema"] = json!({ "anyOf": [own, self.output.subschema_for::<View>()] });
        let verdict = "False where the command line exits with 1.";
        json!({
            "description": "The answer, in the `format` that was asked for. A job without a recipe is an answer.",
            "headers": { VERDICT: { "description": verdict, "schema": { "type": "boolean" } } },
            "content": content,
        })
    }

    /// Each field of a type, as a parameter of the query.
    fn parameters<T: JsonSchema>(&mut self) -> Vec<Value> {
        let fields = T::json_schema(&mut self.input).get("properties").cloned().unwrap_or_default();
        let parameter = |(name, schema): (&String, &Value)| {
            let mut schema = schema.clone();
            // A query has no null: what is absent is left out.
            if let Some(only) = schema["type"].get(0).cloned() {
                schema["type"] = only;
            }
            if let Some(only) = schema.get_mut("anyOf").and_then(Value::as_array_mut) {
                only.truncate(1);
            }
            let about = schema.as_object_mut().and_then(|keys| {
                keys.retain(|key, value| key != "default" && !value.is_null());
                keys.remove("description")
            });
            json!({ "name": name, "in": "query", "description": about, "schema": schema })
        };
        fields.as_object().into_iter().flatten().map(parameter).collect()
    }

    /// An operation that answers with one type of JSON.
    fn giving<T: JsonSchema>(&mut self, id: &str, summary: &str, status: &str) -> Value {
        let content = json!({ JSON: { "schema": self.output.subschema_for::<T>() } });
        operation(id, summary, status, json!({ "description": "Done.", "content": content }))
    }

    fn taking<Query: JsonSchema>(&mut self, mut operation: Value, body: Value) -> Value {
        operation["parameters"] = self.parameters::<Query>().into();
        operation["requestBody"] = body;
        operation
    }

    fn other_paths(&mut self) -> Value {
        let id = json!([{ "name": "id", "in": "path", "required": true, "schema": { "type": "integer", "minimum": 1 } }]);
        let spec = body(JSON, self.input.subschema_for::<Spec>().into());
        let binary = json!({ "type": "string", "format": "binary" });

        let plant = self.giving::<PlantView>("plant", "Validate a spec's materials", "200");
        let start =
            self.giving::<StudyStatus>("startStudy", "Start a study in the background", "202");
        let upload = self.giving::<Saved>("putFile", "Put a file into the folder", "200");
        let save =
            self.giving::<Saved>("putSpec", "Save a spec's keys, keeping its comments", "200");
        let result = self.answer_of(Command::Study);
        let bytes = json!({ "description": "Its content.", "content": { BYTES: {} } });
        let this = json!({ "description": "This document.", "content": { JSON: { "schema": { "type": "object", "additionalProperties": true } } } });
        json!({
            "/api/openapi.json": { "get": operation("openapi", "Describe the API", "200", this) },
            "/api/choices": { "get": self.giving::<Choices>("choices", "List classes and limits", "200") },
            "/api/plant": { "post": self.taking::<Options>(plant, spec.clone()) },
            "/api/studies": { "post": self.taking::<Options>(start, spec.clone()) },
            "/api/studies/{id}": {
                "parameters": id,
                "get": self.giving::<StudyStatus>("getStudy", "See how far a study is", "200"),
                "delete": operation("deleteStudy", "Cancel a study, or forget its result", "204", json!({ "description": "Done." })),
            },
            "/api/studies/{id}/result": {
                "parameters": id,
                "get": operation("getStudyResult", "Fetch a finished study", "200", result),
            },
            "/api/files": { "get": self.giving::<Listing>("listFiles", "List the folder", "200") },
            "/api/files/{name}": {
                "parameters": file_parameters(),
                "get": with_etag(operation("getFile", "Fetch a file", "200", bytes)),
                "put": self.taking::<Replacing>(upload, body(BYTES, binary)),
            },
            "/api/specs/{name}": {
                "parameters": file_parameters(),
                "get": with_etag(self.giving::<SpecFile>("getSpec", "Read a spec's keys", "200")),
                "put": self.taking::<Replacing>(save, spec),
            },
        })
    }
}

/// A key that is left out has no value, and null need not be one that it takes.
fn without_null_default(schema: &mut Schema) {
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
}

/// The parameters of a file's path.
fn file_parameters() -> Value {
    let header = |name: &str, about: &str| json!({ "name": name, "in": "header", "description": about, "schema": { "type": "string" } });
    let name = json!({ "type": "string", "minLength": 1, "examples": ["plant.toml"] });
    json!([
        { "name": "name", "in": "path", "required": true, "schema": name },
        header("If-Match", "The ETag that the file must have, or `*` for any."),
        header("If-None-Match", "An ETag that the file must not have, or `*` for a file that must be new."),
    ])
}

/// An operation that reads a file.
fn with_etag(mut operation: Value) -> Value {
    let tag = json!({ "description": "Its version, in quotes.", "schema": { "type": "string" } });
    operation["responses"]["200"]["headers"] = json!({ "ETag": tag });
    operation["responses"]["304"] = json!({ "description": "It is as `If-None-Match` has it." });
    operation
}

fn operation(id: &str, summary: &str, status: &str, response: Value) -> Value {
    let refusal = json!({
        "description": "400: not JSON. 401: no token. 403: another site, or a path out of the folder. 404: no such file or study. 409: the file has changed, or the study still runs. 412: `If-Match` or `If-None-Match` does not hold. 413: past a limit of size, memory or time. 422: a key is at fault, or the format needs a recipe. 429: too many studies, or no memory came free in time.",
        "content": { JSON: { "schema": { "$ref": format!("#{SCHEMAS}/Error") } } },
    });
    json!({ "operationId": id, "summary": summary, "responses": { status: response, "4XX": refusal } })
}

fn body(media_type: &str, schema: Value) -> Value {
    json!({ "required": true, "content": { media_type: { "schema": schema } } })
}

fn error_schema(kind: Value) -> Value {
    let field = |kind: Value, about: &str| json!({ "type": kind, "description": about });
    let properties = json!({
        "format": { "type": "string" },
        "id": { "description": "The request's `id`, if it can be read." },
        "status": { "const": "error" },
        "error": field(json!("string"), "The place and the cause."),
        "message": field(json!("string"), "The cause alone."),
        "kind": kind,
        "file": field(json!(["string", "null"]), "The file at fault, if it is not the body."),
        "line": field(json!(["integer", "null"]), "Counted from 1."),
        "key": field(json!(["string", "null"]), "Such as `materials.sand.density`."),
    });
    let required = Vec::from_iter(properties.as_object().into_iter().flat_map(Map::keys));
    json!({ "type": "object", "properties": properties, "required": required })
}
