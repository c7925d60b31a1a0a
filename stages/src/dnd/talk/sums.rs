//! Sums of money, as they are said.

use super::{
    Cue, Said,
    dealings::continues_list,
    numbers::{LONGEST_NUMBER, number},
    things,
    vocabulary::{DETERMINER, GRAMMAR},
};
use crate::dnd::reference::coins::coin;
use std::ops::Range;

/// Amounts said together, such as "three gold and five silver".
pub(super) struct Sum {
    pub words: Range<usize>,
    /// Each coin's name, and how many.
    pub amounts: Vec<(String, i64)>,
}

pub(super) static METAL: Cue =
    Cue::new("gold/silver/copper/platinum/electrum piece+/coin+?, gp/sp/cp/pp, piece+ of gold/silver/copper/platinum");
pub(super) static EACH: Cue = Cue::new("each/apiece, a piece/person, per person, for/to each/everybody/everyone");
static MORE: Cue = Cue::new("more/extra/whole/additional");
static ONE: Cue = Cue::new("a/another single?");
static MADE_OF_METAL: Cue = Cue::nouns("star chain thread wire bar plate trim leaf statue cup bowl dragon band inlay");

pub(super) fn sums(said: &Said) -> Vec<Sum> {
    let mut sums: Vec<Sum> = Vec::new();
    for metal in METAL.find_all(said.words) {
        let (Some((start, quantity)), Some(name)) =
            (amount(said, &metal), metal.clone().find_map(|at| coin(said.word(at))))
        else {
            continue;
        };
        let is_part = |sum: &&mut Sum| {
            continues_list(said, sum.words.end, start) && sum.amounts.iter().all(|(coin, _)| *coin != name)
        };
        match sums.last_mut().filter(is_part) {
            Some(sum) => {
                sum.words.end = metal.end;
                sum.amounts.push((name, quantity));
            }
            None => sums.push(Sum { words: start..metal.end, amounts: vec![(name, quantity)] }),
        }
    }
    sums
}

/// The word at which the number before `metal` starts, and its value.
fn amount(said: &Said, metal: &Range<usize>) -> Option<(usize, i64)> {
    let next = said.after(metal.end, 1).first().filter(|word| !word.after_pause);
    if next.is_some_and(|word| MADE_OF_METAL.has(word) || things::NOUN.has(word)) {
        return None;
    }
    let end = metal.start - usize::from(MORE.ends(said.before(metal.start, 1)));
    let before = said.before(end, LONGEST_NUMBER);
    let mut numbers = (0..before.len()).map(|from| &before[from..]);
    let counted = numbers.find_map(|words| number(words).filter(|(_, length)| *length == words.len()));
    // "A silver" is a coin, and "a silver goblet" is not.
    let is_noun = metal.len() > 1 || next.is_none_or(|word| GRAMMAR.has(word) || DETERMINER.has(word));
    let (quantity, length) = counted.or_else(|| Some((1, ONE.length_at_end(before).filter(|_| is_noun)?)))?;
    (quantity > 0).then_some((end - length, quantity))
}
