//! OpenAI's chat completions, and the dialects of OpenRouter, Gemini and local servers.

use super::{
    Call, Content, EPHEMERAL, ErrorKind, Joined, Mark, Received, ServiceError, Stop, Turn, count, figure, is_stated,
};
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
    /// Without it, a project that logs its requests keeps the transcripts.
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    service_tier: Option<&'a str>,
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
        store: (provider == Provider::OpenAi).then_some(false),
        service_tier: call.service_tier,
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
        response_format: call.schema().map(|schema| ResponseFormat {
            json_schema: JsonSchema { name: pack.schema_name(), strict: true, schema },
        }),
    }
}

pub fn read(body: &[u8]) -> Result<Received, ServiceError> {
    let unreadable = || ServiceError::in_body(200, body);
    let reply: Completion = serde_json::from_slice(body).map_err(|_| unreadable())?;
    let choice = reply.choices.into_iter().next().filter(|_| !is_stated(&reply.error)).ok_or_else(unreadable)?;
    if is_stated(&choice.error) {
        // The model had begun its reply, whatever code the error has.
        return Err(ServiceError { status: None, ..ServiceError::new(200, &choice.error) });
    }
    let message = choice.message.unwrap_or_default();
    let refusal = message.refusal.as_str().filter(|refusal| !refusal.is_empty()).map(str::to_owned);
    let stop = match choice.finish_reason.as_deref().unwrap_or("") {
        "error" | "abort" => {
            return Err(ServiceError::unfinished(ErrorKind::Transient, "the model failed in the middle of its reply"));
        }
        reason if refusal.is_some() || reason.starts_with("content_filter") => Stop::Refused,
        "length" => Stop::Truncated,
        _ => Stop::Complete,
    };
    let mut text = match (refusal, message.content) {
        (Some(text), _) | (None, Value::String(text)) => text,
        (None, Value::Array(parts)) => {
            parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
        }
        _ => String::new(),
    };
    // With a schema, LM Studio can put the answer where the reasoning belongs.
    let misplaced = message.reasoning_content.as_str().filter(|reasoning| reasoning.trim_start().starts_with('{'));
    if let Some(answer) = misplaced.filter(|_| stop == Stop::Complete && text.trim().is_empty()) {
        text = answer.to_owned();
    }
    Ok(Received { text, stop, model: reply.model, usage: usage(&reply.usage), cost: cost(&reply.usage) })
}

/// With the user's own key for the upstream, OpenRouter's `cost` is only its fee.
fn cost(usage: &Value) -> Option<f64> {
    let stated = figure(&usage["cost"]);
    match usage["is_byok"] == true {
        true => Some(figure(&usage["cost_details"]["upstream_inference_cost"])? + stated.unwrap_or(0.0)),
        false => stated,
    }
}

fn usage(tokens: &Value) -> Usage {
    /// Gemini's batch results spell the names in camel case.
    fn either<'a>(object: &'a Value, snake: &str, camel: &str) -> &'a Value {
        object.get(snake).unwrap_or(&object[camel])
    }
    let prompt = count(either(tokens, "prompt_tokens", "promptTokens"));
    let cache = either(tokens, "prompt_tokens_details", "promptTokensDetails");
    let cache_read = count(either(cache, "cached_tokens", "cachedTokens"));
    let cache_write = count(&cache["cache_write_tokens"]);
    // Gemini bills reasoning, but counts it only in the total.
    let output = count(either(tokens, "total_tokens", "totalTokens")).saturating_sub(prompt);
    let output = output.max(count(either(tokens, "completion_tokens", "completionTokens")));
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
    #[serde(alias = "finishReason")]
    finish_reason: Option<String>,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: Value,
    refusal: Value,
    reasoning_content: Value,
}
