//! Finding, among many names, those that sound like one.
//!
//! Working out a likeness is slow. So it is done only for names of about the same weight, and only if the sounds
//! that one has and the other lacks do not already cost too much.

use super::{Sound, sound::Cost};
use std::collections::BTreeMap;

/// Values by the sound of a name. Collect it from `(Sound, value)` pairs.
#[derive(Clone, Debug)]
pub struct SoundIndex<T> {
    by_weight: BTreeMap<Cost, Vec<(Outline, Sound, T)>>,
}

/// Which consonants a name has, and which sound like nothing in it. Each consonant is one bit.
#[derive(Clone, Copy, Debug)]
struct Outline {
    has: u32,
    lacks: u32,
}

const CONSONANTS: &[u8] = b"bdfgklmnprstvwzCJST";
/// A name lacks a consonant if hearing that in it costs this much or more.
const LACKING: Cost = 6;

impl<T> SoundIndex<T> {
    /// Every value whose [likeness](Sound::likeness) to `heard` is at least `least`, the most alike first.
    pub fn alike(&self, heard: &Sound, least: f32) -> Vec<(&T, f32)> {
        let (costs, mut found) = (heard.least_costs(), Vec::new());
        let own = Outline::new(&costs);
        for (&weight, entries) in &self.by_weight {
            // The small addition keeps rounding from costing a match.
            let most = (weight.max(heard.weight) as f32 * (1.0 - least) + 0.01) as Cost;
            if weight.abs_diff(heard.weight) > most {
                continue;
            }
            for (_, sound, value) in entries.iter().filter(|(outline, ..)| outline.differences(own) * LACKING <= most) {
                if sound.phones.iter().map(|&phone| Cost::from(costs[usize::from(phone)])).sum::<Cost>() <= most {
                    found.extend(
                        Some((heard.likeness(sound), sound, value)).filter(|(likeness, ..)| *likeness >= least),
                    );
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        found.into_iter().map(|(likeness, _, value)| (value, likeness)).collect()
    }
}

impl<T> FromIterator<(Sound, T)> for SoundIndex<T> {
    fn from_iter<I: IntoIterator<Item = (Sound, T)>>(entries: I) -> Self {
        let mut by_weight = BTreeMap::<_, Vec<_>>::new();
        for (sound, value) in entries {
            by_weight.entry(sound.weight).or_default().push((Outline::new(&sound.least_costs()), sound, value));
        }
        Self { by_weight }
    }
}

impl Outline {
    /// From a sound's [least costs](Sound::least_costs).
    fn new(costs: &[u8; 256]) -> Self {
        let costs = CONSONANTS.iter().map(|&phone| Cost::from(costs[usize::from(phone)]));
        let bits = |is_set: fn(Cost) -> bool| costs.clone().fold(0, |bits, cost| bits << 1 | u32::from(is_set(cost)));
        Self { has: bits(|cost| cost == 0), lacks: bits(|cost| cost >= LACKING) }
    }

    /// How many consonants the one has and the other lacks, whichever way round that is more.
    fn differences(self, other: Self) -> u32 {
        (self.has & other.lacks).count_ones().max((other.has & self.lacks).count_ones())
    }
}
