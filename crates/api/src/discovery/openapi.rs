//! The handlers' own descriptions, with what the gate and the settings add to them.

use serde_json::{Map, Value, json};
use url::Url;
use wuzzy_billing::MeterConfig;
use wuzzy_x402::{Micros, PAYMENT_REQUIRED, Version, Wallet, sign_in};

use crate::ApiConfig;

pub(super) const SUMMARY: &str = "A search index for AI agents. Every result carries a receipt of what was crawled \
                                  and when, which anyone can check onchain.";

/// OpenAPI's integer formats are signed, and so would misstate the range of an unsigned or a clamped number.
pub(super) fn drop_integer_formats(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_integer_formats),
        Value::Object(fields) => {
            fields
                .retain(|name, value| name != "format" || !matches!(value.as_str(), Some("int32" | "int64")));
            fields.values_mut().for_each(drop_integer_formats);
        }
        _ => {}
    }
}

/// False for a route that is switched off, which must look like one that does not exist.
pub(super) fn is_served(config: &ApiConfig, path: &str) -> bool {
    path != "/web-search" || config.web_search.is_some()
}

/// The price of a POST to `path`, and what it is counted by.
fn price(meter: &MeterConfig, path: &str) -> Option<(Micros, &'static str)> {
    match path {
        "/search" | "/contents" | "/changes" => Some((meter.price, "request")),
        "/indexes" | "/indexes/{reference}/urls" => Some((meter.page_price, "URL")),
        _ => None,
    }
}

/// The OpenAPI document of a service that buyers know as `base`.
pub(super) fn document(routes: &Value, config: &ApiConfig, base: &Url) -> Value {
    let mut components = routes["components"].clone();
    let mut paths = routes["paths"].as_object().cloned().unwrap_or_default();
    paths.retain(|path, _| is_served(config, path));
    for (path, item) in &mut paths {
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            add_common_failures(operation);
            if operation["responses"].get("402").is_none() {
                continue;
            }
            match &config.services.meter {
                Some(meter) => add_gate(operation, meter, price(meter, path).filter(|_| method == "post")),
                None => drop(operation["responses"].as_object_mut().map(|all| all.shift_remove("402"))),
            }
        }
    }
    if config.services.meter.is_some() {
        components["schemas"]["PaymentRequired"] = payment_required();
    } else {
        // With no payer to become the owner, a commission must name one.
        let commission = &mut components["schemas"]["CommissionRequest"];
        commission["required"] = json!(["owner"]);
        commission["properties"]["owner"]["type"] = "string".into();
        commission["properties"]["owner"]["example"] = json!(Wallet(Default::default()));
    }
    json!({
        "openapi": routes["openapi"],
        "info": {
            "title": "Wuzzy",
            "version": env!("CARGO_PKG_VERSION"),
            "description": format!("{SUMMARY} GET /llms.txt explains paying and verifying."),
        },
        "servers": [{"url": base.as_str().trim_end_matches('/')}],
        "paths": paths,
        "components": components,
    })
}

/// The schema of the JSON in a request body or a response of `document`.
pub(super) fn body_schema<'a>(document: &'a Value, message: &'a Value) -> &'a Value {
    resolved(document, &message["content"]["application/json"]["schema"])
}

/// `schema`, or the component of `document` that it refers to.
pub(super) fn resolved<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
    pointer.and_then(|pointer| document.pointer(pointer)).unwrap_or(schema)
}

/// The smallest body that shows how to call a route: the fields that have an example.
pub(super) fn example(schema: &Value) -> Map<String, Value> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    fields.filter_map(|(name, field)| Some((name.clone(), field.get("example")?.clone()))).collect()
}

fn add_common_failures(operation: &mut Value) {
    let has_body = operation.get("requestBody").is_some();
    for (applies, status, description) in [
        (has_body, "408", "The body stopped arriving; send the same request again"),
        (has_body, "413", "The body is too large"),
        (has_body, "415", "The body is compressed"),
        (true, "503", "The service cannot answer just now; send the same request again"),
    ] {
        if applies && operation["responses"].get(status).is_none() {
            operation["responses"][status] =
                json!({"description": description, "content": content("ErrorBody")});
        }
    }
}

/// Describes the 402 and the headers that answer it. Without a `price` they only prove a wallet.
fn add_gate(operation: &mut Value, meter: &MeterConfig, price: Option<(Micros, &str)>) {
    let header = |description: String| json!({"description": description, "schema": {"type": "string"}});
    let refusal = &mut operation["responses"]["402"];
    refusal["content"] = content("PaymentRequired");
    refusal["headers"][PAYMENT_REQUIRED] = header("The x402 version 2 quote, as JSON in base64".into());

    let payment =
        |version: Version| (version.payment_header(), format!("An x402 version {} payment", version as u8));
    // An order that buys no page is free for the index's owner.
    let takes_sign_in = price.is_none() || operation["operationId"] == "append_urls";
    let proof =
        takes_sign_in.then(|| (sign_in::NAME, "A signed answer to the 402's sign-in challenge".into()));
    let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
    for (name, description) in Version::ALL.map(payment).into_iter().chain(proof) {
        parameters.push(
            json!({"name": name, "in": "header", "description": description, "schema": {"type": "string"}}),
        );
    }
    operation["parameters"] = parameters.into();

    let Some((price, per)) = price else { return };
    let responses = operation["responses"].as_object_mut().into_iter().flatten();
    for (_, success) in responses.filter(|(status, _)| status.starts_with('2')) {
        for version in Version::ALL {
            let description =
                format!("The settlement of a version {} payment, as JSON in base64", version as u8);
            success["headers"][version.receipt_header()] = header(description);
        }
    }
    operation["description"] = format!("Costs {price} per {per}, paid over x402.").into();
    // As x402scan reads prices.
    let dollars = price.to_string().replace('$', "");
    let (mode, field) = if per == "request" { ("fixed", "amount") } else { ("dynamic", "min") };
    operation["x-payment-info"] =
        json!({"price": {"mode": mode, "currency": "USD", field: dollars}, "protocols": [{"x402": {}}]});
    operation["x-price"] = json!({
        "price": price.to_string(),
        "amount": price.0.to_string(),
        "per": per,
        "network": meter.network.name(Version::V2),
        "asset": meter.network.usdc(),
        "payTo": meter.pay_to,
    });
}

fn content(schema: &str) -> Value {
    json!({"application/json": {"schema": {"$ref": format!("#/components/schemas/{schema}")}}})
}

fn payment_required() -> Value {
    let text = |description| json!({"type": "string", "description": description});
    json!({
        "type": "object",
        "description": "The x402 version 1 quote.",
        "required": ["x402Version", "error", "accepts"],
        "properties": {
            "x402Version": {"type": "integer", "const": 1},
            "error": text("Why the request was not served."),
            "accepts": {"type": "array", "items": {
                "type": "object",
                "required": ["scheme", "network", "maxAmountRequired", "asset", "payTo", "resource", "maxTimeoutSeconds"],
                "properties": {
                    "scheme": {"type": "string", "const": "exact"},
                    "network": text("`base` or `base-sepolia`."),
                    "maxAmountRequired": text("The exact price, in millionths of a dollar."),
                    "asset": text("The USDC contract."),
                    "payTo": text("The payee."),
                    "resource": text("The URL that is paid for."),
                    "maxTimeoutSeconds": {"type": "integer", "description": "How long to make the payment last."},
                    "extra": {"type": "object", "description": "The name and version in the asset's EIP-712 domain."},
                },
            }},
        },
    })
}
