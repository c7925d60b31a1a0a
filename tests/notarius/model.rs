//! A scripted model on loopback. It speaks OpenAI's chat completions, and answers each lane from a
//! few fixed phrases, so that a test can say in a transcript what the records should be.

use regex::Regex;
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex},
};
use test_server::{Request, Response};

#[derive(Clone)]
pub struct Model {
    pub url: String,
    shared: Arc<Shared>,
}

/// One request, as the model understood it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The response keys that were asked for; `summary` for a scene in a staged layout.
    pub keys: Vec<&'static str>,
    /// The first of them, which in a staged layout is the only one.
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

/// A user's own lane is asked for as `records`, or in one pass by its name, which has to be `finds`.
const KEYS: &str = "records finds spell_casts combat_turns interactions occurrences scene_starts summary npcs items \
    scenes places factions facts threads moments recap same_npcs same_items same_places same_factions same_threads";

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
        let schemas = prompt.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let asked = schemas.flat_map(|schema| schema["properties"].as_object().cloned().unwrap_or_default());
        let keys: Vec<_> = asked.filter_map(|(asked, _)| KEYS.split(' ').find(|key| *key == asked)).collect();
        Self { key: keys[0], keys, prompt }
    }

    pub fn asks(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }

    /// The usual answer. The phrases are "I cast SPELL.", "I try SPELL.", "NAME says", "NAME, you're up", "find a THING", "N gold",
    /// "Later,", "We reach PLACE", "the NAME Guild", "We learn that FACT.", "We must TASK.", "We did TASK." and "WORDS!".
    pub fn answer(&self) -> String {
        self.answer_with(json!({}))
    }

    /// The usual answer, but for the keys that `own` has and the request asks for.
    pub fn answer_with(&self, own: Value) -> String {
        if self.key == "summary" {
            return json!({"kind": "narrative", "title": "On the road", "summary": "The party travels."}).to_string();
        }
        let parts = self.keys.iter().map(|&key| (key.into(), own.get(key).cloned().unwrap_or_else(|| self.part(key))));
        Value::Object(parts.collect()).to_string()
    }

    /// The number of each line of the transcript that has the phrase, the phrase, and its word.
    pub fn said(&self, phrase: &str) -> Vec<(u64, String, String)> {
        static COMPILED: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
        let compile = || Regex::new(phrase).unwrap().into();
        let phrase = COMPILED.lock().unwrap().entry(phrase.into()).or_insert_with(compile).clone();
        let lines = self.prompt.lines().filter_map(|line| line.strip_prefix('[')?.split_once("] "));
        let found = lines.filter_map(|(number, text)| Some((number.parse().ok()?, phrase.captures(text)?)));
        found.map(|(number, found)| (number, found[0].to_owned(), found[1].to_owned())).collect()
    }

    fn part(&self, key: &str) -> Value {
        const NPC: &str = r"(\w+) says";
        const ITEM: &str = r"find an? (\w+)";
        let named = |name| json!({"name": name, "aliases": [], "description": "Well known."});
        let step = |change| move |task| json!({"title": task, "kind": "quest", "change": change, "summary": "A task.", "about": []});
        let starts = || self.said("(Later),").into_iter().map(|(line, ..)| line);
        let notes =
            || self.prompt.lines().filter_map(|line| line.split_once(". ").filter(|(n, _)| n.parse::<u32>().is_ok()));
        match key {
            "spell_casts" => self.records(r"I (?:cast|try) ([\w ]+)\.", |spell| json!({"caster": "Wren", "spell": spell})),
            "npcs" => self
                .records(NPC, |name| json!({"name": name, "aliases": [], "description": "A local.", "relationships": []})),
            "interactions" => self.records(NPC, |name| json!({"name": name, "kind": "dialogue"})),
            "combat_turns" => self.records(r"(\w+), you're up", |actor| {
                json!({"actor": actor, "kind": "turn", "round": null, "declaration": "you're up", "targets": [], "resolution": null})
            }),
            "items" => self.records(ITEM, |name| json!({"name": name, "aliases": [], "description": null})),
            "records" | "finds" => self.records(ITEM, |title| json!({"title": title})),
            "occurrences" => self.records(r"(\d+) gold", |amount| {
                json!({"name": "gold", "kind": "acquired", "quantity": amount.parse::<u64>().unwrap(), "from": null, "to": "party", "outsider": null})
            }),
            "places" => self.records(r"We reach (\w+)", named),
            "factions" => self.records(r"the (\w+ Guild)", named),
            "facts" => self.records(r"We learn that ([^.]+\.)", |text| {
                json!({"kind": "clue", "about": [text.split(' ').next()], "text": text, "source": null})
            }),
            "threads" => {
                let steps = [(r"We must ([^.]+)\.", "opened"), (r"We did ([^.]+)\.", "closed")];
                let steps = steps.map(|(phrase, change)| self.records(phrase, step(change)));
                steps.iter().flat_map(|steps| steps.as_array().unwrap().clone()).collect()
            }
            "moments" => self.records(r": (.+!)", |words| json!({"who": "Wren", "title": "A shout", "words": words})),
            "scene_starts" => starts().collect(),
            "scenes" => ([1].into_iter().chain(starts()))
                .map(|start| json!({"start": start, "continues": start == 1, "kind": "narrative", "title": "On the road", "summary": "The party travels."}))
                .collect(),
            // One sentence for each note, in the note's own words.
            "recap" => json!({"title": "A long walk", "sentences": notes()
                .map(|(number, text)| json!({"paragraph": 1, "text": text, "notes": [number.parse::<u32>().unwrap()], "closes": []}))
                .collect::<Value>()}),
            _ => json!([]),
        }
    }

    /// A record for each line with the phrase, cited in the way that the request asks for.
    fn records(&self, phrase: &str, fields: impl Fn(String) -> Value) -> Value {
        let quotes = self.prompt.contains("\"quote\":");
        let records = self.said(phrase).into_iter().map(|(line, quote, word)| {
            let mut record = fields(word);
            if quotes {
                (record["lines"], record["quote"]) = (line.to_string().into(), quote.into());
            } else {
                record["source_refs"] = json!([{"start_unit_id": line, "end_unit_id": line}]);
            }
            record
        });
        records.collect()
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
