//! Which record of one run is which of another. Positions are compared only after the two
//! transcripts are aligned, so that lines which merely shifted make no difference.

use super::{Difference, Finding, finding::Text};
use crate::pipeline::edits;
use serde_json::{Value, json};
use stages::dnd::lane::validate::validator_of;
use std::{collections::HashMap, hash::Hash};

/// One session in two runs.
pub struct Texts {
    pub was: Text,
    pub now: Text,
    /// For each position in `was`, that of the same line in `now`, or of what took its place.
    moved_to: Vec<usize>,
}

/// Records that are the same in both runs are in none of these.
pub struct Matched<'a> {
    pub added: Vec<&'a Finding>,
    pub removed: Vec<&'a Finding>,
    pub changed: Vec<(&'a Finding, &'a Finding, Vec<Difference>)>,
}

/// A record, reduced to what is compared.
struct Candidate<'a> {
    finding: &'a Finding,
    /// In the later transcript.
    spans: Vec<(usize, usize)>,
    /// Its fields, the validators' verdict, and the words at which each reference starts and ends.
    content: Vec<(&'a str, Value)>,
}

impl Texts {
    pub fn new(was: Text, now: Text) -> Self {
        let stretches = edits::align(&was.document.units, &now.document.units).into_iter().flat_map(|stretch| {
            let new = stretch.new_range();
            (0..stretch.old_range().len()).map(move |at| new.start + at.min(new.len().saturating_sub(1)))
        });
        Self { moved_to: stretches.collect(), was, now }
    }

    pub fn compare<'a>(&self, was: &'a [Finding], now: &'a [Finding]) -> Matched<'a> {
        let candidates = |findings: &'a [Finding], text, place: &dyn Fn(usize) -> usize| {
            findings.iter().map(|finding| Candidate::new(finding, text, place)).collect()
        };
        let mut left = Unpaired {
            was: candidates(was, &self.was, &|at| self.moved_to[at]),
            now: candidates(now, &self.now, &|at| at),
        };
        let content = |candidate: &Candidate| json!(candidate.content).to_string();
        // In place first: of two records that read alike, the right one must be left over.
        left.pair(|candidate| (content(candidate), candidate.spans.clone()), |_, _| true);
        left.pair(content, |_, _| true);

        let mut pairs =
            left.pair(|candidate| (candidate.finding.identity.clone(), candidate.spans.first().copied()), |_, _| true);
        if now.iter().any(|finding| finding.aliases.is_some()) {
            pairs.extend(left.pair(|candidate| candidate.finding.identity.clone(), |_, _| true));
            pairs.extend(left.pair(|_| (), |was, now| was.is_called(now) || now.is_called(was)));
        } else {
            pairs.extend(left.pair(|candidate| candidate.finding.identity.clone(), Candidate::overlaps));
        }
        // A correction may change an identity and keep the id.
        pairs.extend(left.pair(|candidate| candidate.finding.record.id.clone(), Candidate::overlaps));
        pairs.sort_by_key(|(_, now)| now.spans.first().copied());

        let findings = |candidates: Vec<Candidate<'a>>| candidates.iter().map(|candidate| candidate.finding).collect();
        let changed = pairs.iter().map(|(was, now)| (was.finding, now.finding, was.differences(now)));
        Matched { added: findings(left.now), removed: findings(left.was), changed: changed.collect() }
    }
}

impl<'a> Candidate<'a> {
    fn new(finding: &'a Finding, text: &Text, place: &dyn Fn(usize) -> usize) -> Self {
        let Finding { record, rejection, .. } = finding;
        let spans: Vec<_> = text.positions.spans(&record.source_refs).map(|span| span.into_inner()).collect();
        let mut ends: Vec<_> = spans.iter().flat_map(|&(start, end)| [start, end]).collect();
        ends.dedup();
        let evidence: Vec<_> = ends.iter().map(|&at| &text.document.units[at].text).collect();
        // The other warnings tell of repairs, which come and go with the edges of chunks.
        let doubts = record.warnings.iter().map(|warning| &warning.code).filter(|code| validator_of(code).is_some());
        let verdict = match rejection {
            Some(rejection) => format!("rejected: {}", rejection.reason),
            None => doubts.fold("kept".to_owned(), |verdict, code| format!("{verdict}, {code}")),
        };
        let verdict = finding.marks().fold(verdict, |verdict, mark| format!("{verdict}, {mark}"));
        let fields = record.fields.iter().map(|(name, value)| (name.as_str(), value.clone()));
        Self {
            finding,
            spans: spans.into_iter().map(|(start, end)| (place(start), place(end))).collect(),
            content: fields
                .chain([(Difference::VERDICT, json!(verdict)), (Difference::EVIDENCE, json!(evidence))])
                .collect(),
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.spans.iter().any(|own| other.spans.iter().any(|other| own.0 <= other.1 && other.0 <= own.1))
    }

    /// Whether this entity has the other's name among its aliases.
    fn is_called(&self, other: &Self) -> bool {
        self.finding.aliases.iter().flatten().any(|alias| other.finding.identity.first() == Some(alias))
    }

    fn value(&self, name: &str) -> &Value {
        self.content.iter().find(|(known, _)| *known == name).map_or(&Value::Null, |(_, value)| value)
    }

    fn differences(&self, now: &Self) -> Vec<Difference> {
        let gone = self.content.iter().filter(|(name, _)| now.content.iter().all(|(kept, _)| kept != name));
        let differing = now.content.iter().chain(gone).filter(|(name, _)| self.value(name) != now.value(name));
        let difference =
            |name: &str| Difference { field: name.into(), was: self.value(name).clone(), now: now.value(name).clone() };
        differing.map(|(name, _)| difference(name)).collect()
    }
}

struct Unpaired<'a> {
    was: Vec<Candidate<'a>>,
    now: Vec<Candidate<'a>>,
}

impl<'a> Unpaired<'a> {
    /// Takes out, in order, the pairs that have equal keys and that `fit`.
    fn pair<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&Candidate<'a>) -> K,
        fit: impl Fn(&Candidate<'a>, &Candidate<'a>) -> bool,
    ) -> Vec<(Candidate<'a>, Candidate<'a>)> {
        let mut waiting = HashMap::<K, Vec<_>>::new();
        self.was.drain(..).enumerate().for_each(|(at, was)| waiting.entry(key(&was)).or_default().push((at, was)));
        let mut pairs = Vec::new();
        for now in std::mem::take(&mut self.now) {
            let alike = waiting.get_mut(&key(&now));
            match alike.and_then(|alike| Some(alike.remove(alike.iter().position(|(_, was)| fit(was, &now))?))) {
                Some((_, was)) => pairs.push((was, now)),
                None => self.now.push(now),
            }
        }
        let mut left: Vec<_> = waiting.into_values().flatten().collect();
        left.sort_by_key(|(at, _)| *at);
        self.was = left.into_iter().map(|(_, was)| was).collect();
        pairs
    }
}
