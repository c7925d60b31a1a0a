//! Portable things, and the verbs by which they are found, got, given and used up.

use super::{
    Change, Cue, Dealing, Said, Talk, capitalized,
    dealings::continues_list,
    number,
    vocabulary::{DETERMINER, GRAMMAR},
};
use crate::dnd::item_occurrences::PARTY;
use std::{collections::HashMap, ops::Range};

pub(super) static THING: Cue = Cue::nouns(
    "sword longsword shortsword greatsword scimitar rapier dagger knife axe greataxe battleaxe handaxe mace maul hammer \
     warhammer spear javelin halberd glaive trident bow longbow shortbow crossbow staff quarterstaff wand rod \
     armor armour breastplate shield helm helmet gauntlet glove bracer boot cloak robe vest belt hat mask \
     ring amulet necklace pendant medallion locket bracelet brooch circlet crown earring talisman badge \
     potion elixir vial flask antidote antitoxin scroll book tome journal diary spellbook ledger letter note page map contract deed \
     gem gemstone jewel diamond ruby emerald sapphire pearl crystal orb idol figurine statuette \
     key rope lantern spyglass compass whistle horn flute lute kit crowbar shovel manacle incense ink quill parchment \
     bag pouch satchel backpack haversack club sling dart arrow quiver whip sickle flail pike lance mail tunic coat dress cape bandolier goggles glasses spectacles signet torch candle mirror bell bottle jar herb poison oil acid bomb dynamite tool card dice  carving tapestry painting envelope document paper writ invitation bead feather tooth skull mushroom flower ration blanket bedroll box purse sack",
);
static DRUNK: Cue = Cue::nouns("potion elixir antidote antitoxin");
static READ: Cue = Cue::nouns("scroll");
/// What "of" can follow within a name.
static KIND_OF: Cue = Cue::nouns(
    "potion elixir scroll ring wand staff rod amulet cloak boot bag flask vial glove gauntlet bracer belt helm necklace circlet tome",
);
static MEASURE: Cue =
    Cue::new("a/the/one/this pair/set/suit/piece/coil/length/couple of, one of the/my/those/these/your/his/her, a few");
static VAGUE: Cue = Cue::new(
    "other/little/small/large/big/tiny/whole/new/same/last/first/second/single/nice/simple/more/extra/few/own/regular/basic/beautiful/best/only/old/mostly/very/really/rather/fairly/pretty",
);
static OWN: Cue = Cue::new("my/our/your");
static A: Cue = Cue::new("a/an/another");

static BUYS: Cue = Cue::new("buy/purchase/pocket/loot/stow/accept");
static PAYS_FOR: Cue = Cue::new("pay # gold/silver/copper/platinum pieces? for");
static PURPOSE: Cue = Cue::new("^ to buy, want/like/looking/enough to buy/purchase");
static TAKES: Cue = Cue::new("take/grab/keep/carry/steal, pick/scoop up, will have");
static GIVES: Cue = Cue::new("give/hand/pass/toss/return/slip");
static PARTS_WITH: Cue = Cue::new("sell/donate/destroy/burn, throw away");
static DRINKS: Cue = Cue::new("drink/quaff/chug/down/swig/pop/use/take/feed/pour/administer");
static FEEDS: Cue = Cue::new("feed/administer ..");
static READS: Cue = Cue::new("use/burn, cast .. from/off");
static USES_UP: Cue = Cue::new("use up");
static HANDS_YOU: Cue =
    Cue::new("hands/gives/passes/tosses you, hands over, you receive/acquire/get, you now/each have/get, add");
static FINDS: Cue = Cue::new(
    "you .. find/discover/uncover/spot, to/do/also find, inside is/are/there's, inside there is/are, inside .. you can? see, contains/containing, you .. come across",
);
static SEARCH: Cue =
    Cue::new("investigation, search/loot/rummage/rifle, go/look through, check .. body/bodies/pockets, open the/it");
static THERE_IS: Cue =
    Cue::new("there's, there is/are also?, you can/also? see, you pull out, he/she/they also? has/have");
static STOWS: Cue = Cue::new("put/stick/tuck/slip/stuff/shove");
static AWAY_IN: Cue = Cue::new("in/into my/the/our bag/pack/pocket/backpack/pouch/inventory");
static PRESENTS: Cue = Cue::new("and hands/gives/passes/tosses it/them to/over you?");
static ATTEMPT: Cue = Cue::new("try/trying/attempt");
static SAYS_GONE: Cue = Cue::new("cross/mark off");
static GONE: Cue = Cue::new("is gone/destroyed/lost/stolen/ruined, shatters/sinks/dissolves, goes over the side");
static RECIPIENT: Cue = Cue::new("him/her/them/you/over/back");
static TO: Cue = Cue::new("to, over/back to");
/// What makes "I take the sword" a move in the scene, and no gain.
static HANDLING: Cue =
    Cue::new("out/off/back/from/away, and .. stab/swing/throw/hit/cut/slash/open/look/read/hold/tie/point/try/start");

const NAMED_LINES: usize = 6;
const MOST_MODIFIERS: usize = 2;
/// A thing that a player takes was shown within this many lines.
const SHOWN_LINES: usize = 20;

struct Thing {
    /// With its article or number.
    words: Range<usize>,
    head: usize,
    name: String,
    quantity: Option<i64>,
}

impl<'a> Talk<'a> {
    pub(super) fn goods(&self) -> Vec<Dealing<'a>> {
        let (mut dealings, mut last_named) = (Vec::new(), HashMap::new());
        for (at, said) in self.lines.iter().enumerate() {
            let mut listed: Option<(usize, Change)> = None;
            for mut thing in THING.find_all(said.words).filter_map(|head| self.thing(said, head.start)) {
                // "The potion" is the "potion of healing" that was just spoken of.
                let noun = said.words[thing.head].id;
                match last_named.get(&noun) {
                    _ if thing.name.contains(' ') => drop(last_named.insert(noun, (at, thing.name.clone()))),
                    Some((line, name)) if at - line <= NAMED_LINES && thing.quantity.is_none() => {
                        thing.name.clone_from(name)
                    }
                    _ => {}
                }
                let shared =
                    listed.filter(|(end, _)| continues_list(said, *end, thing.words.start)).map(|(_, change)| change);
                let Some(change) = shared.or_else(|| self.handled(at, &thing)).or_else(|| self.shown(at, &thing))
                else {
                    continue;
                };
                listed = Some((thing.words.end, change));
                dealings.push(Dealing { name: thing.name, quantity: thing.quantity, change, lines: at..at + 1 });
            }
        }
        dealings
    }

    /// What a player does with `thing`.
    fn handled(&self, at: usize, thing: &Thing) -> Option<Change<'a>> {
        let said = Some(&self.lines[at]).filter(|said| said.plays())?;
        let (start, head, actor) = (thing.words.start, &said.words[thing.head], self.actor(at));
        let verb_before = |cue: &Cue, end: usize| {
            cue.length_at_end(said.before(end, 6))
                .map(|length| end - length)
                .filter(|&verb| self.does(at, verb) && !ATTEMPT.is_in(said.before(verb, 3)))
        };
        let does = |cue: &Cue| verb_before(cue, start).is_some();
        let after = said.after(thing.words.end, 6);
        let was_shown = || {
            self.preceding(at, SHOWN_LINES)
                .any(|(_, earlier)| earlier.narrates() && earlier.words.iter().any(|word| word.id == head.id))
        };
        let is_new = !OWN.is_in(&said.words[start..thing.head]) && !HANDLING.starts(after);

        if (does(&BUYS) && !PURPOSE.ends(said.before(start, 3)))
            || does(&PAYS_FOR)
            || (is_new && does(&STOWS) && AWAY_IN.starts(after) && was_shown())
            || (is_new && does(&TAKES) && was_shown())
        {
            return Some(Change::Gained(actor));
        }
        // "I take a potion" is drinking it, since a potion just shown was taken above.
        if does(&USES_UP)
            || (DRUNK.has(head) && (does(&DRINKS) || does(&FEEDS)) && !HANDLING.starts(after))
            || (READ.has(head) && does(&READS))
        {
            return Some(Change::UsedUp(actor));
        }
        if does(&PARTS_WITH) {
            return Some(Change::Lost(actor));
        }
        let named_between =
            start > 0 && (RECIPIENT.has(&said.words[start - 1]) || !GRAMMAR.has(&said.words[start - 1]));
        let verb = verb_before(&GIVES, start)
            .filter(|_| TO.starts(after))
            .or_else(|| verb_before(&GIVES, start.checked_sub(1).filter(|_| named_between)?))?;
        // "Her" may be a member, unless it is the game master who answers.
        self.given(at, verb, &thing.words)
            .filter(|change| !matches!(change, Change::Lost(_)) || self.lines.get(at + 1).is_none_or(Said::narrates))
    }

    /// What the game master tells of `thing`.
    fn shown(&self, at: usize, thing: &Thing) -> Option<Change<'a>> {
        let (said, start) = (&self.lines[at], thing.words.start);
        let before = said.before(start, 6);
        let is_searched = || self.preceding(at, NAMED_LINES).any(|(_, earlier)| SEARCH.is_in(earlier.words));
        if !said.narrates() || said.words[start].quoted || said.asks(start) || said.is_supposed(start) {
            None
        } else if (HANDS_YOU.ends(before) && !OWN.has(&said.words[start]))
            || PRESENTS.starts(said.after(thing.words.end, 6))
        {
            Some(Change::Gained(PARTY))
        } else if FINDS.ends(before) || (THERE_IS.ends(before) && thing.quantity.is_some() && is_searched()) {
            Some(Change::Seen)
        } else if SAYS_GONE.ends(before) && DRUNK.has(&said.words[thing.head]) {
            Some(Change::UsedUp(self.addressee(at, start).unwrap_or(PARTY)))
        } else if OWN.has(&said.words[start]) && GONE.starts(said.after(thing.words.end, 4)) {
            Some(Change::Lost(self.addressee(at, start).unwrap_or(PARTY)))
        } else {
            None
        }
    }

    /// The thing whose noun is word `head`: "two silver rings", "a potion of fire breath".
    fn thing(&self, said: &Said, head: usize) -> Option<Thing> {
        let words = said.words;
        let describes =
            |at: usize| !GRAMMAR.has(&words[at]) && !DETERMINER.has(&words[at]) && number(&words[at..=at]).is_none();
        let lead = said.before(head, MOST_MODIFIERS + 1).len();
        let first = (head - lead..head).rev().take_while(|&at| describes(at)).last().unwrap_or(head);
        let before = said.before(first, 4);
        let counted = before.last().and_then(|word| number(std::slice::from_ref(word)));
        let article =
            MEASURE.length_at_end(before).or_else(|| (counted.is_some() || DETERMINER.ends(before)).then_some(1))?;
        let article = article + usize::from(counted.is_some() && DETERMINER.ends(&before[..before.len() - 1]));

        let after = said.after(head + 1, 4);
        let goes_on = |at: &usize| !words[*at].after_pause && describes(*at);
        // In "a crossbow bolt" and "the book shop", the noun only describes another.
        let is_last = after.is_empty()
            || !goes_on(&(head + 1))
            || ["ed", "ing", "ly"].iter().any(|ending| said.word(head + 1).ends_with(ending))
            || GONE.starts(after);
        if !is_last || words[head].possessive {
            return None;
        }
        let of = KIND_OF.has(&words[head]) && OF.starts(after);
        let in_kind = |at: &usize| {
            goes_on(at)
                || (*at == head + 3 && OF.has(&words[*at]) && words.get(at + 1).is_some_and(|word| word.capital))
        };
        let kind = (head + 2..head + 1 + after.len())
            .take_while(|at| of && in_kind(at))
            .take(if after.get(2).is_some_and(|word| OF.has(word)) { 3 } else { 2 })
            .last();
        let end = kind.map_or(head + 1, |last| last + 1);

        let telling = (first..head)
            .rev()
            .take_while(|&at| !VAGUE.has(&words[at]) && !words[at + 1].after_pause && !words[at].possessive)
            .last();
        let noun = said.word(head).to_lowercase();
        let noun =
            noun.strip_suffix('s').filter(|one| !one.ends_with('s') && !PAIRED.has(&words[head])).unwrap_or(&noun);
        let name = (telling.unwrap_or(head)..end).map(|at| match at {
            _ if at == head => capitalized(noun),
            _ if OF.has(&words[at]) => "of".to_owned(),
            _ => capitalized(said.word(at)),
        });
        let quantity = counted
            .map(|(count, _)| count)
            .filter(|&count| count > 0)
            .or_else(|| (article == 1 && A.ends(before)).then_some(1));
        Some(Thing { words: first - article..end, head, name: name.collect::<Vec<_>>().join(" "), quantity })
    }
}

static OF: Cue = Cue::new("of");
static PAIRED: Cue = Cue::new("boots/gloves/gauntlets/bracers/manacles");
