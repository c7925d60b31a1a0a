//! The page of what the game master should look over.

use super::{Page, Site, cards::is_doubt};
use crate::share::chronicle::{Entry, shortened};
use minijinja::{Value, context, value::Serde};
use stages::names::Folded;

const MOST_QUOTED: usize = 140;

impl Site<'_> {
    pub(super) fn review(&self) -> Page {
        let sessions = self.chronicle.sessions.iter().enumerate();
        let entries = sessions.flat_map(|(number, session)| {
            session.all_entries().enumerate().map(move |(at, entry)| ((number, at), entry))
        });
        let those = |is_wanted: fn(&Entry) -> bool| {
            let places: Vec<_> =
                entries.clone().filter(|(_, entry)| is_wanted(entry)).map(|(place, _)| place).collect();
            context! { count => places.len(), sessions => self.by_session(&places) }
        };
        let duplicates = self.chronicle.duplicates.iter().filter_map(|pair| {
            let [first, second] = pair.ids.each_ref().map(|id| self.one_of_pair(id));
            Some(context! { subjects => [first?, second?], reason => &pair.reason })
        });
        let gaps = self.chronicle.sessions.iter().enumerate().flat_map(|(at, session)| {
            session.gap_notes().into_iter().map(move |note| Value::from((self.session_link(at), note)))
        });
        // A record stands in one list only, since its card has an id.
        let content = context! {
            rejected => those(|entry| entry.is_rejected),
            hidden => those(|entry| !entry.is_rejected && entry.hidden),
            doubted => those(|entry| !entry.is_rejected && !entry.hidden && entry.warnings.iter().any(is_doubt)),
            duplicates => duplicates.collect::<Value>(),
            gaps => gaps.collect::<Value>(),
            unapplied => Serde(&self.chronicle.unapplied),
        };
        Page::overview("Review", "review.html", content)
    }

    /// A subject with the first lines that show it.
    fn one_of_pair(&self, id: &str) -> Option<Value> {
        let mut subjects = self.chronicle.subjects.iter().enumerate();
        let (at, subject) = subjects.find(|(_, subject)| subject.id.as_deref() == Some(id))?;
        let &place = subject.entries.first()?;
        let (entry, session) = (self.chronicle.entry(place), &self.chronicle.sessions[place.0]);
        let naming = entry.cited().find_map(|at| around(session.lines.at(at).text, &subject.name));
        Some(context! {
            quote => naming.unwrap_or_else(|| entry.quote(session, MOST_QUOTED)),
            evidence => self.evidence(place.0, entry),
            ..self.summary(at, subject)
        })
    }
}

/// The part of `text` that says `name`, if it does.
fn around(text: &str, name: &str) -> Option<String> {
    const WORDS_BEFORE: usize = 8;
    let words: Vec<_> = text.split_whitespace().collect();
    let length = name.split_whitespace().count().clamp(1, words.len().max(1));
    let start = words.windows(length).position(|run| Folded::new(&run.join(" ")).holds(name))?;
    let start = start.saturating_sub(WORDS_BEFORE);
    Some(format!("{}{}", if start > 0 { "…" } else { "" }, shortened(&words[start..].join(" "), MOST_QUOTED)))
}
