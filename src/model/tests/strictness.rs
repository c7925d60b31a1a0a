//! What each real service refuses, or silently does wrong, going by its documentation. The mock answers both with 400.

use super::Seen;
use serde_json::Value;

type Checked = Result<(), String>;

pub fn check(provider: &str, seen: &Seen) -> Checked {
    require(seen.headers["content-type"] == "application/json", "the body must be declared as JSON")?;
    require(seen.body["model"].is_string(), "model is required")?;
    require(seen.roles().last() == Some(&"user"), "the last turn must be the user's")?;
    require(seen.blocks().iter().all(|block| block["text"] != ""), "text must not be empty")?;
    require(seen.marks().len() <= 4, "at most four cache markers")?;
    match provider {
        "anthropic" => anthropic(seen),
        "ollama" => ollama(seen),
        _ => chat_completions(provider, seen),
    }
}

fn anthropic(seen: &Seen) -> Checked {
    require(seen.path == "/v1/messages", "no such path")?;
    require(seen.headers.contains_key("anthropic-version"), "anthropic-version is required")?;
    require(seen.headers.contains_key("x-api-key"), "x-api-key is required")?;
    only(&seen.body, "model max_tokens system messages thinking output_config")?;
    require(seen.body["max_tokens"].is_u64(), "max_tokens is required")?;
    require(!seen.roles().contains(&"system"), "system text is a top-level field")?;
    let can_disable = !["claude-sonnet-5-5", "claude-opus-5-5"].contains(&seen.body["model"].as_str().unwrap());
    require(can_disable || seen.body["thinking"]["type"] != "disabled", "thinking cannot be disabled")?;
    let unions = seen.schema().to_string().matches(r#""type":["#).count();
    require(unions <= 16, "too many properties with union types")?;
    only(&seen.body["output_config"], "effort format")?;
    require(seen.body["output_config"]["effort"] != "none", "no such effort")?;
    parts(seen, "cache_control")
}

fn ollama(seen: &Seen) -> Checked {
    require(seen.path == "/api/chat", "only the native API takes a window")?;
    only(&seen.body, "model stream truncate shift think format options messages")?;
    require(seen.body["stream"] == false, "it streams by default")?;
    require(seen.body["truncate"] == false && seen.body["shift"] == false, "it cuts prompts by default")?;
    let window = seen.body["options"]["num_ctx"].as_u64().unwrap_or(4096);
    require(seen.text().len() as u64 / 4 < window, "the input length exceeds the context length")?;
    alternating_strings(seen)
}

fn chat_completions(provider: &str, seen: &Seen) -> Checked {
    require(seen.path.ends_with("/chat/completions"), "no such path")?;
    require(seen.headers.get("authorization").is_some_and(|value| value.starts_with("Bearer ")), "no key")?;
    if let Some(format) = seen.body.get("response_format") {
        let schema = &format["json_schema"];
        let enforced = format["type"] == "json_schema" && schema["strict"] == true && schema["schema"].is_object();
        require(enforced && schema["name"].is_string(), "this response_format enforces nothing")?;
    }
    require(provider != "openai" || seen.body["store"] == false, "a project that logs would keep the transcript")?;
    let fields = |more: &str| only(&seen.body, &format!("model messages response_format temperature {more}"));
    match provider {
        "openai" if seen.body["model"].as_str().is_some_and(|model| model.starts_with("gpt-6")) => {
            fields("max_completion_tokens reasoning_effort prompt_cache_options store service_tier")?;
            require(seen.body["prompt_cache_options"]["mode"] == "explicit", "every prompt would be a cache write")?;
            let sampled = seen.body.get("temperature").is_some();
            require(!sampled || seen.body["reasoning_effort"] == "none", "temperature is not supported")?;
            parts(seen, "prompt_cache_breakpoint")
        }
        "openai" => fields("max_completion_tokens reasoning_effort store service_tier").and(parts(seen, "")),
        "gemini" => fields("max_tokens reasoning_effort").and(parts(seen, "")),
        "openrouter" => {
            fields("max_tokens reasoning provider plugins session_id prompt_cache_options")?;
            let plugin = &seen.body["plugins"][0];
            require(plugin["id"] == "context-compression" && plugin["enabled"] == false, "it would cut the prompt")?;
            let kept = seen.body["provider"]["require_parameters"] == true;
            require(kept || seen.body.get("response_format").is_none(), "it might drop the schema")?;
            parts(seen, "cache_control")
        }
        _ => fields("max_tokens reasoning_effort").and(alternating_strings(seen)),
    }
}

fn parts(seen: &Seen, marker: &str) -> Checked {
    let arrays = seen.messages().iter().filter_map(|message| message["content"].as_array());
    require(arrays.flatten().all(|part| part["type"] == "text"), "a part needs its type")?;
    seen.blocks().iter().try_for_each(|block| only(block, &format!("type text {marker}")))
}

fn alternating_strings(seen: &Seen) -> Checked {
    require(seen.messages().iter().all(|message| message["content"].is_string()), "content must be a string")?;
    require(seen.roles().windows(2).all(|pair| pair[0] != pair[1]), "roles must alternate")
}

fn only(object: &Value, names: &str) -> Checked {
    let mut keys = object.as_object().into_iter().flat_map(|object| object.keys());
    keys.try_for_each(|key| require(names.split(' ').any(|name| name == key), &format!("unknown field {key}")))
}

fn require(holds: bool, complaint: &str) -> Checked {
    if holds { Ok(()) } else { Err(complaint.into()) }
}
