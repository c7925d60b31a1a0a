//! The built-in rules for NPCs: everyone named who is spoken of as a person.

use super::{Npc, Relationship};
use crate::{
    dnd::{
        lane::Claim,
        reference::Briefing,
        talk::{
            Mention, Person, Said, Talk, claim, quoted,
            vocabulary::{KIN, ROLE, is_everyday},
        },
    },
    names::key,
};
use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

const MOST_CITED: usize = 3;
/// How many words on either side of the name a description shows.
const SHOWN_WORDS: usize = 20;
/// A shorter sentence, such as "I'm Oswin", describes no one.
const SHORTEST_DESCRIPTION: usize = 6;

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Npc>> {
    let talk = Talk::new(briefing);
    let npcs = talk.people().into_iter().map(|mut person| {
        let (aliases, relationships) = (aliases(&talk, &person), relationships(&talk, &person));
        person.mentions.sort_by_cached_key(|mention| {
            let said = &talk.lines[mention.line];
            let sentence = &said.words[said.sentence_at(mention.words.start)];
            let is_story = !said.is_spoken(mention.words.start) && !said.asks(mention.words.start);
            let is_portrayed = portrait(said, mention).is_some();
            let is_told = said.narrates() && sentence.len() >= SHORTEST_DESCRIPTION;
            Reverse((is_portrayed, is_told, mention.signs.introduces, is_story, mention.signs.weight))
        });
        let description = quoted(&description(&talk, &person.mentions[0]));
        let cite = |mention: &Mention| talk.cited(mention.line, mention.words.start, mention.line);
        let mut cited: Vec<_> = person.mentions.iter().take(MOST_CITED).map(cite).collect();
        cited.sort_unstable_by_key(|lines| (lines.start, lines.end));
        cited.dedup();
        claim(Npc { name: person.name, aliases, description, relationships }, cited)
    });
    npcs.collect()
}

/// The forms that were heard, and the parts of the name by which other sessions may know this person.
fn aliases(talk: &Talk, person: &Person) -> Vec<String> {
    let heard = person.mentions.iter().map(|mention| {
        let said = &talk.lines[mention.line];
        let is_whole = talk.cased && !said.words[mention.words.end - 1].possessive;
        if is_whole { said.phrase(mention.words.clone()) } else { mention.name.clone() }
    });
    let parts = person.name.split(' ').filter(|part| !is_everyday(part)).take(1).map(str::to_owned);
    let aliases: BTreeSet<_> = heard.chain(parts).filter(|alias| key(alias) != key(&person.name)).collect();
    aliases.into_iter().collect()
}

/// The words around a mention, after the sentence that portrays its bearer if that is another.
fn description(talk: &Talk, mention: &Mention) -> String {
    let (said, start) = (&talk.lines[mention.line], mention.words.start);
    let own = said.clip(said.sentence_at(start), start.saturating_sub(SHOWN_WORDS)..start + SHOWN_WORDS);
    match portrait(said, mention).filter(|portrait| !portrait.contains(&start)) {
        Some(portrait) if portrait.end == said.sentence_at(start).start => format!("{} {own}", said.quote(portrait)),
        Some(portrait) => format!("{} […] {own}", said.quote(portrait)),
        None => own,
    }
}

/// "A stooped dwarf looks up", in the sentence that introduces someone or earlier in that speech.
fn portrait(said: &Said, mention: &Mention) -> Option<Range<usize>> {
    let portrays = |sentence: &Range<usize>| {
        let words = &said.words[sentence.clone()];
        words.len() >= SHORTEST_DESCRIPTION
            && ROLE.find_all(words).any(|role| !words[role.start].quoted && !words[role.start].capital)
    };
    let earlier = said.sentences().take_while(|sentence| sentence.start <= mention.words.start);
    // A full name that is a phrase of its own in someone's speech is the speaker's.
    let is_given = said.words[mention.words.start].quoted && mention.words.len() > 1 && said.is_apart(&mention.words);
    earlier.filter(|_| mention.signs.introduces || is_given).filter(portrays).last()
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
