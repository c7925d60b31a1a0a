//! Whether some words are said where a name would be.
//!
//! Each measure is the natural logarithm of how much likelier the places are if the words mean the name
//! than if they do not, taken over the places as a mean.

use super::speech::{Place, Speech};
use foldhash::HashMap;

/// Within this many words of a name, the talk is still about it; within the second, the scene is the same.
const REACHES: [usize; 2] = [200, 4000];
/// How a name's uses fall within each reach of another use and beyond both, where too few are known to count.
const USUAL_SHARES: [f32; 3] = [0.55, 0.3, 0.15];
/// How often naming a character draws a reply from its player, who would not have spoken next anyway.
const DRAWN_REPLIES: f32 = 0.25;
/// How many uses the usual shares count for.
const WEIGHT_OF_THE_USUAL: f32 = 8.0;
/// More places than this add nothing to a mean.
const MOST_PLACES: usize = 400;

/// Where a name is said, in any spelling that is sure to be its own.
pub(super) struct Uses {
    /// In order, each with the form that is said there.
    said: Vec<(usize, usize)>,
    /// The measure for a place within each reach, and beyond both.
    by_reach: [f32; 3],
}

impl Uses {
    pub fn new(mut said: Vec<(usize, usize)>, length: usize) -> Self {
        said.sort_unstable();
        let gaps: Vec<_> = said.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
        let mut own = USUAL_SHARES.map(|share| share * WEIGHT_OF_THE_USUAL);
        for at in (0..said.len()).filter(|_| said.len() > 1) {
            let nearest = gaps[at.saturating_sub(1)..gaps.len().min(at + 1)].iter().min();
            own[reach_of(*nearest.unwrap_or(&usize::MAX))] += 1.0;
        }
        let all: f32 = own.iter().sum();
        let covered = |reach: usize| {
            let words = gaps.iter().map(|&gap| gap.min(2 * reach)).sum::<usize>() + 2 * reach;
            words.min(length) as f32 / length as f32
        };
        let [near, about] = REACHES.map(covered);
        let by_chance = [near, about - near, 1.0 - about];
        // In a short campaign every word is near every other, which tells nothing.
        let by_reach = std::array::from_fn(|at| ((own[at] / all + 0.02) / (by_chance[at] + 0.02)).ln());
        Self { said, by_reach: if about >= 1.0 && near > 0.5 { [0.0; 3] } else { by_reach } }
    }

    pub fn times(&self) -> usize {
        self.said.len()
    }

    /// How near the `places` of `form` are to the name's other spellings.
    pub fn nearness(&self, form: usize, places: &[Place]) -> f32 {
        let is_other = |(_, other): &&(usize, usize)| *other != form;
        mean(places, |place| {
            let (before, after) = self.said.split_at(self.said.partition_point(|(word, _)| *word < place.word));
            let around = before.iter().rfind(is_other).into_iter().chain(after.iter().find(is_other));
            around.map(|(word, _)| word.abs_diff(place.word)).min().map_or(0.0, |gap| self.by_reach[reach_of(gap)])
        })
    }
}

/// Who speaks next after each line.
pub(super) struct Replies<'a> {
    next: Vec<Option<&'a str>>,
    shares: HashMap<&'a str, f32>,
}

impl<'a> Replies<'a> {
    pub fn new(speech: &Speech<'a>) -> Self {
        let mut next = vec![None; speech.lines.len()];
        let mut shares = HashMap::default();
        for at in (1..next.len()).rev() {
            let [own, following] = [at - 1, at].map(|at| speech.lines[at].unit.speaker.as_deref());
            next[at - 1] = if own == following { next[at] } else { following };
            *shares.entry(next[at - 1].unwrap_or_default()).or_default() += 1.0 / next.len() as f32;
        }
        Self { next, shares }
    }

    /// How much `player` answers at these `places`, as one does whose character is called.
    pub fn of(&self, player: &str, places: &[Place]) -> f32 {
        let Some(by_chance) = self.shares.get(player).map(|share| share.max(0.05)) else { return 0.0 };
        mean(places, |place| match self.next[place.line] == Some(player) {
            true => (1.0 + DRAWN_REPLIES * (1.0 - by_chance) / by_chance).ln(),
            false => (1.0 - DRAWN_REPLIES).ln(),
        })
    }
}

fn reach_of(gap: usize) -> usize {
    REACHES.iter().position(|&reach| gap <= reach).unwrap_or(REACHES.len())
}

fn mean(places: &[Place], measure: impl Fn(&Place) -> f32) -> f32 {
    let sample = places.iter().step_by(places.len().div_ceil(MOST_PLACES));
    sample.clone().map(measure).sum::<f32>() / sample.count() as f32
}
