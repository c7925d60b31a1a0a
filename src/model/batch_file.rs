//! Requests and results as the lines of OpenAI's batch files, which vLLM reads too.

use super::{
    Models, Profile, Question, Spend,
    outcome::excerpt,
    standing::{Attempt, Standing},
    wire::{self, Call, Complaint, Trouble, openai},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use encoding_rs::UTF_8;
use serde::Serialize;
use serde_json::Value;
use std::{slice, sync::Arc};
use store::{Digest, Key};

/// The most that OpenAI takes in one file.
pub const MOST_BATCH_REQUESTS: usize = 50_000;
pub const MOST_BATCH_BYTES: usize = 200_000_000;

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

    pub fn key(&self) -> Key {
        self.id.key
    }

    /// Counts the requests for one key from 0.
    pub fn attempt(&self) -> u32 {
        self.id.attempt
    }
}

impl Models {
    /// The next request for this question, first or repair, without a line break. `None` if there is nothing to ask.
    pub fn export_line(&self, question: &Question) -> Result<Option<String>, store::Error> {
        let Standing::Open(attempt) = self.0.run.look_up(question)?.1 else { return Ok(None) };
        let id = Id { key: question.key(), attempt: attempt.number, limit: question.profile.output_limit() };
        // A batch promises no cache hits, and a repair would take another wave: so no marks, and always the schema.
        let call = Call { question, attempt: &attempt, marks: &[], with_schema: true };
        let line = RequestLine {
            custom_id: id.write(),
            method: "POST",
            url: "/v1/chat/completions",
            body: openai::body(&call),
        };
        Ok(Some(String::from_utf8(wire::json(&line, attempt.bytes(question))).expect("JSON is UTF-8")))
    }

    /// Appends the reply to the journal, which the caller syncs after the last. A reply was paid for even if nobody
    /// has its `question` now, so it is then stored without its request, priced by the one of `profiles` that it names.
    pub fn import_result(
        &self,
        BatchResult { id, received }: BatchResult,
        question: Option<&Question>,
        profiles: &[Arc<Profile>],
    ) -> Result<Imported, store::Error> {
        let journal = &self.0.run.journal;
        let replies = journal.replies(id.key)?;
        if question.is_some_and(|question| matches!(Standing::of(question, &replies, 0), Standing::Answered(_))) {
            return Ok(Imported::Repeated);
        }
        let received = match received {
            Ok(received) => received,
            Err(_) if replies.last().is_some_and(|last| last.attempt >= id.attempt) => return Ok(Imported::Repeated),
            Err(reason) => return Ok(Imported::Failed(excerpt(&reason, 300))),
        };
        let named = || profiles.iter().filter(|profile| received.is_from(profile)).max_by_key(|known| known.name.len());
        let profile = question.map(|question| &question.profile).or_else(named);
        let mut reply = received.into_reply(profile.map(|profile| &**profile), id.limit);
        let (earlier, later) = replies.split_at(replies.partition_point(|known| known.attempt < id.attempt));
        if later.iter().any(|known| known.text == reply.text && known.ending == reply.ending) {
            return Ok(Imported::Repeated);
        }
        // The request that was exported: a retry if the replies before it had ended in failure.
        let asked = question.map(|question| match Standing::of(question, earlier, 0) {
            Standing::Open(attempt) => attempt.asked(question),
            _ => Attempt::default().asked(question),
        });
        reply.attempt = replies.last().map_or(0, |last| last.attempt + 1).max(id.attempt);
        reply.cost = reply.cost.map(|cost| cost / 2.0);
        journal.append(id.key, &asked.unwrap_or_default(), &reply)?;
        Ok(Imported::Stored(Spend::of(slice::from_ref(&reply))))
    }
}

/// A `custom_id`. It carries the output limit, which the result does not repeat.
struct Id {
    key: Key,
    attempt: u32,
    limit: u32,
}

impl Id {
    fn write(&self) -> String {
        format!("n{}-{}-{}", BASE64.encode(self.key.0), self.attempt, self.limit)
    }

    fn read(id: &str) -> Option<Self> {
        let mut parts = id.strip_prefix('n')?.rsplitn(3, '-');
        let (limit, attempt) = (parts.next()?.parse().ok()?, parts.next()?.parse::<u16>().ok()?.into());
        Some(Self { key: Key(Digest(BASE64.decode(parts.next()?).ok()?.try_into().ok()?)), attempt, limit })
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
        return Ok(Err(Complaint::new(0, error).message));
    }
    let status = wire::figure(&response["status_code"]).map_or(200, |status| status as u16);
    // Some versions of vLLM give the completion itself as the response.
    let body = response.get("body").unwrap_or(response).to_string();
    match wire::read(openai::read, status, body.as_bytes()) {
        Err(Complaint { trouble: Trouble::Garbled, .. }) => {
            Err("its `response` is neither a chat completion nor an error")
        }
        received => Ok(received.map_err(|complaint| complaint.message)),
    }
}
