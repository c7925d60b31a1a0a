//! The built-in rules for scenes, which say only who is there, where, and what kind of scene it is.

use super::{Scene, SceneKind};
use crate::{
    dnd::{
        reference::Briefing,
        talk::{BREAK, CLOSING, Cue, FOE_STRIKES, Finder, Person, Said, Talk, Voice, quoted, vocabulary::MONSTER},
    },
    names::{Entry, Names, capitalized},
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

static GREETING: Cue = Cue::new("hello/hi/welcome/recording, good evening");
static GOODBYE: Cue = Cue::new("goodnight/bye/goodbye, good night, next week");
static RULES_TALK: Cue = Cue::new(
    "roll/rolled/check/save/saving/advantage/disadvantage/modifier/dc/initiative/turn/bonus/yeah/sorry/i/i'm/\
     i'll/we/we'll/me/my/if/would/says/goes, go ahead",
);
static SHOWS: Cue = Cue::new("you .. see/hear/find/notice/watch/come/walk/head/make/wake/travel/continue");
static DOINGS: [(Cue, &str, &str); 4] = [
    (
        Cue::new("how much, buy/purchase/sell/discount, for sale, in stock"),
        "Shopping",
        "There is talk of buying and selling.",
    ),
    (
        Cue::new("long/short rest, first/second/third/last watch, go/going to sleep/bed, make camp"),
        "A rest",
        "The party rests.",
    ),
    (
        Cue::new("investigation check, check/look/search/checking for traps, thieves tools"),
        "A search",
        "The party searches.",
    ),
    (Cue::new("stealth check+, sneak/sneaking/stealthily"), "Sneaking", "The party sneaks."),
];

/// A place or a doing comes up at least this often in a scene that is about it.
const LEAST_SIGNS: usize = 3;
const OPENING_LINES: usize = 3;
/// A sentence that is worth quoting has this many words.
const SENTENCE_WORDS: Range<usize> = 10..41;
/// Naming more people than this tells nothing of a scene.
const MOST_NAMED: usize = 3;

pub(super) fn describe(briefing: &Briefing) -> Scene {
    let talk = Talk::new(briefing);
    let kind = kind(&talk);
    let (title, summary) = match kind {
        SceneKind::Combat => fight(&talk),
        SceneKind::Recap => ("Recap".to_owned(), "A retelling of earlier sessions.".to_owned()),
        SceneKind::Meta => (aside_title(&talk).to_owned(), "Talk outside the game.".to_owned()),
        _ => story(&talk),
    };
    Scene { kind, title, summary }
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

fn fight(talk: &Talk) -> (String, String) {
    let title = foe(talk).map_or("A fight".to_owned(), |foe| format!("Fight with {foe}"));
    let summary = sentences([Some(title.replacen("Fight", "A fight", 1) + "."), players(talk)]);
    (title, summary)
}

/// Whoever is most spoken of, and above all whoever attacks.
fn foe(talk: &Talk) -> Option<String> {
    let people: Names =
        talk.people().into_iter().map(|person| Entry::new(&person.name, person.name.split(' '))).collect();
    let (named, mut foes, mut plurals) = (Finder::new(&people), Vec::new(), BTreeSet::new());
    for said in talk.lines.iter().filter(|said| said.narrates()) {
        for (words, name) in talk.creatures(&named, said) {
            let strikes = 6 * usize::from(FOE_STRIKES.is_in(said.after(words.end, 6)));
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
                (one, usize::from(MONSTER.has(&said.words[words.end - 1]) && !noun.starts_with("creature")) + strikes)
            });
        }
    }
    let foe = ranked(foes, 2).into_iter().next()?;
    Some(if plurals.contains(&foe) { foe + "s" } else { foe })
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

/// Who is met, and where; and the sentence in which the game master best sets the scene.
fn story(talk: &Talk) -> (String, String) {
    let on_stage = |person: &Person| {
        let shows = |at: usize, word: usize| talk.lines[at].narrates() && !talk.lines[at].words[word].quoted;
        let signs = person.mentions.iter().filter(|mention| shows(mention.line, mention.words.start));
        signs.filter(|mention| mention.signs.is_on_stage).count()
    };
    let people = ranked(talk.people().into_iter().map(|person| (person.name.clone(), on_stage(&person))), 1);
    let arrival = talk.arrivals().min_by_key(|(place, ..)| !place.contains(char::is_uppercase));
    let around = || ranked(talk.surroundings().map(|place| (place, 1)), LEAST_SIGNS).into_iter().next();
    let place = arrival.as_ref().map(|(place, ..)| place.clone()).or_else(around);
    let (doing, deeds) = doings(talk).unzip();

    let title = match (place.as_deref().map(capitalized).or(doing.map(str::to_owned)), people.first()) {
        (Some(setting), Some(person)) => format!("{setting}, with {person}"),
        (Some(setting), None) => setting,
        (None, Some(person)) => format!("With {person}"),
        (None, None) => "The party".to_owned(),
    };
    let told = arrival.map(|(_, at, word)| (&talk.lines[at], talk.lines[at].sentence_at(word)));
    let told = told.filter(|(_, sentence)| SENTENCE_WORDS.contains(&sentence.len())).or_else(|| opening(talk));
    let facts = [
        deeds.map(str::to_owned),
        place.map(|place| format!("Where: {place}.")),
        listed(&people).map(|people| format!("With {people}.")),
        players(talk),
        told.map(|(said, sentence)| format!("The GM says: {}", quoted(&said.quote(sentence)))),
    ];
    (title, Some(sentences(facts)).filter(|summary| !summary.is_empty()).unwrap_or("Play goes on.".to_owned()))
}

/// What the party mostly does, as a title and as a sentence.
fn doings(talk: &Talk) -> Option<(&'static str, &'static str)> {
    let signs = |cue: &Cue| talk.lines.iter().filter(|said| cue.is_in(said.words)).count();
    let most = ranked(DOINGS.iter().map(|(cue, title, told)| ((*title, *told), signs(cue))), LEAST_SIGNS);
    let words = |narrates: bool| {
        talk.lines.iter().filter(|said| said.narrates() == narrates).map(|said| said.words.len()).sum::<usize>()
    };
    let is_talk = words(false) > 4 * words(true);
    most.first().copied().or(is_talk.then_some(("Talk among the party", "The party talks.")))
}

/// A sentence in which the game master opens the scene by telling the party what is around them.
fn opening<'t>(talk: &'t Talk) -> Option<(&'t Said<'t>, Range<usize>)> {
    let mut sentences =
        talk.lines.iter().take(OPENING_LINES).flat_map(|said| said.sentences().map(move |sentence| (said, sentence)));
    sentences.find(|(said, sentence)| {
        let words = &said.words[sentence.clone()];
        let is_narrated = SENTENCE_WORDS.contains(&words.len()) && said.tells(sentence.start);
        is_narrated && SHOWS.is_in(words) && !RULES_TALK.is_in(words)
    })
}

/// Whose players say most.
fn players(talk: &Talk) -> Option<String> {
    let spoken = talk.lines.iter().filter_map(|said| match said.voice {
        Voice::Player(character) if !said.is_guest => Some((character.to_owned(), said.words.len())),
        _ => None,
    });
    let players = ranked(spoken, LEAST_SIGNS);
    listed(&players).map(|names| format!("{names} {} most.", if players.len() == 1 { "speaks" } else { "speak" }))
}

fn sentences(known: impl IntoIterator<Item = Option<String>>) -> String {
    known.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// "Oda, Hobb and Wick".
fn listed(names: &[String]) -> Option<String> {
    let (last, rest) = names.split_last()?;
    Some(if rest.is_empty() { last.clone() } else { format!("{} and {last}", rest.join(", ")) })
}

/// The few names that weigh at least `least`, the weightiest first; of equals, the earliest.
fn ranked<T: Ord>(names: impl IntoIterator<Item = (T, usize)>, least: usize) -> Vec<T> {
    let mut totals = BTreeMap::new();
    for (at, (name, weight)) in names.into_iter().enumerate() {
        totals.entry(name).or_insert((0, Reverse(at))).0 += weight;
    }
    let mut totals: Vec<_> = totals.into_iter().filter(|(_, (total, _))| *total >= least).collect();
    totals.sort_by_key(|(_, total)| Reverse(*total));
    totals.into_iter().take(MOST_NAMED).map(|(name, _)| name).collect()
}
