//! How alike two names sound when they are read as English.

use super::Folded;
use std::sync::LazyLock;

/// How much alike `a` and `b` sound, from 0 to 1. See [`Sound::likeness`].
pub fn likeness(a: &str, b: &str) -> f32 {
    Sound::of(a).likeness(&Sound::of(b))
}

/// A name as it is spoken. The spaces between its words are not heard.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sound {
    /// One letter for each sound, with `C`, `S`, `T` and `J` for those of "chin", "shin", "thin" and "gin".
    /// A letter of another script stands for itself, as one of the values above ASCII.
    pub(super) phones: Vec<u8>,
    /// Its distance from silence.
    pub(super) weight: Cost,
}

/// In tenths of what it costs to hear one consonant for a wholly different one.
pub(super) type Cost = u32;
const WHOLE: Cost = 10;

impl Sound {
    pub fn of(name: &str) -> Self {
        let mut phones = Vec::with_capacity(name.len());
        for word in Folded::new(name).tokens() {
            pronounce(word, &mut phones);
        }
        phones.dedup_by(|a, b| a == b && !a.is_numeric());
        let phones: Vec<_> = phones.into_iter().map(|c| c as u8 | if c.is_ascii() { 0 } else { 0x80 }).collect();
        let weight = phones.iter().map(|&phone| COSTS.to_drop(phone)).sum();
        Self { phones, weight }
    }

    /// How much there is to hear: a clear consonant counts as 1, and a vowel or a faint one as less.
    pub fn length(&self) -> f32 {
        self.weight as f32 / WHOLE as f32
    }

    pub fn starts_like(&self, other: &Self) -> bool {
        self.phones.first() == other.phones.first()
    }

    /// The share of the longer sound that survives in the other, from 0 to 1. A changed vowel, or "b"
    /// for "v", takes little away. Mishearings mostly lie above 0.7 and unrelated names below 0.5,
    /// but short names are often alike by chance.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.likeness_from(other, 0.0).unwrap_or_default()
    }

    /// The [likeness](Self::likeness), if it is at least `least`.
    pub fn likeness_from(&self, other: &Self, least: f32) -> Option<f32> {
        let weight = self.weight.max(other.weight).max(1);
        let is_in_reach = self.weight.abs_diff(other.weight) <= allowance(weight, least);
        let likeness = is_in_reach.then(|| weight.saturating_sub(self.distance(other)) as f32 / weight as f32);
        likeness.filter(|likeness| *likeness >= least)
    }

    /// The cost of the cheapest edits that turn this into `other`.
    fn distance(&self, other: &Self) -> Cost {
        let costs = &*COSTS;
        // From silence to each beginning of this sound, and then from ever more of the other.
        let (mut row, mut dropped, mut first) = (Vec::with_capacity(self.phones.len()), 0, 0);
        for &own in &self.phones {
            dropped += costs.to_drop(own);
            row.push(dropped);
        }
        for &phone in &other.phones {
            let (added, swaps) = (costs.to_drop(phone), &costs.swap[usize::from(phone)]);
            let (mut diagonal, mut left) = (first, first + added);
            first = left;
            for (&own, cell) in self.phones.iter().zip(&mut row) {
                let swapped = diagonal + Cost::from(swaps[usize::from(own)]);
                left = swapped.min(*cell + added).min(left + costs.to_drop(own));
                diagonal = std::mem::replace(cell, left);
            }
        }
        row.pop().unwrap_or(first)
    }
}

/// What it costs to hear one phone for the other.
pub(super) fn swap_cost(a: u8, b: u8) -> Cost {
    COSTS.swap[usize::from(a)][usize::from(b)].into()
}

/// The greatest distance at which a sound of this `weight` and a lighter one have the likeness `least`.
pub(super) fn allowance(weight: Cost, least: f32) -> Cost {
    // The small addition keeps rounding from costing a match.
    (weight as f32 * (1.0 - least) + 0.01) as Cost
}

/// Letters and their sounds. The first that fits is taken; `^` and `$` are the ends of the word.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("^kn", "n"), ("^gn", "n"), ("^wr", "r"), ("^ps", "s"), ("^x", "z"), ("^gh", "g"), ("^h", "h"),
    ("^ya", "ya"), ("^ye", "ye"), ("^yo", "yo"), ("^yu", "yu"),
    ("tsch", "C"), ("tch", "C"), ("sch", "S"), ("chr", "kr"), ("chl", "kl"), ("ch", "C"), ("sh", "S"), ("zh", "S"),
    ("tion", "Son"), ("th", "T"), ("ph", "f"), ("gh", ""), ("wh", "w"), ("wr", "r"), ("mb$", "m"), ("que$", "k"),
    ("qu", "kw"), ("q", "k"), ("x", "ks"), ("dg", "J"), ("j", "J"), ("ce$", "s"), ("ce", "se"), ("ci", "si"),
    ("cy", "si"), ("c", "k"),
    ("eau", "o"), ("ee", "i"), ("ea", "i"), ("ie", "i"), ("ey$", "i"), ("oo", "u"), ("ou", "u"), ("ue", "u"),
    ("eu", "u"), ("ew", "u"), ("ai", "e"), ("ay", "e"), ("ae", "e"), ("ei", "e"), ("ey", "e"), ("oa", "o"),
    ("au", "o"), ("aw", "o"), ("ow", "o"), ("y", "i"),
];

fn pronounce(word: &str, phones: &mut Vec<char>) {
    static BY_FIRST_BYTE: LazyLock<[Vec<(&str, &str)>; 256]> = LazyLock::new(|| {
        let starting = |byte| SPELLINGS.iter().filter(move |(letters, _)| usize::from(letters.as_bytes()[0]) == byte);
        std::array::from_fn(|byte| starting(byte).copied().collect())
    });
    let (mut marked, start) = (["^", word, "$"].concat(), phones.len());
    marked.retain(|c| c != '\'');
    let mut rest = marked.as_str();
    while let Some(letter) = rest.chars().next() {
        let mut spellings = BY_FIRST_BYTE[usize::from(rest.as_bytes()[0])].iter();
        if let Some((letters, sounds)) =
            spellings.find(|(letters, _)| rest.bytes().take(letters.len()).eq(letters.bytes()))
        {
            phones.extend(sounds.chars());
            rest = &rest[letters.len()..];
            continue;
        }
        rest = &rest[letter.len_utf8()..];
        let is_silent = match letter {
            '^' | '$' => true,
            'e' => rest == "$" && phones[start..].iter().any(|&phone| is_vowel(phone)),
            'h' => !rest.starts_with(is_vowel),
            _ => false,
        };
        phones.extend((!is_silent).then_some(letter));
    }
}

fn is_vowel(phone: char) -> bool {
    matches!(phone, 'a' | 'e' | 'i' | 'o' | 'u')
}

/// What it costs to hear one sound of a group for another. The cheapest group that holds both counts.
const CONFUSED: [(Cost, &str); 4] = [
    (2, "ae ei ao ou sz"),
    (3, "aeiou pb td kg fv CS CJ Ck Tt iy uw"),
    (4, "mn bv gJ Tf sS vw"),
    (6, "ptk bdg fsTS vz Tdz pbfv bm dn lr ln lw rw tC dJ SJ sC Jy Jz hf hk"),
];

/// What it costs to miss a sound, where that is less than a whole.
const FAINT: [(Cost, &str); 3] = [(4, "aeiouhy"), (6, "wr"), (8, "ltdng")];

struct Costs {
    swap: [[u8; 256]; 256],
    drop: [u8; 256],
}

static COSTS: LazyLock<Costs> = LazyLock::new(|| {
    let mut costs = Costs { swap: [[WHOLE as u8; 256]; 256], drop: [WHOLE as u8; 256] };
    for (cost, groups) in CONFUSED.into_iter().rev() {
        for group in groups.split(' ') {
            for (a, b) in group.bytes().flat_map(|a| group.bytes().map(move |b| (a, b))) {
                costs.swap[usize::from(a)][usize::from(b)] = cost as u8;
            }
        }
    }
    for (cost, phones) in FAINT {
        phones.bytes().for_each(|phone| costs.drop[usize::from(phone)] = cost as u8);
    }
    // The bounds on a distance rely on this: no change adds more weight than it costs.
    for (a, b) in (0..256).flat_map(|a| (0..256).map(move |b| (a, b))) {
        costs.swap[a][b] = if a == b { 0 } else { costs.swap[a][b].max(costs.drop[a].abs_diff(costs.drop[b])) };
    }
    costs
});

impl Costs {
    fn to_drop(&self, phone: u8) -> Cost {
        self.drop[usize::from(phone)].into()
    }
}
