//! One `[[fix]]` of `corrections.toml`, as it is written.

use serde::{Deserialize, Serialize};
use stages::{
    dnd::{
        corrections::{Act, Anchor, Cites, Correction, Edit, Passage, Target},
        lane::JsonFields,
        link::Merge,
    },
    document::UnitId,
    names::one_line,
};
use std::fmt;
use store::Digest;

/// Exactly one of the first five keys says what it does.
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
    pub into: Option<String>,
    /// The names under which a hidden NPC or item is hidden in every session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub everywhere: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<JsonFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cites: Option<Passage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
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
                return Err(("", "this fix does nothing".into(), "give it `reject`, `set`, `add`, `merge` or `hide`"));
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
        let has_id = self.target().is_some();
        // Each key: whether it is there, whether it may be, and whether it must.
        let keys = [
            ("into", self.into.is_some(), verb == "merge", verb == "merge"),
            ("everywhere", self.everywhere.is_some(), verb == "hide", false),
            ("session", self.session.is_some(), true, verb == "add" || self.anchor.is_some()),
            ("lane", self.lane.is_some(), verb != "add", self.anchor.is_some()),
            ("fields", self.fields.is_some(), ["set", "add"].contains(&verb), verb == "add"),
            ("cites", self.cites.is_some() || !self.units.is_empty(), ["set", "add"].contains(&verb), verb == "add"),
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
        if ["reject", "set"].contains(&verb) && !has_id {
            Err((verb, format!("{object:?} is not a record's id"), "copy the 12 characters of a record's `id`"))
        } else if object.is_empty() || self.into.as_ref().is_some_and(|into| into.trim().is_empty()) {
            Err((verb, "a name is blank".into(), "fill it in"))
        } else {
            Ok(())
        }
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

    /// What the pipeline is to do: one thing, or two for a record that is also hidden everywhere.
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
        let act = match (verb, target) {
            ("reject", Some(target)) => Act::Reject(target),
            ("set", Some(target)) => Act::Set(target, edit),
            (_, Some(target)) => Act::Hide(target),
            ("add", None) => Act::Add(edit),
            ("merge", None) => {
                Act::Merge(Merge { name: one_line(object), into: one_line(self.into.as_deref().unwrap_or_default()) })
            }
            (_, None) => Act::HideNamed(vec![object.to_owned()]),
        };
        let lane = self.lane_meant().cloned();
        let own = Correction { key: self.key(), session: self.session.clone(), lane, act, is_trial };
        let wide = self.everywhere.clone().map(|names| Correction {
            session: None,
            act: Act::HideNamed(names),
            ..own.clone()
        });
        [own].into_iter().chain(wide)
    }

    fn heads(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let verbs = ["reject", "set", "add", "merge", "hide"].into_iter();
        let objects = [&self.reject, &self.set, &self.add, &self.merge, &self.hide];
        verbs.zip(objects).filter_map(|(verb, object)| Some((verb, object.as_deref()?.trim())))
    }
}

/// Much as it was given to `notarius fix`, with what it is anchored to.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, object) = self.head();
        write!(f, "{verb} {object}")?;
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
