//! The built-in rule for items: a thing is listed when something happens to it.

use super::Item;
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Talk, claim},
};

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Item>> {
    let dealings = Talk::new(briefing).goods_dealings().into_iter();
    dealings
        .map(|dealing| claim(Item { name: dealing.name, aliases: Vec::new(), description: None }, [dealing.lines]))
        .collect()
}
