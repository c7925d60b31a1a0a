//! What validators and normalizers may check a name against.

use super::Fault;
use crate::{
    dnd::{reference::Table, spells::Catalog},
    evidence::Cited,
    names::{Entry, Folded, Names, is_title, key, without_article},
};

/// The references of one session, whole. Those that a lane has no use for are empty.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a> {
    pub table: &'a Table,
    pub glossary: &'a Names,
    pub registry: &'a Names,
    pub catalog: Option<&'a Catalog>,
}

impl<'a> Known<'a> {
    /// The registry's entry for `name` or a variant: an alias, a glossary spelling, a plural, a
    /// misspelling, or a part that only one name has.
    pub fn registered(&self, name: &str) -> Option<&'a Entry> {
        let registry = self.registry;
        registry
            .exact(name)
            .or_else(|| registry.exact(&self.glossary.nearest(name)?.name))
            .or_else(|| registry.only(|entry| entry.spellings().any(|spelling| singular(spelling) == singular(name))))
            .or_else(|| registry.nearest(name))
            .or_else(|| {
                let telling = name.split_whitespace().any(|word| !is_title(word));
                registry.only(|entry| telling && Folded::new(&entry.name).holds(without_article(name)))
            })
    }

    /// The party member that `name` means, whether it names the character or the player.
    pub fn member(&self, name: &str) -> Option<&'a str> {
        let characters = self.table.characters();
        let named = |entry: &'a Entry| entry.name.as_str();
        characters.exact(name).map(named).or_else(|| self.table.character_of(name)).or_else(|| {
            // A name that is known as someone else's is no misspelling.
            let taken = self.registry.exact(name).or(self.glossary.exact(name));
            taken.map_or_else(|| characters.nearest(name), |entry| characters.exact(&entry.name)).map(named)
        })
    }

    /// `name` in quotes, if `cited` holds neither it, nor an alias, nor what the references call its bearer.
    pub fn missing_name(&self, cited: &Cited, name: &str, aliases: &[String]) -> Option<String> {
        let text = cited.folded();
        let holds =
            |spelling: &str| [without_article(spelling), &format!("{spelling}s")].iter().any(|form| text.holds(form));
        let by_reference = || {
            let entries = [self.table.characters().exact(name), self.registered(name), self.glossary.nearest(name)];
            entries.into_iter().flatten().flat_map(Entry::spellings).any(holds)
        };
        let spoke = || cited.speakers().any(|speaker| key(speaker) == key(name));
        (!(holds(name) || aliases.iter().any(|alias| holds(alias)) || by_reference() || spoke()))
            .then(|| format!("{name:?}"))
    }

    /// Faults a `name` that is not in the registry, which lists what `lane` found.
    pub fn check_registered(&self, name: &str, reason: &'static str, lane: &str) -> Result<(), Fault> {
        let fault = || Fault::new(reason, format!("{name:?} is not among this session's {lane}"));
        self.registered(name).map(drop).ok_or_else(fault)
    }
}

/// Replaces names by their canonical forms, and remembers which it changed.
#[derive(Debug)]
pub struct Renamer<'a> {
    pub known: Known<'a>,
    near_misses: bool,
    pub(super) renamed: Vec<(String, String)>,
}

impl<'a> Renamer<'a> {
    pub(super) fn new(known: Known<'a>, near_misses: bool) -> Self {
        Self { known, near_misses, renamed: Vec::new() }
    }

    pub fn set(&mut self, name: &mut String, canonical: Option<&str>) {
        if let Some(canonical) = canonical.filter(|canonical| canonical != name) {
            self.renamed.push((std::mem::replace(name, canonical.to_owned()), canonical.to_owned()));
        }
    }

    /// Takes back the last change, which was to `name`.
    pub fn undo(&mut self, name: &mut String) {
        if let Some((was, _)) = self.renamed.pop() {
            *name = was;
        }
    }

    /// For anyone who acts or is acted on. "Second gnoll" is no one's variant, and stays.
    pub fn creature(&mut self, name: &mut String) {
        let Known { table, glossary, registry, .. } = self.known;
        let lists = [table.characters(), registry, glossary];
        let exact = lists.iter().find_map(|list| list.exact(name)).map(|entry| entry.name.as_str());
        let canonical = exact.or_else(|| table.character_of(name)).or_else(|| {
            let mut near = lists.iter().filter_map(|list| list.nearest(name)).map(|entry| entry.name.as_str());
            near.next().filter(|first| self.near_misses && near.all(|other| key(other) == key(first)))
        });
        self.set(name, canonical);
    }

    pub fn by_glossary(&mut self, name: &mut String) {
        let glossary = self.known.glossary;
        let entry = if self.near_misses { glossary.nearest(name) } else { glossary.exact(name) };
        self.set(name, entry.map(|entry| entry.name.as_str()));
    }

    pub fn by_registry(&mut self, name: &mut String) {
        self.set(name, self.known.registered(name).map(|entry| entry.name.as_str()));
    }
}

/// A key that "Potions of Healing" shares with "a potion of healing".
fn singular(name: &str) -> String {
    Folded::new(without_article(name)).tokens().map(|word| word.strip_suffix('s').unwrap_or(word)).collect()
}
