//! What a transcript alone suggests about its speakers.

use super::Table;
use crate::{
    names::{Folded, key},
    read::Reading,
};
use std::collections::BTreeMap;

/// What game masters say far more often than players do.
const GM_PHRASES: &str = "you see|you hear|you find|you notice|you take|roll initiative|roll for|roll a|roll an|\
    make a|give me a|saving throw|what do you do|your turn|you're up|she says|he says|last time|that hits";

/// Programs that post in chats or sit in calls.
const BOTS: &str = "bot notetaker avrae mee6 dyno rythm beyond20 rollem rollbot tupperbox otterpilot fireflies";

const CHORUS: [&str; 4] = ["all", "everyone", "everybody", "both"];

/// One speaker of one session.
#[derive(Debug, Default)]
pub struct Voice {
    /// As it is first spelled.
    pub label: String,
    pub units: usize,
    pub is_bot: bool,
    bytes: usize,
    gm_phrases: usize,
}

impl Voice {
    /// Whether the label itself says that this is the GM.
    pub fn is_titled(&self) -> bool {
        Table::default().is_gm(&self.label) || has_word(&self.label, "gm dm")
    }
}

/// The speakers, told apart as the settings tell them apart.
pub fn voices(reading: &Reading) -> Vec<Voice> {
    let phrases: Vec<_> = GM_PHRASES.split('|').map(Folded::new).collect();
    let mut voices = BTreeMap::new();
    for unit in &reading.units {
        let Some(label) = &unit.speaker else { continue };
        let voice = voices.entry(key(label)).or_insert_with(|| Voice {
            label: label.clone(),
            is_bot: reading.bots.contains(label) || is_named_like_a_bot(label),
            ..Voice::default()
        });
        let said = Folded::new(&unit.text);
        voice.units += 1;
        voice.bytes += unit.text.len();
        voice.gm_phrases += phrases.iter().filter(|phrase| said.as_str().contains(phrase.as_str())).count();
    }
    voices.into_values().collect()
}

/// Whoever is labelled as the GM, or else says most, and most in a GM's manner. A talkative player
/// may outdo the `usual` GM for one evening, but not twice over.
pub fn likely_gm<'a>(voices: &'a [Voice], usual: Option<&str>) -> Option<&'a Voice> {
    const BYTES_PER_PHRASE: usize = 300;
    let usual = usual.map(key);
    let people = voices.iter().filter(|voice| !voice.is_bot);
    people.max_by_key(|voice| {
        let advantage = if usual == Some(key(&voice.label)) { 2 } else { 1 };
        (voice.is_titled(), advantage * (voice.bytes + BYTES_PER_PHRASE * voice.gm_phrases))
    })
}

/// Whether a label stands for several people at once, as "ALL" and "Ada and Bo" do. Each must be a person
/// in their own right, since some services write the family name first.
pub fn is_joint(label: &str, is_person: impl Fn(&str) -> bool) -> bool {
    let joint = label.to_lowercase().replace(" and ", ",");
    let people = || joint.split([',', '&', '/', '+']).filter(|person| !person.trim().is_empty());
    let are_several = people().nth(1).is_some();
    people().all(|person| CHORUS.contains(&key(person).as_str()) || are_several && is_person(person))
}

fn is_named_like_a_bot(label: &str) -> bool {
    // "Talbot" is a person.
    has_word(label, BOTS) || label.ends_with("Bot") || key(label).starts_with("dice")
}

fn has_word(label: &str, words: &str) -> bool {
    Folded::new(label).tokens().any(|token| words.split(' ').any(|word| word == token))
}
