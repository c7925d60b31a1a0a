//! The built-in rules for scenes. Titles and summaries are made of the transcript's own words.

use super::{Scene, SceneKind};
use crate::{
    chunk::Word,
    dnd::{
        reference::Briefing,
        talk::{
            BREAK, CLOSING, Cue, FOE_STRIKES, Finder, Person, Said, Talk, capitalized,
            vocabulary::{DETERMINER, GRAMMAR},
        },
    },
    names::{Entry, Names},
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

static GREETING: Cue = Cue::new("hello/hi/welcome/recording, good evening");
static THE: Cue = Cue::new("the");
static EMPTY_NOUN: Cue = Cue::nouns(
    "one other thing way time moment side end top bottom back front middle center edge rest same first last best \
     most right left point ground floor air day inside outside direction distance process fuck hell two three four \
     place whole",
);
static GOODBYE: Cue = Cue::new("goodnight/bye/goodbye, good night, next week");
static RULES_TALK: Cue = Cue::new(
    "roll/rolled/check/save/saving/advantage/disadvantage/modifier/dc/initiative/turn/bonus/okay/yeah/sorry/i/i'm/\
     i'll/we'll, go ahead, all right",
);

const SUMMARY_SENTENCES: usize = 3;
const SENTENCE_WORDS: Range<usize> = 7..36;
const TITLE_WORDS: usize = 8;
/// Shorter words are too common to say what a scene is about.
const SHORTEST_KEYWORD: usize = 5;
const UNSPOKEN: &str = "Nothing is said.";

pub(super) fn describe(briefing: &Briefing) -> Scene {
    let talk = Talk::new(briefing);
    let (kind, chosen) = (kind(&talk), key_sentences(&talk));
    let opening = || {
        chosen.first().map(|(said, sentence)| said.clip(sentence.clone(), sentence.start..sentence.start + TITLE_WORDS))
    };
    let title = match kind {
        SceneKind::Combat => Some(fight_title(&talk)),
        SceneKind::Recap => Some("Recap".to_owned()),
        SceneKind::Meta => Some(aside_title(&talk).to_owned()),
        _ => story_title(&talk).or_else(|| things_title(&talk)).or_else(opening),
    };
    let summary: Vec<_> = chosen.iter().map(|(said, sentence)| said.quote(sentence.clone())).collect();
    Scene {
        kind,
        title: title.as_deref().unwrap_or(UNSPOKEN).trim_end_matches('.').to_owned(),
        summary: if summary.is_empty() { UNSPOKEN.to_owned() } else { summary.join(" ") },
    }
}

fn kind(talk: &Talk) -> SceneKind {
    let count = talk.lines.len();
    let words = |lines: Range<usize>| talk.lines[lines].iter().map(|said| said.words.len()).sum::<usize>();
    if 3 * talk.fights().iter().map(Range::len).sum::<usize>() > count {
        SceneKind::Combat
    } else if talk.recap().is_some_and(|recap| 2 * words(recap) > words(0..count)) {
        SceneKind::Recap
    } else if talk.is_aside() {
        SceneKind::Meta
    } else {
        SceneKind::Narrative
    }
}

/// The foe is whoever is most spoken of, and above all whoever attacks.
fn fight_title(talk: &Talk) -> String {
    let people: Names =
        talk.people().into_iter().map(|person| Entry::new(&person.name, person.name.split(' '))).collect();
    let (named, mut foes, mut plurals) = (Finder::new(&people), Vec::new(), BTreeSet::new());
    for said in talk.lines.iter().filter(|said| said.narrates()) {
        for (words, name) in talk.creatures(&named, said) {
            let strikes = 3 * usize::from(FOE_STRIKES.is_in(said.after(words.end, 6)));
            let noun = name.rsplit(' ').next().unwrap_or(&name);
            let one = format!(
                "the {}",
                noun.strip_suffix('s').filter(|_| !noun.ends_with("us") && !noun.ends_with("ss")).unwrap_or(noun)
            );
            // "The bandits", or "the second bandit".
            if !one.ends_with(noun) || name.starts_with("second") {
                plurals.insert(one.clone());
            }
            foes.push(if people.exact(&name).is_some() {
                (name, strikes)
            } else {
                (one, usize::from(!noun.starts_with("creature")) + strikes)
            });
        }
    }
    match ranked(foes).first() {
        Some(foe) => format!("Fight with {foe}{}", if plurals.contains(foe) { "s" } else { "" }),
        None => "A fight".to_owned(),
    }
}

fn aside_title(talk: &Talk) -> &'static str {
    let holds = |lines: &[Said], cue: &Cue| lines.iter().any(|said| cue.is_in(said.words));
    let (first, last) = (&talk.lines[..talk.lines.len().min(2)], &talk.lines[talk.lines.len().saturating_sub(3)..]);
    if holds(first, &BREAK) {
        "Break"
    } else if holds(first, &CLOSING) || holds(last, &GOODBYE) {
        "Goodbyes"
    } else if holds(first, &GREETING) {
        "Welcome"
    } else {
        "Table talk"
    }
}

/// Who is met, and where.
fn story_title(talk: &Talk) -> Option<String> {
    let places = talk.places().into_iter().map(|(place, arrives)| {
        let weight = 1 + 2 * usize::from(arrives) + usize::from(place.contains(char::is_uppercase));
        (place, weight)
    });
    let on_stage = |person: &Person| {
        let narrated = person.mentions.iter().filter(|mention| talk.lines[mention.line].narrates());
        narrated
            .filter(|mention| {
                mention.signs.introduces
                    || (mention.signs.weight > 0 && !talk.lines[mention.line].words[mention.words.start].quoted)
            })
            .count()
    };
    let people =
        talk.people().into_iter().map(|person| (on_stage(&person), person.name)).filter(|(count, _)| *count > 0);
    let (places, people) = (ranked(places), ranked(people.map(|(count, name)| (name, 2 * count))));
    match (places.first(), people.first()) {
        (Some(place), Some(person)) => Some(format!("{}, with {person}", capitalized(place))),
        (Some(place), None) => Some(capitalized(place)),
        (None, person) => person.map(|person| format!("With {person}")),
    }
}

/// The things most spoken of: "The boat and the oars".
fn things_title(talk: &Talk) -> Option<String> {
    let things = talk.lines.iter().flat_map(|said| {
        let nouns = THE.find_all(said.words).filter(|the| {
            let [noun, rest @ ..] = said.after(the.end, 2) else { return false };
            let ends_phrase = rest.iter().all(|next| next.after_pause || GRAMMAR.has(next));
            ends_phrase && !noun.possessive && !GRAMMAR.has(noun) && !EMPTY_NOUN.has(noun)
        });
        nouns.map(|the| (format!("the {}", said.word(the.end)), 1))
    });
    let things = ranked(things);
    (!things.is_empty()).then(|| capitalized(&things[..things.len().min(2)].join(" and ")))
}

/// The names that came up more than in passing, the weightiest first; of equals, the earliest.
fn ranked(names: impl IntoIterator<Item = (String, usize)>) -> Vec<String> {
    let mut totals = BTreeMap::new();
    for (at, (name, weight)) in names.into_iter().enumerate() {
        totals.entry(name).or_insert((0, Reverse(at))).0 += weight;
    }
    let mut totals: Vec<_> = totals.into_iter().filter(|(_, (total, _))| *total > 1).collect();
    totals.sort_by_key(|(_, total)| Reverse(*total));
    totals.into_iter().map(|(name, _)| name).collect()
}

/// From each third of the scene, the sentence of narration that has most of the words that recur in it.
fn key_sentences<'t>(talk: &'t Talk) -> Vec<(&'t Said<'t>, Range<usize>)> {
    let is_keyword =
        |word: &&Word| word.bytes().len() >= SHORTEST_KEYWORD && !GRAMMAR.has(word) && !DETERMINER.has(word);
    let mut uses = HashMap::<_, usize>::new();
    talk.lines
        .iter()
        .flat_map(|said| said.words)
        .filter(is_keyword)
        .for_each(|word| *uses.entry(word.id).or_default() += 1);

    let sentences = || talk.lines.iter().flat_map(|said| said.sentences().map(move |sentence| (said, sentence)));
    let is_whole = |(said, sentence): &(&Said, Range<usize>)| {
        SENTENCE_WORDS.contains(&sentence.len()) && !said.asks(sentence.start)
    };
    let is_story = |(said, sentence): &(&Said, Range<usize>)| {
        let words = &said.words[sentence.clone()];
        said.narrates() && !words.iter().any(|word| word.quoted) && !RULES_TALK.is_in(words)
    };
    let mut candidates: Vec<_> = sentences().filter(is_whole).filter(is_story).collect();
    if candidates.len() < 2 {
        candidates = sentences().filter(is_whole).collect();
    }
    if candidates.is_empty() {
        candidates = sentences().take(1).collect();
    }
    let weight = |(said, sentence): &&(&Said, Range<usize>)| {
        let keywords = said.words[sentence.clone()].iter().filter(is_keyword);
        let recurring: usize =
            keywords.map(|word| uses[&word.id].min(4) + 2 * usize::from(word.capital && !word.opens)).sum();
        Reverse(100 * recurring / (sentence.len() + 10))
    };
    let parts = candidates.chunks(candidates.len().div_ceil(SUMMARY_SENTENCES).max(1));
    parts.filter_map(|part| part.iter().min_by_key(weight).cloned()).collect()
}
