//! Finding, among many names, those that sound like one.
//!
//! Working out a likeness is slow, so three quicker tests come first, none of which can lose a match: the two names
//! must be of about the same weight, have about the same consonants, and have those in about the same order.

use super::{
    Sound,
    sound::{Cost, allowance, swap_cost},
};
use std::{collections::BTreeMap, sync::LazyLock};

/// Values by the sound of a name. Collect it from `(Sound, value)` pairs.
#[derive(Clone, Debug)]
pub struct SoundIndex<T> {
    by_weight: BTreeMap<Cost, Vec<(Outline, Sound, T)>>,
}

/// Which of the [`CONSONANTS`] a name has, and which are like nothing in it, one bit each.
#[derive(Clone, Copy, Debug)]
struct Outline {
    has: u32,
    lacks: u32,
}

/// Where the consonants of one name stand, for comparing their order with that in others.
struct Order {
    /// For each phone, the consonants of the name that are like it, one bit each.
    places: [u64; 256],
    consonants: u32,
}

const CONSONANTS: &[u8] = b"bdfgklmnprstvwzCJST";
/// A consonant that is not heard, or is heard as a phone that is not like it, costs at least this much.
const MISSED: Cost = 6;

/// For each of the [`CONSONANTS`], the phones that are like it.
static ALIKE: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let alike = |&consonant: &u8| (0..=u8::MAX).filter(|&phone| swap_cost(consonant, phone) < MISSED).collect();
    CONSONANTS.iter().map(alike).collect()
});

impl<T> SoundIndex<T> {
    /// Every value whose [likeness](Sound::likeness) to `heard` is at least `least`, the most alike first.
    pub fn alike(&self, heard: &Sound, least: f32) -> Vec<(&T, f32)> {
        let (outline, order, mut found) = (Outline::of(heard), Order::of(heard), Vec::new());
        let lightest = heard.weight.saturating_sub(allowance(heard.weight, least));
        for (&weight, entries) in self.by_weight.range(lightest..) {
            let most = allowance(weight.max(heard.weight), least);
            if weight > heard.weight + most {
                break;
            }
            for (other, sound, value) in entries {
                if outline.missed(*other) * MISSED <= most && order.missed(sound) * MISSED <= most {
                    found.extend(heard.likeness_from(sound, least).map(|likeness| (likeness, sound, value)));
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
            by_weight.entry(sound.weight).or_default().push((Outline::of(&sound), sound, value));
        }
        Self { by_weight }
    }
}

impl Outline {
    fn of(sound: &Sound) -> Self {
        static OF_PHONES: LazyLock<[Outline; 256]> = LazyLock::new(|| {
            let bits =
                |is_set: &dyn Fn(u8) -> bool| CONSONANTS.iter().fold(0, |bits, &it| bits << 1 | u32::from(is_set(it)));
            std::array::from_fn(|phone| Outline {
                has: bits(&|consonant| consonant == phone as u8),
                lacks: bits(&|consonant| swap_cost(consonant, phone as u8) >= MISSED),
            })
        });
        let phones = sound.phones.iter().map(|&phone| OF_PHONES[usize::from(phone)]);
        phones
            .fold(Self { has: 0, lacks: !0 }, |all, one| Self { has: all.has | one.has, lacks: all.lacks & one.lacks })
    }

    /// How many consonants the one has and the other lacks, whichever way round that is more.
    #[inline]
    fn missed(self, other: Self) -> u32 {
        (self.has & other.lacks).count_ones().max((other.has & self.lacks).count_ones())
    }
}

impl Order {
    fn of(sound: &Sound) -> Self {
        let mut order = Self { places: [0; 256], consonants: 0 };
        let consonants = sound.phones.iter().filter_map(|phone| CONSONANTS.iter().position(|it| it == phone));
        for consonant in consonants.take(u64::BITS as usize) {
            ALIKE[consonant].iter().for_each(|&phone| order.places[usize::from(phone)] |= 1 << order.consonants);
            order.consonants += 1;
        }
        order
    }

    /// How many of its consonants are left over when as many as can be are matched, in order, with phones of `other`.
    /// This is the bit-parallel way to find a longest common subsequence.
    #[inline]
    fn missed(&self, other: &Sound) -> u32 {
        let mut unmatched = u64::MAX;
        for &phone in &other.phones {
            let matching = unmatched & self.places[usize::from(phone)];
            unmatched = unmatched.wrapping_add(matching) | (unmatched - matching);
        }
        self.consonants - unmatched.count_zeros()
    }
}
