//! A model service on loopback, which answers as a test tells it to.

use super::{GOOD, completion, profile, strictness};
use crate::model::Profile;
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    sync::{Arc, Condvar, Mutex},
    time::{Duration, Instant},
};
use test_server::Request;
pub use test_server::Response;

pub struct Mock {
    pub url: String,
    shared: Arc<Shared>,
}

/// A request as it arrived.
#[derive(Clone)]
pub struct Seen {
    /// Counts the requests from 0.
    pub number: usize,
    pub at: Instant,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl Mock {
    /// Refuses what this provider's real service refuses, and hands the rest to `answer`.
    pub fn start(provider: &'static str, answer: impl Fn(&Seen) -> Response + Send + Sync + 'static) -> Self {
        let shared =
            Arc::new(Shared { provider, answer: Box::new(answer), log: Mutex::default(), changed: Condvar::new() });
        let serving = shared.clone();
        Self { url: test_server::serve(move |request| serving.respond(request)), shared }
    }

    pub fn answering(provider: &'static str) -> Self {
        Self::start(provider, |seen| seen.reply(GOOD))
    }

    /// Gives these responses in turn, then good answers.
    pub fn scripted(provider: &'static str, script: impl Into<Vec<Response>>) -> Self {
        let script = script.into();
        Self::start(provider, move |seen| script.get(seen.number).cloned().unwrap_or_else(|| seen.reply(GOOD)))
    }

    pub fn profile(&self, more: &str) -> Arc<Profile> {
        let name = if more.contains("name =") { "" } else { "name = 'small'" };
        profile(&format!("provider = '{}'\nbase_url = '{}'\n{name}\n{more}", self.shared.provider, self.url))
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.shared.log.lock().unwrap().seen.clone()
    }

    /// Requests from this number on are not answered until it is raised.
    pub fn hold_from(&self, number: usize) {
        self.shared.log.lock().unwrap().held_from = Some(number);
        self.shared.changed.notify_all();
    }

    pub fn wait_for(&self, count: usize) -> Vec<Seen> {
        let log = self.shared.log.lock().unwrap();
        let (log, wait) =
            self.shared.changed.wait_timeout_while(log, Duration::from_mins(1), |log| log.seen.len() < count).unwrap();
        assert!(!wait.timed_out(), "only {} of {count} requests came", log.seen.len());
        log.seen.clone()
    }
}

impl Seen {
    /// A complete reply, in the wire format that was asked in.
    pub fn reply(&self, text: &str) -> Response {
        Response::ok(match self.path.as_str() {
            "/v1/messages" => json!({
                "type": "message", "model": "small", "stop_reason": "end_turn",
                "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": text}],
                "usage": {"input_tokens": 2100, "output_tokens": 90},
            }),
            "/api/chat" => json!({
                "model": "small", "done": true, "done_reason": "stop", "prompt_eval_count": 2100, "eval_count": 90,
                "message": {"role": "assistant", "content": text, "thinking": "hm"},
            }),
            _ => completion(text, "stop"),
        })
    }

    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    pub fn roles(&self) -> Vec<&str> {
        self.messages().iter().map(|message| message["role"].as_str().unwrap()).collect()
    }

    /// The text blocks in order, in any wire format.
    pub fn blocks(&self) -> Vec<Value> {
        let contents = self.body.get("system").into_iter().chain(self.messages().iter().map(|turn| &turn["content"]));
        contents
            .flat_map(|content| content.as_array().cloned().unwrap_or_else(|| vec![json!({"text": content})]))
            .collect()
    }

    pub fn text(&self) -> String {
        self.blocks().iter().map(|block| block["text"].as_str().unwrap()).collect::<Vec<_>>().join("\n\n")
    }

    /// The schema parameter, in any wire format.
    pub fn schema(&self) -> &Value {
        let places = ["/response_format/json_schema/schema", "/output_config/format/schema", "/format"];
        places.into_iter().find_map(|place| self.body.pointer(place)).unwrap_or(&Value::Null)
    }

    /// The prompt's last line.
    pub fn task(&self) -> String {
        self.text().lines().last().unwrap().to_owned()
    }

    /// The indices of the blocks that bear a cache marker.
    pub fn marks(&self) -> Vec<usize> {
        let marked = |block: &Value| block.get("cache_control").or(block.get("prompt_cache_breakpoint")).is_some();
        self.blocks().iter().enumerate().filter(|(_, block)| marked(block)).map(|(index, _)| index).collect()
    }
}

struct Shared {
    provider: &'static str,
    answer: Box<dyn Fn(&Seen) -> Response + Send + Sync>,
    log: Mutex<Log>,
    changed: Condvar,
}

#[derive(Default)]
struct Log {
    seen: Vec<Seen>,
    held_from: Option<usize>,
}

impl Shared {
    fn respond(&self, Request { path, headers, body, .. }: Request) -> Response {
        let mut log = self.log.lock().unwrap();
        let seen = Seen { number: log.seen.len(), at: Instant::now(), path, headers, body };
        log.seen.push(seen.clone());
        self.changed.notify_all();
        drop(self.changed.wait_while(log, |log| log.held_from.is_some_and(|held| seen.number >= held)));
        match strictness::check(self.provider, &seen) {
            Ok(()) => (self.answer)(&seen),
            Err(reason) => Response::error(400, &reason),
        }
    }
}
