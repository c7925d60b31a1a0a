//! What a question's stored replies amount to, and what to ask next.

use super::{Answer, Failure, Question, Spend, outcome::excerpt, question::role_name, transport};
use stages::prompt::Text;
use store::{Asked, Digest, Ending, Hashed, Reply};

/// How much of a malformed reply is shown to the model again, in bytes.
const ECHO: usize = 6000;

pub(super) enum Standing {
    Answered(Answer),
    Failed(Failure),
    Open(Attempt),
}

/// The next request for a question.
#[derive(Default)]
pub(super) struct Attempt {
    pub number: u32,
    /// What follows the question's own messages. Empty in a first request.
    pub repairs: Vec<Repair>,
}

pub(super) struct Repair {
    pub reply: Text,
    pub complaint: Text,
}

impl Standing {
    /// The first usable reply stands. The first `forgiven` replies are not held against asking again.
    pub fn of(question: &Question, replies: &[Reply], forgiven: usize) -> Self {
        let mut malformed = Vec::new();
        for (index, reply) in replies.iter().enumerate() {
            if reply.ending != Ending::Complete {
                malformed.clear();
                continue;
            }
            match transport::read(&reply.text, &question.request.schema) {
                Ok(json) => return Self::Answered(Answer { json, spent: Spend::default(), worth: Spend::of(replies) }),
                Err(defect) if index >= forgiven => malformed.push((reply.text.as_str(), defect)),
                Err(_) => {}
            }
        }
        let number = replies.last().map_or(0, |reply| reply.attempt + 1);
        let open = |repairs| Self::Open(Attempt { number, repairs });
        let Some(last) = replies[forgiven..].last() else { return open(Vec::new()) };
        let retry = "`notarius run --retry-failed` asks again";
        let too_long = |detail| {
            Failure::too_long(detail)
                .hint(format!("give the model a larger window or lower `max_bytes` under `[chunks]`; then {retry}"))
        };
        Self::Failed(match last.ending {
            Ending::Truncated { limit } if limit < question.profile.output_limit() => return open(Vec::new()),
            Ending::Truncated { .. } if question.was_cut(last.usage) => too_long("the server read only part of it"),
            Ending::Truncated { limit } if (1..u64::from(limit) * 9 / 10).contains(&last.usage.output) => {
                too_long("the reply was cut off where the context window ended")
            }
            Ending::Truncated { limit } => Failure::new(format!("the reply was cut off at {limit} tokens"))
                .hint("raise `max_output_tokens` in the model's profile, or lower its `reasoning`"),
            Ending::Refused => {
                let colon = if last.text.trim().is_empty() { "" } else { ": " };
                Failure::new(format!("the model refused to answer{colon}{}", excerpt(&last.text, 200)))
                    .hint(format!("{retry}; another model may not refuse"))
            }
            Ending::Complete => match malformed.get(question.profile.repair_limit()..).and_then(<[_]>::last) {
                None => return open(malformed.iter().map(|(reply, defect)| Repair::new(reply, defect)).collect()),
                Some((_, defect)) => Failure::new(format!("the model's reply is malformed: {defect}"))
                    .hint(format!("{retry}; a stronger model may do better")),
            },
        })
    }
}

impl Attempt {
    /// Role and text, ending on a user's turn.
    pub fn messages<'a>(&'a self, question: &'a Question) -> impl Iterator<Item = (&'static str, &'a Text)> {
        let own = question.request.messages.iter().map(|message| (role_name(message.role), &message.text));
        own.chain(self.repairs.iter().flat_map(|repair| [("assistant", &repair.reply), ("user", &repair.complaint)]))
    }

    pub fn bytes(&self, question: &Question) -> usize {
        self.messages(question).map(|(_, text)| text.len()).sum()
    }

    pub fn asked(&self, question: &Question) -> Asked {
        Asked {
            settings: question.profile.settings().into(),
            messages: self
                .messages(question)
                .map(|(role, text)| (role.to_owned(), Hashed { digest: Digest(text.blake3()), text: text.shared() }))
                .collect(),
        }
    }
}

impl Repair {
    fn new(reply: &str, defect: &str) -> Self {
        let reply = reply.trim();
        // Services refuse an empty message.
        let reply = if reply.is_empty() { "(nothing)" } else { &reply[..reply.floor_char_boundary(ECHO)] };
        let complaint = format!(
            "That cannot be used: {defect}. Give the whole answer again, as one JSON object that follows the schema \
             in the instructions, with nothing before or after it."
        );
        Self { reply: reply.into(), complaint: complaint.into() }
    }
}
