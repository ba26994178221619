//! The OpenAPI procedure: a section for each operation of an OpenAPI 2 or 3 description.

mod operation;
mod schema;
mod writer;
mod yaml;

use std::borrow::Cow;

use serde_json::Value;
use wuzzy_canonicalize::Draft;

use self::writer::Writer;
use crate::Error;
use crate::markdown::{code_span, one_line};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
const SCHEME_FACTS: [&str; 9] = [
    "type",
    "scheme",
    "bearerFormat",
    "in",
    "name",
    "flow",
    "authorizationUrl",
    "tokenUrl",
    "openIdConnectUrl",
];

pub fn convert(text: &str) -> Result<Draft, Error> {
    let root = match serde_json::from_str(text) {
        Ok(root) => root,
        // YAML forgives JSON a trailing comma, but only JSON's own parser can say what else is wrong.
        Err(error) if text.trim_start().starts_with(['{', '/']) => yaml::parse(text)
            .ok()
            .filter(is_description)
            .ok_or_else(|| Error::Malformed(error.to_string()))?,
        Err(_) => yaml::parse(text)?,
    };
    if !is_description(&root) {
        return Err(Error::NotOpenApi);
    }
    let mut writer = Writer::new(&root);
    introduce(&mut writer)?;
    for (path, item) in entries(&root["paths"]).chain(entries(&root["webhooks"])) {
        let item = writer.resolve(item);
        for (method, operation) in operations(item) {
            let anchor = operation::anchor(method, path, operation);
            operation::write(&mut writer, method, path, item, operation, &anchor)?;
            callbacks(&mut writer, operation)?;
        }
    }
    writer.other_schemas(entries(&root["components"]["schemas"]).chain(entries(&root["definitions"])))?;
    let title = Some(one_line(&field(&root["info"], "title"))).filter(|title| !title.is_empty());
    Ok(writer.finish(title))
}

fn operations(path_item: &Value) -> impl Iterator<Item = (&str, &Value)> {
    entries(path_item).filter(|(key, _)| METHODS.contains(key))
}

/// The requests that the API sends back after an operation.
fn callbacks<'a>(writer: &mut Writer<'a>, cause: &'a Value) -> Result<(), Error> {
    for (_, callback) in entries(&cause["callbacks"]) {
        for (expression, item) in entries(writer.resolve(callback)) {
            writer.step()?;
            let item = writer.resolve(item);
            for (method, operation) in operations(item) {
                operation::write(writer, method, expression, item, operation, "")?;
            }
        }
    }
    Ok(())
}

fn is_description(root: &Value) -> bool {
    let has_version = |key, major| field(root, key).split('.').next() == Some(major);
    has_version("openapi", "3") || has_version("swagger", "2")
}

fn introduce(writer: &mut Writer) -> Result<(), Error> {
    let root = writer.root;
    let info = &root["info"];
    writer.heading(1, &field(info, "title"), "")?;
    writer.labelled("Version", [field(info, "version")])?;
    writer.description(&field(info, "summary"))?;
    writer.description(&field(info, "description"))?;
    writer.labelled("Servers", items(&root["servers"]).map(|server| field(server, "url")))?;
    writer.labelled("Base URL", [field(root, "host") + field(root, "basePath")])?;
    writer.labelled("Schemes", items(&root["schemes"]).map(text_of))?;
    for server in items(&root["servers"]) {
        let description = field(server, "description");
        if !description.is_empty() || server.get("variables").is_some() {
            writer.item(0, &code_span(&field(server, "url")), &[], &description)?;
        }
        for (name, variable) in entries(&server["variables"]) {
            let facts = schema::facts(&[variable], &["enum", "default"]);
            writer.item(1, &code_span(name), &facts, &field(variable, "description"))?;
        }
    }
    let schemes =
        entries(&root["components"]["securitySchemes"]).chain(entries(&root["securityDefinitions"]));
    for (place, (name, scheme)) in schemes.enumerate() {
        if place == 0 {
            writer.heading(2, "Authentication", "authentication")?;
        }
        security_scheme(writer, 0, name, writer.resolve(scheme))?;
    }
    for tag in items(&root["tags"]).filter(|tag| !field(tag, "description").is_empty()) {
        writer.heading(2, &field(tag, "name"), &format!("tag/{}", field(tag, "name")))?;
        writer.description(&field(tag, "description"))?;
    }
    Ok(())
}

/// A scheme, or one of its OAuth flows.
fn security_scheme(writer: &mut Writer, level: usize, name: &str, scheme: &Value) -> Result<(), Error> {
    writer.item(
        level,
        &code_span(name),
        &schema::facts(&[scheme], &SCHEME_FACTS),
        &field(scheme, "description"),
    )?;
    for (scope, meaning) in entries(&scheme["scopes"]) {
        writer.item(level + 1, &format!("Scope {}", code_span(scope)), &[], &text_of(meaning))?;
    }
    entries(&scheme["flows"]).try_for_each(|(name, flow)| security_scheme(writer, level + 1, name, flow))
}

/// A string as it is, nothing for null, and anything else as JSON.
fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}

fn field<'a>(object: &'a Value, key: &str) -> Cow<'a, str> {
    text_of(&object[key])
}

fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn items(array: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
