//! The model layer against local mocks.

mod batch_files;
mod faults;
mod mock;
mod money;
mod ordering;
mod packs;
mod replies;
mod settings;
mod strictness;
mod wires;

use super::*;
use futures::{executor::block_on, future::join_all};
use mock::{Mock, Response, Seen};
use serde_json::{Value, json};
use stages::prompt::{Layout, Message, Request, Role, Schema};
use tempfile::TempDir;

const SCHEMA: &str = r#"{"type":"object","properties":{"birds":{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},"count":{"type":["integer","null"]}},"required":["name","count"],"additionalProperties":false}}},"required":["birds"],"additionalProperties":false}"#;
const GOOD: &str = r#"{"birds":[{"name":"wren","count":2}]}"#;
const KEY: &str = "sk-a-key-for-tests-only";

/// A journal that outlives the runs made on it.
struct Scratch {
    journal: Arc<Journal>,
    folder: TempDir,
}

impl Scratch {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { journal: Arc::new(Journal::open(folder.path().join("journal")).unwrap()), folder }
    }

    fn run(&self) -> Models {
        self.run_with(Limits::default())
    }

    fn run_with(&self, limits: Limits) -> Models {
        Models::new(self.journal.clone(), limits, Environment::new([("NOTARIUS_API_KEY", KEY.into())], None))
    }
}

fn profile(settings: &str) -> Arc<Profile> {
    Arc::new(toml::from_str(settings).unwrap())
}

/// As in the default layout: shared rules, a chunk of some 2,000 tokens, then one lane's task.
fn request(chunk: usize, task: &str) -> Request {
    let message = |role, text: String, boundary| Message { role, text: text.into(), boundary, own: false };
    Request {
        messages: vec![
            message(Role::System, "Count birds.".into(), false),
            message(Role::User, "Only the notes are evidence.".into(), true),
            message(Role::User, format!("[1] ORLA: A \"wren\" in hedge {chunk}.\n").repeat(250), true),
            message(Role::User, task.into(), false),
        ],
        schema: Arc::new(Schema::new("birds", serde_json::from_str(SCHEMA).unwrap())),
        layout: Layout::TranscriptFirst,
    }
}

fn question(profile: &Arc<Profile>, chunk: usize, task: &str) -> Question {
    Question::new(request(chunk, task), profile, 0)
}

/// One question about each of so many chunks.
fn questions(profile: &Arc<Profile>, chunks: usize) -> Vec<Question> {
    (0..chunks).map(|chunk| question(profile, chunk, &format!("task {chunk}"))).collect()
}

fn release(models: &Models, questions: &[Question]) -> impl Future<Output = Vec<Result<Answer, Failure>>> + use<> {
    let batch = models.batch(0);
    let asked: Vec<_> = questions.iter().map(|question| batch.ask(question.clone(), 0)).collect();
    batch.release();
    join_all(asked)
}

fn ask_all(models: &Models, questions: &[Question]) -> Vec<Result<Answer, Failure>> {
    block_on(release(models, questions))
}

fn ask(models: &Models, question: &Question) -> Result<Answer, Failure> {
    ask_all(models, std::slice::from_ref(question)).remove(0)
}

fn completion(text: &str, finish_reason: &str) -> Value {
    json!({
        "model": "small",
        "choices": [{"finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}],
        "usage": {"prompt_tokens": 2100, "completion_tokens": 90},
    })
}
