//! Each lane's records as sentences.

use super::{Entry, INTERACTIONS, ITEMS, NPCS, OCCURRENCES, Part, SCENES, SPELLS, TURNS, spoken};
use serde_json::Value;
use stages::dnd::item_occurrences::PARTY;

pub struct Wording<'a> {
    pub entry: &'a Entry,
    /// The character or NPC whom a name means in this session.
    pub person: &'a dyn Fn(&str) -> Option<usize>,
}

type Line = Vec<Part>;

impl Wording<'_> {
    /// The headline and the details.
    pub fn all(&self) -> (Line, Vec<Line>) {
        let entry = self.entry;
        let (headline, mut details) = match entry.lane.as_str() {
            NPCS | ITEMS => (vec![self.subject("name")], self.profile()),
            SPELLS => (vec![self.who(entry.text("caster")), words(" casts "), self.subject("spell")], Vec::new()),
            TURNS => (self.turn(), self.outcome()),
            INTERACTIONS => (vec![self.subject("name"), words(self.interaction())], Vec::new()),
            OCCURRENCES => (self.occurrence(), Vec::new()),
            SCENES => (vec![words(entry.text("title"))], vec![self.paragraph("summary")]),
            _ => self.declared(),
        };
        details.retain(|line| line.iter().any(|part| !part.text.is_empty()));
        let is_blank = headline.iter().all(|part| part.text.is_empty());
        (if is_blank { vec![words("Untitled")] } else { headline }, details)
    }

    fn profile(&self) -> Vec<Line> {
        let ties = self.entry.list("relationships").iter().map(|tie| {
            vec![words(format!("{}: ", heading(&spoken(&tie["relationship"])))), self.who(&spoken(&tie["target"]))]
        });
        [self.paragraph("description")].into_iter().chain(ties).collect()
    }

    fn turn(&self) -> Line {
        let verb = match self.entry.text("kind") {
            "reaction" => " reacts",
            "legendary_action" => " takes a legendary action",
            "lair_action" => " takes a lair action",
            "turn" => " takes a turn",
            _ => " acts",
        };
        let mut line = vec![self.who(self.entry.text("actor")), words(verb)];
        for (at, target) in self.entry.texts("targets").enumerate() {
            line.extend([words(if at == 0 { ", targeting " } else { " and " }), self.who(target)]);
        }
        line.extend(self.number("round").map(|round| words(format!(" (round {round})"))));
        line
    }

    fn outcome(&self) -> Vec<Line> {
        let result = Some(self.entry.text("resolution")).filter(|text| !text.is_empty());
        [self.paragraph("declaration")].into_iter().chain(result.map(|text| vec![words(format!("→ {text}"))])).collect()
    }

    fn interaction(&self) -> &'static str {
        match self.entry.text("kind") {
            "mentioned" => " is mentioned",
            "dialogue" => " talks with the party",
            "combat_ally" => " fights beside the party",
            "combat_opponent" => " fights the party",
            _ => " is present",
        }
    }

    fn occurrence(&self) -> Line {
        let holder = |field| match self.entry.text(field) {
            "" | PARTY => words("The party"),
            name => self.who(name),
        };
        let count = words(
            self.number("quantity").filter(|&count| count != 1).map(|count| format!("{count} × ")).unwrap_or_default(),
        );
        let item = self.subject("name");
        match self.entry.text("kind") {
            "acquired" => vec![holder("to"), words(" gains "), count, item],
            "lost" => vec![holder("from"), words(" parts with "), count, item],
            "consumed" => vec![holder("from"), words(" uses up "), count, item],
            "transferred" => vec![holder("from"), words(" gives "), count, item, words(" to "), holder("to")],
            _ => vec![words("The party learns of "), count, item],
        }
    }

    /// The first field is the headline.
    fn declared(&self) -> (Line, Vec<Line>) {
        let mut fields = self.entry.fields.iter().filter(|(_, value)| !spoken(value).is_empty());
        let headline = fields.next().map(|(_, value)| self.who(&spoken(value)));
        let details =
            fields.map(|(field, value)| vec![words(format!("{}: ", heading(field))), self.who(&spoken(value))]);
        (headline.into_iter().collect(), details.collect())
    }

    fn paragraph(&self, field: &str) -> Line {
        vec![words(self.entry.text(field))]
    }

    fn number(&self, field: &str) -> Option<i64> {
        self.entry.fields.get(field).and_then(Value::as_i64)
    }

    fn subject(&self, field: &str) -> Part {
        Part { text: self.entry.text(field).to_owned(), subject: self.entry.subject }
    }

    fn who(&self, name: &str) -> Part {
        Part { text: name.to_owned(), subject: (self.person)(name) }
    }
}

/// `side_quests` as `Side quests`.
pub fn heading(name: &str) -> String {
    let mut chars = name.chars().map(|c| if c == '_' { ' ' } else { c });
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

fn words(text: impl Into<String>) -> Part {
    Part { text: text.into(), subject: None }
}
