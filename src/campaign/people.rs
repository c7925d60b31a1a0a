//! Who is at the table in a given session, and under which speaker labels.

use super::{Order, Settings, TomlFile};
use crate::Result;
use stages::{
    dnd::reference::{Member, Speakers, Table},
    names::{Names, key, one_line},
};
use std::collections::HashMap;

impl Settings {
    pub fn people(&self, session: &str, order: Order) -> (Speakers, Table) {
        let own = self.sessions.get(session).cloned().unwrap_or_default();
        let gms = &own.gm.as_ref().unwrap_or(&self.gm).0;
        let guests: Vec<_> = self.guests.0.iter().chain(&own.guests.0).collect();
        let party: Vec<_> = self
            .party
            .iter()
            .filter(|member| order.is_between(session, member.from.as_deref(), member.until.as_deref()))
            .collect();

        let mut people = Speakers::default();
        gms.iter().chain(guests.iter().copied()).for_each(|label| people.name(label, label));
        for labels in party.iter().map(|member| &member.player.0) {
            // A player of two characters is one person, whichever label each entry lists first.
            let person = labels.iter().find_map(|label| people.person(label)).or(labels.first().map(String::as_str));
            let person = person.unwrap_or_default().to_owned();
            labels.iter().for_each(|label| people.name(label, &person));
        }

        // `gm = "kit_77"` beside `kit_77 = "Kit"` renames that person, and unseats nobody.
        let own_seats = || own.gm.iter().chain([&own.guests]).flat_map(|labels| &labels.0);
        let own_names = own.speakers.iter().filter(|(label, _)| own_seats().any(|seat| key(seat) == key(label)));
        for (label, name) in self.speakers.iter().chain(own_names) {
            people.rename(label, name);
        }

        let mut speakers = people.clone();
        for (mapped, ignored) in
            [(&self.speakers, &self.ignore), (&own.speakers, &own.ignore.clone().unwrap_or_default())]
        {
            mapped.iter().for_each(|(label, person)| speakers.name(label, people.person(person).unwrap_or(person)));
            ignored.0.iter().for_each(|label| speakers.ignore(label));
        }

        let person = |label: &String| people.person(label).unwrap_or(label).to_owned();
        let party = party.iter().map(|member| Member {
            character: one_line(&member.character),
            aliases: member.aliases.iter().map(|alias| one_line(alias)).collect(),
            player: member.player.0.first().map(person),
        });
        (
            speakers,
            Table::new(gms.iter().map(person).collect(), party.collect(), guests.into_iter().map(person).collect()),
        )
    }

    /// Every speaker label that the settings give, for any session.
    pub fn labels(&self) -> impl Iterator<Item = &String> {
        let own = self.sessions.values().flat_map(|own| own.gm.iter().chain([&own.guests]).chain(&own.ignore));
        let lists = [&self.gm, &self.guests, &self.ignore].into_iter().chain(own);
        let lists = lists.chain(self.party.iter().map(|member| &member.player));
        let mapped = self.sessions.values().flat_map(|own| &own.speakers).chain(&self.speakers);
        lists.flat_map(|labels| &labels.0).chain(mapped.flat_map(|(label, person)| [label, person]))
    }

    /// The player characters of all sessions, with all that they are called.
    pub fn characters(&self) -> Names {
        let party = self.party.iter().map(|member| Member {
            character: one_line(&member.character),
            aliases: member.aliases.clone(),
            player: None,
        });
        Table::new(Vec::new(), party.collect(), Vec::new()).characters().clone()
    }

    /// Refuses what would silently lose someone's lines, or give them to the wrong person.
    pub(super) fn check_people(&self, file: &TomlFile) -> Result<()> {
        let by_session = self.sessions.iter().map(|(id, own)| (vec!["sessions", id, "speakers"], &own.speakers));
        for (path, mapping) in [(vec!["speakers"], &self.speakers)].into_iter().chain(by_session) {
            let mut people = HashMap::new();
            for (label, person) in mapping {
                let error = |message| file.error_at(&[&path[..], &[label]].concat(), message);
                if person.trim().is_empty() {
                    return Err(error(format!("`{label}` is mapped to no name")).hinting("fill it in, or remove it"));
                }
                if people.insert(key(label), key(person)).is_some_and(|other| other != key(person)) {
                    return Err(error(format!("`{label}` is mapped to two people"))
                        .hinting("remove one; labels compare without case, spaces or punctuation"));
                }
            }
        }
        let seated = self.gm.0.iter().chain(self.party.iter().flat_map(|member| &member.player.0));
        let seated: Vec<_> = seated.map(|label| key(label)).collect();
        match self.ignore.0.iter().find(|label| seated.contains(&key(label))) {
            Some(label) => Err(file
                .error_at(&["ignore"], format!("`{label}` is ignored, and is also a GM or a player"))
                .hinting("remove the label from one of the two places")),
            None => Ok(()),
        }
    }
}
