//! Portable things, as they are named in speech.

use super::{
    Cue, Said, number,
    vocabulary::{DETERMINER, GRAMMAR, OF},
};
use crate::names::capitalized;
use std::ops::Range;

/// "Two silver rings", "a potion of fire breath".
pub(super) struct Thing {
    /// With its article or number.
    pub words: Range<usize>,
    pub noun: usize,
    /// In the singular, without vague words.
    pub name: String,
    pub quantity: Option<i64>,
}

pub(super) static NOUN: Cue = Cue::nouns(
    "sword longsword shortsword greatsword scimitar rapier dagger knife axe greataxe battleaxe handaxe mace maul \
     hammer warhammer club flail whip sickle spear javelin pike lance halberd glaive trident bow longbow shortbow \
     crossbow sling dart arrow quiver staff quarterstaff wand rod armor armour mail breastplate shield helm helmet \
     gauntlet glove bracer boot cloak cape robe coat tunic dress vest belt hat mask goggles glasses spectacles ring \
     signet amulet necklace pendant medallion locket bracelet brooch circlet crown earring talisman badge potion \
     elixir vial flask bottle jar antidote antitoxin poison oil acid bomb herb mushroom flower ration scroll book \
     tome journal diary spellbook ledger letter note page map contract deed envelope document paper writ invitation \
     gem gemstone jewel diamond ruby emerald sapphire pearl crystal orb bead idol figurine statuette carving \
     tapestry painting feather tooth skull key rope torch candle lantern mirror spyglass compass bell whistle horn \
     flute lute kit tool crowbar shovel manacle incense ink quill parchment blanket bedroll bag pouch purse sack \
     satchel backpack box",
);
/// What "of" can follow within a name.
static HAS_KINDS: Cue = Cue::nouns(
    "potion elixir scroll ring wand staff rod amulet cloak boot bag flask vial glove gauntlet bracer belt helm \
     necklace circlet tome",
);
static PLURAL_ONLY: Cue = Cue::new("tools/boots/gloves/gauntlets/bracers/manacles/goggles/glasses/spectacles");
static MEASURE: Cue =
    Cue::new("a/the/one/this pair/set/suit/piece/coil/length/couple of, one of the/my/those/these/your/his/her, a few");
static VAGUE: Cue = Cue::new(
    "other/smaller/larger/bigger/little/small/large/big/tiny/whole/new/old/same/last/first/second/single/only/best/nice/simple/more/extra/\
     few/own/regular/basic/beautiful/mostly/very/really/rather/fairly/pretty",
);
/// What is as often a gesture or a figure of speech, when "a" one is given or taken.
static GESTURE: Cue = Cue::new("bow/whistle/bead/note/page");
static MAKES: Cue = Cue::new("give+/take+/get+ him/her/them/you?");
static NO: Cue = Cue::new("no/any");
static A: Cue = Cue::new("a/an/another");
/// Verbs that can follow a thing's name, and do not end in "ed" or "ing".
static FATE: Cue = Cue::new("goes/shatters/sinks/dissolves");

const MOST_MODIFIERS: usize = 3;

/// The things in a line, from the left.
pub(super) fn things<'a>(said: &'a Said) -> impl Iterator<Item = Thing> + 'a {
    NOUN.find_all(said.words).filter_map(|noun| Thing::around(said, noun.start))
}

impl Thing {
    fn around(said: &Said, noun: usize) -> Option<Self> {
        // In "a crossbow bolt" and "the book shop", the noun only describes another.
        let is_verb =
            |at| FATE.has(&said.words[at]) || ["ed", "ing", "ly"].iter().any(|end| said.word(at).ends_with(end));
        if said.words[noun].possessive || (continues(said, noun + 1) && !is_verb(noun + 1)) {
            return None;
        }
        let lead = noun - said.before(noun, MOST_MODIFIERS).len();
        let first = (lead..noun).rev().take_while(|&at| describes(said, at)).last().unwrap_or(noun);
        let (article, quantity) = article(said, first)?;
        let is_gesture =
            GESTURE.has(&said.words[noun]) && quantity == Some(1) && MAKES.ends(said.before(first - article, 2));
        if is_gesture
            || NO.has(&said.words[first - article])
            || said.phrase(noun..said.words.len().min(noun + 2)).contains('-')
        {
            return None;
        }
        let is_telling =
            |&at: &usize| !VAGUE.has(&said.words[at]) && !said.words[at].possessive && continues(said, at + 1);
        let named = (first..noun).rev().take_while(is_telling).last().unwrap_or(noun)..end_of_kind(said, noun);
        let name = named.clone().map(|at| match at {
            _ if at == noun => capitalized(&singular(said, noun)),
            _ if OF.has(&said.words[at]) => "of".to_owned(),
            _ => capitalized(said.word(at)),
        });
        Some(Self { words: first - article..named.end, noun, name: name.collect::<Vec<_>>().join(" "), quantity })
    }
}

/// How many words the article or number before word `first` takes, and the quantity that it gives.
fn article(said: &Said, first: usize) -> Option<(usize, Option<i64>)> {
    let before = said.before(first, 4);
    let (last, rest) = before.split_last()?;
    if let Some(length) = MEASURE.length_at_end(before) {
        Some((length, None))
    } else if let Some((count, _)) = number(std::slice::from_ref(last)) {
        Some((1 + usize::from(DETERMINER.ends(rest)), Some(count).filter(|&count| count > 0)))
    } else {
        DETERMINER.has(last).then(|| (1, A.has(last).then_some(1)))
    }
}

/// Where a name ends that may go on with "of healing", "of fire breath" or "of Gust of Wind".
fn end_of_kind(said: &Said, noun: usize) -> usize {
    let is_of = |at: usize| OF.starts(said.after(at, 1)) && continues(said, at + 1);
    if !HAS_KINDS.has(&said.words[noun]) || !is_of(noun + 1) {
        noun + 1
    } else if is_of(noun + 3) && said.words[noun + 4].capital {
        noun + 5
    } else {
        noun + 3 + usize::from(continues(said, noun + 3))
    }
}

fn describes(said: &Said, at: usize) -> bool {
    !GRAMMAR.has(&said.words[at]) && !DETERMINER.has(&said.words[at]) && number(&said.words[at..=at]).is_none()
}

/// Whether word `at` goes on with the phrase before it.
fn continues(said: &Said, at: usize) -> bool {
    said.words.get(at).is_some_and(|word| !word.after_pause) && describes(said, at)
}

fn singular(said: &Said, noun: usize) -> String {
    let mut text = said.word(noun).to_lowercase();
    if text.ends_with('s') && !text.ends_with("ss") && !PLURAL_ONLY.has(&said.words[noun]) {
        text.pop();
    }
    text
}
