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

/// What a name is like in itself.
struct Form {
    titled: bool,
    /// In the glossary.
    listed: bool,
    /// Made of everyday words, as "Hope" and "Iron Company" are.
    plain: bool,
}

pub static SPEAKS: Cue = Cue::new(
    "says/asks/replies/answers/whispers/shouts/yells/mutters/continues/adds/responds/explains/speaks/interrupts, pipes/chimes up/in, tells you",
);
static GESTURES: Cue =
    Cue::new("nods/smiles/grins/sighs/shrugs/laughs/chuckles/frowns/glances/leans/gestures/winks/thinks/stares");
static ACTS: Cue = Cue::new(
    "looks/turns/goes/walks/steps/takes/gives/pulls/puts/points/reaches/sits/stands/comes/enters/hands/holds/waves/shakes/\
     approaches/leads/grabs/runs/casts/attacks/said/told/asked/gave/wants/knows/owns/thought/sent/who/himself/herself, \
     is going/standing/sitting/looking/currently/there/here, is a/an .. man/woman/guy",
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
static ASKS_NAME: Cue =
    Cue::new("what's/is/was your/his/her name, your/his/her name $, your name again/is, who are you, call you $");
static WHERE: Cue = Cue::new(
    "in/into/inside/near/outside/across/throughout/reach/enter/leave, city/town/village/kingdom/streets/north/south/east/west/out of, back/get/go/going/head/heading/way/road/travel to",
);
static HE_OR_SHE: Cue = Cue::new("he/she/he's/she's");
static GENDERED: Cue = Cue::new("he/she/he's/she's/his/her/him");
static CONJUNCTION: Cue = Cue::new("and/as/but/so/then/when/while");
static WATCHED: Cue = Cue::new("see/hear/watch/notice");
static ARTICLE: Cue = Cue::new("a/an/the/some/two/three/these/those/your/my");
/// What a game master says to a player, and to no one else.
static TO_A_PLAYER: Cue = Cue::new(
    "you're/you are? up, your turn, make/roll a/an, roll, give me a, go ahead and, what do/are/would you do/doing/like",
);
static TO_YOU: Cue = Cue::new("you/you're/your, as you");
static KEPT_BEAST: Cue =
    Cue::new("familiar $, my/your familiar/pet/steed/cat/owl/dog/horse/bird/raven/rat/wolf, unseen servant");

/// What a player does with a familiar, and what the game master asks for it.
static BIDS: Cue = Cue::new("send/sending/summon/resummon/dismiss/snap/command");
static ROLLS_FOR: Cue = Cue::new("check/roll/save for");
static THROUGH: Cue = Cue::new("through/into/from");
static SENSES: Cue = Cue::nouns("eye sense vision view ear");
static BEASTLY: Cue = Cue::new(
    "flies/flaps/flutters/perches/scurries/skitters/scampers/darts/purrs/meows/hoots/barks/curls/swims/vanishes/reappears/poofs",
);
static A_THING: Cue = Cue::new("cast/casts/casting/use/uses/using/have/has");
static DIVINE: Cue =
    Cue::new("goddess/deity/worship+/pray/prayer/praying, the/a/your god, symbol/temple/shrine/statue/followers of/to");

const LEAST_WEIGHT: i32 = 2;
/// Without capitals, an unknown word that ends so is taken for a rare word rather than a name.
const SUFFIXES: [&str; 6] = ["ed", "ing", "ly", "ish", "ous", "tion"];
const PRONOUN_WORDS: usize = 12;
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
        // Players make up names in jest, so the game master or the glossary must know it too.
        let is_narrated = person.mentions.iter().any(|mention| self.lines[mention.line].narrates());
        (noted || (weight >= LEAST_WEIGHT && (is_narrated || self.briefing.glossary.exact(&person.name).is_some())))
            && !seated(&person.name)
            && !person.name.split(' ').next().is_some_and(seated)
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
            let is_plain = !is_listed && name.split(' ').all(is_everyday);
            let (weight, introduces) =
                self.weigh(line, &words, Form { titled: titled > 0, listed: is_listed, plain: is_plain });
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
                && (self.cased || !SUFFIXES.iter().any(|suffix| said.word(at).ends_with(suffix)))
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
        // "Hey Oswin" is no full name, though "I'm Hope Oswin" gives one.
        let is_given = || [&NAMING, &I_AM, &RANK].iter().any(|cue| cue.ends(said.before(start, 4)));
        if end > start + 1
            && is_everyday(said.word(start))
            && !is_everyday(said.word(start + 1))
            && !is_given()
            && !ARTICLE.ends(said.before(start, 1))
        {
            return None;
        }
        let text = said.text(start..end);
        let text =
            if said.words[end - 1].possessive { text[..text.len() - 1].trim_end_matches(['\'', '’']) } else { text };
        Some((start..end, text.split(' ').map(capitalized).collect::<Vec<_>>().join(" ")))
    }

    /// How strongly the words around a name speak for a person, and whether they introduce one.
    fn weigh(&self, line: usize, name: &Range<usize>, Form { titled, listed, plain }: Form) -> (i32, bool) {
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
        let a_kind = (ARTICLE.ends(near) || (!last.possessive && next.first().is_some_and(|word| ROLE.has(word))))
            && !titled
            && !listed;
        if is_familiar(said, name)
            || DIVINE.is_in(before)
            || DIVINE.is_in(&after[..after.len().min(3)])
            || A_THING.ends(near)
        {
            return (-3, false);
        } else if a_place || a_kind {
            return (-1, false);
        }
        let stands_alone = first.after_pause && next.is_empty() && !last.possessive;
        let answers = || {
            name.start <= 2
                && (next.is_empty() || !self.cased)
                && self.preceding(line, 3).any(|(_, asker)| asker.plays() && ASKS_NAME.is_in(asker.words))
        };
        let named = said.narrates() && (NAMING.ends(before) || answers())
            || (said.voice == Voice::Gm && I_AM.ends(near) && !last.possessive);
        let apposed = said.narrates() && !plain && !last.possessive && is_apposed(before, after);
        let speaks =
            narrated && (SPEAKS.starts(next) || GESTURES.starts(next)) && !WHERE.is_in(said.before(name.start, 2));
        let is_subject =
            (first.after_pause || CONJUNCTION.ends(near)) && !next.is_empty() && said.word(name.end).ends_with('s');
        let is_watched = WATCHED.ends(near)
            && !next.is_empty()
            && ["s", "ing"].iter().any(|ending| said.word(name.end).ends_with(ending));
        let is_gendered = said.words[name.end..].iter().take(PRONOUN_WORDS).any(|word| GENDERED.has(word));
        let acts = ACTS.starts(next)
            || (is_subject && is_gendered)
            || is_watched
            || SPEAKS.starts(next)
            || (last.possessive && BODY.starts(after));
        let hinted = apposed
            || (self.cased
                && first.quoted == said.narrates()
                && name.len() == 2
                && !is_everyday(said.word(name.end - 1)))
            || titled
            || acts
            || MEETING.ends(before)
            || NAMING.ends(before)
            || (stands_alone && first.quoted && before.len() + after.len() > 1)
            || (said.narrates()
                && is_gendered
                && before.len() + after.len() > 1
                && (self.cased || HE_OR_SHE.starts(after)));
        // The game master's hint counts double, unless the word may be the noun of "the pale such-and-such".
        let is_sure = said.narrates()
            && if self.cased || listed {
                apposed || acts || MEETING.ends(before)
            } else {
                (acts || MEETING.ends(before) || DETERMINER.starts(after) && apposed)
                    && !ARTICLE.is_in(said.before(name.start, 2))
            };
        let weight = match plain {
            _ if named || speaks || (titled && said.narrates() && (!plain || RANK.has(first))) => 2,
            true => 0,
            false => i32::from(hinted) + i32::from(is_sure),
        };
        (weight, named || apposed)
    }
}

/// Whether the words around a name make it a familiar's or a pet's.
pub fn is_familiar(said: &Said, name: &Range<usize>) -> bool {
    let (before, after) = (said.before(name.start, 6), said.after(name.end, PRONOUN_WORDS));
    let is_borrowed = said.words[name.end - 1].possessive && SENSES.starts(after) && THROUGH.ends(before);
    KEPT_BEAST.is_in(before)
        || (said.plays() && BIDS.ends(before))
        || ROLLS_FOR.ends(before)
        || is_borrowed
        || BEASTLY.is_in(&after[..after.len().min(4)])
}

/// "The jailer, Oswin" or "Oswin, the old jailer".
fn is_apposed(before: &[Word], after: &[Word]) -> bool {
    let described = || after.iter().skip(1).take(4).take_while(|word| !GRAMMAR.has(word)).any(is_role);
    (before.last().is_some_and(|word| is_role(word) && !word.capital) && DETERMINER.is_in(before))
        || (DETERMINER.starts(after) && described())
        || after.first().is_some_and(|word| word.after_pause && ROLE.has(word))
}

fn is_role(word: &Word) -> bool {
    ROLE.has(word) || KIN.has(word) || MONSTER.has(word)
}

fn is_rank(said: &Said, at: usize) -> bool {
    RANK.has(&said.words[at]) || ["master", "mistress"].iter().any(|ending| said.word(at).ends_with(ending))
}
