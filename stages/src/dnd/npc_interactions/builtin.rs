//! The built-in rules for interactions: each stretch of an NPC's mentions, by the strongest sign in it.

use super::{Interaction, InteractionKind};
use crate::{
    chunk::Word,
    dnd::{
        lane::Claim,
        reference::Briefing,
        talk::{Cue, Finder, I_AM, Mood, SPEAKS, Said, Talk, claim, is_familiar, vocabulary::is_everyday},
    },
};
use std::{collections::BTreeMap, ops::Range};

static SEEN: Cue = Cue::new("you .. see/watch/find/meet/notice/hear as?");
static IS_THERE: Cue = Cue::new("is/are .. standing/sitting/there/here/waiting/behind/asleep/looking/going");
static NO_ACTION: Cue = Cue::new("is/was/has/does/as/his/this/lives/owns/knows/works/runs/wants/needs/seems/means");
static ABSENT: Cue = Cue::new(
    "had/was/were/did/said/told/gave/mentioned/about/heard/remember/recall/named/where/where's/who/who's/know/find/\
     if/should/could/would",
);
static PAST: Cue = Cue::new("had/was/said/told/gave/mentioned/sent");
static ATTACKS: Cue = Cue::new("attack+/swing+/strike+/shoot+/fire+/stab+/slash/slashes/bite+/lunge+/hit+/damage");
static AIDS: Cue = Cue::new("heal+/help+/protect+/shield+");
static THAT: Cue = Cue::new("that/where/which/who");
static YOU: Cue = Cue::new("you");

/// After this many lines without a mention, the table has moved on.
const LONGEST_SILENCE: usize = 40;
/// Speech that starts within this many words of a name, with no other name between, is its bearer's.
const QUOTE_WORDS: usize = 25;
const OPENING_WORDS: usize = 8;
const REPLY_LINES: usize = 6;

/// What one mention shows, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Absent,
    Unclear,
    Present,
    Talks,
    Helps,
    Fights,
    /// A familiar that was taken for an NPC elsewhere.
    Familiar,
}

struct Seen {
    line: usize,
    word: usize,
    is_fight: bool,
    sign: Sign,
}

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Interaction>> {
    let (talk, npcs) = (Talk::new(briefing), Finder::new(briefing.registry));
    let recap = talk.recap().unwrap_or_default();
    let mut signs = BTreeMap::<_, Vec<_>>::new();
    for (line, said) in talk.lines.iter().enumerate() {
        let is_name = |name: &Range<usize>| {
            said.words[name.start].capital || name.len() > 1 || !is_everyday(said.word(name.start))
        };
        for (name, npc) in npcs.all(said).filter(|(name, _)| is_name(name)) {
            let is_fight = talk.is_in_fight(line);
            let sign = if is_familiar(said, &name) {
                Sign::Familiar
            } else if recap.contains(&line) {
                Sign::Absent
            } else if is_fight {
                in_fight(&talk, &npcs, line, &name).unwrap_or(Sign::Unclear)
            } else if said.narrates() && I_AM.ends(said.before(name.start, 3)) {
                Sign::Talks
            } else if said.narrates() && !said.is_spoken(name.start) {
                in_narration(&talk, line, &name)
            } else {
                in_speech(&talk, line, &name)
            };
            signs.entry(&npc.name).or_default().push(Seen { line, word: name.start, is_fight, sign });
        }
    }
    let is_same = |a: &Seen, b: &Seen| b.line - a.line <= LONGEST_SILENCE && a.is_fight == b.is_fight;
    let stretches = signs.iter().flat_map(|(name, signs)| signs.chunk_by(is_same).map(move |stretch| (name, stretch)));
    let interactions = stretches.filter_map(|(name, stretch)| {
        let strongest = stretch.iter().map(|seen| seen.sign).max()?;
        let kind = match strongest {
            Sign::Unclear | Sign::Familiar => return None,
            Sign::Absent => InteractionKind::Mentioned,
            Sign::Present => InteractionKind::Present,
            Sign::Talks => InteractionKind::Dialogue,
            Sign::Helps => InteractionKind::CombatAlly,
            Sign::Fights => InteractionKind::CombatOpponent,
        };
        let cite = |seen: &Seen| talk.cited(seen.line, seen.word, seen.line);
        // Where someone speaks in the stretch, whoever is there may well be the speaker.
        let span = stretch[0].line..=stretch.last()?.line;
        if kind == InteractionKind::Present && talk.lines[span].iter().any(is_voiced) {
            return None;
        }
        let first = cite(stretch.iter().find(|seen| seen.sign >= strongest.min(Sign::Present))?);
        let lines = first.start..first.end.max(cite(stretch.last()?).end);
        Some(claim(Interaction { name: (*name).clone(), kind }, std::iter::once(lines)))
    });
    interactions.collect()
}

/// Whose side an NPC is on shows in who strikes whom.
fn in_fight(talk: &Talk, npcs: &Finder, line: usize, name: &Range<usize>) -> Option<Sign> {
    let said = &talk.lines[line];
    let (before, after) = (said.before(name.start, 4), said.after(name.end, 14));
    if !said.narrates() {
        let verb = name.start - before.len() + ATTACKS.find(before)?.start;
        return (said.mood(verb) == Mood::Act).then_some(Sign::Fights);
    }
    let verb = ATTACKS.find(after).or_else(|| AIDS.find(after))?.start;
    let objects = name.end + verb..name.end + after.len();
    let is_party = |&at: &usize| YOU.has(&said.words[at]) || talk.member_at(said, at).is_some();
    let party = objects.clone().find(is_party);
    let foe = talk.creatures(npcs, said).into_iter().map(|(words, _)| words.start).find(|at| objects.contains(at));
    let first = party.into_iter().chain(foe).min()?;
    let acts = talk.subject(npcs, line, objects.start).is_some();
    match (AIDS.has(&after[verb]), party == Some(first)) {
        (false, true) if acts => Some(Sign::Fights),
        (true, true) | (false, false) if acts => Some(Sign::Helps),
        _ => None,
    }
}

/// A name in a player's or an NPC's mouth: they address its bearer, or speak of someone who is not there.
fn in_speech(talk: &Talk, line: usize, name: &Range<usize>) -> Sign {
    let said = &talk.lines[line];
    let (before, after) = (said.before(name.start, 6), said.after(name.end, 2));
    let is_answered =
        said.plays() && said.words.len() > name.len() + 2 && talk.lines.get(line + 1).is_some_and(is_voiced);
    match said.is_apart(name) && !said.words[name.end - 1].possessive {
        true if is_answered => Sign::Talks,
        false if ABSENT.is_in(before) || PAST.starts(after) => Sign::Absent,
        _ => Sign::Unclear,
    }
}

fn in_narration(talk: &Talk, line: usize, name: &Range<usize>) -> Sign {
    let said = &talk.lines[line];
    let (before, after) = (said.before(name.start, 6), said.after(name.end, 12));
    let is_verb = |next: &Word| !next.possessive && !NO_ACTION.has(next) && said.word(name.end).ends_with('s');
    let acts = !said.words[name.end - 1].possessive && after.first().is_some_and(is_verb) && !THAT.ends(before);
    let is_there = acts || IS_THERE.starts(after) || SEEN.ends(before);
    let says = SPEAKS.is_in(said.after(name.end, 6)) || SPEAKS.ends(before);
    let onward = name.end..said.words.len().min(name.end + QUOTE_WORDS);
    let is_another = |&at: &usize| said.words[at].capital && !said.words[at].after_pause && !is_everyday(said.word(at));
    let quote_follows = said.has_speech(name.end..onward.clone().find(is_another).map_or(onward.end, |at| at + 1));

    if said.is_supposed(name.start) || !(is_there || says) {
        let is_past = ABSENT.ends(before) || (PAST.starts(after) && !after[0].after_pause);
        if is_past { Sign::Absent } else { Sign::Unclear }
    } else if says || quote_follows {
        Sign::Talks
    } else if talk.following(line, REPLY_LINES).any(|(_, next)| is_voiced(next)) || said.has_speech(0..said.words.len())
    {
        // Someone speaks, and it may or may not be them.
        Sign::Unclear
    } else {
        Sign::Present
    }
}

/// Whether a line opens with an NPC's speech.
fn is_voiced(said: &Said) -> bool {
    said.has_speech(0..if said.marks_speech { 1 } else { OPENING_WORDS })
}
