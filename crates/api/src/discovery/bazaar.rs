//! The Bazaar extension of a 402, from which catalogs of paid services learn how to call a route.

use serde_json::{Map, Value, json};

use super::openapi::{body_schema, example, resolved};

/// How many levels of a request's fields are described, and one fewer of an answer's. The extension travels in a
/// header, and nginx by default gives all of a response's headers 4 KiB.
const DEPTH: usize = 2;

/// The extension for a POST to `path`, if `routes` has one.
pub(super) fn extension(routes: &Value, path: &str) -> Option<Value> {
    let operation = routes["paths"][path].get("post")?;
    let request = body_schema(routes, &operation["requestBody"]);
    let (_, success) =
        operation["responses"].as_object()?.iter().find(|(status, _)| status.starts_with('2'))?;
    let mut input = json!({"type": "http", "method": "POST", "bodyType": "json", "body": example(request)});
    let mut fields = json!({
        "type": {"type": "string", "const": "http"},
        "method": {"type": "string", "enum": ["POST"]},
        "bodyType": {"type": "string", "enum": ["json"]},
        "body": outline(routes, request, DEPTH),
    });
    if let Some(required) = request.get("required") {
        fields["body"]["required"] = required.clone();
    }
    if path.contains("{reference}") {
        input["pathParams"] = json!({"reference": "my-index"});
        fields["pathParams"] = json!({"type": "object", "properties": {"reference": {"type": "string"}}});
    }
    let answer = outline(routes, body_schema(routes, success), DEPTH - 1);
    Some(json!({
        "info": {"input": input, "output": {"type": "json"}},
        "schema": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "required": ["input"],
            "properties": {
                "input": {
                    "type": "object",
                    "required": ["type", "method", "bodyType", "body"],
                    "properties": fields,
                    "additionalProperties": false,
                },
                "output": {"type": "object", "required": ["type"], "properties": {"type": {"type": "string"}, "example": answer}},
            },
        },
    }))
}

/// Only the names and types in `schema`, for `depth` levels of objects.
fn outline(routes: &Value, schema: &Value, depth: usize) -> Value {
    let schema = resolved(routes, schema);
    if let Some(parts) = schema["allOf"].as_array() {
        let fields =
            |part| outline(routes, part, depth)["properties"].as_object().cloned().unwrap_or_default();
        return json!({"type": "object", "properties": parts.iter().flat_map(fields).collect::<Map<_, _>>()});
    }
    let kept = schema.as_object().into_iter().flatten().filter_map(|(keyword, value)| {
        let value = match keyword.as_str() {
            "type" | "enum" => value.clone(),
            "items" => outline(routes, value, depth),
            "properties" if depth > 0 => value
                .as_object()?
                .iter()
                .map(|(name, field)| (name, outline(routes, field, depth - 1)))
                .collect(),
            _ => return None,
        };
        Some((keyword, value))
    });
    kept.collect()
}
