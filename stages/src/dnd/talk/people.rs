//! Who is named in an excerpt, and the signs that a name is a person's.

use super::{
    Cue, Finder, Said, Talk, Voice, capitalized,
    vocabulary::{DETERMINER, GRAMMAR, KIN, MONSTER, PLACE, RANK, ROLE, is_everyday},
};
use crate::{chunk::Word, names::key};
use std::{collections::BTreeMap, ops::Range};

/// Someone in the world whom no player plays.
pub struct Person {
    pub name: String,
    pub mentions: Vec<Mention>,
}

pub struct Mention {
    pub line: usize,
    pub words: Range<usize>,
    /// The name as it was said, without its titles.
    pub name: String,
    /// Whether the words around it say who this is.
    pub introduces: bool,
    /// How strongly they speak for a person, or against.
    pub weight: i32,
}

pub static SPEAKS: Cue = Cue::new(
    "says/asks/replies/answers/whispers/shouts/yells/mutters/continues/adds/responds/explains/speaks/interrupts, pipes/chimes up/in, tells you",
);
static GESTURES: Cue =
    Cue::new("nods/smiles/grins/sighs/shrugs/laughs/chuckles/frowns/glances/leans/gestures/winks/thinks/stares");
static ACTS: Cue = Cue::new(
    "looks/turns/goes/walks/steps/takes/gives/pulls/puts/points/reaches/sits/stands/comes/enters/hands/holds/waves/shakes/\
     approaches/leads/grabs/runs/casts/attacks/said/told/asked/gave/wants/knows/owns/thought/sent/who/himself/herself, \
     is going/standing/sitting/looking",
);
static BODY: Cue = Cue::nouns("face eye hand head voice arm shoulder body turn");
static NAMING: Cue = Cue::new(
    "my/his/her/whose name is/was, name's, named, name of, call/calls me/him/her, introduce+/introduced himself/herself/themselves/myself as",
);
static I_AM: Cue = Cue::new("i'm, i am");
static MEETING: Cue = Cue::new(
    "this is, talk/talked/talking/speak/spoke/speaking to/with, ask/asked/tell/told/meet/met/who's, who is, thank you, \
     hello/hi/thanks, turn+/look+ to/at, watch/see as, work+/working for, to you",
);
static ASKS_NAME: Cue = Cue::new("your/his/her name $, your/his/her name again/is/sir, who are you, call you $");
static WHERE: Cue = Cue::new(
    "in/into/inside/near/outside/across/throughout/reach/enter/leave, city/town/village/kingdom/streets/north/south/east/west/out of, back/get/go/going/head/heading/way/road/travel to",
);
static ARTICLE: Cue = Cue::new("a/an/the/some/two/three/these/those/your/my");
/// What a game master says to a player, and to no one else.
static TO_A_PLAYER: Cue = Cue::new(
    "you're/you are? up, your turn, make/roll a/an, roll, give me a, go ahead and, what do/are/would you do/doing/like",
);
static TO_YOU: Cue = Cue::new("you/you're/your, as you");
static KEPT_BEAST: Cue = Cue::new(
    "familiar/summon/dismiss/resummon/pet/steed, my cat/owl/dog/horse/bird/raven/rat/wolf, god/goddess/deity/worship+/pray/symbol",
);

const LEAST_WEIGHT: i32 = 2;
const LONGEST_NAME: usize = 4;

impl Talk<'_> {
    /// The people named, in the order of their first mention.
    pub fn people(&self) -> Vec<Person> {
        let glossary = Finder::new(self.briefing.glossary);
        let mentions: Vec<_> = (0..self.lines.len()).flat_map(|at| self.mentions(at, &glossary)).collect();
        // A lone first name or surname belongs to the only full name that has it.
        let mut bearers = BTreeMap::new();
        for Mention { name, .. } in mentions.iter().filter(|mention| mention.name.contains(' ') && mention.weight >= 0)
        {
            for part in name.split(' ') {
                let bearer = bearers.entry(key(part)).or_insert_with(|| Some(name.clone()));
                bearer.take_if(|bearer| key(bearer) != key(name));
            }
        }
        let mut people = BTreeMap::new();
        for mention in mentions {
            let name = bearers.get(&key(&mention.name)).cloned().flatten().unwrap_or_else(|| mention.name.clone());
            people.entry(key(&name)).or_insert(Person { name, mentions: Vec::new() }).mentions.push(mention);
        }
        let mut people: Vec<_> = people.into_values().filter(|person| self.is_npc(person)).collect();
        people.sort_by_key(|person| (person.mentions[0].line, person.mentions[0].words.start));
        people
    }

    fn is_npc(&self, person: &Person) -> bool {
        let note = self.briefing.glossary.exact(&person.name).and_then(|entry| entry.note.as_deref());
        let noted = note.is_some_and(|note| Word::split(note).iter().take(3).any(is_role));
        let weight: i32 = person.mentions.iter().map(|mention| mention.weight).sum();
        let seated = |name: &str| {
            self.table().seats(name)
                || self.table().characters().nearest(name).is_some()
                || self
                    .lines
                    .iter()
                    .any(|said| matches!(said.voice, Voice::Player(label) if label.eq_ignore_ascii_case(name)))
        };
        (noted || weight >= LEAST_WEIGHT) && !seated(&person.name) && !person.name.split(' ').next().is_some_and(seated)
    }

    fn mentions(&self, line: usize, glossary: &Finder) -> Vec<Mention> {
        let (said, mut mentions, mut at) = (&self.lines[line], Vec::new(), 0);
        while at < said.words.len() {
            let listed = glossary.at(said, at).map(|(words, entry)| (words, entry.name.clone()));
            let is_listed = listed.is_some();
            let Some((words, name)) = listed.or_else(|| self.name_at(said, at)) else {
                at += 1;
                continue;
            };
            at = words.end;
            let titled = (1..=2)
                .take_while(|&back| {
                    words.start >= back
                        && is_rank(said, words.start - back)
                        && !said.words[words.start - back + 1].after_pause
                })
                .count();
            let words = words.start - titled..words.end;
            let (weight, introduces) = self.weigh(line, &words, titled > 0, is_listed);
            // "Hope" and "Iron Company" are people only where they are introduced as such.
            let weight = if !is_listed && weight < LEAST_WEIGHT && name.split(' ').all(is_everyday) {
                weight.min(0)
            } else {
                weight
            };
            mentions.push(Mention { line, words, name, introduces, weight });
        }
        mentions
    }

    fn name_at(&self, said: &Said, start: usize) -> Option<(Range<usize>, String)> {
        let fits = |at: usize| {
            let word = &said.words[at];
            let marked = self.cased && !word.opens && (at == 0 || word.quoted == said.words[at - 1].quoted);
            (word.capital || !self.cased)
                && !GRAMMAR.has(word)
                && !DETERMINER.has(word)
                && if marked { said.word(at).contains(char::is_lowercase) } else { !is_everyday(said.word(at)) }
                && !(at == start && (is_role(word) || is_rank(said, at)))
        };
        let goes_on = |at: usize| {
            at == start
                || !(said.words[at].after_pause
                    || said.words[at - 1].possessive
                    || said.words[at].id == said.words[start].id)
        };
        let end =
            (start..said.words.len().min(start + LONGEST_NAME)).take_while(|&at| goes_on(at) && fits(at)).last()? + 1;
        let text = said.text(start..end);
        let text =
            if said.words[end - 1].possessive { text[..text.len() - 1].trim_end_matches(['\'', '’']) } else { text };
        Some((start..end, text.split(' ').map(capitalized).collect::<Vec<_>>().join(" ")))
    }

    /// How strongly the words around a name speak for a person, and whether they introduce one.
    fn weigh(&self, line: usize, name: &Range<usize>, titled: bool, listed: bool) -> (i32, bool) {
        let said = &self.lines[line];
        let (before, after) = (said.before(name.start, 6), said.after(name.end, 8));
        let (first, last) = (&said.words[name.start], &said.words[name.end - 1]);
        let near = if first.after_pause { &[] } else { before };
        let next = if after.first().is_some_and(|word| word.after_pause) || last.possessive { &[] } else { after };
        let narrated = said.narrates() && !first.quoted;

        let to_a_player = TO_A_PLAYER.starts(after)
            || (said.voice == Voice::Gm && next.is_empty() && TO_YOU.starts(after) && first.after_pause);
        if narrated && to_a_player && !last.possessive {
            return (-3, false);
        }
        let a_place = PLACE.has(last)
            || PLACE.is_in(said.before(name.start, 2)) && !first.after_pause && NAMING.ends(near)
            || (WHERE.ends(near) && !last.possessive);
        let a_kind = ARTICLE.ends(near) && !titled && !listed;
        if a_place || a_kind || KEPT_BEAST.is_in(said.before(name.start, 3)) {
            return (-1, false);
        }
        let answers = || {
            said.narrates()
                && name.start <= 2
                && next.is_empty()
                && self.preceding(line, 2).any(|(_, asker)| asker.plays() && ASKS_NAME.is_in(asker.words))
        };
        let introduces = NAMING.ends(before)
            || (said.voice == Voice::Gm && I_AM.ends(near) && !last.possessive)
            || (said.narrates() && !last.possessive && is_apposed(before, after))
            || answers();
        let strong = introduces || titled || (narrated && (SPEAKS.starts(next) || GESTURES.starts(next)));
        let weak =
            ACTS.starts(next) || SPEAKS.starts(next) || MEETING.ends(before) || (last.possessive && BODY.starts(after));
        (if strong { 2 } else { i32::from(weak) }, introduces)
    }
}

/// "The jailer, Oswin" or "Oswin, the old jailer".
fn is_apposed(before: &[Word], after: &[Word]) -> bool {
    let described = || after.iter().skip(1).take(4).take_while(|word| !GRAMMAR.has(word)).any(is_role);
    (before.last().is_some_and(is_role) && DETERMINER.is_in(before)) || (DETERMINER.starts(after) && described())
}

fn is_role(word: &Word) -> bool {
    ROLE.has(word) || KIN.has(word) || MONSTER.has(word)
}

fn is_rank(said: &Said, at: usize) -> bool {
    RANK.has(&said.words[at]) || ["master", "mistress"].iter().any(|ending| said.word(at).ends_with(ending))
}
