//! Requests and results as the lines of OpenAI's batch files, which vLLM reads too.

mod id;
mod sent;

use super::{
    Models, Profile, Provider, Question, Spend, cut_prompt,
    outcome::excerpt,
    pack::Pack,
    question::most_tokens_in,
    shares::Entry,
    standing::standing_reply,
    wire::{self, Call, ErrorKind, ServiceError, openai},
};
use encoding_rs::UTF_8;
use id::Id;
use sent::{ExportedPack, sent_alone};
use serde::Serialize;
use serde_json::Value;
use std::{collections::HashMap, slice, sync::Arc};
use store::{Key, Reply};

/// The most that OpenAI takes in one file.
pub const MOST_BATCH_REQUESTS: usize = 50_000;
pub const MOST_BATCH_BYTES: usize = 200_000_000;

/// One line of an export.
pub struct BatchRequest(Pack);

/// One line of results.
pub struct BatchResult {
    id: Id,
    received: Result<wire::Received, String>,
}

/// What came of one result.
#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    /// The reply is in the journal. If it is malformed, the next export holds its repair.
    Stored(Spend),
    /// The journal had this reply, or an answer to its question.
    Repeated,
    /// The service gave no reply, for this reason. The next export asks again.
    Failed(String),
    /// It answers a pack that was exported from another copy of the campaign, and that this one would not ask for.
    Unknown,
}

/// Whether a file that starts with these bytes holds batch requests or results.
pub fn is_batch_file(start: &[u8]) -> bool {
    let (text, ..) = UTF_8.decode(start);
    let has = |field: &str| text.contains(&format!("\"{field}\":"));
    text.trim_start().starts_with(['{', '[']) && has("custom_id") && (has("method") || has("response") || has("error"))
}

/// Whether a file that starts with these bytes is what [`Models::export_line`] wrote.
pub fn is_batch_export(start: &[u8]) -> bool {
    let (text, ..) = UTF_8.decode(start);
    let fields =
        text.trim_start().strip_prefix(r#"{"custom_id":""#).and_then(|rest| rest.split_once(r#"","method":"POST""#));
    start.is_empty() || fields.is_some_and(|(id, _)| Id::read(id).is_some())
}

impl BatchResult {
    /// `None` for the result of a request that Notarius did not write. The error says why the line is no result.
    pub fn read(line: &Value) -> Result<Option<Self>, &'static str> {
        let id = line["custom_id"].as_str().ok_or("it has no `custom_id`")?;
        if line["response"].is_null() && line["error"].is_null() {
            return Err("it has neither `response` nor `error`, like a line of requests");
        }
        Id::read(id).map(|id| received(line).map(|received| Self { id, received })).transpose()
    }

    /// The key of its question, or the name of its pack.
    pub fn key(&self) -> Key {
        self.id.key
    }

    /// Counts the requests for one question from 0.
    pub fn attempt(&self) -> u32 {
        self.id.attempt
    }
}

impl BatchRequest {
    /// As [`BatchResult::key`] gives it for the result.
    pub fn key(&self) -> Key {
        self.id().key
    }

    /// The model's name, as its service has it.
    pub fn model(&self) -> &str {
        &self.0.profile.name
    }

    /// The most tokens that its prompt can have, if the service limits how many may be queued.
    pub fn queued_tokens(&self) -> u64 {
        let Pack { profile, .. } = &self.0;
        if profile.provider == Provider::OpenAi { most_tokens_in(profile, self.0.bytes()) } else { 0 }
    }

    /// Sorting by this keeps each model's requests together, and among them those that start alike.
    pub fn sort_key(&self) -> impl Ord + use<> {
        let texts: Vec<_> = self.0.messages.iter().map(|(_, text)| text.shared()).collect();
        (self.model().to_owned(), texts, self.0.members[0].question.key())
    }

    fn id(&self) -> Id {
        let (pack, first) = (&self.0, &self.0.members[0]);
        let is_pack = pack.members.len() > 1;
        let key = if is_pack { Key(ExportedPack::of(pack).digest) } else { first.question.key() };
        let (limit, letters) = (pack.profile.output_limit(), cut_prompt::letters_at_risk(pack));
        Id { is_pack, key, attempt: first.attempt.number, limit, letters }
    }
}

impl Models {
    /// The requests that releasing these questions together would make: first ones, repairs and retries.
    pub fn batch_requests(&self, questions: &[Question]) -> Result<Vec<BatchRequest>, store::Error> {
        Ok(self.0.run.packs(questions)?.into_iter().map(BatchRequest).collect())
    }

    /// The request without a line break. The caller syncs the journal before it hands the line out.
    pub fn export_line(&self, request: &BatchRequest) -> Result<String, store::Error> {
        let pack = &request.0;
        if pack.members.len() > 1 {
            let texts = pack.asked().messages.into_iter().map(|(_, text)| text);
            self.0.run.journal.keep_texts(texts.chain([ExportedPack::of(pack)]))?;
        }
        // A batch promises no cache hits, and a repair would take another wave: so no marks, and always the schema.
        let call = Call { pack, marks: &[], with_schema: pack.can_send_schema(), service_tier: None };
        let (custom_id, body) = (request.id().write(), openai::body(&call));
        let line = RequestLine { custom_id, method: "POST", url: "/v1/chat/completions", body };
        Ok(String::from_utf8(wire::json(&line, pack.bytes())).expect("JSON is UTF-8"))
    }

    /// Appends the reply to the journal, which the caller syncs after the last. `open` holds requests that could be
    /// exported now, by their keys. A reply was paid for even if its request is not among them, so it is stored too.
    pub fn import_result(
        &self,
        BatchResult { id, received }: BatchResult,
        open: &HashMap<Key, BatchRequest>,
        profiles: &[Arc<Profile>],
    ) -> Result<Imported, store::Error> {
        let (journal, request) = (&self.0.run.journal, open.get(&id.key));
        if let Some(request) = request {
            // It may have been exported from another copy, and the same result may come again.
            self.export_line(request)?;
        }
        let sent =
            if id.is_pack { ExportedPack::read(journal, id.key.0)? } else { Some(sent_alone(journal, &id, request)?) };
        let Some((asked, members)) = sent else { return Ok(Imported::Unknown) };
        let stored: Vec<_> =
            members.entries.iter().map(|entry| journal.replies(entry.key)).collect::<Result<_, _>>()?;
        let pairs = || members.entries.iter().zip(&stored);
        if pairs().all(|(entry, replies)| !entry.schema.is_null() && standing_reply(replies, &entry.schema).is_some()) {
            return Ok(Imported::Repeated);
        }
        let since = |entry: &Entry, known: &Reply| known.attempt >= entry.attempt;
        let received = match received {
            Ok(received) => received,
            Err(_) if pairs().all(|(entry, replies)| replies.iter().any(|known| since(entry, known))) => {
                return Ok(Imported::Repeated);
            }
            Err(reason) => return Ok(Imported::Failed(excerpt(&reason, 300))),
        };
        let named = || profiles.iter().filter(|profile| received.is_from(profile)).max_by_key(|known| known.name.len());
        let profile = request.map(|request| &request.0.profile).or_else(named).map(|profile| &**profile);
        let (name, price) = (profile.map_or("", |profile| &profile.name), profile.and_then(Profile::standard_price));
        let mut reply = received.into_reply(name, price, id.limit);
        reply.cost = reply.cost.map(|cost| cost / 2.0);

        let was_cut = id.letters.is_some_and(|letters| self.0.run.status().cuts.judge(letters, reply.usage.prompt()));
        let mut shares = members.divide(&reply, was_cut, price);
        let is_known = |((entry, replies), (_, share)): ((&Entry, &Vec<Reply>), &(Key, Reply))| {
            replies.iter().any(|known| since(entry, known) && known.text == share.text && known.usage == share.usage)
        };
        if pairs().zip(&shares).all(is_known) {
            return Ok(Imported::Repeated);
        }
        for ((_, share), replies) in shares.iter_mut().zip(&stored) {
            share.attempt = replies.last().map_or(0, |last| last.attempt + 1).max(share.attempt);
        }
        journal.append_call(&asked, &shares)?;
        Ok(Imported::Stored(Spend::of(slice::from_ref(&reply))))
    }
}

#[derive(Serialize)]
struct RequestLine<'a> {
    custom_id: String,
    method: &'static str,
    url: &'static str,
    body: openai::Body<'a>,
}

/// The reply, or the service's reason for giving none. It is an error to find neither.
fn received(line: &Value) -> Result<Result<wire::Received, String>, &'static str> {
    let (response, error) = (&line["response"], &line["error"]);
    if wire::is_stated(error) {
        return Ok(Err(ServiceError::new(0, error).message));
    }
    let status = wire::figure(&response["status_code"]).map_or(200, |status| status as u16);
    // Some versions of vLLM give the completion itself as the response.
    let body = response.get("body").unwrap_or(response).to_string();
    match wire::read(openai::read, status, body.as_bytes()) {
        Err(ServiceError { kind: ErrorKind::Garbled, .. }) => {
            Err("its `response` is neither a chat completion nor an error")
        }
        received => Ok(received.map_err(|error| error.message)),
    }
}
