//! NPCs: a record and a label pair off if their names share a telling word.

use super::{Claim, Score, Slip, labels::Npcs};
use crate::names::key;
use std::collections::HashMap;

/// Apart from the lanes' own list of titles, so that tuning a lane cannot move the yardstick.
const TELL_NOTHING: &str = "and aunt archmage arcanist baron baroness brother captain chancellor chief commander \
    count countess dame doctor duchess duke elder emperor empress father female for from general her high his iii \
    keeper king lady lawmaster lieutenant lord madam madame male margrave master mayor miss mister mistress mother \
    mrs old one other priest priestess prince princess professor queen seeker sergeant several sir sister some \
    sovereign starosta the their three two uncle unknown unnamed van von warden watchmaster who with young";

pub fn score(claims: &[Claim], labels: &Npcs) -> Score {
    let mut by_word = HashMap::<_, Vec<_>>::new();
    for (at, claim) in claims.iter().enumerate() {
        for word in std::iter::once(&claim.name).chain(&claim.aliases).flat_map(|name| telling_words(name)) {
            by_word.entry(word).or_default().push(at);
        }
    }
    let sharing = |name: &String| {
        telling_words(name).iter().filter_map(|word| by_word.get(word)).flatten().copied().collect::<Vec<_>>()
    };
    let candidates: Vec<_> = labels.present.iter().chain(&labels.mentioned).map(sharing).collect();

    // A label that has a record keeps one, so taking those present first serves recall and precision alike.
    let mut label_of = vec![None; claims.len()];
    let is_paired: Vec<_> =
        (0..candidates.len()).map(|at| pair(at, &candidates, &mut label_of, &mut vec![false; claims.len()])).collect();
    let missed = labels.present.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired);
    let misses: Vec<_> = missed.map(|(name, _)| Slip { what: name.clone(), unit: None }).collect();
    let unpaired = claims.iter().zip(label_of).filter(|(_, label)| label.is_none());
    let false_records: Vec<_> = unpaired.map(|(npc, _)| Slip { what: npc.name.clone(), unit: npc.unit() }).collect();
    let (found, labelled) = (claims.len() as u64, labels.present.len() as u64);
    let (correct, recalled) = (found - false_records.len() as u64, labelled - misses.len() as u64);
    Score { correct, found, recalled, labelled, misses, false_records }
}

/// The keys of a name's words.
pub fn words(name: &str) -> impl Iterator<Item = String> {
    let words = name.split(|c: char| c.is_whitespace() || "/,-–—".contains(c));
    words.filter(|word| word.contains(char::is_alphanumeric)).map(key)
}

/// The whole name counts where no word of it does, as in "The Captain".
fn telling_words(name: &str) -> Vec<String> {
    let tells = |word: &String| word.chars().count() >= 3 && TELL_NOTHING.split(' ').all(|title| title != word);
    let telling: Vec<_> = words(name).filter(tells).collect();
    if telling.is_empty() && name.contains(char::is_alphanumeric) { vec![key(name)] } else { telling }
}

/// Finds `label` a record, moving other labels to their other candidates if that frees one.
fn pair(label: usize, candidates: &[Vec<usize>], label_of: &mut [Option<usize>], tried: &mut [bool]) -> bool {
    let free = candidates[label].iter().find(|&&record| label_of[record].is_none());
    let record = free.or_else(|| {
        candidates[label].iter().find(|&&record| {
            !std::mem::replace(&mut tried[record], true)
                && label_of[record].is_some_and(|rival| pair(rival, candidates, label_of, tried))
        })
    });
    record.map(|&record| label_of[record] = Some(label)).is_some()
}
