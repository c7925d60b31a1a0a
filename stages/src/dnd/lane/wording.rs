//! A record as people read it, in no format's markup.

use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wording {
    /// What the record says, in a line.
    pub headline: Vec<Words>,
    /// Further lines. Blank ones are not shown.
    pub details: Vec<Vec<Words>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Words {
    Plain(String),
    /// The name of what the record lists or is about.
    Subject(String),
    /// Words that may be the name of a character or of any subject.
    Name(String),
}

impl Wording {
    pub fn new(headline: impl IntoIterator<Item = Words>) -> Self {
        Self { headline: headline.into_iter().collect(), details: Vec::new() }
    }

    pub fn with(mut self, detail: impl IntoIterator<Item = Words>) -> Self {
        self.details.push(detail.into_iter().collect());
        self
    }

    /// Adds a line of plain text.
    pub fn with_text(self, text: impl Into<String>) -> Self {
        self.with([Words::plain(text)])
    }

    /// Adds a line that lists `names` after `lead`, if there are any.
    pub fn with_names(self, lead: &str, names: &[String]) -> Self {
        let leads = [lead].into_iter().chain(std::iter::repeat(", "));
        self.with(leads.zip(names).flat_map(|(lead, name)| [Words::plain(lead), Words::name(name)]))
    }
}

impl Words {
    pub fn text(&self) -> &str {
        let (Self::Plain(text) | Self::Subject(text) | Self::Name(text)) = self;
        text
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::Plain(text.into())
    }

    pub fn subject(name: &str) -> Self {
        Self::Subject(name.to_owned())
    }

    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

/// `side_quests` as `Side quests`.
pub fn heading(name: &str) -> String {
    let mut chars = name.chars().map(|c| if c == '_' { ' ' } else { c });
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// A field's value as a person would write it.
pub fn spoken(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(spoken).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => fields.values().map(spoken).collect::<Vec<_>>().join(": "),
        other => other.to_string(),
    }
}
