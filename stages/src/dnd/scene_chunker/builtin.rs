//! The built-in rules for where scenes begin: at the edges of fights and asides, and where time or place changes.

use crate::dnd::{
    reference::Briefing,
    talk::{ARRIVAL, BREAK, CLOSING, Cue, RESUMING, Said, Talk, vocabulary::PLACE},
};
use std::collections::BTreeSet;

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
    let mut starts = asides(&talk);
    starts.extend(talk.fights().iter().flat_map(|fight| [(fight.start, 0), (fight.end, 0)]));

    let mut offsets = vec![0];
    talk.lines.iter().for_each(|said| offsets.push(offsets[offsets.len() - 1] + said.words.len()));
    let offset = |&(at, word): &(usize, usize)| offsets[at] + word;
    let changes: [fn(&Said) -> Option<usize>; 3] = [|said| told(said, &LATER), |said| told(said, &ARRIVAL), staged];
    for change in changes {
        for place in talk.lines.iter().enumerate().filter_map(|(at, said)| Some((at, change(said)?))) {
            let is_far = |start| offset(start).abs_diff(offset(&place)) >= SHORTEST_SCENE;
            if starts.iter().chain(&[(0, 0)]).all(is_far) && !talk.is_in_fight(place.0) {
                starts.push(place);
            }
        }
    }
    let line = |(at, word): (usize, usize)| Some(talk.lines.get(at)?.speech.line_of(word) + 1);
    BTreeSet::from_iter(starts.into_iter().filter_map(line)).into_iter().collect()
}

/// The edges of the recap, of breaks and of the goodbyes, each as a line and a word in it.
fn asides(talk: &Talk) -> Vec<(usize, usize)> {
    let mut starts: Vec<_> = talk.recap().into_iter().flat_map(|recap| [(recap.start, 0), (recap.end, 0)]).collect();
    for (at, said) in talk.lines.iter().enumerate().filter(|(_, said)| said.narrates()) {
        let find = |cue: &Cue| cue.find(said.words).map(|cue| cue.start).filter(|&word| !said.words[word].quoted);
        // A line of the excerpt that is mostly play stays with the scene that it ends.
        let is_late = |word: usize| 2 * word > said.words.len() && said.speech.line_of(word) == said.speech.line_of(0);
        let stop =
            find(&BREAK).or_else(|| find(&CLOSING)).map(|word| if is_late(word) { (at + 1, 0) } else { (at, word) });
        let stop = stop.filter(|_| starts.last().is_none_or(|last| last.0.abs_diff(at) > PAUSE_LINES));
        let start = find(&RESUMING).map(|word| (at, word)).or(stop);
        starts.extend(start.filter(|start| starts.iter().all(|other| other.0.abs_diff(start.0) > 1)));
    }
    starts
}

/// The start of a long speech that opens by describing a place.
fn staged(said: &Said) -> Option<usize> {
    let opening = said.opening(STAGING_WORDS / 3);
    let describes = PLACE.is_in(opening) && !opening.iter().any(|word| word.quoted);
    (said.narrates() && said.words.len() >= STAGING_WORDS && describes).then_some(0)
}

/// The start of the sentence in which the game master tells of `cue`.
fn told(said: &Said, cue: &Cue) -> Option<usize> {
    let mut found = cue.find_all(said.words).map(|found| found.start);
    said.narrates().then(|| found.find(|&at| said.tells(at)))?.map(|at| said.sentence_at(at).start)
}
