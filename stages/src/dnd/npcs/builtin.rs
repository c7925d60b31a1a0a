//! The built-in rules for NPCs: everyone named who is spoken of as a person.

use super::{Npc, Relationship};
use crate::{
    dnd::{
        lane::Claim,
        reference::Briefing,
        talk::{
            Person, Said, Talk, claim, line,
            vocabulary::{KIN, ROLE, is_everyday},
        },
    },
    names::key,
};
use std::{cmp::Reverse, ops::Range};

const MOST_CITED: usize = 3;
/// Merging keeps the longest description, so a passing mention is kept shorter than an introduction.
const PASSING_WORDS: usize = 16;
/// A shorter sentence, such as "I'm Oswin", describes no one.
const SHORTEST_DESCRIPTION: usize = 6;

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Npc>> {
    let talk = Talk::new(briefing);
    let in_play = |person: &Person| {
        person.mentions.iter().any(|mention| {
            talk.lines[mention.line].words[mention.words.start].quoted
                || talk.worldliness(mention.line.saturating_sub(4)..talk.lines.len().min(mention.line + 5)) <= 0
        })
    };
    let npcs = talk.people().into_iter().filter(in_play).map(|mut person| {
        let (aliases, relationships) = (aliases(&talk, &person), relationships(&talk, &person));
        person.mentions.sort_by_cached_key(|mention| {
            let said = &talk.lines[mention.line];
            let sentence = &said.words[said.sentence_at(mention.words.start)];
            let is_story = said.narrates()
                && sentence.len() >= SHORTEST_DESCRIPTION
                && !sentence.iter().any(|word| word.quoted || word.asked);
            Reverse((mention.signs.introduces, is_story, said.narrates(), mention.signs.weight))
        });
        let (description, described_at) = description(&talk, &person);
        let mut cited: Vec<_> =
            person.mentions.iter().take(MOST_CITED).map(|mention| mention.line).chain([described_at]).collect();
        cited.sort_unstable();
        cited.dedup();
        claim(Npc { name: person.name, aliases, description, relationships }, cited.into_iter().map(line))
    });
    npcs.collect()
}

/// The forms met here, and the parts of the name by which other chunks may know this person.
fn aliases(talk: &Talk, person: &Person) -> Vec<String> {
    let whole = person
        .mentions
        .iter()
        .filter(|mention| talk.cased && !talk.lines[mention.line].words[mention.words.end - 1].possessive);
    let met = whole.map(|mention| talk.lines[mention.line].text(mention.words.clone()));
    let parts = person.name.split(' ').filter(|part| !is_everyday(part));
    met.chain(parts).filter(|alias| key(alias) != key(&person.name)).map(str::to_owned).collect()
}

/// The sentence that best says who this is, and its line. The most telling mention comes first.
fn description(talk: &Talk, person: &Person) -> (String, usize) {
    let mention = &person.mentions[0];
    let said = &talk.lines[mention.line];
    let sentence = said.sentence_at(mention.words.start);
    if !mention.signs.introduces {
        let start = sentence.start.max(mention.words.start.saturating_sub(PASSING_WORDS / 2));
        return (said.clip(sentence.clone(), start..start + PASSING_WORDS), mention.line);
    }
    let portrays =
        |sentence: &Range<usize>| sentence.len() >= SHORTEST_DESCRIPTION && ROLE.is_in(&said.words[sentence.clone()]);
    let portrait = said
        .sentences()
        .take_while(|earlier| earlier.end <= sentence.start)
        .filter(|earlier| !said.words[earlier.start].quoted && portrays(earlier))
        .last();
    let parts = portrait.filter(|_| !portrays(&sentence)).into_iter().chain([sentence]);
    (parts.map(|part| said.quote(part)).collect::<Vec<_>>().join(" "), mention.line)
}

/// "Oswin, Tilda's brother" and "Tilda's brother, Oswin".
fn relationships(talk: &Talk, person: &Person) -> Vec<Relationship> {
    let tie = |said: &Said, owner: usize| {
        let [whose, kin] = said.words.get(owner..owner + 2)? else { return None };
        let target = said.stem(owner);
        (whose.possessive && KIN.has(kin) && !kin.opens && !is_everyday(target))
            .then(|| Relationship { target: target.to_owned(), relationship: said.word(owner + 1).to_lowercase() })
    };
    let ties = person.mentions.iter().filter_map(|mention| {
        let (said, name) = (&talk.lines[mention.line], &mention.words);
        let after = || tie(said, name.end).filter(|_| !said.words[name.end].opens);
        after().or_else(|| tie(said, name.start.checked_sub(2).filter(|_| !said.words[name.start].opens)?))
    });
    ties.take(1).collect()
}
