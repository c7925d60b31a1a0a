//! Ollama's native chat API. Only this one can be told not to cut a long prompt.

use super::{Call, Received, ServiceError, Stop, Turn, count};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use store::Usage;

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    truncate: bool,
    shift: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Think<'a>>,
    format: Option<&'a RawValue>,
    options: Options,
    messages: Vec<Turn<'a>>,
}

pub fn body<'a>(call: &Call<'a>) -> Body<'a> {
    let profile = &call.pack.profile;
    Body {
        model: &profile.name,
        stream: false,
        truncate: false,
        shift: false,
        think: profile.reasoning.as_deref().map(|effort| match effort {
            "none" => Think::Switch(false),
            level => Think::Level(level),
        }),
        format: call.schema(),
        options: Options {
            num_ctx: profile.window(),
            num_predict: profile.output_limit(),
            temperature: profile.temperature,
        },
        messages: call.joined_turns(),
    }
}

pub fn read(body: &[u8]) -> Result<Received, ServiceError> {
    let reply = serde_json::from_slice::<Chat>(body).ok().filter(|reply| reply.done != Some(false));
    let reply = reply.ok_or_else(|| ServiceError::in_body(200, body))?;
    Ok(Received {
        text: reply.message.content.unwrap_or_default(),
        stop: if reply.done_reason.as_deref() == Some("length") { Stop::Truncated } else { Stop::Complete },
        model: reply.model,
        usage: Usage { input: count(&reply.prompt_eval_count), output: count(&reply.eval_count), ..Usage::default() },
        cost: None,
    })
}

#[derive(Serialize)]
#[serde(untagged)]
enum Think<'a> {
    Switch(bool),
    Level(&'a str),
}

#[derive(Serialize)]
struct Options {
    num_ctx: Option<u32>,
    num_predict: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
}

#[derive(Deserialize)]
struct Chat {
    model: Option<String>,
    message: Message,
    done: Option<bool>,
    done_reason: Option<String>,
    #[serde(default)]
    prompt_eval_count: Value,
    #[serde(default)]
    eval_count: Value,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}
