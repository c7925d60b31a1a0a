//! The built-in rules for interactions: each stretch of an NPC's mentions, by the strongest sign in it.

use super::{Interaction, InteractionKind};
use crate::dnd::{
    lane::Claim,
    reference::Briefing,
    talk::{Cue, Finder, I_AM, Mood, SPEAKS, Said, Talk, claim, is_familiar, vocabulary::is_everyday},
};
use std::{collections::BTreeMap, ops::Range};

static SAYS_TO_YOU: Cue = Cue::new("goes/says you/i/oh/well/yes/no/all");
static SEEN: Cue = Cue::new("you .. see/watch/find/meet/notice/hear as?, there's, there is");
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

pub(super) fn find(briefing: &Briefing) -> Vec<Claim<Interaction>> {
    let (talk, npcs) = (Talk::new(briefing), Finder::new(briefing.registry));
    let (fights, recap) = (talk.fights(), talk.recap().unwrap_or_default());
    let mut signs = BTreeMap::<_, Vec<_>>::new();
    for (line, said) in talk.lines.iter().enumerate() {
        let is_name = |name: &Range<usize>| {
            said.words[name.start].capital || name.len() > 1 || !is_everyday(said.word(name.start))
        };
        for (name, npc) in npcs.all(said).filter(|(name, _)| is_name(name)) {
            let fighting =
                fights.iter().any(|fight| fight.contains(&line)).then(|| in_fight(&talk, &npcs, line, &name));
            let sign = if is_familiar(said, &name) {
                Sign::Familiar
            } else if recap.contains(&line) {
                Sign::Absent
            } else {
                fighting.map_or_else(|| at_peace(&talk, line, &name), |side| side.unwrap_or(Sign::Unclear))
            };
            signs.entry(&npc.name).or_default().push((line, sign));
        }
    }
    let stretches = signs.iter().flat_map(|(name, signs)| {
        signs.chunk_by(|a, b| b.0 - a.0 <= LONGEST_SILENCE).map(move |stretch| (name, stretch))
    });
    let interactions = stretches.filter_map(|(name, stretch)| {
        let strongest = stretch.iter().map(|(_, sign)| *sign).max()?;
        let kind = match strongest {
            Sign::Unclear | Sign::Familiar => return None,
            Sign::Absent => InteractionKind::Mentioned,
            Sign::Present => InteractionKind::Present,
            Sign::Talks => InteractionKind::Dialogue,
            Sign::Helps => InteractionKind::CombatAlly,
            Sign::Fights => InteractionKind::CombatOpponent,
        };
        let first = stretch.iter().find(|(_, sign)| *sign >= strongest.min(Sign::Present))?.0;
        Some(claim(Interaction { name: (*name).clone(), kind }, std::iter::once(first..stretch.last()?.0 + 1)))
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
    let at_party = objects.clone().any(|at| YOU.has(&said.words[at]) || talk.members.at(said, at).is_some());
    let at_foe = talk.creatures(npcs, said).iter().any(|(words, _)| objects.contains(&words.start));
    let acts = talk.subject(npcs, line, objects.start).is_some();
    match (AIDS.has(&after[verb]), at_party, at_foe) {
        _ if !acts => None,
        (false, true, _) => Some(Sign::Fights),
        (true, true, _) | (false, false, true) => Some(Sign::Helps),
        _ => None,
    }
}

fn at_peace(talk: &Talk, line: usize, name: &Range<usize>) -> Sign {
    let said = &talk.lines[line];
    let (before, after) = (said.before(name.start, 6), said.after(name.end, 12));
    let (first, last) = (&said.words[name.start], &said.words[name.end - 1]);
    let is_voiced = |said: &Said| said.narrates() && said.words.first().is_some_and(|word| word.quoted);
    let is_addressed = first.after_pause && after.first().is_none_or(|word| word.after_pause) && !last.possessive;
    if said.narrates() && I_AM.ends(before) {
        return Sign::Talks;
    }
    if !said.narrates() || first.quoted {
        let answered =
            !said.narrates() && said.words.len() > name.len() + 2 && talk.lines.get(line + 1).is_some_and(is_voiced);
        return match is_addressed {
            true if answered => Sign::Talks,
            false if ABSENT.is_in(before) || PAST.starts(after) => Sign::Absent,
            _ => Sign::Unclear,
        };
    }
    let acts = !last.possessive
        && after
            .first()
            .is_some_and(|word| !word.possessive && !NO_ACTION.has(word) && said.word(name.end).ends_with('s'));
    let is_there = (acts && !THAT.ends(before)) || IS_THERE.starts(after) || SEEN.ends(before);
    let quote = said.words[name.end..].iter().take(QUOTE_WORDS).position(|word| word.quoted);
    let quote_follows = quote
        .is_some_and(|quote| !said.words[name.end..name.end + quote].iter().any(|word| word.capital && !word.opens));
    let is_unsure = talk.following(line, 6).any(|(_, next)| is_voiced(next));
    let says = SPEAKS.is_in(said.after(name.end, 6)) || SAYS_TO_YOU.is_in(after) || SPEAKS.ends(before);
    if said.is_supposed(name.start) || (!is_there && !says) {
        if ABSENT.ends(before) || (PAST.starts(after) && !said.words[name.end].after_pause) {
            Sign::Absent
        } else {
            Sign::Unclear
        }
    } else if says || quote_follows {
        Sign::Talks
    } else if is_unsure {
        Sign::Unclear
    } else {
        Sign::Present
    }
}
