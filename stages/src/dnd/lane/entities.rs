//! Merging reports of one NPC, item or other subject: by name or alias, wherever the evidence lies.

use super::{
    Fields, Lane, Merging, Record, Reported,
    namesakes::{Namesakes, is_kind_of},
    normalize::join,
    reconcile::SameNames,
};
use crate::names::{Names, bare_key, is_proper, key, singular, sound, without_article};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::RangeInclusive,
};

pub(super) fn merge(merging: &Merging, reports: Vec<Reported>) -> Vec<Record<Fields>> {
    let Merging { lane, settings, positions, known, same } = *merging;
    let are_people = are_people(lane);
    let mut namesakes = Namesakes::default();
    let mut sightings = Vec::new();
    let records = reports.into_iter().map(|Reported { reply, record }| {
        let name = own_name(&record);
        let mut aliases = record.fields.aliases();
        aliases.retain(|alias| are_people || !is_kind_of(name, alias));
        let name = namesakes.add(name, &aliases, is_listed(name, known.glossary));
        sightings.push(Sighting { reply, name, spans: positions.spans(&record.source_refs).collect() });
        (name, record)
    });
    let records: Vec<_> = records.collect();

    if settings.near_misses {
        // The glossary has already taken the misspellings that are surely its own.
        namesakes.join_alike(|name| (!is_listed(name, known.glossary)).then(|| sound(without_article(name))));
    }
    if are_people {
        namesakes.join_by_shared_alias();
    } else {
        namesakes.join_alike(|name| Some(singular(name)));
        // "Potion of Healing" is a "Healing Potion".
        namesakes.join_alike(|name| {
            Some(singular(&name.split_once(" of ").map_or(name.to_owned(), |(thing, kind)| format!("{kind} {thing}"))))
        });
    }
    namesakes.join_by_claimed_name();
    // A model that has seen the descriptions tells better than these rules whether two things are one.
    if are_people || same.is_none() {
        join_across_edges(&mut namesakes, &sightings, are_people);
    }
    let mut chosen = Vec::new();
    for SameNames { names, best } in same.unwrap_or_default() {
        let found =
            names.iter().filter_map(|name| namesakes.find(known.glossary.exact(name).map_or(name, |it| &it.name)));
        let found: Vec<_> = found.collect();
        found.windows(2).for_each(|pair| namesakes.join(pair[0], pair[1]));
        chosen.extend(found.first().map(|&at| (at, best.as_str())));
    }
    let chosen: HashMap<_, _> = chosen.into_iter().rev().map(|(at, best)| (namesakes.entity_of(at), best)).collect();

    let mut entities = BTreeMap::<_, Vec<_>>::new();
    for (name, record) in records {
        entities.entry(namesakes.entity_of(name)).or_default().push(record);
    }
    let entities = entities.into_iter();
    entities.filter_map(|(at, records)| one_record(lane, records, known.glossary, chosen.get(&at).copied())).collect()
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

/// The name that a model has `chosen` leads, or else the best of the reported ones, and the others become aliases.
fn one_record(
    lane: &Lane,
    records: Vec<Record<Fields>>,
    glossary: &Names,
    chosen: Option<&str>,
) -> Option<Record<Fields>> {
    let best = best_name(&records, glossary, are_people(lane))?;
    let is_reported =
        |name: &&str| records.iter().any(|it| own_name(it) == *name || it.fields.aliases().contains(name));
    let chosen = chosen.filter(is_reported).filter(|_| !is_listed(&best, glossary));
    let best = chosen.map_or(best, str::to_owned);
    let reported: Vec<String> = records.iter().map(|record| own_name(record).to_owned()).collect();
    let mut records = records.into_iter();
    let mut record = records.next()?;
    records.for_each(|other| join(lane, &mut record, other));

    let mut seen = HashSet::from([bare_key(&best)]);
    let (name, aliases) = record.fields.names_mut()?;
    *name = best;
    aliases.extend(reported);
    aliases.retain(|alias| seen.insert(bare_key(alias)));
    aliases.sort();
    Some(record)
}

/// The glossary's name, else a proper one, the most specific, the most reported, the first.
fn best_name(records: &[Record<Fields>], glossary: &Names, are_people: bool) -> Option<String> {
    const WORDS_OF_A_FULL_NAME: usize = 3;
    let reports: Vec<_> = records.iter().map(|record| (own_name(record), record.fields.aliases())).collect();
    let (mut times, mut demoted) = (HashMap::<&str, usize>::new(), HashSet::new());
    for (name, aliases) in &reports {
        *times.entry(name).or_default() += 1;
        demoted.extend(aliases.iter().map(|alias| bare_key(alias)).filter(|alias| *alias != bare_key(name)));
    }
    let best = reports.iter().map(|(name, _)| *name).min_by_key(|name| {
        let words = without_article(name).split(' ').count().min(WORDS_OF_A_FULL_NAME);
        // A person's longer name is the fuller one, but a thing's is often a mere description.
        let leads = are_people || !demoted.contains(&bare_key(name));
        Reverse((is_listed(name, glossary), is_proper(name), leads, words, times[name]))
    });
    best.map(str::to_owned)
}

fn own_name(record: &Record<Fields>) -> &str {
    record.fields.subject().unwrap_or_default()
}

fn are_people(lane: &Lane) -> bool {
    lane.subjects().is_some_and(|subjects| subjects.are_people)
}

fn is_listed(name: &str, glossary: &Names) -> bool {
    glossary.exact(name).is_some_and(|entry| key(&entry.name) == key(name))
}
