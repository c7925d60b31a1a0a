//! The built-in rule for items: a thing is listed when something happens to it.

use super::Item;
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Dealing, Talk, claim},
};

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Item>> {
    let talk = Talk::new(briefing);
    let items = talk.goods_dealings().into_iter().map(|Dealing { name, lines, word, .. }| {
        claim(Item { name, aliases: Vec::new(), description: None }, [talk.cited(lines.start, word, lines.start)])
    });
    items.collect()
}
