//! Requests and results as the lines of OpenAI's batch files, which vLLM reads too.

use super::{
    Models, Question, Spend,
    outcome::excerpt,
    standing::Standing,
    wire::{self, Call, openai},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use std::{collections::HashMap, slice};
use store::{Digest, Key};

/// What came of one line of results.
#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    /// The reply is in the journal. If it is malformed, the next export holds its repair.
    Stored(Spend),
    /// The journal had this reply, or an answer to its question.
    Repeated,
    /// The service gave no reply, for this reason. The next export asks again.
    Failed(String),
    /// It answers no open question.
    Unknown,
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("this is not a line of batch results: {0}")]
    NotAResult(String),
    #[error(transparent)]
    Store(#[from] store::Error),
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
        Ok(Some(serde_json::to_string(&line).expect("a request is plain data")))
    }

    /// Appends the line's reply to the journal, which the caller syncs after the last line.
    pub fn import_line(&self, line: &str, open: &HashMap<Key, Question>) -> Result<Imported, ImportError> {
        let line: ResultLine =
            serde_json::from_str(line).map_err(|error| ImportError::NotAResult(error.to_string()))?;
        if line.response.is_none() && line.error.is_none() {
            return Err(ImportError::NotAResult(
                "it has neither `response` nor `error`, like a line of requests".into(),
            ));
        }
        let Some(id) = Id::read(&line.custom_id) else { return Ok(Imported::Unknown) };
        let run = &self.0.run;
        let Some(question) = open.get(&id.key) else {
            return Ok(if run.journal.replies(id.key)?.is_empty() { Imported::Unknown } else { Imported::Repeated });
        };
        let (replies, standing) = run.look_up(question)?;
        if matches!(standing, Standing::Answered(_)) {
            return Ok(Imported::Repeated);
        }
        let mut reply = match line.received() {
            Ok(received) => received.into_reply(&question.profile, id.limit),
            Err(reason) => return Ok(Imported::Failed(excerpt(&reason, 300))),
        };
        let (earlier, later) = replies.split_at(replies.partition_point(|known| known.attempt < id.attempt));
        if later.iter().any(|known| known.text == reply.text && known.ending == reply.ending) {
            return Ok(Imported::Repeated);
        }
        // The request that was exported: a retry if the replies before it had ended in failure.
        let attempt = match Standing::of(question, earlier, 0) {
            Standing::Open(attempt) => attempt,
            _ => Default::default(),
        };
        reply.attempt = replies.last().map_or(0, |last| last.attempt + 1);
        reply.cost = reply.cost.map(|cost| cost / 2.0);
        run.journal.append(id.key, &attempt.asked(question), &reply)?;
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
        let (limit, attempt) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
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

#[derive(Deserialize)]
struct ResultLine<'a> {
    custom_id: String,
    #[serde(borrow)]
    response: Option<&'a RawValue>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Response<'a> {
    status_code: Option<u16>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

impl ResultLine<'_> {
    fn received(&self) -> Result<wire::Received, String> {
        if let Some(error) = &self.error {
            return Err(wire::Complaint::new(0, error).message);
        }
        let whole = self.response.map_or("", RawValue::get);
        let response: Response = serde_json::from_str(whole).map_err(|error| error.to_string())?;
        // Some versions of vLLM give the completion itself as the response.
        let body = response.body.map_or(whole, RawValue::get);
        wire::read(openai::read, response.status_code.unwrap_or(200), body.as_bytes()).map_err(|fault| fault.message)
    }
}
