//! The signs that a name is an NPC's, and not a place's, a player character's or a familiar's.

use super::{
    Cue, FOE_STRIKES, Said, Talk, Voice,
    companions::{ASKS_NAME, I_AM, is_familiar},
    vocabulary::{DETERMINER, GRAMMAR, OF, PLACE, RANK, ROLE, is_role},
};
use crate::{chunk::Word, names::Sound};
use std::ops::Range;

/// What a name is like in itself.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub titled: bool,
    /// In the glossary.
    pub listed: bool,
    /// Made of everyday words, as "Hope" and "Iron Company" are.
    pub plain: bool,
    /// Two or more words that English lacks, as a first name and a surname are.
    pub full: bool,
}

#[derive(Default)]
pub struct Signs {
    /// How strongly they speak for a person, or against.
    pub weight: i32,
    /// Whether they give this as someone's name.
    pub is_named: bool,
    /// Whether they say who this is.
    pub introduces: bool,
    /// Whether they show more than a familiar would: someone who talks, is talked about in the world, or attacks.
    pub is_voiced: bool,
    /// Whether they show someone who is there, and not only spoken of.
    pub is_on_stage: bool,
    pub is_familiar: bool,
}

// Sure signs.
pub static SPEAKS: Cue = Cue::new(
    "says/asks/replies/answers/whispers/shouts/yells/mutters/continues/adds/responds/explains/speaks/interrupts, \
     pipes/chimes up/in, tells you",
);
static GESTURES: Cue =
    Cue::new("nods/smiles/grins/sighs/shrugs/laughs/chuckles/frowns/glances/leans/gestures/winks/thinks/stares");
static NAMING: Cue = Cue::new(
    "my/his/her/whose name is/was, name's, named, name of, you meet, call/calls me/him/her, \
     introduce+/introduced himself/herself/themselves/myself as",
);
static GREETS: Cue = Cue::new("nice/pleasure/pleased/good to meet you");

// Hints.
static MOVES: Cue = Cue::new(
    "looks/turns/goes/walks/steps/takes/gives/pulls/puts/points/reaches/sits/stands/comes/enters/hands/holds/waves/\
     shakes/approaches/leads/grabs/runs/casts/attacks, is standing/sitting/looking/waiting/currently/there/here",
);
static TOLD_OF: Cue = Cue::new(
    "said/told/asked/gave/wants/knows/owns/thought/sent/who/himself/herself, is going/working/inside, over there, \
     is a/an .. man/woman/guy",
);
static MEETING: Cue = Cue::new(
    "this is, talk/talked/talking/speak/spoke/speaking to/with, ask/asked/tell/told/meet/met/who's/where's, \
     who/where is, hello/hi, turn+/look+ to/at, watch/see as, work+/working for, to you",
);
static WATCHED: Cue = Cue::new("see/hear/watch/notice");
static CONJUNCTION: Cue = Cue::new("and/as/but/so/then/when/while");
static BODY: Cue = Cue::nouns("face eye hand head voice arm shoulder body turn");
static HE_OR_SHE: Cue = Cue::new("he/she/he's/she's/his/her/him");

// Signs against.
static WHERE: Cue = Cue::new(
    "in/into/inside/near/outside/across/throughout/reach/enter/leave, city/town/village/kingdom/streets/north/south/\
     east/west/out of, back/get/go/going/head/heading/way/road/travel to",
);
static ARTICLE: Cue = Cue::new("a/an/the/some/two/three/these/those/your/my");
static DIVINE: Cue = Cue::new(
    "goddess/deity/worship+/pray/prayer/praying, the/a/your god, symbol/temple/shrine/statue/altar/followers/priest/\
     priestess/cleric/grace/blessing/avatar of/to",
);
static GOD: Cue = Cue::new("god/goddess/deity/gods");
static HOMELY: Cue = Cue::new("aunt/uncle/dr");
static IS: Cue = Cue::new("is");
static TO_A_PLAYER: Cue = Cue::new(
    "you're/you are? up, your turn, on deck, is on deck, is still? unconscious/down/prone/up $, make/roll a/an, roll, give me a, go ahead and, \
     what do/are/would you do/doing/like",
);
static AT_YOU: Cue = Cue::new("to/at/on/of/behind/toward/towards/hits you");
static TO_YOU: Cue = Cue::new("you/you're/your, as you");

const SURE: i32 = 2;
const HINT: i32 = 1;
const DOUBT: i32 = -1;
const DENIAL: i32 = -2;
/// A "he" or "she" within this many words may stand for the name.
const PRONOUN_WORDS: usize = 12;
/// Speech within this many words of a name may be its bearer's.
const SPEECH_WORDS: usize = 40;
/// It is low, since two different names are seldom said one after the other and alike too.
const LIKENESS_OF_AN_ECHO: f32 = 0.6;

impl Talk<'_> {
    /// What the words around a name say of it.
    pub(super) fn personhood(&self, line: usize, name: Range<usize>, form: Form) -> Signs {
        let around = Around::new(&self.lines[line], name, form, self.cased);
        let against = |weight| Signs { weight, ..Signs::default() };
        if is_familiar(around.said, &around.name) {
            return Signs { is_familiar: true, ..against(DENIAL) };
        } else if around.is_a_player()
            || around.is_a_god()
            || self.is_played(line, &around.name)
            || self.takes_a_players_turn(line, &around.name)
            || self.calls_a_guest(line, &around.name)
        {
            return against(DENIAL);
        } else if around.is_a_place() || around.is_a_kind() {
            return against(DOUBT);
        }
        // A name that a player gives and the game master says back may be written in two ways.
        let own = || Sound::of(around.said.word(around.name.start));
        let is_alike = |said: &Said| Sound::of(said.word(0)).likeness(&own()) >= LIKENESS_OF_AN_ECHO;
        let has_name = |said: &Said| {
            said.words.iter().any(|word| word.id == around.first.id) || (said.words.len() == 1 && is_alike(said))
        };
        let is_echo = || self.preceding(line, 3).any(|(_, said)| !said.narrates() && has_name(said));
        let was_asked = || self.preceding(line, 2).any(|(_, asker)| asker.plays() && ASKS_NAME.is_in(asker.words));
        let is_greeted = || self.following(line, 2).any(|(_, said)| said.plays() && GREETS.is_in(said.words));
        let is_answer = (around.is_an_answer() && was_asked()) || (around.is_said_alone() && is_greeted());
        let named = around.is_named() || (is_answer && !is_echo());
        let is_own = is_answer || I_AM.ends(around.lead);
        let is_sure = named || around.is_sure();
        let weight = if named {
            SURE + HINT + i32::from(ROLE.is_in(around.before) || form.titled || form.full || (is_own && !form.plain))
        } else if is_sure {
            SURE + i32::from(around.is_apposed()) + SURE * i32::from(form.titled && form.full)
        } else if around.is_apposed() && ROLE.is_in(around.before) {
            SURE + SURE
        } else if form.plain
            || (around.stands_alone() && (form.titled || is_echo()) && !around.is_apposed())
            || (OF.ends(around.lead) && !ROLE.is_in(around.after) && !form.full)
            || (self.briefing.table.party().is_empty() && !around.is_apposed())
        {
            // Player characters give the same hints, so hints need a party list to tell them by.
            0
        } else {
            HINT * (i32::from(around.is_hinted()) + i32::from(around.is_vouched_for()))
        };
        let introduces = named || around.is_apposed();
        let is_on_stage = is_own || around.is_doing();
        Signs {
            weight,
            is_named: named,
            introduces,
            is_voiced: is_sure || introduces || around.is_voiced(),
            is_on_stage,
            is_familiar: false,
        }
    }
}

/// Whether a whole name comes next.
pub(super) fn leads_a_name(before: &[Word]) -> bool {
    [&NAMING, &I_AM, &RANK, &ARTICLE].iter().any(|cue| cue.ends(before))
}

/// A name and the words around it.
struct Around<'a> {
    said: &'a Said<'a>,
    name: Range<usize>,
    form: Form,
    cased: bool,
    first: &'a Word,
    possessive: bool,
    before: &'a [Word],
    after: &'a [Word],
    /// As `before` and `after`, but empty where a pause comes between.
    lead: &'a [Word],
    next: &'a [Word],
}

impl<'a> Around<'a> {
    fn new(said: &'a Said<'a>, name: Range<usize>, form: Form, cased: bool) -> Self {
        let (before, after) = (said.before(name.start, 6), said.after(name.end, 8));
        let (first, possessive) = (&said.words[name.start], said.words[name.end - 1].possessive);
        let lead = if first.after_pause { &[] } else { before };
        let next = if possessive || after.first().is_some_and(|word| word.after_pause) { &[] } else { after };
        Self { said, name, form, cased, first, possessive, before, after, lead, next }
    }

    fn is_narrated(&self) -> bool {
        self.said.narrates() && !self.first.quoted
    }

    fn stands_alone(&self) -> bool {
        self.said.is_apart(&self.name) && !self.possessive
    }

    /// "Oda, you're up".
    fn is_a_player(&self) -> bool {
        let is_addressed = self.said.voice == Voice::Gm && self.stands_alone() && TO_YOU.starts(self.after);
        !self.possessive
            && self.is_narrated()
            && (TO_A_PLAYER.starts(self.after) || is_addressed || (self.first.after_pause && AT_YOU.ends(self.before)))
    }

    fn is_voiced(&self) -> bool {
        let near = self.name.start.saturating_sub(SPEECH_WORDS)..self.name.end + SPEECH_WORDS;
        let has_speech = || self.said.has_speech(near);
        if self.said.narrates() { has_speech() || FOE_STRIKES.starts(self.next) } else { MEETING.ends(self.before) }
    }

    fn is_said_alone(&self) -> bool {
        self.said.narrates() && self.first.opens && self.after.is_empty()
    }

    fn is_a_god(&self) -> bool {
        DIVINE.is_in(self.before) || GOD.is_in(self.said.after(self.name.end, 5))
    }

    /// "Back to Varnholt", "a town named Varnholt", "Varnholt Bridge".
    fn is_a_place(&self) -> bool {
        let is_named_so = NAMING.ends(self.lead) && PLACE.is_in(self.said.before(self.name.start, 2));
        (WHERE.ends(self.lead) && !self.possessive) || is_named_so || PLACE.has(&self.said.words[self.name.end - 1])
    }

    /// "A Varnish soldier".
    fn is_a_kind(&self) -> bool {
        (ARTICLE.ends(self.lead) || ROLE.starts(self.next)) && !self.form.titled && !self.form.listed
    }

    /// "A smith named Oswin", or the game master's "I'm Oswin".
    fn is_named(&self) -> bool {
        let is_own = self.said.voice == Voice::Gm && I_AM.ends(self.lead) && !self.possessive;
        is_own || (self.said.narrates() && NAMING.ends(self.before))
    }

    fn is_an_answer(&self) -> bool {
        self.said.narrates() && self.name.start <= 2 && (self.next.is_empty() || !self.cased)
    }

    /// "Oswin nods", "Oswin turns", "Oswin's face".
    fn is_doing(&self) -> bool {
        [&SPEAKS, &GESTURES, &MOVES].iter().any(|verbs| verbs.starts(self.next))
            || (self.possessive && BODY.starts(self.after))
    }

    /// "Oswin nods", or the game master's "Captain Oswin".
    fn is_sure(&self) -> bool {
        let speaks = SPEAKS.starts(self.next) || GESTURES.starts(self.next);
        // "Yes, Captain Vane" may well be said to a player character, or in jest.
        let is_titled = self.form.titled
            && !self.stands_alone()
            && !HOMELY.has(self.first)
            && (!self.form.plain || RANK.has(self.first));
        let is_language = WHERE.is_in(self.said.before(self.name.start, 2));
        (self.is_narrated() && speaks && !is_language) || (self.said.narrates() && is_titled)
    }

    /// "The jailer, Oswin", "Oswin, the old jailer" or "Oswin, jailer".
    fn is_apposed(&self) -> bool {
        let role_before =
            self.before.last().is_some_and(|word| is_role(word) && !word.capital) && DETERMINER.is_in(self.before);
        let after = if IS.starts(self.next) { &self.after[1..] } else { self.after };
        let mut phrase = after.iter().skip(1).take(4).take_while(|word| !GRAMMAR.has(word));
        let role_after = (DETERMINER.starts(after) && phrase.any(|word| is_role(word) && !word.capital))
            || (self.next.is_empty() && ROLE.starts(after));
        self.said.narrates() && !self.form.plain && !self.possessive && (role_before || role_after)
    }

    /// "Oswin walks", "you see Oswin waving", "Oswin's face", "talk to Oswin".
    fn behaves(&self) -> bool {
        let next_ends = |ending| !self.next.is_empty() && self.said.word(self.name.end).ends_with(ending);
        let is_subject = (self.first.after_pause || CONJUNCTION.ends(self.lead)) && next_ends("s");
        let is_watched = WATCHED.ends(self.lead) && (next_ends("s") || next_ends("ing"));
        let acts = self.is_doing() || TOLD_OF.starts(self.next) || is_watched || (is_subject && self.has_pronoun());
        acts || MEETING.ends(self.before)
    }

    fn has_pronoun(&self) -> bool {
        let rest = self.said.words[self.name.end..].iter().take(PRONOUN_WORDS);
        rest.take_while(|word| word.quoted == self.first.quoted).any(|word| HE_OR_SHE.has(word))
    }

    fn is_hinted(&self) -> bool {
        let in_sentence = self.before.len() + self.after.len() > 1;
        let is_addressed = self.stands_alone() && self.first.quoted;
        let is_referred_to =
            self.said.narrates() && if self.cased { self.has_pronoun() } else { HE_OR_SHE.starts(self.after) };
        let owns = self.possessive
            && self.after.first().is_some_and(|word| !word.capital && !GRAMMAR.has(word) && !DETERMINER.has(word));
        let is_marked = self.form.titled
            || (self.said.narrates() && (self.form.full || owns))
            || NAMING.ends(self.before)
            || self.is_apposed();
        is_marked || self.behaves() || (in_sentence && (is_addressed || is_referred_to))
    }

    /// The game master's hint counts double, unless the word may be the noun of "the pale such-and-such".
    fn is_vouched_for(&self) -> bool {
        let may_be_noun = !self.cased && !self.form.listed && ARTICLE.is_in(self.said.before(self.name.start, 2));
        self.said.narrates()
            && !may_be_noun
            && (self.behaves() || self.is_apposed() || (self.form.full && self.has_pronoun()))
    }
}
