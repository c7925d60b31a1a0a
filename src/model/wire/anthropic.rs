//! Anthropic's Messages API.

use super::{Call, Content, EPHEMERAL, Part, Received, ServiceError, Stop, Turn, by_role, count};
use crate::model::provider::claude_version;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use store::Usage;

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    max_tokens: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Part<'a>>,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Thinking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
}

pub fn body<'a>(call: &Call<'a>) -> Body<'a> {
    let profile = &call.pack.profile;
    let mut parts = call.parts(EPHEMERAL).peekable();
    let system = parts.next_if(|(role, _)| *role == "system").map(|(_, part)| part).into_iter().collect();
    let messages = by_role(parts).into_iter().map(|(role, parts)| Turn { role, content: Content::Parts(parts) });
    let reasoning = profile.reasoning.as_deref();
    let effort = reasoning.filter(|effort| *effort != "none");
    let format = call.schema().map(|schema| Format { schema });
    let can_disable = !profile.name.contains("sonnet") || claude_version(&profile.name) < Some((5, 5));
    let least_thinking = if can_disable { Thinking::Disabled } else { Thinking::BetweenTools };
    Body {
        model: &profile.name,
        max_tokens: profile.output_limit(),
        system,
        messages: messages.collect(),
        thinking: (reasoning == Some("none")).then_some(least_thinking),
        output_config: (effort.is_some() || format.is_some()).then_some(OutputConfig { effort, format }),
    }
}

pub fn read(body: &[u8]) -> Result<Received, ServiceError> {
    let reply: Message = serde_json::from_slice(body).map_err(|_| ServiceError::in_body(200, body))?;
    let stop = match reply.stop_reason.as_deref() {
        Some("max_tokens" | "model_context_window_exceeded") => Stop::Truncated,
        Some("refusal") => Stop::Refused,
        None if reply.content.is_none() => return Err(ServiceError::in_body(200, body)),
        _ => Stop::Complete,
    };
    // Such a reply is billed, but is not to be used.
    let is_void = reply.stop_reason.as_deref() == Some("schema_enforcement_failed");
    let texts = reply.content.into_iter().flatten().filter(|block| block.r#type == "text" && !is_void);
    let usage = Usage {
        input: count(&reply.usage["input_tokens"]),
        cache_read: count(&reply.usage["cache_read_input_tokens"]),
        cache_write: count(&reply.usage["cache_creation_input_tokens"]),
        output: count(&reply.usage["output_tokens"]),
    };
    Ok(Received { text: texts.filter_map(|block| block.text).collect(), stop, model: reply.model, usage, cost: None })
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Thinking {
    Disabled,
    /// No request has tools, so this turns thinking off too.
    BetweenTools,
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Format<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct Format<'a> {
    schema: &'a RawValue,
}

#[derive(Deserialize)]
struct Message {
    model: Option<String>,
    content: Option<Vec<Block>>,
    stop_reason: Option<String>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Block {
    r#type: String,
    text: Option<String>,
}
