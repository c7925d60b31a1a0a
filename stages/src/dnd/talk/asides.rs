//! Talk that is not play: recaps, announcements, breaks and goodbyes.

use super::{
    Cue, Said, Talk,
    vocabulary::{MONSTER, PLACE, ROLE},
};
use crate::chunk::Word;
use std::ops::Range;

pub static BREAK: Cue = Cue::new(
    "take/have/taking a/our quick/short/little? break, go/going to break, take # minute break, take five $, \
     bio/bathroom break, after the/our break, time for a/our break, put the kettle on",
);
pub static RESUMING: Cue = Cue::new(
    "welcome back, we're/we are? back $, back from the/our? break, is everyone/everybody back, where were we, \
     back into/to the game/story",
);
pub static CLOSING: Cue = Cue::new(
    "where we'll/we're/we will/going? to? stop/end/leave/finish/wrap/pick/call, \
     pick .. up .. next week/time/session, call it there/here, end/stop/wrap .. session/episode, \
     stop/end there/here for, see you .. next week/time/session, same time next week",
);
static RECAP: Cue = Cue::new(
    "last/where/when we last? left off/our, previously on, ^ previously $, ^ last time/week/session/episode/game, \
     so last time/week/session, do/give the/a/us a? recap, quick/little recap, to recap, when last we",
);
static CAUGHT_UP: Cue = Cue::new(
    "that's/is where we left/ended/stopped/pick/begin/are, we pick up/back, brings us to now/tonight, \
     what do/would you .. do",
);
static PAST: Cue =
    Cue::new("was/were/had/went/found/met/came/took/got/made/fought/left/told/gave/began/saw/sent/did/led");
static PRESENT: Cue = Cue::new("is/are/it's/there's/you're/has/can");
/// What no one speaks of within the game.
static REAL_WORLD: Cue = Cue::nouns(
    "sponsor episode podcast kickstarter twitch youtube patreon twitter instagram facebook reddit google amazon \
     website merch giveaway subscriber app online internet email texted recording mic microphone headset headphone \
     camera webcam unmute audio video phone iphone laptop computer keyboard browser wifi software download reboot \
     battery viewer movie tv television trailer album gaming console football baseball basketball soccer hockey \
     playoff gym pizza taco burger soda microwave fridge dishwasher groceries car truck parking airport bus subway \
     garage plumber mortgage dollar buck euro coworker homework daycare babysitter dentist covid weekend christmas \
     thanksgiving halloween monday tuesday wednesday thursday friday saturday sunday president",
);
/// What is spoken of in both worlds, but more in the real one.
static HOME_LIFE: Cue = Cue::new(
    "my/our wife+/husband+/partner+/kid+/son+/daughter+/mom+/dad+/boss/roommate+/neighbor+/girlfriend+/boyfriend+/work/job/\
     team/cat/dog, the kids, at/from work, next/last/this week, minutes late, running late, real life, hear me $, \
     game+/manager/meeting/deadline/project/client+/college/school/hospital/doctor/vet/appointment/insurance/vacation/\
     birthday/restaurant/coffee/apartment/flight/update/updated/schedule/calendar/studio/announcements/convention, \
     for watching/listening/joining, tuning in, hello everyone/everybody, session #, the chat/stream/show",
);
static PLAY: Cue = Cue::new(
    "you .. see/hear/notice/find/watch/feel/arrive/enter/walk/head/approach, as you, make/roll a/an .. check/save, \
     saving throw, perception/investigation/insight/stealth/persuasion/deception/athletics/initiative/damage/attack, \
     i walk/look/take/ask/say/hand/grab, casts, turn order, roll me, he/she nods/draws/bows, gold/silver/copper/feet/spell/magic/tavern/guard+, \
     bonus action, dc/necrotic/radiant, con/dex/wis save, to hit",
);

/// The words this near to one show whether it is said in play, the nearest most.
pub(super) const NEAR_WORDS: usize = 40;
/// A change of speaker sets words apart as this many words do.
const TURN_WORDS: usize = 2;
const LONGEST_IDLING: usize = 8;
const LONGEST_RECAP: usize = 25;
/// Shorter lines are asides, and say nothing of whether a recap goes on.
const SPEECH_WORDS: usize = 18;
/// A retelling has a verb in the past tense at least this often.
const WORDS_PER_PAST: usize = 22;

impl Talk<'_> {
    /// The lines that retell earlier sessions.
    pub fn recap(&self) -> Option<Range<usize>> {
        self.briefing.outline.recap.get_or_init(|| self.find_recap()).clone()
    }

    fn find_recap(&self) -> Option<Range<usize>> {
        let announces =
            |at: usize| RECAP.find(self.lines[at].words).is_some_and(|cue| !self.lines[at].words[cue.start].quoted);
        let names_it = |said: &Said| said.narrates() || RECAP.is_in(said.opening(30));
        let start = (0..self.lines.len()).find(|&at| {
            announces(at)
                && names_it(&self.lines[at])
                && self.lines[at..].iter().take(3).any(|said| retells(said) && said.words.len() >= 2 * SPEECH_WORDS)
        })?;
        let mut end = start + 1;
        for (at, said) in self.lines.iter().enumerate().skip(start).take(LONGEST_RECAP) {
            if retells(said) {
                end = at + 1;
                if CAUGHT_UP.is_in(&said.words[said.words.len() - SPEECH_WORDS..]) {
                    break;
                }
            } else if at > end + LONGEST_IDLING
                || (at > start && said.narrates() && said.words.len() >= 2 * SPEECH_WORDS)
            {
                break;
            }
        }
        Some(start..end)
    }

    /// The recap, and what comes before it unless that is play.
    pub(super) fn prelude(&self) -> Range<usize> {
        let recap = self.recap().unwrap_or_default();
        let before = self.lines[..recap.start].iter().flat_map(|said| signs(said.words));
        if before.map(|(_, sign)| sign).sum::<i64>() >= 0 { 0..recap.end } else { recap }
    }

    /// Whether the whole excerpt is talk outside the game. A few lines in which nothing is played are that, too.
    pub fn is_aside(&self) -> bool {
        let is_idle = self.lines.len() <= LONGEST_IDLING
            && !self
                .lines
                .iter()
                .any(|said| PLAY.is_in(said.words) || (said.narrates() && said.words.len() >= SPEECH_WORDS));
        let leaning = |said: &Said| {
            let pauses = [&BREAK, &CLOSING].iter().filter(|cue| cue.is_in(said.words)).count();
            let voiced = said.narrates() && said.has_quotation();
            signs(said.words).map(|(_, sign)| sign).sum::<i64>() + 2 * (pauses as i64 - i64::from(voiced))
        };
        self.lines.iter().map(leaning).sum::<i64>() + i64::from(is_idle) > 0
    }

    /// Whether the talk around word `word` of line `at` is more of the real world than of the game.
    pub fn is_table_talk(&self, at: usize, word: usize) -> bool {
        self.worldliness(at, word) > NEAR_WORDS as i64
    }

    /// How much more the talk around a word is of the real world than of the game. A slight sign counts up to [`NEAR_WORDS`].
    pub(super) fn worldliness(&self, at: usize, word: usize) -> i64 {
        let (words, most) = (self.lines[at].words, NEAR_WORDS / TURN_WORDS);
        let earlier = [&words[..word]].into_iter().chain(self.preceding(at, most).map(|(_, said)| said.words));
        let later = [&words[word..]].into_iter().chain(self.following(at, most).map(|(_, said)| said.words));
        let (mut leaning, mut left) = (0, NEAR_WORDS);
        for words in earlier {
            let near = &words[words.len().saturating_sub(left)..];
            leaning += signs(near).map(|(at, sign)| sign * (left - near.len() + at) as i64).sum::<i64>();
            left = left.saturating_sub(near.len() + TURN_WORDS);
        }
        left = NEAR_WORDS;
        for words in later {
            let near = &words[..words.len().min(left)];
            leaning += signs(near).map(|(at, sign)| sign * (left - at) as i64).sum::<i64>();
            left = left.saturating_sub(near.len() + TURN_WORDS);
        }
        if words[word].quoted { -1 } else { leaning }
    }
}

/// Where each sign stands, and how strongly it speaks for the real world rather than the game.
fn signs(words: &[Word]) -> impl Iterator<Item = (usize, i64)> {
    let cues = [(&REAL_WORLD, 2), (&HOME_LIFE, 1), (&PLAY, -2), (&MONSTER, -1), (&ROLE, -1), (&PLACE, -1)].into_iter();
    let found = cues.flat_map(move |(cue, sign)| cue.find_all(words).map(move |found| (found.start, sign)));
    found.filter(|(at, _)| !words[*at].quoted)
}

fn retells(said: &Said) -> bool {
    let past =
        || (0..said.words.len()).filter(|&at| PAST.has(&said.words[at]) || said.word(at).ends_with("ed")).count();
    said.words.len() >= SPEECH_WORDS
        && past() * WORDS_PER_PAST >= said.words.len()
        && past() > PRESENT.count(said.words)
}
