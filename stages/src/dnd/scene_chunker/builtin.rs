//! The built-in rules for where scenes begin: at the edges of fights and asides, and where time or place changes.

use crate::dnd::{
    reference::Briefing,
    talk::{ARRIVAL, BREAK, CLOSING, Cue, RESUMING, Said, Talk, vocabulary::PLACE},
};

static LATER: Cue = Cue::new(
    "next/following morning/day/evening, hour+/days/weeks/minutes later, morning comes/arrives, you .. wake/awaken, \
     come to consciousness, night passes/falls, sun rises/sets, it's morning/dawn/dusk/noon/midnight, meanwhile, \
     later that, after .. hour+/days, hours/days pass/go",
);

/// A change of time or place starts a scene only this many words away from any other start.
const SHORTEST_SCENE: usize = 550;
const STAGING_WORDS: usize = 36;
/// One break or goodbye is talked about for this many lines.
const PAUSE_LINES: usize = 12;

/// Line numbers, counted from 1.
pub(super) fn find(briefing: &Briefing) -> Vec<usize> {
    let talk = Talk::new(briefing);
    let (count, fights) = (talk.lines.len(), talk.fights());
    let mut starts = asides(&talk);
    starts.extend(fights.iter().flat_map(|fight| [fight.start, fight.end]));

    let mut offsets = vec![0];
    talk.lines.iter().for_each(|said| offsets.push(offsets[offsets.len() - 1] + said.words.len()));
    let changes: [fn(&Said) -> bool; 3] = [|said| tells(said, &LATER), |said| tells(said, &ARRIVAL), sets_stage];
    for changes in changes {
        for (at, said) in talk.lines.iter().enumerate() {
            let is_apart = || starts.iter().chain(&[0]).all(|&start| offsets[start].abs_diff(offsets[at]) >= SHORTEST_SCENE);
            if changes(said) && is_apart() && !talk.is_in_fight(at) {
                starts.push(at);
            }
        }
    }
    starts.retain(|&at| at < count);
    starts.sort_unstable();
    starts.dedup();
    starts.into_iter().map(|at| talk.lines[at].speech.lines().start + 1).collect()
}

/// The edges of the recap, of breaks and of the goodbyes.
fn asides(talk: &Talk) -> Vec<usize> {
    let mut starts: Vec<_> = talk.recap().into_iter().flat_map(|recap| [recap.start, recap.end]).collect();
    for (at, said) in talk.lines.iter().enumerate().filter(|(_, said)| said.narrates()) {
        // A line that is mostly play stays with the scene that it ends.
        let stops =
            [&BREAK, &CLOSING].iter().find_map(|cue| cue.find(said.words)).filter(|cue| !said.words[cue.start].quoted);
        let stop = stops.map(|cue| at + usize::from(2 * cue.start > said.words.len()));
        let start = if RESUMING.find(said.words).is_some_and(|cue| !said.words[cue.start].quoted) {
            Some(at)
        } else {
            stop.filter(|_| starts.last().is_none_or(|last| last.abs_diff(at) > PAUSE_LINES))
        };
        starts.extend(start.filter(|start| starts.iter().all(|other| other.abs_diff(*start) > 1)));
    }
    starts
}

/// A long speech that opens by describing a place.
fn sets_stage(said: &Said) -> bool {
    let opening = said.opening(STAGING_WORDS / 3);
    said.narrates()
        && said.words.len() >= STAGING_WORDS
        && PLACE.is_in(opening)
        && !opening.iter().any(|word| word.quoted)
}

fn tells(said: &Said, cue: &Cue) -> bool {
    cue.find_all(said.words).any(|found| said.tells(found.start))
}
