//! The thread lane: the story's unfinished business, step by step.

pub mod link;

use super::lane::{Lane, RecordRules, Wording, Words, fields, heading, kinds};

pub fn lane() -> Lane {
    Lane::of_notes::<ThreadStep>(&["kind", "change"])
}

fields! {
    /// A thread of the story being opened, advanced or closed.
    ThreadStep {
        /// A few words that name the matter itself.
        title: String => Text,
        /// What sort of thread it is.
        kind: ThreadKind => Value,
        /// What happens to it here.
        change: ThreadChange => Value,
        /// This step, and what remains.
        summary: String => Text,
        /// The people, places, factions and items that it concerns.
        about: Vec<String> => AnyName,
    }
}

kinds! {
    /// What sort of unfinished business a thread is.
    ThreadKind {
        /// A job or goal.
        Quest = "quest",
        /// A word given by or to the party.
        Promise = "promise",
        /// Something owed.
        Debt = "debt",
        /// A danger that hangs over the party.
        Threat = "threat",
        /// An unsolved mystery.
        Question = "question",
    }
}

kinds! {
    /// What a step does to its thread.
    ThreadChange {
        /// It begins.
        Opened = "opened",
        /// It moves on.
        Advanced = "advanced",
        /// It is done, paid, answered or given up.
        Closed = "closed",
    }
}

impl RecordRules for ThreadStep {
    fn wording(&self) -> Wording {
        let headline = format!("{} {}: {}", heading(self.kind.as_str()), self.change.as_str(), self.title);
        Wording::new([Words::Plain(headline)]).with_text(&self.summary).with_names("About ", &self.about)
    }
}
