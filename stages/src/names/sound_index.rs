//! Finding, among many names, those that sound like one.

use super::{Sound, sound::Cost};

/// Values by the sound of a name. Collect it from `(Sound, value)` pairs.
#[derive(Clone, Debug)]
pub struct SoundIndex<T> {
    /// Sorted, so that neighbours share the work on the beginning that they have in common.
    entries: Vec<(Sound, T)>,
    /// How many phones each entry shares with the one before it.
    shared: Vec<usize>,
    /// For each entry, the next one that shares fewer.
    next_apart: Vec<usize>,
}

impl<T> SoundIndex<T> {
    /// Every value whose [likeness](Sound::likeness) to `heard` is at least `least`, the most alike first.
    pub fn alike(&self, heard: &Sound, least: f32) -> Vec<(&T, f32)> {
        // A longer name is allowed a greater distance, but is longer by no more than that distance.
        let most = (heard.weight as f32 * (1.0 - least) / least).ceil() as Cost;
        let mut rows = heard.first_row();
        let width = rows.len();
        let (mut found, mut hopeless) = (Vec::new(), usize::MAX);
        let mut at = 0;
        while let Some((sound, value)) = self.entries.get(at) {
            let shared = self.shared[at];
            if shared >= hopeless {
                at = self.next_apart[at];
                continue;
            }
            at += 1;
            rows.resize(rows.len().max((sound.phones.len() + 1) * width), 0);
            let is_too_far = |&depth: &usize| {
                let (row, next) = rows[depth * width..].split_at_mut(width);
                heard.next_row(row, sound.phones[depth], next) > most
            };
            hopeless = (shared..sound.phones.len()).find(is_too_far).map_or(usize::MAX, |depth| depth + 1);
            if hopeless == usize::MAX {
                let likeness = heard.likeness_at(sound, rows[(sound.phones.len() + 1) * width - 1]);
                found.extend((likeness >= least).then_some((value, likeness)));
            }
        }
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found
    }
}

impl<T> FromIterator<(Sound, T)> for SoundIndex<T> {
    fn from_iter<I: IntoIterator<Item = (Sound, T)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let common = |a: &Sound, b: &Sound| a.phones.iter().zip(&b.phones).take_while(|(a, b)| a == b).count();
        let shared: Vec<_> =
            [0].into_iter().chain(entries.windows(2).map(|pair| common(&pair[0].0, &pair[1].0))).collect();
        let mut next_apart = vec![shared.len(); shared.len()];
        for at in (0..shared.len()).rev() {
            let mut next = at + 1;
            while shared.get(next).is_some_and(|&other| other >= shared[at]) {
                next = next_apart[next];
            }
            next_apart[at] = next;
        }
        Self { entries, shared, next_apart }
    }
}
