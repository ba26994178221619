//! Streamable HTTP without sessions: each POST is one message, and gets one JSON answer or none.

use base64::{Engine, engine::general_purpose::STANDARD};
use rmcp::{
    ErrorData, RoleServer,
    model::{
        CallToolResult, ClientJsonRpcMessage, ErrorCode, GetMeta, InitializeRequestParams, ProtocolVersion,
        RequestId, ServerJsonRpcMessage,
    },
    service::serve_directly,
    transport::OneshotTransport,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{Place, ToolCall, server::Server};

const ACCEPTED: u16 = 202;
const BAD_REQUEST: u16 = 400;

/// What to answer a POST with.
pub struct Response {
    pub status: u16,
    /// Empty for a notification.
    pub json: Vec<u8>,
}

impl Response {
    fn new(status: u16, message: &ServerJsonRpcMessage) -> Self {
        Self { status, json: serde_json::to_vec(message).expect("a message is plain JSON") }
    }

    fn refusal(error: ErrorData, id: Option<RequestId>) -> Self {
        Self::new(BAD_REQUEST, &ServerJsonRpcMessage::error(error, id))
    }
}

/// Answers the POST that has this `body` and these headers. If it calls a tool, `run` does the work.
///
/// `paying` tells a model how calls are paid for.
pub async fn exchange<'a>(
    paying: &str,
    header: impl Fn(&str) -> Option<&'a str>,
    body: &[u8],
    run: impl AsyncFnOnce(ToolCall) -> CallToolResult,
) -> Response {
    let Ok(json) = serde_json::from_slice::<Value>(body) else {
        return Response::refusal(ErrorData::parse_error("the body is not JSON", None), None);
    };
    let request = match ClientJsonRpcMessage::deserialize(&json) {
        Ok(ClientJsonRpcMessage::Request(request)) => request,
        Ok(ClientJsonRpcMessage::Notification(_)) => return Response { status: ACCEPTED, json: Vec::new() },
        _ => {
            let problem = "send one JSON-RPC request or notification in each POST";
            return Response::refusal(ErrorData::invalid_request(problem, None), None);
        }
    };
    let version = match version(&json, header) {
        Ok(version) => version,
        Err(error) => return Response::refusal(error, Some(request.id)),
    };
    let lacks_metadata = !request.request.get_meta().missing_required_keys(&version).is_empty();
    let client = InitializeRequestParams::new(Default::default(), Default::default());

    let (server, mut calls) = Server::new(Place::Hosted, paying);
    let (transport, mut answers) =
        OneshotTransport::<RoleServer>::new(ClientJsonRpcMessage::Request(request));
    let _serving = serve_directly(server, transport, Some(client.with_protocol_version(version.clone())));
    let answer = tokio::select! {
        answer = answers.recv() => answer,
        Some((call, sender)) = calls.recv() => {
            sender.send(run(call).await).ok();
            answers.recv().await
        }
    };
    let answer = answer.expect("the server answers every request");
    let status = match &answer {
        // To a client of an earlier version, a 404 says that its session has ended.
        ServerJsonRpcMessage::Error(failure) if !version.has_initialize() => match failure.error.code {
            ErrorCode::METHOD_NOT_FOUND => 404,
            ErrorCode::INVALID_PARAMS if lacks_metadata => BAD_REQUEST,
            _ => 200,
        },
        _ => 200,
    };
    Response::new(status, &answer)
}

/// The protocol version of a request, whose headers must agree with its body so that a proxy can trust them.
fn version<'a>(
    request: &Value,
    header: impl Fn(&str) -> Option<&'a str>,
) -> Result<ProtocolVersion, ErrorData> {
    let (method, params) = (&request["method"], &request["params"]);
    let named = header("mcp-protocol-version").filter(|_| method != "initialize");
    // Clients of this version send no header, and `initialize` negotiates its own.
    let version = named.map_or(ProtocolVersion::V_2025_03_26, |name| {
        ProtocolVersion::deserialize(Value::from(wuzzy_net::quote(name))).expect("any text is a version")
    });
    if !ProtocolVersion::KNOWN_VERSIONS.contains(&version) {
        return Err(ErrorData::unsupported_protocol_version(version, ProtocolVersion::KNOWN_VERSIONS));
    }
    let stated = &params["_meta"]["io.modelcontextprotocol/protocolVersion"];
    let mirrored = [
        ("mcp-protocol-version", stated, !version.has_initialize() || !stated.is_null()),
        ("mcp-method", method, !version.has_initialize()),
        ("mcp-name", &params["name"], !version.has_initialize() && method == "tools/call"),
    ];
    for (name, value, _) in mirrored.into_iter().filter(|(.., is_required)| *is_required) {
        let agrees = |(sent, value): (&str, &str)| {
            sent == value || sent == format!("=?base64?{}?=", STANDARD.encode(value))
        };
        if !header(name).zip(value.as_str()).is_some_and(agrees) {
            return Err(ErrorData::header_mismatch(
                format!("the {name} header must repeat what the body says"),
                None,
            ));
        }
    }
    Ok(version)
}
