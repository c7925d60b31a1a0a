//! The sentence in which someone sets out to do something in a fight.

use super::{
    super::TurnKind,
    Place,
    resolution::{TO_HIT, VERDICT},
};
use crate::dnd::{
    reference::Catalog,
    talk::{Cue, FOE_STRIKES, Finder, Mood, Said, Talk, number},
};
use std::{ops::Range, sync::LazyLock};

pub(super) struct Declaration {
    pub actor: String,
    pub kind: TurnKind,
    pub line: usize,
    /// Whether it is an attack or a spell, rather than a move.
    pub strikes: bool,
    pub is_spell: bool,
    /// Whether a roll is asked for it.
    pub is_rolled: bool,
    sentence: Range<usize>,
    verb: usize,
}

static STRIKES: Cue = Cue::new(
    "attack/attacking/swing/swinging/strike/stab/slash/shoot/shooting/fire/firing/hit/punch/kick/throw/smash/smack/\
     bash/slice/jab/hack/chop/cleave/bite/claw/swipe/hurl/cast/casting/blast/grapple/smite, \
     heal/shove him/her/them/you/myself, take/make a/another/two shot+/swing+/swipe+/stab+/attack+, flurry of blows, \
     use/using my/a? action/reaction/bonus, use/take/make an/my/the attack/opportunity, fire/send/let off/out/loose, \
     go/going for the/him/her/it, release/loose a/an/my/another bolt/arrow",
);
static MOVES: Cue = Cue::new(
    "use/move/run/charge/dash/dodge/disengage/hide/drink/climb/jump/grab/rage, go/going/fly into a/my? rage, hold/ready my/an action/attack",
);
static USE: Cue = Cue::new("use");
static HAS: Cue = Cue::new("have/got/my/the/is/think/guess/keep");
static HIT_POINTS: Cue = Cue::new("hit point+/dice/die, fire damage");
static I: Cue = Cue::new("i/i'm/i'll");
static BREAKS_OFF: Cue = Cue::new("my/the/a/an, ^ no");
static CAST: Cue = Cue::new("cast");
static AT_FOE: Cue = Cue::new("at/on/against/into/toward/towards the/that/this/him/her/it/them/his/its");
static DICE_TALK: Cue = Cue::new("to hit, plus/natural/damage/dc/advantage/disadvantage/rolled/it's/that's/is/was");
pub(super) static ASKS_ROLL: Cue = Cue::new(
    "roll .. attack/damage/hit, make .. attack+, go for it, saving throw, save, that hits/misses, ^ hits/misses, dc",
);
static ASKS_ATTACK: Cue = Cue::new("roll .. attack/hit, make .. attack+, roll it $");
static LANDS: Cue = Cue::new("^ yes/yep/yeah $, roll .. damage");
static AIM: Cue =
    Cue::new("at/on/against/toward/towards/for/attack+/attacking/hit+/strike+/stab+/shoot+/punch/kick/bite+");
static OUT_OF_TURN: [(Cue, TurnKind); 3] = [
    (Cue::new("legendary action+"), TurnKind::LegendaryAction),
    (Cue::new("lair action+"), TurnKind::LairAction),
    (
        Cue::new("reaction, opportunity attack, attack of opportunity, hellish rebuke, counterspell, cast shield"),
        TurnKind::Reaction,
    ),
];

static SPELLS: LazyLock<Finder> = LazyLock::new(|| Finder::new(Catalog::official()));

const ROLL_LINES: usize = 4;
/// How many words on either side of its verb a declaration shows.
const SHOWN_WORDS: usize = 25;
/// As many words as a spell's name, or a cry such as "Reaction!", has.
const FEW_WORDS: usize = 4;

impl Declaration {
    /// `called` is whoever's turn it is, if the game master has said.
    pub fn find(talk: &Talk, npcs: &Finder, line: usize, words: Range<usize>, called: Option<&str>) -> Option<Self> {
        let sentence = Sentence { talk, said: &talk.lines[line], line, words };
        let by_player = || {
            let (verb, strikes) = sentence.said.plays().then(|| sentence.deed(called))??;
            Some((talk.actor(line).to_owned(), verb, strikes))
        };
        let (actor, verb, strikes) = by_player().or_else(|| sentence.foe(npcs).map(|(foe, verb)| (foe, verb, true)))?;
        let with_lead_in = &sentence.said.words[sentence.words.start.saturating_sub(FEW_WORDS)..sentence.words.end];
        let kind = OUT_OF_TURN.iter().find(|(cue, _)| cue.is_in(with_lead_in)).map(|(_, kind)| kind.clone());
        let is_rolled = sentence.is_rolled();
        let (kind, is_spell) = (kind.unwrap_or(TurnKind::Turn), sentence.spell().is_some());
        Some(Self { actor, kind, line, strikes, is_spell, is_rolled, sentence: sentence.words, verb })
    }

    pub fn start(&self) -> Place {
        (self.line, self.sentence.start.max(self.verb.saturating_sub(SHOWN_WORDS)))
    }

    pub fn end(&self) -> Place {
        (self.line, self.sentence.end.min(self.verb + SHOWN_WORDS) - 1)
    }

    pub fn text(&self, talk: &Talk) -> String {
        talk.lines[self.line]
            .clip(self.sentence.clone(), self.verb.saturating_sub(SHOWN_WORDS)..self.verb + SHOWN_WORDS)
    }

    pub fn target(&self, talk: &Talk, npcs: &Finder) -> Option<String> {
        let (said, rest) = (&talk.lines[self.line], self.verb..self.sentence.end);
        let members = talk.members(said, rest.clone()).map(|(words, member)| (words, member.to_owned()));
        let named = members.chain(talk.creatures(npcs, said)).filter(|(_, name)| *name != self.actor);
        let aimed = named.filter(|(words, _)| rest.contains(&words.start) && AIM.ends(said.before(words.start, 1)));
        aimed.min_by_key(|(words, _)| words.start).map(|(_, name)| name)
    }
}

struct Sentence<'a> {
    talk: &'a Talk<'a>,
    said: &'a Said<'a>,
    line: usize,
    words: Range<usize>,
}

impl Sentence<'_> {
    /// The verb of what a player does, and whether it strikes. A mere move counts only on their own turn.
    fn deed(&self, called: Option<&str>) -> Option<(usize, bool)> {
        let is_called = called == Some(self.talk.actor(self.line));
        let casts = |&name: &usize| match self.said.mood(name) {
            Mood::Bare => is_called && name == self.words.start && self.is_rolled(),
            mood => is_called && !HAS.is_in(self.said.before(name, 3)) && self.talk.is_done(self.line, name, mood),
        };
        if let Some(verb) = self.done(&STRIKES).or_else(|| self.spell().filter(casts)) {
            return Some((verb, true));
        }
        let moved = self.done(&MOVES).map(|verb| (verb, USE.has(&self.said.words[verb]) && self.is_rolled()));
        let moved = moved.filter(|(_, strikes)| *strikes || is_called);
        let is_blow = || self.is_terse_attack() || self.is_attack_roll() || (is_called && self.is_sent_to_roll());
        moved.or_else(|| is_blow().then_some((self.words.start, true)))
    }

    /// Where a spell's name starts, unless it may be an everyday word.
    fn spell(&self) -> Option<usize> {
        let mut names = self.words.clone().filter_map(|at| SPELLS.at(self.said, at)).map(|(name, _)| name);
        let is_marked = |at: usize| self.said.words[at].capital && !self.said.words[at].opens;
        names.find(|name| name.len() > 1 || is_marked(name.start)).map(|name| name.start)
    }

    fn done(&self, verbs: &Cue) -> Option<usize> {
        let said = self.said;
        verbs.find_all(&said.words[self.words.clone()]).map(|verb| self.words.start + verb.start).find(|&verb| {
            let mood = said.mood(verb);
            let is_own = match mood {
                Mood::Bare => said.word(verb).ends_with("ing") && said.words[verb].opens,
                Mood::Request => self.is_rolled(),
                _ => true,
            };
            let rest = &said.words[verb + 1..self.words.end];
            let is_named =
                || self.spell().is_some() || rest.iter().take(FEW_WORDS).any(|word| word.capital && !I.has(word));
            let breaks_off = rest.last().is_some_and(|last| BREAKS_OFF.has(last))
                || (CAST.has(&said.words[verb]) && !is_named() && (self.talk.cased || rest.len() < FEW_WORDS));
            is_own
                && !breaks_off
                && !HIT_POINTS.starts(&said.words[verb..])
                && said.is_verb(verb)
                && self.talk.is_done(self.line, verb, mood)
        })
    }

    /// "Fire Bolt at the archer" needs no known verb from someone who is then told to roll.
    fn is_terse_attack(&self) -> bool {
        let words = &self.said.words[self.words.clone()];
        let is_own = |aim: Range<usize>| match self.said.mood(self.words.start + aim.start) {
            Mood::Bare => (1..=FEW_WORDS).contains(&aim.start),
            mood => mood == Mood::Act,
        };
        AT_FOE.find(words).is_some_and(is_own) && !DICE_TALK.is_in(words) && self.is_rolled()
    }

    /// "I'll wallop him" needs no known verb either, if it ends what they say and an attack roll comes next.
    fn is_sent_to_roll(&self) -> bool {
        let (said, rest) = (self.said, &self.said.words[self.words.end..]);
        let is_asked = || {
            self.talk
                .lines
                .get(self.line + 1)
                .is_some_and(|next| next.narrates() && ASKS_ATTACK.is_in(next.opening(12)))
        };
        let is_rolled = || number(rest).is_some_and(|(roll, length)| roll > 4 && length == rest.len());
        self.words.len() >= FEW_WORDS
            && said.mood(self.words.start + 2) == Mood::Act
            && ((rest.is_empty() && is_asked()) || is_rolled())
    }

    /// "Nineteen to hit", where the attack was declared in no words that these rules know.
    fn is_attack_roll(&self) -> bool {
        let judges = |next: &Said| next.narrates() && (VERDICT.is_in(next.opening(5)) || LANDS.is_in(next.opening(12)));
        let is_judged = !self.said.narrates() && self.talk.lines.get(self.line + 1).is_some_and(judges);
        is_judged && TO_HIT.is_in(&self.said.words[self.words.clone()])
    }

    /// Whether the game master asks for a roll before another player has their say.
    fn is_rolled(&self) -> bool {
        let is_aside = |next: &Said| next.narrates() || next.voice == self.said.voice || next.words.len() < FEW_WORDS;
        let mut replies = self.talk.following(self.line, ROLL_LINES).take_while(|(_, next)| is_aside(next));
        replies.any(|(_, next)| next.narrates() && ASKS_ROLL.is_in(next.opening(20)))
    }

    /// Who attacks in the game master's telling, and the verb.
    fn foe(&self, npcs: &Finder) -> Option<(String, usize)> {
        let Self { talk, said, line, .. } = *self;
        let verb = self.words.start + FOE_STRIKES.find(&said.words[self.words.clone()])?.start;
        let actor = (said.tells(verb) && said.is_verb(verb)).then(|| talk.subject(npcs, line, verb))??;
        let is_struck =
            talk.creatures(npcs, said).iter().any(|(words, name)| words.start == verb + 1 && *name == actor);
        (!is_struck).then_some((actor, verb))
    }
}
