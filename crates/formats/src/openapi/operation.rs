//! The section of one operation.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{entries, field, items, text_of, writer::Writer};
use crate::{Error, markdown::code_span};

pub fn anchor(method: &str, path: &str, operation: &Value) -> String {
    let id = field(operation, "operationId");
    if id.is_empty() { format!("{method}{}", path.replace(['{', '}'], "")) } else { id.into_owned() }
}

pub fn write<'a>(
    writer: &mut Writer<'a>,
    method: &str,
    path: &str,
    path_item: &'a Value,
    operation: &'a Value,
    anchor: &str,
) -> Result<(), Error> {
    let inherited = |key: &str, outer: &'a Value| operation.get(key).unwrap_or(&outer[key]);
    let (id, summary) = (field(operation, "operationId"), text_of(inherited("summary", path_item)));
    let colon = if summary.trim().is_empty() { "" } else { ": " };
    writer.heading(2, &format!("{} {path}{colon}{summary}", method.to_ascii_uppercase()), anchor)?;
    writer.block(if operation["deprecated"] == true { "Deprecated." } else { "" })?;
    writer.description(&text_of(inherited("description", path_item)))?;
    writer.labelled("Operation", [id])?;
    writer.labelled("Tags", items(&operation["tags"]).map(text_of))?;
    writer.labelled("Servers", items(inherited("servers", path_item)).map(|server| field(server, "url")))?;
    writer
        .labelled("Security", items(inherited("security", writer.root)).map(|it| requirement(it).into()))?;
    writer.labelled("Consumes", items(inherited("consumes", writer.root)).map(text_of))?;
    writer.labelled("Produces", items(inherited("produces", writer.root)).map(text_of))?;

    let resolved =
        |owner: &'a Value| Vec::from_iter(items(&owner["parameters"]).map(|it| writer.resolve(it)));
    let (mut parameters, own) = (resolved(path_item), resolved(operation));
    let identity = |parameter: &'a Value| (field(parameter, "in"), name_of(parameter));
    let overridden: FxHashSet<_> = own.iter().copied().map(identity).collect();
    parameters.retain(|shared| !overridden.contains(&identity(shared)));
    parameters.extend(own);
    writer.block(if parameters.is_empty() { "" } else { "Parameters:" })?;
    for parameter in parameters {
        parameter_item(writer, 0, &code_span(&name_of(parameter)), parameter)?;
    }

    let body = writer.resolve(&operation["requestBody"]);
    if body.is_object() {
        writer.block(if body["required"] == true { "Request body (required):" } else { "Request body:" })?;
        writer.description(&field(body, "description"))?;
        content(writer, 0, body)?;
    }
    let responses = entries(&operation["responses"]).filter(|(status, _)| !status.starts_with("x-"));
    for (place, (status, response)) in responses.enumerate() {
        let response = writer.resolve(response);
        writer.block(if place == 0 { "Responses:" } else { "" })?;
        writer.item(0, &code_span(status), &[], &field(response, "description"))?;
        for (name, header) in entries(&response["headers"]) {
            parameter_item(writer, 1, &format!("Header {}", code_span(name)), writer.resolve(header))?;
        }
        content(writer, 1, response)?;
    }
    Ok(())
}

/// One that is defined in another file is known only by its reference.
fn name_of(parameter: &Value) -> std::borrow::Cow<'_, str> {
    text_of(parameter.get("name").unwrap_or(&parameter["$ref"]))
}

/// Such as "key and oauth [read, write]".
fn requirement(schemes: &Value) -> String {
    let scheme = |(name, scopes): (&str, &Value)| match Vec::from_iter(items(scopes).map(text_of)).join(", ")
    {
        scopes if scopes.is_empty() => name.to_owned(),
        scopes => format!("{name} [{scopes}]"),
    };
    let all = Vec::from_iter(entries(schemes).map(scheme));
    if all.is_empty() { "none".to_owned() } else { all.join(" and ") }
}

fn parameter_item<'a>(
    writer: &mut Writer<'a>,
    level: usize,
    label: &str,
    parameter: &'a Value,
) -> Result<(), Error> {
    let in_content = entries(&parameter["content"]).next().map(|(_, media)| &media["schema"]);
    // In OpenAPI 2, most parameters are their own schema.
    let schema = parameter.get("schema").or(in_content).unwrap_or(parameter);
    let place = parameter["in"].as_str().map(|place| format!("in {place}"));
    let notes = place.into_iter().chain((parameter["required"] == true).then(|| "required".to_owned()));
    writer.schema(level, label, schema, Some(parameter), notes.collect())
}

/// The forms of a request's or a response's body. Neighbours that are alike share an item.
fn content<'a>(writer: &mut Writer<'a>, level: usize, body: &'a Value) -> Result<(), Error> {
    if let Some(schema) = body.get("schema") {
        writer.schema(level, "Body", schema, None, Vec::new())?;
    }
    for forms in Vec::from_iter(entries(&body["content"])).chunk_by(|one, next| one.1 == next.1) {
        let (label, media) =
            (Vec::from_iter(forms.iter().map(|(name, _)| code_span(name))).join(", "), forms[0].1);
        writer.schema(level, &label, &media["schema"], Some(media), Vec::new())?;
        for (name, example) in entries(&media["examples"]) {
            let example = writer.resolve(example);
            let facts = super::schema::facts(&[example], &["value"]);
            writer.item(
                level + 1,
                &format!("Example {}", code_span(name)),
                &facts,
                &field(example, "summary"),
            )?;
        }
    }
    Ok(())
}
