//! A scripted model on loopback. It speaks OpenAI's chat completions, and answers each lane from a
//! few fixed phrases, so that a test can say in a transcript what the records should be.

use regex::Regex;
use serde_json::{Value, json};
use std::sync::{Arc, LazyLock, Mutex};
use test_server::{Request, Response};

#[derive(Clone)]
pub struct Model {
    pub url: String,
    shared: Arc<Shared>,
}

/// One request, as the model understood it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The response key that was asked for; `summary` for a scene.
    pub key: &'static str,
    /// All the messages.
    pub prompt: String,
}

/// What to do in place of the usual answer.
pub enum Instead {
    Say(String),
    Refuse(u16),
    Complain(u16, String),
}

type Script = Arc<dyn Fn(&Call) -> Option<Instead> + Send + Sync>;

#[derive(Default)]
struct Shared {
    calls: Mutex<Vec<Call>>,
    script: Mutex<Option<Script>>,
}

const KEYS: [&str; 9] = [
    "records",
    "spell_casts",
    "combat_turns",
    "interactions",
    "occurrences",
    "scene_starts",
    "summary",
    "npcs",
    "items",
];

impl Model {
    pub fn start() -> Self {
        let shared = Arc::<Shared>::default();
        let serving = shared.clone();
        Self { url: test_server::serve(move |request| serving.respond(&request)) + "/v1", shared }
    }

    /// The same model at another URL, over TLS. Gives that URL and the server's certificate.
    pub fn over_tls(&self) -> (String, String) {
        let serving = self.shared.clone();
        test_server::serve_tls(move |request| serving.respond(&request))
    }

    /// The calls since the last time that they were taken.
    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.shared.calls.lock().unwrap())
    }

    /// From now on, `script` sees each call first.
    pub fn script(&self, script: impl Fn(&Call) -> Option<Instead> + Send + Sync + 'static) {
        *self.shared.script.lock().unwrap() = Some(Arc::new(script));
    }
}

impl Call {
    pub fn of(body: &Value) -> Self {
        let texts = body["messages"].as_array().unwrap().iter().map(|message| message["content"].as_str().unwrap());
        let prompt = texts.collect::<Vec<_>>().join("\n\n");
        Self { key: KEYS.into_iter().find(|key| prompt.contains(&format!("\"{key}\":"))).unwrap(), prompt }
    }

    /// The usual answer. The phrases are "I cast SPELL.", "NAME says", "NAME, you're up", "find a
    /// THING", "N gold" and "Later,".
    pub fn answer(&self) -> String {
        static PHRASES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
            [r"I cast ([\w ]+)\.", r"(\w+) says", r"(\w+), you're up", r"find an? (\w+)", r"(\d+) gold", r"(Later),"]
                .map(|phrase| Regex::new(phrase).unwrap())
        });
        let [spell, npc, turn, item, gold, later] = &*PHRASES;
        let said = |phrase: &Regex| -> Vec<(u64, String)> {
            let lines = self.prompt.lines().filter_map(|line| line.strip_prefix('[')?.split_once("] "));
            lines
                .filter_map(|(number, text)| Some((number.parse().ok()?, phrase.captures(text)?[1].to_owned())))
                .collect()
        };
        let records = |phrase, fields: &dyn Fn(String) -> Value| {
            let records = said(phrase).into_iter().map(|(line, word)| {
                let mut record = fields(word);
                record["source_refs"] = json!([{"start_unit_id": line, "end_unit_id": line}]);
                record
            });
            json!({self.key: records.collect::<Vec<_>>()})
        };
        let answer = match self.key {
            "spell_casts" => records(spell, &|spell| json!({"caster": "Wren", "spell": spell})),
            "npcs" => records(
                npc,
                &|name| json!({"name": name, "aliases": [], "description": "A local.", "relationships": []}),
            ),
            "interactions" => records(npc, &|name| json!({"name": name, "kind": "dialogue"})),
            "combat_turns" => records(
                turn,
                &|actor| json!({"actor": actor, "kind": "turn", "round": null, "declaration": "you're up", "targets": [], "resolution": null}),
            ),
            "items" => records(item, &|name| json!({"name": name, "aliases": []})),
            "records" => records(item, &|title| json!({"title": title})),
            "occurrences" => records(
                gold,
                &|amount| json!({"name": "gold", "kind": "acquired", "quantity": amount.parse::<u64>().unwrap(), "from": null, "to": "party"}),
            ),
            "scene_starts" => {
                json!({"scene_starts": said(later).into_iter().map(|(line, _)| line).collect::<Vec<_>>()})
            }
            _ => json!({"kind": "narrative", "title": "On the road", "summary": "The party travels."}),
        };
        answer.to_string()
    }

    /// The body of a reply that says `text`.
    pub fn completion(&self, text: &str) -> Value {
        json!({
            "model": "scripted",
            "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
            "usage": {"prompt_tokens": self.prompt.len() / 4, "completion_tokens": text.len() / 4},
        })
    }
}

impl Shared {
    fn respond(&self, request: &Request) -> Response {
        let call = Call::of(&request.body);
        self.calls.lock().unwrap().push(call.clone());
        let script = self.script.lock().unwrap().clone();
        match script.and_then(|script| script(&call)) {
            Some(Instead::Refuse(status)) => Response::error(status, "refused by the script"),
            Some(Instead::Complain(status, message)) => Response::error(status, &message),
            Some(Instead::Say(text)) => Response::ok(call.completion(&text)),
            None => Response::ok(call.completion(&call.answer())),
        }
    }
}
