//! A spell's name in a sentence, and the words before it that make it a cast.

use crate::{
    chunk::Word,
    dnd::talk::{
        Cue, Finder, Mood, Said, Talk,
        vocabulary::{DETERMINER, is_everyday},
    },
};
use std::ops::Range;

pub(super) struct Mention<'a> {
    pub talk: &'a Talk<'a>,
    pub line: usize,
    pub spell: &'a str,
    pub lead: Lead,
    said: &'a Said<'a>,
    pub name: Range<usize>,
    /// The word at which the verb stands, which may be the name itself.
    verb: usize,
}

/// How a spell's name is brought into its sentence.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lead {
    /// "I cast Sleep."
    Cast,
    /// "I throw a Fireball."
    Use,
    /// "I Fire Bolt him."
    Verb,
    /// "Counterspell!"
    Alone,
    /// "I roll a ball of bat guano."
    Component,
}

pub(super) static CAST: Cue = Cue::new("cast/casts/casting/recast/upcast/upcasting");
static USE: Cue = Cue::new(
    "use/uses/using/do/doing/try/fire/firing/shoot/throw/throwing/send/sending/pop/put/launch/unleash/release/lob/\
     blast/sing/twin/quicken/activate/summon/conjure/create/make/whisper/burn/invoke/channel/hurl/start/starting/\
     begin, fire/send/throw/put/let/set/bring/call/lay off/out/up/down/loose, drop/dropping/raise a/an, slot for/on, \
     hit/shoot/attack/blast/target/heal/touch/react/respond/try/go .. with, \
     give/giving/sing him/her/them/you/myself/everyone, ritual for, let's go",
);
static USE_ITSELF: Cue = Cue::new("use/uses/using");
static SUBJECT: Cue =
    Cue::new("i/i'll/i'm/will/let's, going/like/want/try/attempt/action/reaction/ritual/spell/slot to, and/then");
static OPENING: Cue = Cue::new("action/reaction/okay/so/then/and/yeah/yes, all right, this is");
/// What can stand between the verb and the name.
static FILLER: Cue = Cue::new(
    "a/an/the/my/her/his/another/some/two/three/of/at/as/spell/cantrip/ritual/action/again/just/also/now/quickly/\
     quick/quietly/very/little/good/old/uh/um/wait/like/twinned/quickened, bonus action, level #, first/second/third/\
     fourth/fifth/sixth/seventh/eighth/ninth level, 1st/2nd/3rd/4th/5th/6th/7th/8th/9th level, \
     blast+/shot+/bolt+/beam+/ray+/round of",
);
/// What shows an everyday word to be the spell, before it and after it.
static SPELL_BEFORE: Cue = Cue::new("level/spell/cantrip/ritual");
static SPELL_AFTER: Cue = Cue::new("spell/cantrip, as a ritual/reaction/bonus, at .. level, level #");
static AIMED: Cue = Cue::new("on/at/into/to/again/towards/against/him/her/it/them/myself/the/that/off/out/and");
static OF_ITS_EFFECT: Cue = Cue::new("damage/dice/die");
static SHOPS: Cue = Cue::new("buy/purchase/sell/have/find/get/want/looking");
static LATER: Cue = Cue::new("when/if/once, you/him/her/them/it when/if/once");
static ON: Cue = Cue::new("on");
static GIVE: Cue = Cue::new("give/giving");
static POSSESSED: Cue = Cue::new("my/the");
static GOING_TO: Cue = Cue::new("going to, will, is going to, would like to");

/// The rules give these material components to one spell each, and some players name only the component.
pub(super) static COMPONENTS: [(Cue, &str); 5] = [
    (Cue::new("silver/silvered wire/thread/string"), "Alarm"),
    (Cue::new("copper wire, piece/bit/length of wire"), "Message"),
    (Cue::new("ball/bit/pinch of bat? guano"), "Fireball"),
    (Cue::new("licorice/liquorice root"), "Haste"),
    (Cue::new("drop of molasses"), "Slow"),
];
/// A warlock's invocations that are the casting of one spell.
pub(super) static INVOCATIONS: [(Cue, &str); 6] = [
    (Cue::new("armor/armour of shadows"), "Mage Armor"),
    (Cue::new("beast speech"), "Speak with Animals"),
    (Cue::new("eldritch sight"), "Detect Magic"),
    (Cue::new("fiendish vigor/vigour"), "False Life"),
    (Cue::new("mask of many faces"), "Disguise Self"),
    (Cue::new("misty visions"), "Silent Image"),
];

// What the game master says.
pub(super) static CONFIRMS: Cue =
    Cue::new("save/saves/saving/dc/damage/hit/hits/misses/fails/succeeds/attack/heal/heals/roll/slot, go for/ahead");
static TAKES_UP: Cue = Cue::new("okay/alright/sure/perfect, all right/righty, as you");
static YOU: Cue = Cue::new("you, you .. and");
static NOW: Cue = Cue::new("as/so/okay/right");

/// Everyday words that, aimed at someone, can only be the spell.
const TELLING: &str = "Banishment, Bless, Disintegrate, Entangle, Guidance, Haste, Identify, Invisibility, Moonbeam";
/// Names of several words that may as well describe a thing.
const PHRASES: &str = "Battle Familiar, Dueling Ground, Grave Ground, Holy Weapon, Iron Body, Lightning Ring, \
    Magic Circle, Magic Stone, Magic Weapon, Spirit Lantern, Uncertain Footing, Waves of Exhaustion";
/// Spells that are cried out in answer to a blow or a spell.
const REACTIONS: &str = "Absorb Elements, Counterspell, Feather Fall, Hellish Rebuke, Shield, Silvery Barbs";
/// Spells that are used again on later turns without being cast again.
const LASTING: &str = "Bigby's Hand, Call Lightning, Dancing Lights, Flame Blade, Flaming Sphere, \
    Mage Hand, Mirror Image, Moonbeam, Shadow Blade, Spiritual Weapon, Teleportation Circle, Unseen Servant";
/// Lasting spells too, but whoever puts theirs on a foe casts it.
const MARKS: &str = "Hex, Hunter's Mark";
/// Mostly a feature of a class or a people, or a figure of speech, unless it is said to be cast.
const FEATURES: &str = "Darkvision, Divine Smite, Hindsight, Resistance";

pub(super) const TURN_LINES: usize = 12;
const RESULT_LINES: usize = 5;
const LEAD_WORDS: usize = 14;
/// "You cast" later than this in a speech recalls a cast, and does not answer one.
const LONGEST_PREAMBLE: usize = 10;

impl<'a> Mention<'a> {
    /// `None` where nothing leads the name in as a cast would: "the Fireball went off".
    pub fn new(talk: &'a Talk<'a>, line: usize, name: Range<usize>, spell: &'a str) -> Option<Self> {
        let said = &talk.lines[line];
        let is_component = COMPONENTS.iter().any(|(cue, _)| cue.starts(&said.words[name.start..]));
        let (lead, verb) = if is_component { (Lead::Component, name.start) } else { lead(talk, said, name.start)? };
        (!said.words[name.end - 1].possessive).then_some(Self { talk, line, spell, lead, said, name, verb })
    }

    pub fn sentence(&self) -> &'a [Word] {
        &self.said.words[self.said.sentence_at(self.name.start)]
    }

    /// Who casts, if a player declares it. That is their own character, unless they say "Oda is going to cast".
    pub fn declarer(&self) -> Option<&'a str> {
        let (talk, words, mood) = (self.talk, self.said.words, self.said.mood(self.verb));
        let is_subject = |name: &Range<usize>| {
            let between = words.get(name.end..self.verb).filter(|_| !words[name.end].after_pause);
            words[name.start].after_pause
                && between.is_some_and(|between| GOING_TO.length(between).unwrap_or(0) == between.len())
        };
        let named = || {
            talk.members(self.said, self.verb.saturating_sub(6)..self.verb)
                .find(|(name, _)| is_subject(name))
                .map(|(_, member)| member)
        };
        let is_cast = self.said.plays() && self.reads_as_cast(mood) && talk.is_done(self.line, self.verb, mood);
        is_cast.then(|| named().unwrap_or_else(|| talk.actor(self.line)))
    }

    /// Who casts, if the game master tells it: "the witch casts", "as you cast".
    pub fn narrated_caster(&self, npcs: &Finder) -> Option<String> {
        let Self { talk, said, line, verb, .. } = *self;
        if self.lead != Lead::Cast || !said.tells(verb) {
            return None;
        }
        let before = said.before(verb, 8);
        if let Some(length) = YOU.length_at_end(before) {
            let is_now = NOW.ends(&before[..before.len() - length]) || said.words[verb - length].after_pause;
            return talk
                .addressee(line, verb - length)
                .filter(|_| is_now && verb < LONGEST_PREAMBLE)
                .map(str::to_owned);
        }
        talk.subject(npcs, line, verb).filter(|_| said.word(verb).ends_with('s') || GOING_TO.ends(before))
    }

    fn reads_as_cast(&self, mood: Mood) -> bool {
        let (said, between) = (self.said, &self.said.words[self.verb..self.name.start]);
        let is_confirmed = || confirmation(self.talk, self.line).is_some();
        let is_advice = mood == Mood::Bare && said.words[self.verb].opens && !said.word(self.verb).ends_with("ing");
        let is_own = || mood != Mood::Bare || is_confirmed();
        let is_lasting = || self.is_among(LASTING) || (self.is_among(MARKS) && !ON.starts(self.after()));
        let is_kept_up = || POSSESSED.is_in(between) && is_lasting();
        match self.lead {
            Lead::Cast => !is_advice || is_confirmed(),
            Lead::Component => mood == Mood::Act && !SHOPS.is_in(said.before(self.name.start, LEAD_WORDS)),
            _ if LATER.starts(self.after()) => false,
            _ if self.is_among(FEATURES) || OF_ITS_EFFECT.starts(self.after()) || is_kept_up() => false,
            // "I use shield" has no article, as "I use my shield" has.
            Lead::Use => {
                (self.is_the_spell() || (between.len() == 1 && USE_ITSELF.starts(between))) && !is_advice && is_own()
            }
            Lead::Verb => self.is_reaction() || (self.is_the_spell() && is_own()),
            Lead::Alone => {
                let is_named = self.is_the_spell() && self.is_aimed();
                self.is_reaction() || (is_named && (is_confirmed() || self.is_awaited()))
            }
        }
    }

    /// Whether the name means the spell here, and not light, sleep or a message.
    fn is_the_spell(&self) -> bool {
        let (first, after) = (&self.said.words[self.name.start], self.after());
        let is_capitalized =
            self.talk.cased && first.capital && !first.opens && (self.ends_clause() || !after[0].capital);
        (self.name.len() > 1 && !self.is_among(PHRASES))
            || (self.name.len() == 1 && !is_everyday(self.said.word(self.name.start)))
            || is_capitalized
            || SPELL_BEFORE.is_in(&self.said.words[self.verb..self.name.start])
            || SPELL_AFTER.starts(after)
            || (self.is_among(TELLING) && self.is_aimed())
    }

    fn is_reaction(&self) -> bool {
        let provokes =
            |(at, said): (usize, &Said)| said.narrates() && (self.talk.is_warlike(at) || CAST.is_in(said.words));
        self.is_among(REACTIONS) && self.ends_clause() && self.talk.preceding(self.line, 2).any(provokes)
    }

    /// Whether it is the speaker's turn, or the game master takes up the bare name at once.
    fn is_awaited(&self) -> bool {
        let Self { talk, line, .. } = *self;
        let called = talk.preceding(line, TURN_LINES).find_map(|(at, _)| talk.called(at));
        called == Some(talk.actor(line)) || (self.is_taken_up() && self.sentence().len() <= self.name.len() + 2)
    }

    pub fn is_taken_up(&self) -> bool {
        self.talk.lines.get(self.line + 1).is_some_and(|next| next.narrates() && TAKES_UP.starts(next.words))
    }

    fn is_aimed(&self) -> bool {
        self.ends_clause() || AIMED.starts(self.after()) || SPELL_AFTER.starts(self.after())
    }

    fn ends_clause(&self) -> bool {
        self.after().first().is_none_or(|word| word.after_pause)
    }

    fn after(&self) -> &'a [Word] {
        self.said.after(self.name.end, 5)
    }

    fn is_among(&self, spells: &str) -> bool {
        spells.split(", ").any(|spell| spell == self.spell)
    }
}

/// The line in which the game master asks for the roll or tells the effect.
pub(super) fn confirmation(talk: &Talk, line: usize) -> Option<usize> {
    talk.following(line, RESULT_LINES).find(|(_, said)| said.narrates() && CONFIRMS.is_in(said.words)).map(|(at, _)| at)
}

/// How the name at word `name` is led in, and the word at which the verb stands.
fn lead(talk: &Talk, said: &Said, name: usize) -> Option<(Lead, usize)> {
    let first = name - said.before(name, LEAD_WORDS).len();
    // Where the words end that are left once fillers are dropped.
    let mut end = name;
    loop {
        let before = &said.words[first..end];
        let is_bare = !said.words[end].after_pause && !DETERMINER.is_in(&said.words[end..name]);
        if let Some(length) = CAST.length_at_end(before) {
            return Some((Lead::Cast, end - length));
        } else if let Some(length) = USE.length_at_end(before) {
            return Some((Lead::Use, end - length));
        } else if before.len() >= 2 && GIVE.has(&said.words[end - 2]) && talk.member_at(said, end - 1).is_some() {
            return Some((Lead::Use, end - 2));
        } else if is_bare && SUBJECT.ends(before) {
            return Some((Lead::Verb, name));
        }
        let Some(length) = FILLER.length_at_end(before) else { break };
        end -= length;
    }
    // "I cast, let me see, Sanctuary."
    let near = said.before(name, LEAD_WORDS / 2);
    if let Some(cast) = CAST.find(near).filter(|_| said.words[name].after_pause) {
        return Some((Lead::Use, name - near.len() + cast.start));
    }
    let opens = said.words[end].after_pause || OPENING.ends(&said.words[first..end]);
    (opens && !DETERMINER.ends(said.before(name, 1))).then_some((Lead::Alone, name))
}
