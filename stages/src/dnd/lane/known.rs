//! What validators and normalizers may check a name against.

use super::Holds;
use crate::{
    dnd::reference::{Catalog, PARTY, Table},
    evidence::Cited,
    names::{Entry, Folded, Names, bare_key, is_title, key, without_article},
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
    /// The registry's entry for `name` or a variant: an alias, a glossary spelling, a misspelling, or
    /// a part that only one name has.
    pub fn registered(&self, name: &str) -> Option<&'a Entry> {
        let Self { registry, glossary, .. } = *self;
        let guess = || registry.nearest(name).or_else(|| registry.only(|entry| is_short_for(name, &entry.name)));
        // Two entries of the glossary are two people, however alike they sound.
        let is_another = |entry: &Entry| glossary.exact(name).is_some() && glossary.exact(&entry.name).is_some();
        registry
            .exact(name)
            .or_else(|| registry.exact(&glossary.nearest(name)?.name))
            .or_else(|| guess().filter(|entry| !is_another(entry)))
    }

    /// The catalog's name for `spell`.
    pub fn spell(&self, spell: &str) -> Option<&'a str> {
        self.catalog?.find(spell).map(|entry| entry.name.as_str())
    }

    /// The party member that `name` means, whether it names the character or the player.
    pub fn member(&self, name: &str) -> Option<&'a str> {
        if name == PARTY {
            return None;
        }
        let characters = self.table.characters();
        let named = |entry: &'a Entry| entry.name.as_str();
        characters.exact(name).map(named).or_else(|| self.table.character_of(name)).or_else(|| {
            // A name that is known as someone else's is no misspelling.
            let taken = self.registry.exact(name).or(self.glossary.exact(name));
            taken.map_or_else(|| characters.nearest(name), |entry| characters.exact(&entry.name)).map(named)
        })
    }

    /// `name` in quotes, if `cited` holds neither it, nor an alias, nor what the references call its bearer.
    pub fn missing_name(&self, cited: &Cited, name: &str, aliases: &[impl AsRef<str>]) -> Option<String> {
        let text = cited.folded();
        let holds = |spelling: &str| {
            let bare = without_article(spelling);
            // Any word may take the plural, as in "potions of healing".
            let ends = bare.match_indices(' ').map(|(at, _)| at).chain([bare.len()]);
            text.holds(bare) || ends.map(|at| format!("{}s{}", &bare[..at], &bare[at..])).any(|form| text.holds(&form))
        };
        let by_reference = || {
            let entries = [self.table.characters().exact(name), self.registered(name), self.glossary.nearest(name)];
            entries.into_iter().flatten().flat_map(Entry::spellings).any(holds)
        };
        let spoke = || cited.speakers().any(|speaker| key(speaker) == key(name));
        // No one says "the second gate guard" in those very words.
        let described =
            || name.rsplit_once(' ').is_some_and(|(_, noun)| noun.starts_with(char::is_lowercase) && holds(noun));
        (!(holds(name)
            || described()
            || aliases.iter().any(|alias| holds(alias.as_ref()))
            || by_reference()
            || spoke()))
        .then(|| format!("{name:?}"))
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
    pub(in crate::dnd) fn new(known: Known<'a>, near_misses: bool) -> Self {
        Self { known, near_misses, renamed: Vec::new() }
    }

    pub fn set(&mut self, name: &mut String, canonical: Option<&str>) {
        if let Some(canonical) = canonical.filter(|canonical| canonical != name) {
            self.renamed.push((std::mem::replace(name, canonical.to_owned()), canonical.to_owned()));
        }
    }

    /// Gives `name` the canonical form for what its field holds.
    pub fn canonicalize(&mut self, holds: Holds, name: &mut String) {
        let known = self.known;
        match holds {
            Holds::OwnName => self.by_glossary(name),
            Holds::Subject(_) => self.set(name, known.registered(name).map(|entry| entry.name.as_str())),
            Holds::Creature | Holds::AnyName => self.creature(name),
            Holds::Member => self.set(name, known.member(name)),
            Holds::Spell => self.set(name, known.spell(name)),
            Holds::Aliases | Holds::Text | Holds::Value => {}
        }
    }

    /// For anyone who acts or is acted on. "Second bandit" is no one's variant, and stays.
    pub fn creature(&mut self, name: &mut String) {
        let Known { table, glossary, registry, .. } = self.known;
        let lists = [table.characters(), registry, glossary];
        let exact = lists.iter().find_map(|list| list.exact(name)).map(|entry| entry.name.as_str());
        let canonical = exact.or_else(|| table.character_of(name)).or_else(|| {
            let mut near = lists.iter().filter_map(|list| list.nearest(name)).map(|entry| entry.name.as_str());
            near.next().filter(|first| self.near_misses && near.all(|other| bare_key(other) == bare_key(first)))
        });
        self.set(name, canonical);
    }

    pub fn by_glossary(&mut self, name: &mut String) {
        let glossary = self.known.glossary;
        let entry = if self.near_misses { glossary.nearest(name) } else { glossary.exact(name) };
        self.set(name, entry.map(|entry| entry.name.as_str()));
    }
}

/// Whether `part` is words of `name` that stand for it: "Oda" in "Oda Fenwright", but not in "Oda's
/// brother" or "brother of Oda".
fn is_short_for(part: &str, name: &str) -> bool {
    let name = Folded::new(name);
    let owned = name.as_str().rsplit(" 's ").next().unwrap_or_default();
    let head = owned.split(" of ").next().unwrap_or_default();
    Folded::new(head).holds(without_article(part)) && !part.split_whitespace().all(is_title)
}
