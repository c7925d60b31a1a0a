//! A chunk as a model reads it. Speakers appear as their characters, and only the people who speak or are named are
//! listed, in words that do not depend on how the settings spell a label. So a change to the party asks again only
//! about the chunks that it concerns.

use super::{Table, briefing::bullets, glossary};
use crate::{
    chunk::Excerpt,
    names::{Entry, Folded, Names, is_title, one_line, without_article},
};
use foldhash::{HashMap, HashSet};
use std::collections::{BTreeMap, BTreeSet};

/// Who appears in some chunks.
#[derive(Debug, Default)]
pub struct People {
    /// Each character, with the aliases that are said.
    characters: BTreeMap<String, BTreeSet<String>>,
    /// A line for each person whose own name is said.
    named: BTreeSet<String>,
}

/// A shorter name is too often something else.
const SHORTEST_NAME: usize = 3;

/// `[n] SPEAKER: text`, one line each.
pub fn script(excerpt: &Excerpt, table: &Table) -> String {
    let labels: HashMap<_, _> = speakers(excerpt).into_iter().map(|it| (it, label(it, table))).collect();
    excerpt.numbered_with(|speaker| &labels[speaker])
}

impl People {
    pub fn of(excerpt: &Excerpt, table: &Table) -> Self {
        let speakers = speakers(excerpt);
        let speaking: Vec<_> = speakers.iter().flat_map(|speaker| characters_of(speaker, table)).collect();
        // A label such as "Ada and Bo" names people too.
        let strangers = speakers.iter().copied().filter(|speaker| !table.seats(speaker));
        let strangers = Folded::passages(Vec::from_iter(strangers).into_iter());
        let is_said = |name: &str| [excerpt.folded(), &strangers].iter().any(|text| text.holds(without_article(name)));
        let said_name = |person: &str| {
            let name = Folded::new(person).tokens().find(|word| !is_title(word))?.to_uppercase();
            (name.len() >= SHORTEST_NAME && is_said(&name)).then_some(name)
        };

        let is_mentioned = |character: &Names| !glossary::mentioned(character, excerpt).is_empty();
        let mut people = Self::default();
        for member in table.party() {
            let player = member.player.as_deref().filter(|player| table.characters().exact(player).is_none());
            let player = player.and_then(said_name).map(|name| format!("{name} plays {}", member.character));
            if player.is_some()
                || speaking.contains(&&*member.character)
                || table.character_alone(&member.character).is_some_and(is_mentioned)
            {
                let aliases = member.aliases.iter().filter(|alias| is_said(alias)).cloned();
                people.characters.entry(member.character.clone()).or_default().extend(aliases);
            }
            people.named.extend(player);
        }
        let gms = table.gms().iter().filter_map(|gm| Some(format!("{} is the game master", said_name(gm)?)));
        let guests = table.guests().iter().filter_map(|guest| Some(format!("{} is a guest", said_name(guest)?)));
        people.named.extend(gms.chain(guests));
        people
    }

    pub fn add(&mut self, other: &Self) {
        for (character, aliases) in &other.characters {
            self.characters.entry(character.clone()).or_default().extend(aliases.iter().cloned());
        }
        self.named.extend(other.named.iter().cloned());
    }

    /// The text of a prompt's `table` slot.
    pub fn listed(&self) -> String {
        let characters = self.characters.iter().map(|(character, aliases)| Entry::new(character, aliases).described());
        let characters = characters.map(|character| format!("{character} is a player character"));
        bullets(characters.chain(self.named.iter().cloned()))
    }
}

fn speakers(excerpt: &Excerpt) -> HashSet<&str> {
    excerpt.speakers().collect()
}

fn label(speaker: &str, table: &Table) -> String {
    match (table.is_gm(speaker), characters_of(speaker, table)) {
        (true, _) => "GM".to_owned(),
        (false, characters) if !characters.is_empty() => one_line(&characters.join(" / ")),
        _ => Some(one_line(Folded::new(speaker).as_str()).to_uppercase())
            .filter(|it| !it.is_empty())
            .unwrap_or(speaker.into()),
    }
}

fn characters_of<'a>(speaker: &str, table: &'a Table) -> Vec<&'a str> {
    let played = || table.played_by(speaker).map(|member| member.character.as_str()).collect();
    table.character_of(speaker).map_or_else(played, |character| vec![character])
}
