//! The entries of `corrections.toml` that say what a fix asks for.

use super::{Fix, Within, by_name::ByName, fixing::Fixing, hiding, records, subjects::Subjects};
use crate::{
    Error, Result,
    campaign::{Corrections, Entry},
};
use stages::{
    dnd::{lane::JsonFields, spellings::Spelling},
    names::{Names, key, one_line},
};

impl Fixing<'_> {
    /// The entries for a fix of subjects or records, and the record that it is about.
    pub fn entries(&self, fix: &Fix, corrections: &Corrections) -> Result<(Vec<Entry>, Option<String>)> {
        let (campaign, run) = (self.campaign, self.last()?);
        let subjects = Subjects::of(run, campaign.settings.glossary.iter().cloned().collect())?;
        let within = match fix {
            Fix::Rename { within, .. } | Fix::Merge { within, .. } | Fix::Reject { within, .. } => within,
            _ => &Within::ItsOwn,
        };
        if let Within::Session(id) = within {
            records::check_place(&run.manifest, id, None)?;
        }
        let by_name = ByName { subjects: &subjects, corrections, party: campaign.settings.characters(), within };
        let mut record = None;
        let mut of_record = |entry: Entry, only_here| {
            let (entry, id) = self.anchored(entry, only_here, &run.manifest, &subjects)?;
            record = id;
            Ok(entry)
        };
        let edit = |fields: &JsonFields, units: &Vec<_>| Entry {
            fields: (!fields.is_empty()).then(|| fields.clone()),
            units: units.clone(),
            ..Entry::default()
        };
        let entries = match fix {
            Fix::Rename { name, to, .. } => vec![by_name.rename(name, to)?],
            Fix::Merge { names, into, .. } => by_name.merge(names, into)?,
            Fix::MergePairs(pairs) => by_name.merge_pairs(pairs)?,
            Fix::Reject { what, .. } => {
                let one = |given: &String| {
                    let entry = Entry { reject: Some(given.clone()), ..Entry::default() };
                    match entry.target().is_some_and(|id| subjects.all().all(|it| it.subject.id != id)) {
                        true => of_record(entry, true),
                        false => by_name.reject(given),
                    }
                };
                what.iter().map(one).collect::<Result<_>>()?
            }
            Fix::Set { id, fields, units } => {
                vec![of_record(Entry { set: Some(records::only_record(&subjects, id)?), ..edit(fields, units) }, true)?]
            }
            Fix::Add { session, lane, fields, units } => {
                vec![of_record(
                    Entry { add: Some(lane.clone()), session: Some(session.clone()), ..edit(fields, units) },
                    true,
                )?]
            }
            Fix::Hide { what, only_here } => {
                let entry = of_record(records::hiding(&subjects, what, *only_here)?, *only_here)?;
                vec![Entry { lines: hiding::lines_covered(&entry, run, &subjects)?, ..entry }]
            }
            Fix::Spellings(_) | Fix::Dismiss(_) | Fix::Undo(_) | Fix::Unhide(_) => Vec::new(),
        };
        entries.iter().try_for_each(Entry::require_valid)?;
        Ok((entries, record))
    }
}

/// The entries for a fix that needs no records, less what the corrections already say.
pub fn about_words(fix: &Fix, corrections: &Corrections, party: &Names) -> Result<Vec<Entry>> {
    let lines = |texts: &[String]| Vec::from_iter(texts.iter().map(|text| one_line(text)));
    let of = |Spelling { name, heard }: &Spelling| {
        (Some(one_line(name)), Entry { heard: Some(lines(heard)), ..Entry::default() })
    };
    let mut entries = match fix {
        Fix::Spellings(all) => {
            let (alone, spelt): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.heard.is_empty());
            let names = Some(Vec::from_iter(alone.iter().map(|it| one_line(&it.name)))).filter(|it| !it.is_empty());
            let spelt = spelt.into_iter().map(of).map(|(spelling, entry)| Entry { spelling, ..entry });
            spelt.chain(names.map(|names| Entry { names: Some(names), ..Entry::default() })).collect()
        }
        Fix::Dismiss(all) => all.iter().map(of).map(|(dismiss, entry)| Entry { dismiss, ..entry }).collect(),
        _ => Vec::new(),
    };
    entries.iter().try_for_each(Entry::require_valid)?;
    for Entry { spelling, heard, .. } in &entries {
        let is_character = |words: &&String| party.entries().iter().any(|it| key(&it.name) == key(words));
        let mut respelt =
            heard.iter().flatten().filter(|words| spelling.as_ref().is_some_and(|name| key(name) != key(words)));
        if let Some(character) = respelt.find(is_character) {
            return Err(Error::usage(format!("{character} is a player character's name, and so is taken to be right"))
                .hinting("if it is not, correct it under [[party]] in notarius.toml first"));
        }
    }
    entries.retain_mut(|entry| corrections.keep_news(entry));
    Ok(entries)
}
