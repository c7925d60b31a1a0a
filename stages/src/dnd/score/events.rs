//! Spells and coins: a record and a label pair off if they say the same and lie near each other.

use super::{
    Claim, Judge, Ruler, Score, Slip,
    labels::{Cast, Payment},
    npcs::words,
};
use crate::{dnd::reference::coins::coin, document::UnitId};

const SPELL_WINDOW: u64 = 30;
const COIN_WINDOW: u64 = 40;

pub fn spells(judge: &Judge, claims: &[Claim], labels: &[Cast], ruler: &Ruler) -> Score {
    let event = |caster: &str, spell: &str, unit| {
        Event::new((judge.caster(caster), judge.spell(spell)), format!("{caster} casts {spell}"), unit, ruler)
    };
    let found = claims.iter().map(|claim| event(&claim.name, &claim.spell, claim.unit()));
    let labelled = labels.iter().map(|cast| event(&cast.caster, &cast.spell, Some(cast.unit)));
    pair_off(found.filter(|event| event.identity.0.is_some()).collect(), labelled.collect(), SPELL_WINDOW)
}

pub fn coins(claims: &[Claim], labels: &[Payment], ruler: &Ruler) -> Score {
    let event = |coin: String, name: &str, quantity, unit| {
        Event::new((coin, quantity), format!("{quantity} {name}"), unit, ruler)
    };
    let found = claims.iter().filter(|claim| claim.kind != "discovered").filter_map(|claim| {
        let quantity = claim.quantity.filter(|quantity| *quantity != 0)?;
        Some(event(coin(&words(&claim.name).next()?)?, &claim.name, quantity, claim.unit()))
    });
    let labelled = labels.iter().map(|paid| event(paid.coin.clone(), &paid.coin, paid.quantity, Some(paid.unit)));
    pair_off(found.collect(), labelled.collect(), COIN_WINDOW)
}

struct Event<I> {
    identity: I,
    place: Option<i64>,
    slip: Slip,
}

impl<I: Ord> Event<I> {
    fn new(identity: I, what: String, unit: Option<UnitId>, ruler: &Ruler) -> Self {
        Self { identity, place: unit.and_then(|unit| ruler.place(unit)), slip: Slip { what, unit } }
    }

    fn rank(&self) -> (&I, Option<i64>) {
        (&self.identity, self.place)
    }
}

/// All windows are of one width, so pairing in order makes as many pairs as can be made.
fn pair_off<I: Ord>(found: Vec<Event<I>>, labelled: Vec<Event<I>>, window: u64) -> Score {
    let mut score = Score { found: found.len() as u64, labelled: labelled.len() as u64, ..Score::default() };
    let [mut found, mut labelled] = [found, labelled].map(|mut events| {
        events.sort_by(|a, b| a.rank().cmp(&b.rank()));
        events.into_iter().peekable()
    });
    while let (Some(record), Some(label)) = (found.peek(), labelled.peek()) {
        let is_near = record.place.zip(label.place).is_some_and(|(a, b)| a.abs_diff(b) <= window);
        if is_near && record.identity == label.identity {
            score.correct += 1;
            _ = (found.next(), labelled.next());
        } else if record.rank() < label.rank() {
            score.false_records.extend(found.next().map(|event| event.slip));
        } else {
            score.misses.extend(labelled.next().map(|event| event.slip));
        }
    }
    score.false_records.extend(found.map(|event| event.slip));
    score.misses.extend(labelled.map(|event| event.slip));
    Score { recalled: score.correct, ..score }
}
