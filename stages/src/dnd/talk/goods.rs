//! The verbs by which things are found, got, given and used up.

use super::{
    Change, Cue, Dealing, Said, Talk,
    dealings::{TO, continues_list},
    things::{Thing, things},
    vocabulary::{GRAMMAR, OF},
};
use crate::dnd::reference::PARTY;
use std::collections::HashMap;

static DRUNK: Cue = Cue::nouns("potion elixir antidote antitoxin");
static READ: Cue = Cue::nouns("scroll");
static OWN: Cue = Cue::new("my/our/your");

// What a player says.
static BUYS: Cue = Cue::new("buy/purchase/pocket/loot/stow/accept, pay # gold/silver/copper/platinum pieces? for");
static TAKES: Cue = Cue::new("take/grab/keep/carry/steal, pick/scoop up, will have");
static GIVES: Cue = Cue::new("give/hand/pass/toss/return/slip");
static RECIPIENT: Cue = Cue::new("him/her/them/you/over/back");
static PARTS_WITH: Cue = Cue::new("sell/donate/destroy/burn, throw away");
static DRINKS: Cue = Cue::new("drink/quaff/chug/down/swig/pop/use/pour, feed/administer ..");
static TAKE: Cue = Cue::new("take");
static READS: Cue = Cue::new("use/burn, cast .. from/off");
static USES_UP: Cue = Cue::new("use up");
static INTENT: Cue = Cue::new("try/trying/attempt/let's, ^ to buy, want/like/looking/enough to buy/purchase/sell");
/// What makes "I take the sword" a move in the scene, and no gain.
static HANDLING: Cue = Cue::new("out/off/back/from/away, and");
static KEEPS: Cue =
    Cue::new("and a/an/the/two, and i? put/stick/stuff/tuck/slip it/them in/into/away, and i? pocket/keep");

// What the game master says.
static HANDS_YOU: Cue =
    Cue::new("hands/gives/passes/tosses you, hands over, you receive/acquire, you now/each have/get, you get, add");
static HANDS_IT: Cue = Cue::new("and hands/gives/passes/tosses it/them over? to you");
static FINDS: Cue = Cue::new(
    "you .. find/discover/uncover/spot, manage/managed to find/uncover, do/also find, inside is/are/there's, \
     inside there is/are, inside .. you can? see, contains/containing, you .. come across",
);
static GET: Cue = Cue::new("get");
static THE: Cue = Cue::new("the");
static SEARCH: Cue =
    Cue::new("investigation, search/loot/rummage/rifle, go/look through, check .. body/bodies/pockets, open the/it");
static THERE_IS: Cue =
    Cue::new("there's, there is/are also?, you can/also? see, you pull out, he/she/they also? has/have");
static STRIKES_OFF: Cue = Cue::new("cross/mark off");
static IS_GONE: Cue = Cue::new("is gone/destroyed/lost/stolen/ruined, shatters/sinks/dissolves, goes over the side");

/// A thing's full name, or a search, is in everyone's mind for this many lines.
const FRESH_LINES: usize = 6;
/// A thing that a player takes was shown within this many lines.
const SHOWN_LINES: usize = 20;
const VERB_WORDS: usize = 6;

impl<'a> Talk<'a> {
    pub(super) fn goods(&self) -> Vec<Dealing<'a>> {
        let (mut dealings, mut full_names) = (Vec::new(), HashMap::new());
        for (at, said) in self.lines.iter().enumerate() {
            let mut previous: Option<(usize, Change)> = None;
            for mut thing in things(said) {
                // "The potion" is the "potion of healing" that was just spoken of.
                let noun = said.words[thing.noun].id;
                if thing.name.contains(' ') {
                    full_names.insert(noun, (at, thing.name.clone()));
                } else if let Some((line, name)) = full_names.get(&noun)
                    && at - line <= FRESH_LINES
                    && thing.quantity.is_none()
                {
                    thing.name.clone_from(name);
                }
                let listed = previous.filter(|(end, _)| continues_list(said, *end, thing.words.start));
                let own = || self.handled(at, &thing).or_else(|| self.shown(at, &thing));
                if let Some(change) = listed.map(|(_, change)| change).or_else(own) {
                    previous = Some((thing.words.end, change));
                    let Thing { name, quantity, noun: word, .. } = thing;
                    dealings.push(Dealing { name, quantity, change, lines: at..at + 1, word });
                }
            }
        }
        dealings
    }

    /// What a player does with `thing`.
    fn handled(&self, at: usize, thing: &Thing) -> Option<Change<'a>> {
        let said = Some(&self.lines[at]).filter(|said| said.plays())?;
        let (noun, after) = (&said.words[thing.noun], said.after(thing.words.end, VERB_WORDS));
        let does = |cue: &Cue| self.deed(at, cue, thing.words.start).is_some();
        let shows = |earlier: &Said| earlier.narrates() && earlier.words.iter().any(|word| word.id == noun.id);
        let was_shown = || self.preceding(at, SHOWN_LINES).any(|(_, earlier)| shows(earlier));
        let is_kept = !HANDLING.starts(after) || KEEPS.starts(after);
        // To take a potion is to drink it in a fight, and to buy it in a shop.
        let drinks = || does(&DRINKS) || (does(&TAKE) && is_kept && self.is_in_fight(at));
        let is_new = || !OWN.is_in(&said.words[thing.words.start..thing.noun]) && was_shown();

        if does(&USES_UP) || (DRUNK.has(noun) && drinks()) || (READ.has(noun) && does(&READS)) {
            Some(Change::UsedUp(self.actor(at)))
        } else if does(&BUYS) || (does(&TAKES) && is_kept && is_new()) {
            Some(Change::Gained(self.actor(at)))
        } else if does(&PARTS_WITH) {
            Some(Change::Lost(self.actor(at)))
        } else {
            self.handed_over(at, thing)
        }
    }

    /// "I give the key to Oda", "I give Oda the key".
    fn handed_over(&self, at: usize, thing: &Thing) -> Option<Change<'a>> {
        let (said, start) = (&self.lines[at], thing.words.start);
        let to_someone = self.deed(at, &GIVES, start).filter(|_| TO.starts(said.after(thing.words.end, 2)));
        let is_taker = |&taker: &usize| RECIPIENT.has(&said.words[taker]) || !GRAMMAR.has(&said.words[taker]);
        let verb = to_someone.or_else(|| self.deed(at, &GIVES, start.checked_sub(1).filter(is_taker)?))?;
        // "Her" may be a member, unless it is the game master who answers.
        let to_outsider = self.lines.get(at + 1).is_none_or(Said::narrates);
        self.given(at, verb, &thing.words).filter(|change| to_outsider || !matches!(change, Change::Lost(_)))
    }

    /// Where the verb stands, if one of `verbs` ends at word `end` and the player really does it.
    fn deed(&self, at: usize, verbs: &Cue, end: usize) -> Option<usize> {
        let said = &self.lines[at];
        let verb = end - verbs.length_at_end(said.before(end, VERB_WORDS))?;
        (self.does(at, verb) && !INTENT.is_in(said.before(verb + 1, 4))).then_some(verb)
    }

    /// What the game master tells of `thing`.
    fn shown(&self, at: usize, thing: &Thing) -> Option<Change<'a>> {
        let (said, start) = (&self.lines[at], thing.words.start);
        let (before, after) = (said.before(start, VERB_WORDS), said.after(thing.words.end, VERB_WORDS));
        let is_searched = || self.preceding(at, FRESH_LINES).any(|(_, earlier)| SEARCH.is_in(earlier.words));
        let (is_theirs, holder) = (OWN.has(&said.words[start]), || self.addressee(at, start).unwrap_or(PARTY));
        // "You get a torch lit" is no gain.
        let goes_on = after.first().is_some_and(|next| !next.after_pause && !OF.has(next));
        if !said.tells(start) {
            None
        } else if (HANDS_YOU.ends(before)
            && !is_theirs
            && !(GET.ends(before) && (THE.has(&said.words[start]) || goes_on)))
            || HANDS_IT.starts(after)
        {
            Some(Change::Gained(PARTY))
        } else if (FINDS.ends(before) && !THE.has(&said.words[start]))
            || (THERE_IS.ends(before) && thing.quantity.is_some() && is_searched())
        {
            Some(Change::Seen)
        } else if STRIKES_OFF.ends(before) && DRUNK.has(&said.words[thing.noun]) {
            Some(Change::UsedUp(holder()))
        } else {
            (is_theirs && IS_GONE.starts(after)).then(|| Change::Lost(holder()))
        }
    }
}
