//! Who sits at the table in one session.

use super::is_joint;
use crate::names::{Entry, Names, bare_key, is_title, key};
use serde::Serialize;
use std::collections::HashSet;

/// In an order that does not depend on the order of the settings.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Table {
    gms: Vec<String>,
    party: Vec<Member>,
    guests: Vec<String>,
    #[serde(skip)]
    characters: Names,
    /// Each of `characters` as a list of its own, which is much quicker to look for.
    #[serde(skip)]
    each_character: Vec<Names>,
}

/// A player character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Member {
    pub character: String,
    pub aliases: Vec<String>,
    /// The speaker who plays it, if the transcript has speakers.
    pub player: Option<String>,
}

/// The holder of what is held jointly, or by an unknown member.
pub const PARTY: &str = "party";

/// Labels that mean the game master whatever the settings say.
const GM_LABELS: [&str; 6] = ["gm", "dm", "gamemaster", "dungeonmaster", "narrator", "storyteller"];

impl Table {
    pub fn new(mut gms: Vec<String>, mut party: Vec<Member>, mut guests: Vec<String>) -> Self {
        party.iter_mut().for_each(|member| member.aliases.sort());
        party.sort();
        for people in [&mut gms, &mut guests] {
            people.sort();
            people.dedup();
        }
        let characters = party.iter().map(|member| {
            // Tables say "Oda" for "Oda Fenwright".
            let first_name = member.character.split_whitespace().find(|word| !is_title(word));
            Entry::new(&member.character, member.aliases.iter().map(String::as_str).chain(first_name))
        });
        let characters: Names = characters.collect();
        let each_character = characters.entries().iter().map(|entry| Names::from_iter([entry.clone()])).collect();
        Self { characters, each_character, gms, party, guests }
    }

    pub fn gms(&self) -> &[String] {
        &self.gms
    }

    pub fn party(&self) -> &[Member] {
        &self.party
    }

    /// People at the table who play no member of the party.
    pub fn guests(&self) -> &[String] {
        &self.guests
    }

    /// The party's characters, with all that they are called.
    pub fn characters(&self) -> &Names {
        &self.characters
    }

    /// The one entry of [`Self::characters`] that has this name, as a list.
    pub fn character_alone(&self, name: &str) -> Option<&Names> {
        self.each_character.iter().find(|alone| alone.entries()[0].name == name)
    }

    pub fn is_gm(&self, speaker: &str) -> bool {
        let speaker = key(speaker);
        GM_LABELS.contains(&speaker.as_str()) || self.gms.iter().any(|gm| key(gm) == speaker)
    }

    /// The character that `speaker` speaks for: the one that they play, or whose name is their label.
    pub fn character_of(&self, speaker: &str) -> Option<&str> {
        let mut played = self.played_by(speaker);
        match (played.next(), played.next()) {
            (Some(member), None) => Some(&member.character),
            _ => self.characters.exact(speaker).map(|entry| entry.name.as_str()),
        }
    }

    /// Every character that `speaker` plays in this session.
    pub fn played_by(&self, speaker: &str) -> impl Iterator<Item = &Member> + use<'_> {
        let speaker = key(speaker);
        self.party.iter().filter(move |member| member.player.as_deref().is_some_and(|player| key(player) == speaker))
    }

    /// Whether a speaker's label names only people at the table, as "Ada and Bo" or "ALL" may.
    pub fn knows_label(&self, label: &str) -> bool {
        self.seats(label) || is_joint(label, |person| self.seats(person))
    }

    /// Those of a session's `labels` that map to no one, less those that only join others, as "Ada and Bo" does.
    pub fn strangers<'a>(&self, mut labels: Vec<&'a str>) -> Vec<&'a str> {
        labels.retain(|label| !self.knows_label(label));
        let keys: HashSet<_> = labels.iter().map(|label| key(label)).collect();
        labels.retain(|label| !is_joint(label, |person| keys.contains(&key(person)) || self.seats(person)));
        labels
    }

    /// Whether `name` is a player character or a person at the table.
    pub fn seats(&self, name: &str) -> bool {
        self.is_gm(name)
            || GM_LABELS.contains(&bare_key(name).as_str())
            || self.characters.exact(name).is_some()
            || self.played_by(name).next().is_some()
            || self.guests.iter().any(|guest| key(guest) == key(name))
    }
}
