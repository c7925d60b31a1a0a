//! Proposing spellings: which forms in a campaign's speech are mishearings of which names.

use super::{
    Example, Heard, Lexicon, Proposal, Source,
    context::{Replies, Uses},
    lexicon::{Target, telling_words},
    odds::{Signs, least_likeness, margin_among},
    speech::{Form, Place, Speech},
    words::Key,
};
use crate::{
    document::Document,
    names::{Folded, Sound, SoundIndex, key},
};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use std::{cmp::Reverse, collections::BTreeSet};

/// A form this much like a name shows where the name is used, before any context is known.
const SURE_LIKENESS: f32 = 0.85;
/// Several words are heard as one name only if they are this much more like it than any one of them is like a name.
const GAIN_OF_A_PHRASE: f32 = 0.05;
/// Of two spellings that no one has given, that of a subject stays unless the other is this many times commoner.
const WEIGHT_OF_A_SUBJECT: usize = 3;
/// What makes a plural, a people, an adjective or a pet name of a name.
const ENDINGS: [&str; 11] = ["s", "es", "n", "ns", "an", "ans", "ian", "ians", "ish", "y", "ie"];
const MOST_EXAMPLES: usize = 3;

/// The spellings that `sessions` seem to need, the surest first.
pub fn listen(sessions: &[&Document], lexicon: &Lexicon) -> Vec<Proposal> {
    let mut speakers = HashSet::default();
    let labels = sessions.iter().flat_map(|session| &session.units).filter_map(|unit| unit.speaker.as_deref());
    labels.for_each(|label| _ = speakers.insert(label));
    let targets = lexicon.targets(BTreeSet::from_iter(speakers).into_iter());
    let known: HashSet<_> = targets.iter().flat_map(Target::keys).collect();
    let speech = Speech::new(sessions, &known);
    let forms = &speech.forms;
    let dismissed =
        lexicon.dismissed.iter().flat_map(|it| it.heard.iter().map(|heard| pair(Key::of(heard), Key::of(&it.name))));
    let mut listener = Listener {
        speech: &speech,
        replies: Replies::new(&speech),
        sounds: forms.par_iter().map(|form| Sound::of(form.text)).collect(),
        by_key: forms.iter().map(|form| form.key).zip(0..).collect(),
        forms,
        dismissed: dismissed.collect(),
        known,
        targets,
        matches: vec![None; forms.len()],
    };
    listener.match_given_names();
    listener.match_one_another(&lexicon.subjects);
    listener.proposals()
}

/// Forms and targets are known by their places in its lists.
struct Listener<'a> {
    speech: &'a Speech<'a>,
    replies: Replies<'a>,
    forms: &'a [Form<'a>],
    sounds: Vec<Sound>,
    by_key: HashMap<Key, usize>,
    /// The right names, and what the user has already respelt.
    known: HashSet<Key>,
    dismissed: HashSet<[Key; 2]>,
    targets: Vec<Target<'a>>,
    /// For each form.
    matches: Vec<Option<Match>>,
}

#[derive(Clone, Copy)]
struct Match {
    form: usize,
    target: usize,
    likeness: f32,
    odds: f32,
}

impl Listener<'_> {
    fn match_given_names(&mut self) {
        let open: Vec<_> = (0..self.forms.len()).filter(|&form| !self.known.contains(&self.forms[form].key)).collect();
        let sources = [Source::Party, Source::Given, Source::Speaker, Source::Spell];
        let mut found: Vec<_> = sources.into_iter().flat_map(|source| self.weigh(source, &open)).collect();
        // Single words go first, since a phrase must do better than its words.
        found.sort_by(|a, b| self.length(a).cmp(&self.length(b)).then(b.odds.total_cmp(&a.odds)));
        for candidate in found {
            if self.matches[candidate.form].is_none() && self.needs_all_its_words(&candidate) {
                self.matches[candidate.form] = Some(candidate);
            }
        }
    }

    /// Among names that no one has given, each rarer spelling goes to a commoner one.
    fn match_one_another(&mut self, subjects: &[String]) {
        let subjects: HashSet<_> =
            subjects.iter().flat_map(|it| telling_words(it, false)).map(|it| Key::of(&it)).collect();
        let is_open = |form: &Form, at: usize| self.matches[at].is_none() && !self.known.contains(&form.key);
        let is_name = |form: &Form| (form.as_name > form.plain && !form.has_loose_end) || subjects.contains(&form.key);
        let open = self.forms.iter().zip(0..).filter(|&(form, at)| is_open(form, at) && is_name(form));
        let mut open: Vec<_> = open.map(|(_, at)| at).collect();
        open.sort_by_key(|&at| {
            let Form { key, places, .. } = &self.forms[at];
            Reverse(places.len() * if subjects.contains(key) { WEIGHT_OF_A_SUBJECT } else { 1 })
        });
        let order: HashMap<usize, usize> = open.iter().copied().zip(0..).collect();
        let heads = open.iter().map(|&at| &self.forms[at]).filter(|form| form.words.len() == 1 && !form.is_ordinary);
        self.targets.extend(heads.map(|form| Target::new(form.text.to_owned(), Source::Heard, None)));

        let mut found = self.weigh(Source::Heard, &open);
        let head = |it: &Match| self.by_key[&self.targets[it.target].key];
        found.retain(|it| self.length(it) > 1 || order[&head(it)] < order[&it.form]);
        let rank = |it: &Match| (self.length(it), order[&it.form]);
        found.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.odds.total_cmp(&a.odds)));
        for candidate in found {
            let is_free = [candidate.form, head(&candidate)].iter().all(|&form| self.matches[form].is_none());
            if is_free && self.needs_all_its_words(&candidate) {
                self.matches[candidate.form] = Some(candidate);
            }
        }
    }

    /// Each of the `open` forms with each name of `source` that it more likely means than not.
    fn weigh(&self, source: Source, open: &[usize]) -> Vec<Match> {
        let targets: Vec<_> = (0..self.targets.len()).filter(|&at| self.targets[at].source == source).collect();
        let sounds: Vec<_> = targets.iter().map(|&at| Sound::of(&self.targets[at].name)).collect();
        let index: SoundIndex<usize> = sounds.iter().cloned().zip(0..).collect();
        let own_forms =
            |&at: &usize| self.targets[at].keys().filter_map(|key| self.by_key.get(&key).copied()).collect();
        let mut said_as: Vec<Vec<usize>> = targets.iter().map(own_forms).collect();
        let margin = margin_among(if source == Source::Given { targets.len() } else { 0 });
        let alike = open.par_iter().flat_map_iter(|&at| {
            let form = &self.forms[at];
            let least = least_likeness(source, form);
            let mut found = least.map(|least| index.alike(&self.sounds[at], least + margin)).unwrap_or_default();
            // The catalog does not mind the spaces in a spell's name.
            let is_same = |&(&nth, _): &(&usize, _)| key(&self.targets[targets[nth]].name) == key(form.text);
            if source == Source::Spell && found.iter().any(is_same) {
                found.clear();
            }
            found.retain(|&(&nth, _)| self.may_mean(form, &self.targets[targets[nth]]));
            found.into_iter().map(move |(&nth, likeness)| (at, nth, likeness))
        });
        let alike: Vec<_> = alike.collect();
        for &(at, nth, likeness) in &alike {
            let form = &self.forms[at];
            said_as[nth]
                .extend((likeness >= SURE_LIKENESS && !form.is_ordinary && form.words.len() == 1).then_some(at));
        }

        let places = |&form: &usize| self.forms[form].places.iter().map(move |place| (place.word, form));
        let uses = said_as.iter().map(|forms| Uses::new(forms.iter().flat_map(places).collect(), self.speech.length));
        let uses: Vec<_> = uses.collect();
        let mut times: Vec<_> = uses.iter().map(|uses| Reverse(uses.times())).collect();
        times.sort_unstable();
        let weighed = alike.into_par_iter().map(|(at, nth, likeness)| {
            let (form, target, uses) = (&self.forms[at], &self.targets[targets[nth]], &uses[nth]);
            let besides = uses.times() - if said_as[nth].contains(&at) { form.places.len() } else { 0 };
            let signs = Signs {
                form,
                source,
                likeness,
                length: self.sounds[at].length().max(sounds[nth].length()),
                same_initial: self.sounds[at].starts_like(&sounds[nth]),
                rank: times.partition_point(|other| other.0 >= besides),
                times: besides,
                misheard: 1.0 - self.times_right(target) as f32 / (uses.times() as f32 + 5.0),
                nearness: uses.nearness(at, &form.places),
                replies: target.player.map_or(0.0, |player| self.replies.of(player, &form.places)),
            };
            Match { form: at, target: targets[nth], likeness, odds: signs.odds() }
        });
        weighed.filter(|it| it.odds > 0.0).collect()
    }

    /// A plural or a part of a name is no mishearing of it.
    fn may_mean(&self, form: &Form, target: &Target) -> bool {
        let (heard, name) = (key(form.text), key(&target.name));
        let is_derived = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|end| ENDINGS.contains(&end));
        // Two words are not run together just because a web address has them so.
        let is_run_together = heard == name && target.name.chars().skip(1).any(char::is_uppercase);
        let is_poor_choice = target.source == Source::Heard && (is_derived(&name, &heard) || is_run_together);
        form.key != target.key
            && !self.dismissed.contains(&pair(form.key, target.key))
            && !is_derived(&heard, &name)
            && !is_poor_choice
            && !Folded::new(&target.name).holds(form.text)
            && !Folded::new(form.text).holds(&target.name)
    }

    /// Whether the match is of one word, or is better than what any part of its words means alone.
    fn needs_all_its_words(&self, candidate: &Match) -> bool {
        let name = Folded::new(&self.targets[candidate.target].name);
        let Form { words, has_loose_end, .. } = &self.forms[candidate.form];
        let parts = (1..words.len()).flat_map(|length| words.windows(length));
        let mut parts = parts.filter_map(|part| self.by_key.get(&Key::of_words(part.iter().copied())));
        parts.all(|&part| match self.matches[part] {
            Some(own) => own.likeness + GAIN_OF_A_PHRASE < candidate.likeness,
            None => {
                let Form { key, text, is_ordinary, .. } = &self.forms[part];
                !self.known.contains(key) || (!has_loose_end && (*is_ordinary || name.holds(text)))
            }
        })
    }

    fn times_right(&self, target: &Target) -> usize {
        self.by_key.get(&target.key).map_or(0, |&own| self.forms[own].places.len())
    }

    fn length(&self, it: &Match) -> usize {
        self.forms[it.form].words.len()
    }

    fn proposals(&self) -> Vec<Proposal> {
        // A word within a longer name, right or misheard, is not respelt by itself.
        let is_name = |&at: &usize| self.matches[at].is_some() || self.known.contains(&self.forms[at].key);
        let mut names: Vec<_> = (0..self.forms.len()).filter(is_name).collect();
        names.sort_by_key(|&at| Reverse(self.forms[at].words.len()));
        let (mut taken, mut found) = (vec![false; self.speech.length], Vec::new());
        for at in names {
            let form = &self.forms[at];
            let mut places = form.places.clone();
            places.retain(|place| {
                let words = &mut taken[place.word..place.word + form.words.len()];
                let is_free = !words.contains(&true);
                words.iter_mut().for_each(|word| *word |= is_free);
                is_free
            });
            let is_wanted = |it: &Match| !places.is_empty() && self.targets[it.target].source != Source::Speaker;
            found.extend(self.matches[at].filter(is_wanted).map(|it| (it, places)));
        }

        found.sort_by(|(a, _), (b, _)| b.odds.total_cmp(&a.odds).then(a.form.cmp(&b.form)));
        let (mut proposals, mut by_target) = (Vec::new(), HashMap::default());
        for (Match { form, target, odds, .. }, places) in found {
            let at = *by_target.entry(target).or_insert(proposals.len());
            if at == proposals.len() {
                let target @ Target { name, source, .. } = &self.targets[target];
                let count = self.times_right(target);
                proposals.push(Proposal { name: name.clone(), source: *source, count, heard: Vec::new() });
            }
            let form = &self.forms[form];
            let spread = places.iter().step_by(places.len().div_ceil(MOST_EXAMPLES));
            proposals[at].heard.push(Heard {
                text: form.text.to_owned(),
                count: places.len(),
                sureness: (100.0 / (1.0 + f64::from(-odds).exp())).round() / 100.0,
                ordinary: form.is_ordinary,
                examples: spread.map(|&place| self.example(place, form.words.len())).collect(),
            });
        }
        proposals
    }

    fn example(&self, place: Place, words: usize) -> Example {
        let (line, bytes) = (&self.speech.lines[place.line], self.speech.bytes(place, words));
        Example {
            session: line.session.source_id.clone(),
            unit: line.unit.id,
            speaker: line.unit.speaker.clone(),
            text: line.unit.text.clone(),
            span: [bytes.start, bytes.end],
        }
    }
}

/// Whichever of the two is taken for the right one.
fn pair(a: Key, b: Key) -> [Key; 2] {
    [a.min(b), a.max(b)]
}
