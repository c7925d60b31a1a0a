//! Classes of words that several rules need.

use super::Cue;
use crate::chunk::{Word, WordId};
use foldhash::HashSet;
use std::sync::LazyLock;

pub static DETERMINER: Cue =
    Cue::new("a/an/the/this/that/these/those/my/your/his/her/its/our/their/another/some/each/every/both/any/no");

pub static OF: Cue = Cue::new("of");

/// What follows the name of whoever is to act, and what comes before it when they are done.
pub static TURN: Cue = Cue::new("turn/go");
pub static ENDS: Cue = Cue::new("ends/end/ending/finishes, end of");

/// Words that hold a sentence together, and so end the description of a thing.
pub static GRAMMAR: Cue = Cue::new(
    "i/i'm/i'll/i've/you/you're/he/he's/she/she's/it/it's/we/they/they're/me/him/us/them/who/what/which/that's/there/\
     there's/here/is/are/was/were/be/been/am/has/have/had/do/does/did/will/would/can/could/not/and/or/but/so/as/if/\
     then/than/when/where/while/because/of/to/in/into/on/onto/at/by/for/from/with/up/down/out/off/over/under/back/\
     through/around/about/toward/towards/behind/like/just/now/also/still/again/too/very/all/okay/yeah/yes/oh/going",
);

/// What goes before a name.
pub static RANK: Cue = Cue::new(
    "lord/lady/sir/dame/madam/madame/miss/mr/mrs/ms/mister/master/mistress/king/queen/prince/princess/emperor/\
     empress/duke/duchess/baron/baroness/count/countess/mayor/chief/governor/chancellor/magistrate/judge/sheriff/\
     captain/general/commander/lieutenant/sergeant/corporal/admiral/warden/constable/officer/doctor/dr/professor/\
     archmage/abbot/bishop/elder/father/mother/brother/sister/uncle/aunt/auntie/granny",
);

pub static KIN: Cue = Cue::nouns(
    "father mother brother sister son daughter husband wife partner uncle aunt cousin nephew niece grandfather \
     grandmother friend apprentice assistant servant bodyguard employer boss mentor",
);

/// What a person is, by trade or by birth.
pub static ROLE: Cue = Cue::nouns(
    "man woman boy girl child kid lad fellow gentleman lady figure stranger guard soldier knight scout archer \
     captain leader chief mercenary thug bandit pirate smuggler thief assassin spy cultist prisoner servant maid \
     butler jailer messenger driver sailor innkeeper landlord landlady barkeep barkeeper bartender barmaid waitress \
     cook baker smith blacksmith merchant trader shopkeeper shopkeep clerk owner proprietor keeper farmer fisherman \
     hunter miner noble healer alchemist librarian scholar mayor priest priestess acolyte monk wizard witch mage \
     sorcerer warlock cleric druid paladin bard ranger necromancer human elf dwarf halfling gnome orc tiefling \
     dragonborn goliath tabaxi firbolg",
);

pub static MONSTER: Cue = Cue::nouns(
    "aberration aboleth banshee basilisk bat bear beast beholder boar bugbear bulette centaur centipede chimera \
     construct crab creature crocodile cube cyclops demon devil dog dragon drake drow dryad duergar eagle elemental \
     ettin fiend frog gargoyle ghast ghost ghoul giant gnoll goblin golem griffon hag harpies harpy hobgoblin hound \
     hydra hyena imp kobold kraken lich lion lizard lizardfolk manticore medusa mephit merrow mimic minotaur monster \
     mummy naga octopus ogre ooze owlbear rat revenant sahuagin scorpion serpent shark skeleton snake specter \
     spectre spider swarm tiger toad treant troll vampire werewolf wight wisp wolf wolves worg worm wraith wyvern \
     yeti zombie",
);

pub static PLACE: Cue = Cue::nouns(
    "alley barn barracks bar basement bay beach bridge building camp campsite castle cathedral cave cavern cellar \
     cemetery chamber chapel city clearing coast corridor cottage courtyard crypt deck district dock dungeon estate \
     farm field forest fort fortress garden gate graveyard grove hall hallway harbor harbour hill house hut inn \
     island jail jungle kitchen lair lake library lighthouse manor mansion market marsh mill mine mountain office \
     palace port prison river road room ruin sewer ship shop shore shrine square stable store street study swamp \
     tavern temple tent tomb tower town tunnel valley vault village warehouse wood workshop",
);

/// Whether `word` only holds a sentence together.
pub fn is_grammar(word: &str) -> bool {
    GRAMMAR.has_spelling(word) || DETERMINER.has_spelling(word)
}

/// Whether `word` is a trade, a people or a monster.
pub fn is_kind_of_being(word: &str) -> bool {
    ROLE.has_spelling(word) || MONSTER.has_spelling(word)
}

/// Whether `word` goes before a name, as "Captain" and "Harbormaster" do.
pub fn is_rank(word: &str) -> bool {
    RANK.has_spelling(word) || ["master", "mistress"].iter().any(|ending| word.ends_with(ending))
}

/// Whether `word` says what someone is, or is to another.
pub(super) fn is_role(word: &Word) -> bool {
    ROLE.has(word) || KIN.has(word) || MONSTER.has(word)
}

/// Whether `word` is an English word or a common one at the table, rather than a name.
pub fn is_everyday(word: &str) -> bool {
    // Most words are settled by this one lookup.
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
    if is_plain && WORDS.contains(&WordId::of(word)) {
        return true;
    }
    let lower = word.to_lowercase();
    let (word, clitic) = lower.split_once(['\'', '’']).unwrap_or((&lower, "s"));
    let is_listed = || WORDS.contains(&WordId::of(word)) || ENDINGS.iter().any(|ending| is_inflected(word, ending));
    word.len() < 3
        || !word.starts_with(char::is_alphabetic)
        || ["t", "m", "d", "re", "ve", "ll", "all", "clock", "am", "mon"].contains(&clitic)
        || (word.bytes().all(|byte| byte.is_ascii_alphabetic()) && is_listed())
}

const ENDINGS: [&str; 8] = ["s", "es", "ed", "ing", "ly", "er", "est", "ness"];

/// The word list leaves out every word that this derives from another.
fn is_inflected(word: &str, ending: &str) -> bool {
    let Some(stem) = word.strip_suffix(ending).filter(|stem| stem.len() >= 3) else { return false };
    let (shorter, last) = stem.split_at(stem.len() - 1);
    let is_word = |start: &str, end: &str| WORDS.contains(&WordId::of(start).then(end));
    let is_respelt = || is_word(stem, "e") || (shorter.ends_with(last) && is_word(shorter, ""));
    is_word(stem, "") || (ending.starts_with(['e', 'i']) && is_respelt()) || (last == "i" && is_word(shorter, "y"))
}

static WORDS: LazyLock<HashSet<WordId>> = LazyLock::new(|| {
    let words = [include_str!("english.txt"), SPOKEN].into_iter().flat_map(str::split_ascii_whitespace);
    Vec::from_iter(words.map(WordId::of)).into_iter().collect()
});

/// What the word list lacks: speech, contractions without their apostrophes, and the game's own terms.
const SPOKEN: &str = "yeah yep yup nope nah hmm mmm mhm huh ooh ohh ahh aww ugh umm whoa wow oops jeez gonna wanna \
    yay shh argh arf aah oof hah hyah anytime gotta gotcha kinda sorta dunno lemme alright alrighty \
    righty ahem jesus christ satan anymore shit shitty bullshit fuck goddamn asshole \
    badass dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt couldnt wouldnt shouldnt youre youve youll \
    youd theyre theyve theyll theyd weve ive hes shes itll thatll yall mrs \
    cantrip melee dex nat crit reroll arcana sleight necrotic undead humanoid skeletal spectral elven elvish dwarven \
    dwarvish gnomish orcish draconic abyssal fey eldritch darkvision longsword shortsword greatsword greataxe \
    battleaxe handaxe warhammer scimitar rapier glaive longbow shortbow quarterstaff spellbook orb alleyway torchlight \
    transfix";
