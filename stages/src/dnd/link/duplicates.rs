//! Names that may be one subject. Only the user can tell, so they are suggested and never merged.

use super::{Subject, is_named};
use crate::{
    dnd::{
        spellings::Spelling,
        talk::vocabulary::{is_everyday, is_rank},
    },
    names::{Folded, Names, Sound, SoundIndex, bare_key, is_title, near_miss, sound},
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};

/// Two subjects that may be one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(rename = "likely_duplicate")]
pub struct LikelyDuplicate {
    /// Their ids, as `fix merge` takes them: the one that is likelier to be right is last.
    pub ids: [String; 2],
    /// Their names.
    pub names: [String; 2],
    /// `sounds_alike`, `part_of_name` or `same_surname`.
    pub reason: String,
}

/// A name that fits more subjects than this tells nothing.
const MOST_CANDIDATES: usize = 4;
/// The likeness at which two words may be one, where they are short and where they are not.
const LEAST_LIKENESS: [f32; 2] = [0.88, 0.8];
const SHORT: f32 = 3.6;
/// First names that are less alike than this, and are met in one session, are relatives'.
const LIKENESS_OF_FIRST_NAMES: f32 = 0.6;

/// A subject's name without its titles.
struct Telling {
    subject: usize,
    words: Vec<String>,
}

pub(super) fn among(
    subjects: &[Subject],
    are_people: bool,
    glossary: &Names,
    dismissed: &[Spelling],
) -> Vec<LikelyDuplicate> {
    let name = |at: usize| subjects[at].name.as_str();
    let named = (0..subjects.len()).filter(|&at| !are_people || is_named(name(at))).filter_map(|subject| {
        let folded = Folded::new(name(subject));
        let words: Vec<_> =
            folded.tokens().filter(|word| !is_title(word) && !is_rank(word)).map(str::to_owned).collect();
        // "Oda's brother" holds "Oda", and is someone else.
        let is_anothers = are_people && words.iter().any(|word| word == "'s");
        (!words.is_empty() && !is_anothers).then_some(Telling { subject, words })
    });
    let named: Vec<_> = named.collect();
    let mut pairs = by_words(&named, subjects, are_people);
    pairs.extend(by_whole_sound(&named, subjects).map(|pair| (pair, "sounds_alike")));

    let dismissed = dismissed.iter().flat_map(|it| it.heard.iter().map(|heard| [bare_key(&it.name), bare_key(heard)]));
    let dismissed: HashSet<_> = dismissed.flat_map(|[a, b]| [[b.clone(), a.clone()], [a, b]]).collect();
    let is_listed = |at: usize| glossary.exact(name(at)).is_some();
    // Two entries of the glossary are two, however alike.
    pairs.retain(|pair, _| {
        !pair.iter().all(|&at| is_listed(at)) && !dismissed.contains(&pair.map(|at| bare_key(name(at))))
    });
    let suggest = |(mut pair, reason): ([usize; 2], &str)| {
        pair.sort_by_key(|&at| (is_listed(at), name(at).split(' ').count(), subjects[at].appearances.len()));
        let (ids, names) = (pair.map(|at| subjects[at].id.clone()), pair.map(|at| name(at).to_owned()));
        LikelyDuplicate { ids, names, reason: reason.to_owned() }
    };
    pairs.into_iter().map(suggest).collect()
}

/// The pairs whose words are alike, each with its reason.
fn by_words(named: &[Telling], subjects: &[Subject], are_people: bool) -> BTreeMap<[usize; 2], &'static str> {
    let mut bearers = BTreeMap::<&str, Vec<&Telling>>::new();
    named.iter().for_each(|it| it.words.iter().for_each(|word| bearers.entry(word).or_default().push(it)));
    let alike = alike_words(bearers.keys().copied());

    let mut pairs = BTreeMap::new();
    for own in named {
        let rarest = own.words.iter().min_by_key(|word| bearers[word.as_str()].len());
        let surname = own.words.last().filter(|_| are_people);
        let forms = rarest.into_iter().chain(surname).chain(own.words.first()).flat_map(|word| &alike[word.as_str()]);
        let others = forms.map(|word| &bearers[word]).filter(|all| all.len() <= MOST_CANDIDATES + 1).flatten();
        for other in others.filter(|other| other.subject != own.subject) {
            let pair = [own.subject, other.subject];
            let is_like = |a: &String, b: &String| alike[a.as_str()].contains(&b.as_str());
            let reason = if own.words.len() == other.words.len() && own.words != other.words {
                own.words.iter().zip(&other.words).all(|(a, b)| is_like(a, b)).then_some("sounds_alike")
            } else {
                let is_within = own.words.iter().all(|a| other.words.iter().any(|b| is_like(a, b)));
                (are_people && is_within).then_some("part_of_name")
            };
            let surname = || (are_people && share_a_surname(own, other, subjects)).then_some("same_surname");
            if let Some(reason) = reason.or_else(surname) {
                let kept = pairs.entry([pair[0].min(pair[1]), pair[0].max(pair[1])]).or_insert(reason);
                *kept = reason.min(kept);
            }
        }
    }
    pairs
}

/// The pairs of which one may be the other heard as two words, or two heard as one.
fn by_whole_sound(named: &[Telling], subjects: &[Subject]) -> impl Iterator<Item = [usize; 2]> {
    let name = |at: usize| subjects[at].name.as_str();
    let mut by_consonants = BTreeMap::<_, Vec<_>>::new();
    for &Telling { subject, .. } in named {
        let consonants = sound(name(subject)).replace(['a', 'e', 'i', 'o', 'u', 'h'], "");
        by_consonants.entry(consonants).or_default().push(subject);
    }
    let mut pairs = Vec::new();
    for same in by_consonants.values().filter(|same| same.len() <= MOST_CANDIDATES + 1) {
        pairs.extend(same.iter().enumerate().flat_map(|(nth, &a)| same[nth + 1..].iter().map(move |&b| [a, b])));
    }
    pairs.into_iter().filter(move |&[a, b]| near_miss(name(a), name(b)))
}

/// For each word, itself and those that may be the same word misheard. Two everyday words are two words.
fn alike_words<'a>(words: impl Iterator<Item = &'a str> + Clone) -> HashMap<&'a str, Vec<&'a str>> {
    let mut alike: HashMap<_, _> = words.clone().map(|word| (word, vec![word])).collect();
    let sounds: Vec<_> = words.filter(|word| !word.contains(char::is_numeric)).map(|it| (Sound::of(it), it)).collect();
    let index: SoundIndex<_> = sounds.iter().cloned().collect();
    for (sound, word) in sounds.iter().filter(|(_, word)| !is_everyday(word)) {
        for (&other, _) in index.alike(sound, LEAST_LIKENESS[usize::from(sound.length() > SHORT)]) {
            alike.entry(*word).or_default().push(other);
            alike.entry(other).or_default().push(*word);
        }
    }
    alike
}

fn share_a_surname(a: &Telling, b: &Telling, subjects: &[Subject]) -> bool {
    let ([first, .., surname], [other_first, .., other_surname]) = (&a.words[..], &b.words[..]) else { return false };
    let sessions = |it: &Telling| subjects[it.subject].appearances.iter().map(|appearance| &appearance.session);
    let meet = || sessions(a).any(|own| sessions(b).any(|other| other == own));
    surname == other_surname
        && (Sound::of(first).likeness(&Sound::of(other_first)) >= LIKENESS_OF_FIRST_NAMES || !meet())
}
