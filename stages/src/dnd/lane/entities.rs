//! Merging reports of one NPC or item: by name or alias, wherever the evidence lies.

use super::{Known, Lane, NormalizeSettings, Record, Reported, namesakes::Namesakes, normalize::join};
use crate::{
    evidence::Positions,
    names::{Names, bare_key, is_proper, key, singular, sound, without_article},
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
};

/// The fields of something that has a name and aliases.
pub trait Entity {
    /// Two people with one nickname are one, while two swords that are each "the magic sword" are
    /// not; and only things have plurals.
    const IS_PERSON: bool;

    fn names(&mut self) -> (&mut String, &mut Vec<String>);
}

pub fn merge_entities<L: Lane<Fields: Entity>>(
    lane: &L,
    reports: Vec<Reported<L::Fields>>,
    positions: &Positions,
    settings: &NormalizeSettings,
    known: &Known,
) -> Vec<Record<L::Fields>> {
    let mut namesakes = Namesakes::default();
    let mut sightings = Vec::new();
    let records = reports.into_iter().map(|Reported { reply, mut record }| {
        let (name, aliases) = record.fields.names();
        let name = namesakes.add(name, aliases, is_listed(name, known.glossary));
        sightings.push(Sighting { reply, name, spans: positions.spans(&record.source_refs).collect() });
        (name, record)
    });
    let records: Vec<_> = records.collect();

    if settings.near_misses {
        // The glossary has already taken the misspellings that are surely its own.
        namesakes.join_alike(|name| (!is_listed(name, known.glossary)).then(|| sound(without_article(name))));
    }
    if L::Fields::IS_PERSON {
        namesakes.join_by_shared_alias();
    } else {
        namesakes.join_alike(|name| Some(singular(name)));
        // "Potion of Healing" is a "Healing Potion".
        namesakes.join_alike(|name| {
            Some(singular(&name.split_once(" of ").map_or(name.to_owned(), |(thing, kind)| format!("{kind} {thing}"))))
        });
    }
    namesakes.join_by_claimed_name();
    join_across_edges(&mut namesakes, &sightings, L::Fields::IS_PERSON);

    let mut entities = BTreeMap::<_, Vec<_>>::new();
    for (name, record) in records {
        entities.entry(namesakes.entity_of(name)).or_default().push(record);
    }
    entities.into_values().filter_map(|records| one_record(lane, records, known.glossary)).collect()
}

/// One reply's report of a name.
struct Sighting {
    reply: usize,
    name: usize,
    spans: Vec<RangeInclusive<usize>>,
}

/// Two chunks that both show some lines may each describe what is there in words of their own. It is
/// one thing if neither reply has both names, and each name has just one such counterpart.
fn join_across_edges(namesakes: &mut Namesakes, sightings: &[Sighting], are_people: bool) {
    let replies: Vec<_> = sightings.chunk_by(|a, b| a.reply == b.reply).collect();
    for [earlier, later] in replies.array_windows() {
        let [first, second] = [earlier, later]
            .map(|reply| reply.iter().map(|seen| namesakes.entity_of(seen.name)).collect::<HashSet<_>>());
        let [earlier, later] = [(earlier, &second), (later, &first)].map(|(reply, other)| {
            reply.iter().filter(|seen| !other.contains(&namesakes.entity_of(seen.name))).collect::<Vec<_>>()
        });
        let overlap = |a: &Sighting, b: &Sighting| {
            a.spans.iter().any(|a| b.spans.iter().any(|b| a.start() <= b.end() && b.start() <= a.end()))
        };
        let pairs = earlier.iter().flat_map(|a| later.iter().filter(|b| overlap(a, b)).map(|b| (a.name, b.name)));
        let pairs: Vec<_> = pairs.filter(|&(a, b)| namesakes.may_describe_one(a, b, are_people)).collect();
        for &(a, b) in &pairs {
            if pairs.iter().all(|&(c, d)| (a == c) == (b == d)) {
                namesakes.join(a, b);
            }
        }
    }
}

/// The best of the reported names leads, and the others become aliases.
fn one_record<L: Lane<Fields: Entity>>(
    lane: &L,
    mut records: Vec<Record<L::Fields>>,
    glossary: &Names,
) -> Option<Record<L::Fields>> {
    let best = best_name(&mut records, glossary)?;
    let reported: Vec<String> = records.iter_mut().map(|record| record.fields.names().0.clone()).collect();
    let mut records = records.into_iter();
    let mut record = records.next()?;
    records.for_each(|other| join(lane, &mut record, other));

    let mut seen = HashSet::from([bare_key(&best)]);
    let (name, aliases) = record.fields.names();
    *name = best;
    aliases.extend(reported);
    aliases.retain(|alias| seen.insert(bare_key(alias)));
    aliases.sort();
    Some(record)
}

/// The glossary's name, else a proper one, the most specific, the most reported, the first.
fn best_name<F: Entity>(records: &mut [Record<F>], glossary: &Names) -> Option<String> {
    const WORDS_OF_A_FULL_NAME: usize = 3;
    let reports: Vec<_> = records.iter_mut().map(|record| record.fields.names()).collect();
    let (mut times, mut demoted) = (HashMap::<&str, usize>::new(), HashSet::new());
    for (name, aliases) in &reports {
        *times.entry(name).or_default() += 1;
        demoted.extend(aliases.iter().map(|alias| bare_key(alias)).filter(|alias| *alias != bare_key(name)));
    }
    let best = reports.iter().map(|(name, _)| name.as_str()).min_by_key(|name| {
        let words = without_article(name).split(' ').count().min(WORDS_OF_A_FULL_NAME);
        // A person's longer name is the fuller one, but a thing's is often a mere description.
        let leads = F::IS_PERSON || !demoted.contains(&bare_key(name));
        Reverse((is_listed(name, glossary), is_proper(name), leads, words, times[name]))
    });
    best.map(str::to_owned)
}

fn is_listed(name: &str, glossary: &Names) -> bool {
    glossary.exact(name).is_some_and(|entry| key(&entry.name) == key(name))
}
