//! Combat turns and combat scenes, against the stretches that are labelled as fights.

use super::{Claim, Ruler, Score, Slip, labels::Fight};
use std::collections::BTreeMap;

const WINDOW: i64 = 30;
const TURNS_PER_FIGHT: usize = 3;

pub fn turns(claims: &[Claim], fights: &[Fight], ruler: &Ruler) -> Score {
    let mut turns: Vec<_> = claims.iter().map(|claim| (claim.unit().and_then(|id| ruler.place(id)), claim)).collect();
    turns.sort_by_key(|(place, _)| *place);
    let mut is_held = vec![false; turns.len()];
    let mut misses = Vec::new();
    for (first, last) in spans(fights, ruler) {
        let start = turns.partition_point(|(place, _)| *place < Some(first - WINDOW));
        let end = turns.partition_point(|(place, _)| *place <= Some(last.saturating_add(WINDOW)));
        is_held[start..end].fill(true);
        if end - start < TURNS_PER_FIGHT {
            misses.push(stretch("a fight", first, last, ruler));
        }
    }
    let strays = turns.iter().zip(is_held).filter(|(_, is_held)| !is_held);
    let false_records: Vec<_> =
        strays.map(|((_, turn), _)| Slip { what: format!("a turn of {}", turn.name), unit: turn.unit() }).collect();
    let (found, labelled) = (claims.len() as u64, fights.len() as u64);
    let (correct, recalled) = (found - false_records.len() as u64, labelled - misses.len() as u64);
    Score { correct, found, recalled, labelled, misses, false_records }
}

/// Counts units, by sweeping over the places where a scene or a fight begins or ends.
pub fn scenes(claims: &[Claim], fights: &[Fight], ruler: &Ruler) -> Score {
    let references = claims.iter().filter(|scene| scene.kind == "combat").flat_map(|scene| &scene.source_refs);
    let scenes = references.filter_map(|reference| ruler.span(reference.start_unit_id, reference.end_unit_id));
    let mut edges = BTreeMap::<i64, [i64; 2]>::new();
    for (side, (first, last)) in scenes.map(|span| (0, span)).chain(spans(fights, ruler).map(|span| (1, span))) {
        edges.entry(first).or_default()[side] += 1;
        edges.entry(last.saturating_add(1)).or_default()[side] -= 1;
    }
    edges.retain(|_, change| *change != [0, 0]);

    let (mut score, mut open) = (Score::default(), [0, 0]);
    for ((&first, change), &next) in edges.iter().zip(edges.keys().skip(1)) {
        open = [open[0] + change[0], open[1] + change[1]];
        let (units, [in_scene, in_fight]) = (next.abs_diff(first), open.map(|count| count > 0));
        score.found += units * u64::from(in_scene);
        score.labelled += units * u64::from(in_fight);
        match (in_scene, in_fight) {
            (true, true) => score.correct += units,
            (true, false) => score.false_records.push(stretch("a combat scene", first, next - 1, ruler)),
            (false, true) => score.misses.push(stretch("a fight", first, next - 1, ruler)),
            (false, false) => {}
        }
    }
    Score { recalled: score.correct, ..score }
}

fn spans(fights: &[Fight], ruler: &Ruler) -> impl Iterator<Item = (i64, i64)> {
    fights.iter().filter_map(|fight| ruler.span(fight.start_unit, fight.end_unit))
}

fn stretch(what: &str, first: i64, last: i64, ruler: &Ruler) -> Slip {
    Slip { what: format!("{what}, up to unit {}", ruler.id_at(last)), unit: Some(ruler.id_at(first)) }
}
