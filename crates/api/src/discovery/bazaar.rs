//! The Bazaar extension of a 402, from which catalogs of paid services learn how to call a route.

use serde_json::{Map, Value, json};

use super::openapi::{body_schema, example, resolved};

/// The extension for a POST to `path`, if `routes` has one.
pub(super) fn extension(routes: &Value, path: &str) -> Option<Value> {
    let operation = routes["paths"][path].get("post")?;
    let request = body_schema(routes, &operation["requestBody"]);
    let (_, success) =
        operation["responses"].as_object()?.iter().find(|(status, _)| status.starts_with('2'))?;
    let mut input = json!({"type": "http", "method": "POST", "bodyType": "json", "body": example(request)});
    if path.contains("{reference}") {
        input["pathParams"] = json!({"reference": "my-index"});
    }
    let mut body = outline(routes, request);
    if let Some(required) = request.get("required") {
        body["required"] = required.clone();
    }
    Some(json!({
        "info": {"input": input, "output": {"type": "json"}},
        "schema": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "required": ["input"],
            "properties": {
                "input": {"type": "object", "required": ["body"], "properties": {"body": body}},
                "output": {"type": "object", "properties": {"example": outline(routes, body_schema(routes, success))}},
            },
        },
    }))
}

/// Only the names and types in `schema`. The extension travels in a header, and nginx by default gives all
/// of a response's headers 4 KiB.
fn outline(routes: &Value, schema: &Value) -> Value {
    let schema = resolved(routes, schema);
    if let Some(parts) = schema["allOf"].as_array() {
        let fields = |part| outline(routes, part)["properties"].as_object().cloned().unwrap_or_default();
        return json!({"type": "object", "properties": parts.iter().flat_map(fields).collect::<Map<_, _>>()});
    }
    let kept = schema.as_object().into_iter().flatten().filter_map(|(keyword, value)| {
        let value = match keyword.as_str() {
            "type" | "enum" => value.clone(),
            "items" => outline(routes, value),
            "properties" => {
                value.as_object()?.iter().map(|(name, field)| (name, outline(routes, field))).collect()
            }
            _ => return None,
        };
        Some((keyword, value))
    });
    kept.collect()
}
