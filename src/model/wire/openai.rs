//! OpenAI's chat completions, and the dialects of OpenRouter, Gemini and local servers.

use super::{Call, Complaint, Content, EPHEMERAL, Joined, Mark, Received, Stop, Turn, count, figure, is_stated};
use crate::model::{Provider, provider::has_explicit_cache};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use store::{Digest, Usage};

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    #[serde(flatten)]
    limit: Limit,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(flatten)]
    reasoning: Option<Reasoning<'a>>,
    /// Without it, every unique prompt is billed as a cache write.
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_options: Option<ExplicitCache>,
    #[serde(flatten)]
    routing: Option<Routing>,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
}

pub fn body<'a>(call: &Call<'a>) -> Body<'a> {
    let (pack, profile, provider) = (call.pack, &call.pack.profile, call.pack.profile.provider);
    let explicit = matches!(provider, Provider::OpenAi | Provider::OpenRouter) && has_explicit_cache(&profile.name);
    let marked = |mark| call.parts(mark).map(|(role, part)| Turn { role, content: Content::Parts(vec![part]) });
    let plain = |(role, text)| Turn { role, content: Content::Joined(Joined(vec![text])) };
    Body {
        model: &profile.name,
        limit: match provider {
            Provider::OpenAi => Limit::MaxCompletionTokens(profile.output_limit()),
            _ => Limit::MaxTokens(profile.output_limit()),
        },
        temperature: profile.temperature,
        reasoning: profile.reasoning.as_deref().map(|effort| match provider {
            Provider::OpenRouter => Reasoning::Nested { effort },
            _ => Reasoning::Effort(effort),
        }),
        prompt_cache_options: explicit.then_some(ExplicitCache {}),
        routing: (provider == Provider::OpenRouter).then(|| Routing {
            provider: Upstreams { require_parameters: call.with_schema, data_collection: "deny" },
            plugins: [Plugin { id: "context-compression", enabled: false }],
            session_id: pack.prefixes.first().map(|prefix| prefix.digest),
        }),
        messages: match provider {
            Provider::OpenRouter => marked(EPHEMERAL).collect(),
            Provider::OpenAi if explicit => marked(Mark::PromptCacheBreakpoint { mode: "explicit" }).collect(),
            Provider::OpenAi | Provider::Gemini => call.messages().map(plain).collect(),
            _ => call.joined_turns(),
        },
        response_format: call
            .schema()
            .map(|schema| ResponseFormat { json_schema: JsonSchema { name: &pack.schema.name, strict: true, schema } }),
    }
}

pub fn read(body: &[u8]) -> Result<Received, Complaint> {
    let unreadable = || Complaint::in_body(200, body);
    let reply: Completion = serde_json::from_slice(body).map_err(|_| unreadable())?;
    let choice = reply.choices.into_iter().next().filter(|_| !is_stated(&reply.error)).ok_or_else(unreadable)?;
    if is_stated(&choice.error) {
        return Err(Complaint::new(200, &choice.error));
    }
    let message = choice.message.unwrap_or_default();
    let refusal = message.refusal.as_str().filter(|refusal| !refusal.is_empty()).map(str::to_owned);
    let stop = match choice.finish_reason.as_deref().unwrap_or("") {
        "error" | "abort" => return Err(Complaint::passing("the model failed in the middle of its reply")),
        reason if refusal.is_some() || reason.starts_with("content_filter") => Stop::Refused,
        "length" => Stop::Truncated,
        _ => Stop::Complete,
    };
    let text = match (refusal, message.content) {
        (Some(text), _) | (None, Value::String(text)) => text,
        (None, Value::Array(parts)) => {
            parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
        }
        _ => String::new(),
    };
    Ok(Received { text, stop, model: reply.model, usage: usage(&reply.usage), cost: figure(&reply.usage["cost"]) })
}

fn usage(tokens: &Value) -> Usage {
    let (prompt, cache) = (count(&tokens["prompt_tokens"]), &tokens["prompt_tokens_details"]);
    let (cache_read, cache_write) = (count(&cache["cached_tokens"]), count(&cache["cache_write_tokens"]));
    // Gemini bills reasoning, but counts it only in the total.
    let output = count(&tokens["completion_tokens"]).max(count(&tokens["total_tokens"]).saturating_sub(prompt));
    Usage { input: prompt.saturating_sub(cache_read + cache_write), cache_read, cache_write, output }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Limit {
    MaxCompletionTokens(u32),
    MaxTokens(u32),
}

#[derive(Serialize)]
enum Reasoning<'a> {
    #[serde(rename = "reasoning_effort")]
    Effort(&'a str),
    #[serde(rename = "reasoning")]
    Nested { effort: &'a str },
}

#[derive(Serialize)]
#[serde(tag = "mode", rename = "explicit")]
struct ExplicitCache {}

/// OpenRouter's own fields: no upstream that stores prompts or drops the schema, no prompt shortened, and one
/// upstream for the calls that share a prefix.
#[derive(Serialize)]
struct Routing {
    provider: Upstreams,
    plugins: [Plugin; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<Digest>,
}

#[derive(Serialize)]
struct Upstreams {
    require_parameters: bool,
    data_collection: &'static str,
}

#[derive(Serialize)]
struct Plugin {
    id: &'static str,
    enabled: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct ResponseFormat<'a> {
    json_schema: JsonSchema<'a>,
}

#[derive(Serialize)]
struct JsonSchema<'a> {
    name: &'a str,
    strict: bool,
    schema: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Completion {
    model: Option<String>,
    choices: Vec<Choice>,
    usage: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    message: Option<Message>,
    finish_reason: Option<String>,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: Value,
    refusal: Value,
}
