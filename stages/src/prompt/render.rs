//! Filling a prompt's slots.

use super::{Layout, Loader, Message, PromptError, Request, Role, Schema, Subject, Text, Texts, manifest};
use crate::names::breaks_line;
use serde::Serialize;
use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

/// A manifest resolved against its files. It serializes as exactly what it renders, the schema
/// aside, which makes its fingerprint.
#[derive(Clone, Debug, Serialize)]
pub struct Prompt {
    messages: Vec<Template>,
    layout: Layout,
    #[serde(skip)]
    manifest: String,
}

/// What a prompt file can ask for, as `{{ transcript }}` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Slot {
    Transcript,
    Table,
    Glossary,
    Registry,
    Catalog,
    Notes,
    Schema,
}

const SLOTS: [(&str, Slot); 7] = [
    ("transcript", Slot::Transcript),
    ("table", Slot::Table),
    ("glossary", Slot::Glossary),
    ("registry", Slot::Registry),
    ("catalog", Slot::Catalog),
    ("notes", Slot::Notes),
    ("schema", Slot::Schema),
];
const EMPTY_SLOT: &str = "(none)";

#[derive(Clone, Debug, Serialize)]
struct Template {
    segments: Vec<Segment>,
    boundary: bool,
    own: bool,
    /// Its text, if no slot but the schema is in it, so that it is joined and hashed once for all chunks.
    #[serde(skip)]
    fixed: OnceLock<Text>,
}

#[derive(Clone, Debug, Serialize)]
enum Segment {
    Text(Text),
    Slot(Slot),
}

impl Prompt {
    /// Loads the prompt of the lane whose files are in `folder`.
    pub fn load(loader: &Loader, folder: &str, subject: Subject, layout: Layout) -> Result<Self, PromptError> {
        let (mut messages, manifest) = (Vec::<Template>::new(), manifest::manifest_of(loader.library, folder, subject));
        let (layout, parts) = manifest::parts(loader, &manifest, folder, layout)?;
        for part in parts {
            let segments = segments(part.text).map_err(|cause| PromptError { file: part.path, cause })?;
            match messages.last_mut() {
                Some(above) if part.joined => {
                    above.segments.push(Segment::Text("\n\n".into()));
                    above.segments.extend(segments);
                    above.boundary |= part.boundary;
                    above.own |= part.own;
                }
                _ => {
                    messages.push(Template { segments, boundary: part.boundary, own: part.own, fixed: OnceLock::new() })
                }
            }
        }
        let prompt = Self { messages, layout, manifest };
        let needed = [if subject == Subject::Notes { Slot::Notes } else { Slot::Transcript }, Slot::Schema];
        for (name, slot) in SLOTS.into_iter().filter(|(_, slot)| needed.contains(slot)) {
            if prompt.slots().filter(|&used| used == slot).count() != 1 {
                let cause = format!("the files of `{folder}` must hold `{{{{ {name} }}}}` exactly once");
                return Err(PromptError { file: prompt.manifest, cause });
            }
        }
        Ok(prompt)
    }

    /// The path of its manifest.
    pub fn manifest(&self) -> String {
        format!("prompts/{}", self.manifest)
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Renders the messages. What `fill` returns is never searched for further slots. A prompt always gets the same `schema`.
    pub fn render<'a>(&self, schema: &Arc<Schema>, known: &Texts, fill: impl Fn(Slot) -> Cow<'a, str>) -> Request {
        let messages = self.messages.iter().enumerate().map(|(at, template)| {
            let texts = || {
                let texts = template.segments.iter().map(|segment| match segment {
                    Segment::Text(text) => Cow::Borrowed(&**text),
                    Segment::Slot(Slot::Schema) => Cow::Borrowed(schema.json.as_str()),
                    Segment::Slot(slot) => {
                        Some(fill(*slot)).filter(|text| !text.is_empty()).unwrap_or(EMPTY_SLOT.into())
                    }
                });
                texts.collect::<Vec<_>>()
            };
            let is_fixed =
                template.segments.iter().all(|it| matches!(it, Segment::Text(_) | Segment::Slot(Slot::Schema)));
            let text = match is_fixed {
                true => template.fixed.get_or_init(|| texts().concat().into()).clone(),
                false => known.join(&texts()),
            };
            let role = if at == 0 { Role::System } else { Role::User };
            Message { role, text, boundary: template.boundary, own: template.own }
        });
        Request { messages: messages.collect(), schema: schema.clone(), layout: self.layout }
    }

    /// Renders a prompt about notes.
    pub fn render_notes(&self, schema: &Arc<Schema>, notes: &str) -> Request {
        self.render(schema, &Texts::default(), |slot| if slot == Slot::Notes { notes } else { "" }.into())
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.messages.iter().flat_map(|template| &template.segments).filter_map(|segment| match segment {
            Segment::Slot(slot) => Some(*slot),
            Segment::Text(_) => None,
        })
    }
}

fn segments(file: &str) -> Result<Vec<Segment>, String> {
    // Line ends and trailing blanks are an editor's doing, and must not cost a campaign's calls.
    let file = file.replace("\r\n", "\n");
    let file = file.trim_start_matches('\u{feff}');
    let blank_lines = file[..file.len() - file.trim_start().len()].matches('\n').count();
    let lines = file.trim().split(breaks_line).map(str::trim_end);
    let text = lines.map(|line| if looks_numbered(line) { format!(" {line}") } else { line.to_owned() });
    let text = text.collect::<Vec<_>>().join("\n");

    let (mut segments, mut taken) = (Vec::new(), 0);
    for (at, _) in text.match_indices("{{") {
        let Some((inside, _)) = text[at + 2..].split_once("}}") else { break };
        let name = inside.trim();
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphabetic() || c == '_') {
            continue;
        }
        let Some(&(_, slot)) = SLOTS.iter().find(|(known, _)| *known == name) else {
            let (line, known) =
                (blank_lines + text[..at].matches('\n').count() + 1, SLOTS.map(|(known, _)| known).join(", "));
            return Err(format!("line {line}: there is no slot `{name}`; use one of {known}"));
        };
        segments.extend([Segment::Text(text[taken..at].into()), Segment::Slot(slot)]);
        taken = at + inside.len() + 4;
    }
    segments.push(Segment::Text(text[taken..].into()));
    Ok(segments)
}

/// Only the transcript's lines may start with `[n] `.
fn looks_numbered(line: &str) -> bool {
    let number = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    number.is_some_and(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_digit()))
}
