//! Which speaker labels are one person's: `Noor`, `noor_77`, `Noor Khan (she/her)` and `Noor's iPad`.

use petgraph::unionfind::UnionFind;
use stages::{
    names::{Folded, key, near_miss},
    read::is_anonymous,
};
use std::collections::BTreeSet;

/// What people add to their names that tells nobody apart.
const ASIDES: &str = "'s iphone ipad phone mobile cell tablet laptop pc desktop computer macbook android mic headset \
                      he him his she her hers they them theirs gm dm host guest me";

/// A label, and the sessions in which it speaks.
pub struct Label<'a> {
    pub text: &'a str,
    pub sessions: BTreeSet<usize>,
}

/// For each label, a number that it shares with the same person's others.
pub fn people(labels: &[Label<'_>]) -> Vec<usize> {
    let names: Vec<_> = labels.iter().map(|label| Name::of(label.text)).collect();
    let mut people = UnionFind::new(labels.len());
    let pairs = || (0..labels.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    // Somebody who drops out of a call may come back on another device.
    pairs().filter(|&(a, b)| names[a].is_same(&names[b])).for_each(|(a, b)| _ = people.union(a, b));

    // Two labels that talk in one session are two people, however alike they are.
    let meet = |people: &UnionFind<usize>, a, b| {
        let of = |one| (0..labels.len()).filter(move |&at| people.equiv(at, one));
        of(a).any(|a| of(b).any(|b| !labels[a].sessions.is_disjoint(&labels[b].sessions)))
    };
    let mut by_length: Vec<_> = (0..labels.len()).collect();
    by_length.sort_by_key(|&at| std::cmp::Reverse(labels[at].text.len()));
    for short in by_length {
        let longer: Vec<_> = (0..labels.len())
            .filter(|&long| !people.equiv(short, long) && names[short].abridges(&names[long]))
            .collect();
        // "Sam" could be "Sam Reed" or "Sam Okafor".
        let is_plain =
            longer.iter().all(|&a| longer.iter().all(|&b| people.equiv(a, b) || names[a].agrees_with(&names[b])));
        for long in longer {
            if is_plain && !meet(&people, short, long) {
                people.union(short, long);
            }
        }
    }
    people.into_labeling()
}

/// The two halves of `Noor (Wren)` or `Noor - Wren`. The second is often a character.
pub fn halves(label: &str) -> (&str, Option<&str>) {
    let split =
        [" (", "(", " [", " - ", " – ", " | ", " / ", " as ", " aka "].iter().filter_map(|mark| label.split_once(mark));
    match split.min_by_key(|(name, _)| name.len()).filter(|(name, _)| !name.is_empty()) {
        Some((name, remark)) => {
            let remark = remark.split([')', ']', '(', ',']).next().unwrap_or(remark).trim();
            (name, Some(remark).filter(|remark| !telling_words(remark).is_empty()))
        }
        None => (label, None),
    }
}

struct Name {
    /// Without asides and numbers.
    words: Vec<String>,
    number: String,
    remark: Option<String>,
}

impl Name {
    fn of(label: &str) -> Self {
        let (name, remark) = halves(label);
        let words = if is_anonymous(label) { Vec::new() } else { telling_words(name) };
        Self { words, number: label.matches(char::is_numeric).collect(), remark: remark.map(key) }
    }

    fn is_same(&self, other: &Self) -> bool {
        !self.words.is_empty()
            && (&self.words, &self.number, &self.remark) == (&other.words, &other.number, &other.remark)
    }

    /// Whether this could be `long` with something left off, or misspelt.
    fn abridges(&self, long: &Self) -> bool {
        let [own, others] = [self, long].map(|name| name.words.join(" "));
        let is_initial = |(at, (word, other)): (usize, (&String, &String))| {
            word == other || at > 0 && word.chars().count() == 1 && other.starts_with(word)
        };
        let opens =
            self.words.len() <= long.words.len() && self.words.iter().zip(&long.words).enumerate().all(is_initial);
        let is_run_together = long.words.len() > 1
            && [long.words.concat(), format!("{}{:.1}", long.words[0], long.words[1])].contains(&own);
        let is_misspelt = long.words.len() > 1 && near_miss(&own, &others);
        !own.is_empty()
            && (self.number.is_empty()
                || self.number == long.number
                || self.words != long.words && long.number.is_empty())
            && (self.remark.is_none() || self.words != long.words || self.words.len() > 1)
            && (opens || is_run_together || is_misspelt)
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.abridges(other) || other.abridges(self)
    }
}

fn telling_words(name: &str) -> Vec<String> {
    let folded = Folded::new(&name.replace(|c: char| c.is_numeric(), " "));
    folded.tokens().filter(|word| ASIDES.split(' ').all(|aside| aside != *word)).map(String::from).collect()
}
