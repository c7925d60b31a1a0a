//! What a question's stored replies amount to, and what to ask next.

use super::{Answer, Failure, Question, Spend, outcome::excerpt, reading};
use serde_json::Value;
use stages::prompt::Text;
use store::{Ending, Flaw, Reply};

/// How much of a malformed reply is shown to the model again, in bytes.
const ECHO: usize = 6000;
/// An output limit below this may be too low for an honest answer. Above it, a model that reaches it is looping.
const TIGHT_LIMIT: u32 = 2000;
/// Follows a question that is asked again after a cut. The very same request would often be cut again.
const BE_BRIEF: &str = "An earlier answer to this could not be used, because it did not fit. Answer with one JSON \
                        object, keep every text short, list nothing twice, and stop when the object is closed.";
const RETRY: &str = "`notarius run --retry-failed` asks again";

pub(super) enum Standing {
    Answered(Answer),
    Failed(Failure),
    Open(Attempt),
}

/// The next request for a question.
#[derive(Default)]
pub(super) struct Attempt {
    pub number: u32,
    /// How large a pack it may travel in, after a failure.
    pub most_members: Option<usize>,
    /// Role and text of what follows the question's own messages. A question that has any travels alone.
    pub follow_up: Vec<(&'static str, Text)>,
}

impl Standing {
    /// The first `ignored` replies do not count towards the limits on asking again.
    ///
    /// After a pack fails, the member at fault is asked alone, and the others in packs of half the size and then alone.
    /// A question that is cut off or refused alone is asked once more, unless it has failed before.
    pub fn of(question: &Question, replies: &[Reply], ignored: usize) -> Self {
        let schema = &question.request.schema.value;
        if let Some((_, json)) = standing_reply(replies, schema) {
            return Self::Answered(Answer { json, is_new: false, spent: Spend::default(), worth: Spend::of(replies) });
        }
        let (number, failed) = (replies.last().map_or(0, |reply| reply.attempt + 1), &replies[ignored..]);
        let open = |most_members, follow_up| Self::Open(Attempt { number, most_members, follow_up });
        let Some(last) = failed.last() else { return open(None, Vec::new()) };
        if let Some(share) = last.share.filter(|share| share.members > 1) {
            let is_alone = share.flaw == Some(Flaw::Faulty) || failed.len() > 1;
            return open(Some(if is_alone { 1 } else { share.members.div_ceil(2) as usize }), Vec::new());
        }
        let is_malformed = |reply: &&Reply| reply.ending == Ending::Complete && flaw(reply).is_none();
        if is_malformed(&last) {
            let mut defects: Vec<_> = (failed.iter().rev().take_while(is_malformed))
                .filter_map(|reply| Some((reply, reading::read(&reply.text, schema).err()?)))
                .collect();
            if defects.len() <= question.profile.repair_limit() {
                return open(Some(1), defects.iter().rev().flat_map(|(reply, defect)| repair(reply, defect)).collect());
            }
            let failure = Failure::new(format!("the model's reply is malformed: {}", defects.swap_remove(0).1));
            return Self::Failed(failure.hint(format!("{RETRY}; a stronger model may do better")).leaving_gap());
        }
        // The first release stored no share and never asked twice, so its failures stay failures.
        let has_a_try_left = match flaw(last) {
            Some(_) => failed.iter().filter(|reply| flaw(reply).is_some() && is_alone(reply)).count() == 1,
            None => failed.len() == 1 && last.share.is_some(),
        };
        match last.ending {
            Ending::Truncated { limit } if limit < question.profile.output_limit() => open(Some(1), Vec::new()),
            Ending::Refused if has_a_try_left => open(Some(1), Vec::new()),
            _ if has_a_try_left => open(Some(1), vec![("user", BE_BRIEF.into())]),
            _ => Self::Failed(failure(last).leaving_gap()),
        }
    }
}

/// The first usable reply, and its answer.
///
/// The first release was stricter, and had some replies repaired that would now be accepted. Its records rest on the
/// repairs, so among its replies the last usable one stands.
pub(super) fn standing_reply<'a>(replies: &'a [Reply], schema: &Value) -> Option<(&'a Reply, String)> {
    let (released, later) = replies.split_at(replies.iter().take_while(|reply| reply.share.is_none()).count());
    let mut whole =
        released.iter().rev().chain(later).filter(|reply| reply.ending == Ending::Complete && flaw(reply).is_none());
    whole.find_map(|reply| Some((reply, reading::read(&reply.text, schema).ok()?)))
}

fn flaw(reply: &Reply) -> Option<Flaw> {
    reply.share?.flaw
}

fn is_alone(reply: &Reply) -> bool {
    reply.share.is_none_or(|share| share.members == 1)
}

/// For a reply to one question that was cut off or refused, or whose prompt was cut.
fn failure(reply: &Reply) -> Failure {
    let too_long = |detail| {
        Failure::too_long(detail)
            .hint(format!("lower `max_bytes` under `[chunks]`, or give the model a larger window; then {RETRY}"))
    };
    let cut_off = |limit, hint: &str| Failure::new(format!("the reply was cut off at {limit} tokens")).hint(hint);
    match reply.ending {
        _ if flaw(reply) == Some(Flaw::PromptCut) => too_long("the server read only part of it"),
        Ending::Truncated { limit } if (1..u64::from(limit) * 9 / 10).contains(&reply.usage.output) => {
            too_long("the reply was cut off where the context window ended")
        }
        Ending::Truncated { limit } if limit < TIGHT_LIMIT => {
            cut_off(limit, "the profile's `max_output_tokens` leaves too little room for an answer; remove it")
        }
        Ending::Truncated { limit } if reply.text.trim().is_empty() => {
            cut_off(limit, "the model spent them all on reasoning; lower `reasoning` in its profile")
        }
        Ending::Truncated { limit } => cut_off(
            limit,
            &format!("the model was probably repeating itself; {RETRY}, and another model may do better"),
        ),
        Ending::Refused | Ending::Complete => {
            let colon = if reply.text.trim().is_empty() { "" } else { ": " };
            Failure::new(format!("the model refused to answer{colon}{}", excerpt(&reply.text, 200)))
                .hint(format!("{RETRY}; another model may not refuse"))
        }
    }
}

/// A malformed reply and what is wrong with it, as two more turns of the conversation.
fn repair(reply: &Reply, defect: &str) -> [(&'static str, Text); 2] {
    let reply = reply.text.trim();
    // Services refuse an empty message.
    let reply = if reply.is_empty() { "(nothing)" } else { &reply[..reply.floor_char_boundary(ECHO)] };
    let complaint = format!(
        "That cannot be used: {defect}. Give the whole answer again, as one JSON object that follows the schema \
         in the instructions, with nothing before or after it."
    );
    [("assistant", reply.into()), ("user", complaint.into())]
}
