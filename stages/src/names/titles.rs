//! Words that describe a person without telling who it is.

use super::key;
use foldhash::HashSet;
use std::sync::LazyLock;

/// Whether `word` is a title, a role or a filler: something that two people can share.
pub fn is_title(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| TITLES.split_ascii_whitespace().collect());
    WORDS.contains(key(word).as_str())
}

/// Whether `name` picks out one individual: it has a capitalized word that is no title or role.
/// Scripts without case count as capitalized.
pub fn is_proper(name: &str) -> bool {
    name.split_whitespace().any(|word| {
        let first = word.chars().find(|c| c.is_alphanumeric());
        first.is_some_and(|c| c.is_alphabetic() && !c.is_lowercase()) && !is_title(word)
    })
}

/// `name` without a leading "the", "a" or "an".
pub fn without_article(name: &str) -> &str {
    match name.trim().split_once(' ') {
        Some((first, rest)) if ["the", "a", "an"].iter().any(|article| first.eq_ignore_ascii_case(article)) => rest,
        _ => name,
    }
}

const TITLES: &str = "a an the of and old young elder little big tall first second third other another unnamed unknown \
    hooded masked cloaked mysterious male female town city village gate head high royal \
    lord lady sir dame madam madame miss mr mrs ms mister master mistress king queen prince princess emperor empress \
    duke duchess baron baroness count countess mayor chief chieftain governor chancellor magistrate judge sheriff \
    captain general commander lieutenant sergeant corporal admiral warden constable officer leader boss \
    doctor dr professor archmage priest priestess abbot abbess bishop acolyte monk father mother brother sister \
    uncle aunt auntie grandmother grandfather granny wife husband son daughter widow \
    man woman men women boy girl child kid baby figure stranger gentleman person people voice creature \
    guard guards guardsman soldier soldiers watchman sentry knight scout archer mercenary thug bandit bandits pirate \
    smuggler thief assassin spy cultist cultists prisoner servant maid butler messenger courier driver sailor \
    innkeeper barkeep barkeeper bartender barmaid waitress waiter cook baker butcher smith blacksmith merchant trader \
    vendor shopkeeper shopkeep clerk owner proprietor keeper farmer fisherman ferryman hunter miner beggar noble \
    villager patron customer traveler traveller healer apothecary alchemist librarian scholar scribe harbormaster \
    harbourmaster quartermaster stablehand wizard witch mage sorcerer warlock cleric druid paladin bard ranger rogue \
    human elf elven dwarf dwarven halfling gnome orc halforc halfelf tiefling dragonborn goblin goblins hobgoblin kobold \
    kobolds gnoll gnolls ogre troll giant dragon demon devil ghost skeleton skeletons zombie zombies wolf wolves spider";
