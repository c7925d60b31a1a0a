//! One `[[fix]]` of `corrections.toml`, as it is written.

use serde::{Deserialize, Serialize};
use stages::{
    dnd::{
        corrections::{Act, Anchor, Becomes, ByName, Called, Cites, Correction, Edit, Held, Passage, Target},
        lane::JsonFields,
    },
    document::UnitId,
    names::one_line,
};
use std::fmt;
use store::Digest;

/// Exactly one of the first nine keys says what it does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<String>,
    /// The lane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge: Option<String>,
    /// An id, or a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hide: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rename: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spelling: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dismiss: Option<String>,
    /// Right names to listen for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heard: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<String>,
    /// The names under which a hidden NPC or item is hidden in every session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub everywhere: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<String>,
    /// The names that the extractor gave the subject's records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extracted: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into_extracted: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<JsonFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cites: Option<Passage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// The lines that a hide covered when it was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Held>,
    /// Never in the file, where an inserted line would make them cite something else.
    #[serde(skip)]
    pub units: Vec<[UnitId; 2]>,
}

const ID_DIGITS: usize = 12;
const KEY_DIGITS: usize = 16;

impl Entry {
    /// Its verb, and the id, lane or name after it.
    pub fn head(&self) -> (&'static str, &str) {
        self.heads().next().unwrap_or_default()
    }

    /// Names it in the manifest, wherever in the file it stands.
    pub fn key(&self) -> String {
        let written = serde_json::to_vec(self).expect("an entry's keys are strings");
        Digest::of(&written).to_string()[..KEY_DIGITS].to_owned()
    }

    /// The key at fault, what is wrong with it, and the remedy.
    pub fn check(&self) -> Result<(), (&'static str, String, &'static str)> {
        let (verb, object) = self.head();
        match self.heads().nth(1) {
            _ if verb.is_empty() => {
                return Err((
                    "",
                    "this fix does nothing".into(),
                    "give it `spelling`, `rename`, `merge`, `reject`, `set`, `add` or `hide`",
                ));
            }
            Some((other, _)) => {
                return Err((
                    other,
                    format!("one fix has both `{verb}` and `{other}`"),
                    "start each with a line `[[fix]]`",
                ));
            }
            None => {}
        }
        let (has_id, is_by_name, has_heard) =
            (self.target().is_some(), self.is_by_name(), ["spelling", "dismiss"].contains(&verb));
        let (is_edit, is_about_words) = (["set", "add"].contains(&verb), self.is_about_words());
        // Each key: whether it is there, whether it may be, and whether it must.
        let keys = [
            ("into", self.into.is_some(), verb == "merge", verb == "merge"),
            ("to", self.to.is_some(), verb == "rename", verb == "rename"),
            ("heard", self.heard.as_ref().is_some_and(|heard| !heard.is_empty()), has_heard, has_heard),
            ("extracted", self.extracted.is_some(), is_by_name, false),
            ("into_extracted", self.into_extracted.is_some(), verb == "merge", false),
            ("everywhere", self.everywhere.is_some(), verb == "hide", false),
            ("lines", self.lines.is_some(), verb == "hide", false),
            ("session", self.session.is_some(), !is_about_words, verb == "add" || self.anchor.is_some()),
            ("lane", self.lane.is_some(), verb != "add" && !is_about_words, self.anchor.is_some()),
            ("fields", self.fields.is_some(), is_edit, verb == "add"),
            ("cites", self.cites.is_some() || !self.units.is_empty(), is_edit || is_by_name, verb == "add"),
            ("anchor", self.anchor.is_some(), has_id, false),
        ];
        for (key, is_there, may_be, must_be) in keys {
            if is_there && !may_be {
                return Err((key, format!("`{key}` does not go with this `{verb}`"), "remove it"));
            } else if must_be && !is_there {
                let remedy = if key == "cites" { "add `cites.quote = \"words of the line\"`" } else { "add it" };
                return Err((verb, format!("this `{verb}` needs `{key}`"), remedy));
            }
        }
        let mut words = self.heard.iter().chain(&self.names).flatten().chain(&self.spelling);
        if verb == "set" && !has_id {
            Err((verb, format!("{object:?} is not a record's id"), "copy the 12 characters of a record's `id`"))
        } else if object.is_empty() || self.new_name().is_some_and(|name| name.trim().is_empty()) {
            Err((verb, "a name is blank".into(), "fill it in"))
        } else if let Some(words) = words.find(|words| !words.contains(char::is_alphanumeric)) {
            Err((verb, format!("{words:?} has no letters"), "give the words as the transcript has them"))
        } else {
            Ok(())
        }
    }

    /// As [`Self::check`], for an entry that is not in the file yet.
    pub fn require_valid(&self) -> crate::Result<()> {
        self.check().map_err(|(_, message, remedy)| crate::Error::usage(message).hinting(remedy))
    }

    pub fn lane_meant(&self) -> Option<&String> {
        self.add.as_ref().or(self.lane.as_ref())
    }

    /// The id of the record that it is about.
    pub fn target(&self) -> Option<String> {
        let (verb, id) = self.head();
        let is_id = id.len() == ID_DIGITS && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        (is_id && ["reject", "set", "hide"].contains(&verb)).then(|| id.to_ascii_lowercase())
    }

    /// Whether it is about spellings, and so about no record in particular.
    pub fn is_about_words(&self) -> bool {
        ["spelling", "dismiss", "names"].contains(&self.head().0)
    }

    /// The name that it gives its subject.
    pub fn new_name(&self) -> Option<&String> {
        self.to.as_ref().or(self.into.as_ref())
    }

    /// The names by which it knows the subject that it renames, merges or rejects.
    pub fn own_names(&self) -> impl Iterator<Item = &String> {
        let given = [&self.rename, &self.merge, &self.reject].into_iter().flatten().filter(|_| self.is_by_name());
        given.chain(self.extracted.iter().flatten())
    }

    /// The extracted names of the subject that has its new name.
    pub fn names_kept(&self) -> impl Iterator<Item = &String> {
        self.into_extracted.as_ref().or(self.extracted.as_ref()).into_iter().flatten()
    }

    /// Every name that it has for a subject.
    pub fn subject_names(&self) -> impl Iterator<Item = &String> {
        self.own_names().chain(self.names_kept()).chain(self.new_name())
    }

    /// The ids and names by which a user may ask to undo it.
    pub fn objects(&self) -> impl Iterator<Item = &str> {
        let others = self.everywhere.iter().chain(&self.heard).flatten().chain(&self.to).map(String::as_str);
        Some(self.head().1).filter(|_| self.add.is_none()).into_iter().chain(others)
    }

    /// What the pipeline is to do to records: at most one thing, or two for a record that is also hidden everywhere.
    pub fn corrections(&self, is_trial: bool) -> impl Iterator<Item = Correction> {
        let (verb, object) = self.head();
        let target = self.target().map(|id| Target { id, anchor: self.anchor.clone() });
        let units = (!self.units.is_empty()).then(|| Cites::Units(self.units.clone()));
        let mut edit = Edit {
            fields: self.fields.clone().unwrap_or_default(),
            cites: self.cites.clone().map(Cites::Passage).or(units),
        };
        // An added record's id must not depend on the order in which its fields were given.
        edit.fields.sort_keys();
        let called = |name: &str, extracted: &Option<_>| Called {
            name: one_line(name),
            extracted: extracted.clone().unwrap_or_default(),
        };
        let by_name =
            |becomes| Act::ByName(ByName { subject: called(object, &self.extracted), becomes }, self.cites.clone());
        let new_name = self.new_name().map(|name| one_line(name)).unwrap_or_default();
        let act = match (verb, target) {
            ("reject", Some(target)) => Act::Reject(target),
            ("set", Some(target)) => Act::Set(target, edit),
            (_, Some(target)) => Act::Hide(target),
            ("add", None) => Act::Add(edit),
            ("reject", None) => by_name(Becomes::Rejected),
            ("rename", None) => by_name(Becomes::Renamed(new_name)),
            ("merge", None) => by_name(Becomes::Merged(called(&new_name, &self.into_extracted))),
            (_, None) => Act::HideNamed(vec![object.to_owned()]),
        };
        let lane = self.lane_meant().cloned();
        let own = Correction { key: self.key(), session: self.session.clone(), is_orphan: false, lane, act, is_trial };
        let wide = self.everywhere.clone().map(|names| Correction {
            session: None,
            act: Act::HideNamed(names),
            ..own.clone()
        });
        Some(own).filter(|_| !self.is_about_words()).into_iter().chain(wide)
    }

    fn heads(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Self { reject, set, add, merge, hide, rename, spelling, dismiss, names, .. } = self;
        let verbs = ["reject", "set", "add", "merge", "hide", "rename", "spelling", "dismiss", "names"].into_iter();
        let objects = [reject, set, add, merge, hide, rename, spelling, dismiss].map(Option::as_ref);
        let objects = objects.into_iter().chain([names.iter().flatten().next()]);
        verbs.zip(objects).filter_map(|(verb, object)| Some((verb, object?.trim())))
    }

    fn is_by_name(&self) -> bool {
        ["reject", "rename", "merge"].contains(&self.head().0) && self.target().is_none()
    }
}

/// Much as it was given to `notarius fix`, with what it is anchored to.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, object) = self.head();
        write!(f, "{verb} {object}")?;
        let mut more = self.names.iter().map(|names| names.len() - 1).filter(|&more| more > 0);
        more.try_for_each(|more| write!(f, " and {more} more"))?;
        self.heard.iter().try_for_each(|heard| write!(f, " for {}", heard.join(", ")))?;
        self.to.iter().try_for_each(|to| write!(f, " to {to}"))?;
        self.into.iter().try_for_each(|into| write!(f, " into {into}"))?;
        self.fields.iter().flatten().try_for_each(|(field, value)| write!(f, " {field}={value}"))?;
        self.session.iter().try_for_each(|session| write!(f, " in {session}"))?;
        self.lane.iter().filter(|_| self.anchor.is_some()).try_for_each(|lane| write!(f, "/{lane}"))?;
        let identity = self.anchor.iter().map(|anchor| anchor.identity.iter().filter(|part| !part.is_empty()));
        let identity: Vec<_> = identity.flatten().map(String::as_str).collect();
        if !identity.is_empty() {
            write!(f, " ({})", identity.join(", "))?;
        }
        self.everywhere.iter().try_for_each(|_| {
            f.write_str(if self.session.is_some() { " and in every other session" } else { " in every session" })
        })
    }
}
