//! Finds the request that a result answers, and the questions that it was for.

use super::{BatchRequest, id::Id};
use crate::model::{
    pack::{Member, Pack},
    shares::{Entry, Members},
    standing::{Attempt, Standing},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use store::{Asked, Digest, Hashed, Journal};

/// The request for one question that has this id. If the question is no longer open, only its key is known.
pub fn sent_alone(journal: &Journal, id: &Id, open: Option<&BatchRequest>) -> store::Result<(Asked, Members)> {
    let (mut asked, mut schema) = (Asked::default(), Arc::new(Value::Null));
    if let Some(question) = open.map(|request| &request.0.members[0].question) {
        let mut earlier = journal.replies(id.key)?;
        earlier.retain(|known| known.attempt < id.attempt);
        // If the replies before it had ended in failure, it was a retry.
        let attempt = match Standing::of(question, &earlier, 0) {
            Standing::Open(attempt) => attempt,
            _ => Attempt::default(),
        };
        asked = Pack::of(vec![Member { question: question.clone(), attempt }]).asked();
        schema = question.request.schema.value.clone();
    }
    Ok((asked, Members { entries: vec![Entry { key: id.key, attempt: id.attempt, own_bytes: 0, schema }], bytes: 0 }))
}

/// An exported pack. A `custom_id` has room for one digest, so this is kept in the journal as a text.
#[derive(Serialize, Deserialize)]
pub struct ExportedPack {
    settings: Arc<str>,
    messages: Vec<(String, Digest)>,
    #[serde(flatten)]
    members: Members,
}

impl ExportedPack {
    pub fn of(pack: &Pack) -> Hashed {
        let Asked { settings, messages } = pack.asked();
        let messages = messages.into_iter().map(|(role, text)| (role, text.digest)).collect();
        serde_json::to_string(&Self { settings, messages, members: Members::of(pack) })
            .expect("it is plain data")
            .into()
    }

    pub fn read(journal: &Journal, digest: Digest) -> store::Result<Option<(Asked, Members)>> {
        let stored = journal.text(digest)?.and_then(|text| serde_json::from_str(&text).ok());
        let Some(Self { settings, messages, members }) = stored else { return Ok(None) };
        let messages = messages.into_iter().map(|(role, digest)| Ok(journal.text(digest)?.map(|text| (role, text))));
        let messages: Option<_> = messages.collect::<store::Result<_>>()?;
        Ok(Some((messages.map_or_else(Asked::default, |messages| Asked { settings, messages }), members)))
    }
}
