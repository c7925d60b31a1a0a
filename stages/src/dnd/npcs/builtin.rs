//! The built-in rules for NPCs: everyone named who is spoken of as a person.

use super::{Npc, Relationship};
use crate::{
    dnd::{
        lane::Claim,
        reference::Briefing,
        talk::{
            Mention, Person, Said, Talk, capitalized, claim,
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
        add_title(&talk, &mut person);
        let (aliases, relationships) = (aliases(&talk, &person), relationships(&talk, &person));
        person.mentions.sort_by_cached_key(|mention| {
            let said = &talk.lines[mention.line];
            let sentence = &said.words[said.sentence_at(mention.words.start)];
            let is_story = said.narrates()
                && sentence.len() >= SHORTEST_DESCRIPTION
                && !sentence.iter().any(|word| word.quoted || word.asked);
            Reverse((mention.signs.introduces, is_story, said.narrates(), mention.signs.weight))
        });
        let description = format!("“{}”", description(&talk, &person));
        let cite = |mention: &Mention| talk.cited(mention.line, mention.words.start, mention.line);
        let mut cited: Vec<_> = person.mentions.iter().take(MOST_CITED).map(cite).collect();
        cited.sort_unstable_by_key(|lines| (lines.start, lines.end));
        cited.dedup();
        claim(Npc { name: person.name, aliases, description, relationships }, cited)
    });
    npcs.collect()
}

/// A title that mostly goes with a lone name is part of it.
fn add_title(talk: &Talk, person: &mut Person) {
    let titled = person.mentions.iter().filter(|mention| mention.words.len() == 2 && mention.name == person.name);
    let titles: Vec<_> = titled.map(|mention| talk.lines[mention.line].word(mention.words.start)).collect();
    let is_own = !person.name.contains([' ', '-']) && !talk.is_listed(&person.name);
    if is_own && 2 * titles.len() > person.mentions.len() {
        person.name = format!("{} {}", capitalized(titles[0]), person.name);
    }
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

/// The sentence that best says who this is. The most telling mention comes first.
fn description(talk: &Talk, person: &Person) -> String {
    let mention = &person.mentions[0];
    let said = &talk.lines[mention.line];
    let sentence = said.sentence_at(mention.words.start);
    let start = mention.words.start;
    let own = said.clip(sentence.clone(), start.saturating_sub(SHOWN_WORDS)..start + SHOWN_WORDS);
    let portrays =
        |sentence: &Range<usize>| sentence.len() >= SHORTEST_DESCRIPTION && ROLE.is_in(&said.words[sentence.clone()]);
    // "A stooped dwarf looks up" tells more than the "I'm Oswin" that follows it.
    let previous = said.sentences().take_while(|earlier| earlier.end <= sentence.start).last();
    let is_portrait = |earlier: &Range<usize>| !said.words[earlier.start].quoted && portrays(earlier);
    match previous.filter(|earlier| mention.signs.introduces && is_portrait(earlier) && !portrays(&sentence)) {
        Some(portrait) => format!("{} {own}", said.quote(portrait)),
        None => own,
    }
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
