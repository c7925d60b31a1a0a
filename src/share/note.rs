//! An Obsidian note, which is part ours and part the user's.

use std::collections::BTreeSet;

/// Our part.
pub struct Note {
    pub properties: Vec<(&'static str, Property)>,
    pub body: String,
}

pub enum Property {
    One(String),
    List(Vec<String>),
}

/// Short hashes of the lines and property values that we wrote. Whatever else is in a note is the user's.
pub type Marks = BTreeSet<u64>;

/// The user's part.
#[derive(Clone, Default)]
pub struct Words {
    properties: Vec<Typed>,
    above: String,
    below: String,
    /// Some were found within our part, and now stand below it.
    pub were_among_ours: bool,
}

/// A property that holds something of the user's.
#[derive(Clone)]
struct Typed {
    key: String,
    /// Its lines, as they were.
    yaml: String,
    /// The values that are not ours.
    values: Vec<String>,
}

const BEGIN: &str = "%% Notarius rewrites this note from here. Your own words are kept wherever you put them. %%";
const END: &str = "%% Notarius ends here. %%";

impl Note {
    /// For a note that stays only because the user wrote in it.
    pub fn orphan() -> Self {
        Self { properties: Vec::new(), body: "*This is no longer in the campaign's records.*\n".to_owned() }
    }

    pub fn text(&self, words: &Words) -> String {
        let mut yaml = String::new();
        let quoted = |value: &String| serde_json::Value::from(value.as_str()).to_string();
        for (key, property) in &self.properties {
            match (property, words.properties.iter().find(|typed| typed.key == *key)) {
                (Property::One(_), Some(typed)) => yaml.push_str(&typed.yaml),
                (Property::One(value), None) => yaml.push_str(&format!("{key}: {}\n", quoted(value))),
                (Property::List(ours), typed) => {
                    let theirs = typed.iter().flat_map(|typed| &typed.values).filter(|value| !ours.contains(value));
                    let items: String =
                        ours.iter().chain(theirs).map(|value| format!("\n  - {}", quoted(value))).collect();
                    yaml.push_str(&format!("{key}:{}\n", if items.is_empty() { " []" } else { &items }));
                }
            }
        }
        let theirs = words.properties.iter().filter(|typed| self.properties.iter().all(|(key, _)| typed.key != *key));
        yaml.extend(theirs.map(|typed| typed.yaml.as_str()));
        let front = if yaml.is_empty() { yaml } else { format!("---\n{yaml}---\n") };
        let above = if words.above.is_empty() { String::new() } else { format!("{}\n\n", words.above) };
        let below = if words.below.is_empty() { String::new() } else { format!("\n{}\n", words.below) };
        format!("{front}{above}{BEGIN}\n\n{}\n\n{END}\n{below}", self.body.trim_end())
    }

    pub fn marks(&self) -> Marks {
        let mut marks: Marks = self.body.lines().chain([BEGIN, END]).map(|line| mark("", line)).collect();
        for (key, property) in &self.properties {
            let values = match property {
                Property::One(value) => std::slice::from_ref(value),
                Property::List(values) => values,
            };
            marks.extend(values.iter().map(String::as_str).chain([""]).map(|value| mark(key, value)));
        }
        marks
    }
}

impl Words {
    pub fn in_note(text: &str, marks: &Marks) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (yaml, body) = front_matter(&text).unwrap_or(("", &text));
        let (above, rest) = body.split_once(BEGIN).unwrap_or(("", body));
        let (ours, below) = rest.split_once(END).unwrap_or((rest, ""));

        let lines: Vec<_> = ours.lines().collect();
        let is_ours = |line: &str| !line.trim().is_empty() && marks.contains(&mark("", line));
        let strays = lines.split(|line| is_ours(line)).map(|run| run.join("\n")).filter(|run| !run.trim().is_empty());
        let strays: Vec<_> = strays.collect();
        let below =
            [below].into_iter().chain(strays.iter().map(String::as_str)).map(trimmed).filter(|run| !run.is_empty());
        Self {
            properties: typed_properties(yaml, marks),
            above: trimmed(above).to_owned(),
            below: below.collect::<Vec<_>>().join("\n\n"),
            were_among_ours: !strays.is_empty(),
        }
    }

    /// With those of another note after them.
    pub fn and(mut self, other: &Self) -> Self {
        let mut below = vec![std::mem::take(&mut self.below), other.above.clone(), other.below.clone()];
        for typed in &other.properties {
            match self.properties.iter().find(|own| own.key == typed.key) {
                None => self.properties.push(typed.clone()),
                Some(own) if own.values == typed.values => {}
                // Two values of one property cannot both stay a property, and neither may be lost.
                Some(_) => below.push(typed.yaml.trim_end().to_owned()),
            }
        }
        below.retain(|part| !part.is_empty());
        Self { below: below.join("\n\n"), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.properties.is_empty() && self.above.is_empty() && self.below.is_empty()
    }

    pub fn text(&self) -> String {
        let properties = self.properties.iter().flat_map(|typed| typed.values.iter().chain([&typed.key]));
        properties.chain([&self.above, &self.below]).map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// Whether `text` is a note of ours, wherever it now lies.
pub fn was_exported(text: &str) -> bool {
    text.contains(BEGIN)
}

/// The properties, and the rest of the note.
fn front_matter(text: &str) -> Option<(&str, &str)> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let (_, rest) = text.split_once('\n').filter(|(first, _)| is_fence(first))?;
    let length = rest.split_inclusive('\n').take_while(|line| !is_fence(line)).map(str::len).sum();
    Some((&rest[..length], rest[length..].split_once('\n')?.1))
}

/// Obsidian rewrites all properties in its own style when one is edited, so values are compared without quotes.
fn typed_properties(yaml: &str, marks: &Marks) -> Vec<Typed> {
    let lines: Vec<_> = yaml.lines().collect();
    let properties =
        lines.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t', '-'])).filter_map(|lines| {
            let (key, first) = lines[0].split_once(':').unwrap_or((lines[0], ""));
            let inline = first.trim().strip_prefix('[').and_then(|list| list.strip_suffix(']'));
            let inline =
                inline.filter(|list| !list.starts_with('[')).map_or(vec![first], |list| list.split(',').collect());
            let listed = lines[1..].iter().map(|line| line.trim_start().strip_prefix("- ").unwrap_or(line));
            let values = inline.into_iter().chain(listed).map(unquoted);
            let values: Vec<_> =
                values.filter(|value| !value.is_empty() && !marks.contains(&mark(key, value))).collect();
            let is_theirs = !values.is_empty() || !marks.contains(&mark(key, ""));
            is_theirs.then(|| Typed { key: key.to_owned(), yaml: lines.join("\n") + "\n", values })
        });
    properties.filter(|typed| !typed.yaml.trim().is_empty()).collect()
}

fn unquoted(value: &str) -> String {
    let value = value.trim();
    let single = || Some(value.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'"));
    serde_json::from_str(value).ok().or_else(single).unwrap_or_else(|| value.to_owned())
}

fn trimmed(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_start().len()];
    // The first line keeps its indent.
    text[blank.rfind('\n').map_or(0, |at| at + 1)..].trim_end()
}

/// 48 bits, which any reader of JSON keeps exact.
fn mark(key: &str, text: &str) -> u64 {
    let hash = blake3::Hasher::new().update(key.as_bytes()).update(b"\n").update(text.trim().as_bytes()).finalize();
    hash.as_bytes()[..6].iter().fold(0, |mark, &byte| mark << 8 | u64::from(byte))
}
