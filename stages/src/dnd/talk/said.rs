//! One speech: its sentences, and whether they are acts, questions or mere talk.

use super::{Cue, number};
use crate::{
    chunk::{Speech, Word},
    names::{capitalized, one_line},
};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Said<'a> {
    pub words: &'a [Word],
    pub voice: Voice<'a>,
    pub speech: &'a Speech,
    /// Whether the speaker plays someone who is not in the party list.
    pub is_guest: bool,
    pub(super) punctuated: bool,
    /// Whether the transcript puts what NPCs say in quotation marks.
    pub marks_speech: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Voice<'a> {
    Gm,
    /// With the character that they play, or else their own label.
    Player(&'a str),
    /// The transcript does not tell its speakers apart.
    Unknown,
}

/// How the speaker stands to a verb.
#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    /// "I cast", "I'm going to step back and cast".
    Act,
    /// "Can I cast": an act if the game master agrees.
    Request,
    /// "Casting", with no subject.
    Bare,
    /// A question, plan, wish, denial or memory, or someone else's doing.
    Talk,
}

static FIRST_PERSON: Cue = Cue::new("i/i'm/i'll/i'd/i've/we/we'll/we're/let's, let me");
static OTHER_PERSON: Cue = Cue::new(
    "you/you're/you'll/you've/they/they're/who/who's/someone/somebody/anyone/anybody/he/she/he's/she's/he'll/she'll",
);
static HE_OR_SHE_ACTS: Cue =
    Cue::new("he's/she's going, he/she will/casts/uses/attacks, he/she is going, he'll/she'll");
static JOINT: Cue = Cue::new("and/then/so/but");
static REQUEST: Cue = Cue::new("can/could/may i");
static CONDITION: Cue = Cue::new(
    "if/when/whenever/whether/unless/until/before/after/once/time/since/should/shall/do/did/would/will/am/\
     have/thought/wish/said/how/why/where/maybe/case",
);
static HEDGE: Cue = Cue::new(
    "can/could/should/might/may/maybe/cannot/can't/couldn't/don't/didn't/won't/wouldn't/shouldn't/haven't/not/never/\
     was/were/had/did/has/i've/already/able/need/needed/wanted/tried/used/meant/forgot/know/if/whether/how/without/rather/\
     usually/always/almost/tomorrow/later/hoping/thinking/considering/prepare/prepared/ready/learn/learned/wait/\
     waiting, i/we/would have, have to, instead of",
);
static SUPPOSING: Cue = Cue::new("if/would/could/might/should/don't/doesn't/didn't/not/can't/cannot/never/had/whether");
static NOUN_LEAD: Cue = Cue::new(
    "a/an/the/my/your/his/its/their/of/on/first/second/two/three/both/sneak/surprise/spell/melee/ranged/saving",
);
static EITHER: Cue = Cue::new("or can/could/do/is/should/would, right $");
/// A question after this is the character's, not the player's.
static SAYS: Cue = Cue::new("and/i say/ask/whisper/shout/yell");
static REPORTS: Cue = Cue::new("says/asks/replies/whispers/shouts/yells/mutters, goes $, goes like");
static SPOKEN: Cue = Cue::new("i/i'm/i'll/i've/my/me/we/we're/us/our, ^ yes/well/oh $, is like");
/// What makes the rest of a sentence a supposition or a memory.
static SETS_ASIDE: Cue = Cue::new("^ if/unless, was going, remember when, i said");
static RESUMES: Cue = Cue::new("^ but/so/no/actually");
static WOULD: Cue = Cue::new("would/i'd");
static WOULD_LIKE: Cue = Cue::new("would/i'd .. like/love");
static QUESTION: Cue = Cue::new(
    "can/could/should/would/do/does/did/is/are/was/will/have i/we/you/he/she/it/they/that/there/anyone, \
     what/what's/how/why/who/who's/where/where's/which",
);
/// Where a sentence is likely to start, in speech without punctuation.
static OPENER: Cue = Cue::new(
    "okay/alright/so/i'm/i'll/that's/it's/there's/you're/he's/she's, all right, and then/i/you/he/she/it/they, \
     as you/it/he/she, you see/hear/find/notice/can/take, that hits/misses/ends, go ahead",
);

const UNPUNCTUATED_WORDS: Range<usize> = 5..28;
/// A subject farther back than this is not the verb's.
const REACH: usize = 30;
const MOST_QUOTED_WORDS: usize = 40;

impl<'a> Said<'a> {
    pub fn narrates(&self) -> bool {
        !matches!(self.voice, Voice::Player(_))
    }

    pub fn plays(&self) -> bool {
        self.voice != Voice::Gm
    }

    pub fn word(&self, at: usize) -> &'a str {
        &self.speech.text[self.words[at].bytes()]
    }

    /// A word without its possessive ending.
    pub fn stem(&self, at: usize) -> &'a str {
        let word = self.word(at);
        if self.words[at].possessive { word[..word.len() - 1].trim_end_matches(['\'', '’']) } else { word }
    }

    /// A run of words, without the fillers and marks between them.
    pub fn phrase(&self, words: Range<usize>) -> String {
        let joint = |at: usize| match &self.speech.text[self.words[at.max(1) - 1].bytes().end..] {
            _ if at == words.start => "",
            rest if rest.starts_with('-') && !rest.starts_with("--") => "-",
            rest if rest.starts_with(". ") && !self.words[at].opens => ". ",
            _ => " ",
        };
        words.clone().flat_map(|at| [joint(at), self.word(at)]).collect()
    }

    /// The excerpt's lines that hold these words.
    pub fn cited(&self, words: Range<usize>) -> Range<usize> {
        self.speech.line_of(words.start)..self.speech.line_of(words.end - 1) + 1
    }

    /// A sentence, of bounded length and fit to show.
    pub fn quote(&self, sentence: Range<usize>) -> String {
        self.clip(sentence.clone(), sentence.start..sentence.start + MOST_QUOTED_WORDS)
    }

    /// The part of a sentence that lies within `window`, fit to show.
    pub fn clip(&self, sentence: Range<usize>, window: Range<usize>) -> String {
        let (start, end) = (sentence.start.max(window.start), sentence.end.min(window.end));
        let last = &self.words[end - 1];
        let text = one_line(&self.speech.text[self.words[start].bytes().start..last.bytes().end]);
        let text = if start > sentence.start { format!("…{text}") } else { capitalized(&text) };
        let stop = if end < sentence.end {
            '…'
        } else if last.asked {
            '?'
        } else {
            '.'
        };
        let mark = |word: &Word| if word.quoted { "\"" } else { "" };
        format!("{}{}{stop}{}", mark(&self.words[start]), text.replace(['“', '”'], "\""), mark(last))
    }

    pub fn sentences(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let (words, punctuated, mut start) = (self.words, self.punctuated, 0);
        std::iter::from_fn(move || {
            let guessed = |at: usize| {
                at - start >= UNPUNCTUATED_WORDS.end
                    || (at - start >= UNPUNCTUATED_WORDS.start && OPENER.starts(&words[at..]))
            };
            let end = (start + 1..words.len()).find(|&at| words[at].opens || (!punctuated && guessed(at)));
            let sentence = start..end.unwrap_or(words.len());
            start = sentence.end;
            (!sentence.is_empty()).then_some(sentence)
        })
    }

    pub fn sentence_at(&self, at: usize) -> Range<usize> {
        self.sentences().find(|sentence| sentence.contains(&at)).unwrap_or(at..at + 1)
    }

    /// The first words of the line, up to `most`.
    pub fn opening(&self, most: usize) -> &'a [Word] {
        &self.words[..self.words.len().min(most)]
    }

    /// Up to `most` words before word `at`, within its sentence.
    pub fn before(&self, at: usize, most: usize) -> &'a [Word] {
        let earliest = at.saturating_sub(most);
        let opening = (earliest..=at).rev().find(|&at| self.words.get(at).is_some_and(|word| word.opens));
        &self.words[opening.unwrap_or(earliest)..at]
    }

    /// Up to `most` words from word `at` on, within the sentence of the word before it.
    pub fn after(&self, at: usize, most: usize) -> &'a [Word] {
        let rest = &self.words[at..self.words.len().min(at + most)];
        &rest[..rest.iter().position(|word| word.opens).unwrap_or(rest.len())]
    }

    /// Whether these words stand between two pauses, as the name of someone who is spoken to does.
    pub fn is_apart(&self, words: &Range<usize>) -> bool {
        self.words[words.start].after_pause && self.words.get(words.end).is_none_or(|next| next.after_pause)
    }

    /// Whether any of it is in quotation marks.
    pub fn has_quotation(&self) -> bool {
        self.words.iter().any(|word| word.quoted)
    }

    /// Whether word `at` is part of a question.
    pub fn asks(&self, at: usize) -> bool {
        self.words[at].asked || (!self.punctuated && at < UNPUNCTUATED_WORDS.end / 2 && QUESTION.starts(self.words))
    }

    /// Whether the words just before word `at` deny it or make it a supposition.
    pub fn is_supposed(&self, at: usize) -> bool {
        SUPPOSING.is_in(self.before(at, 7))
    }

    /// Whether word `at` is in quotation marks, or follows a "she says" where there are none.
    pub fn is_spoken(&self, at: usize) -> bool {
        self.words[at].quoted || (!self.marks_speech && REPORTS.is_in(self.before(at, REACH)))
    }

    /// Whether an NPC seems to speak in these words. Without quotation marks, a game master's "I" shows that.
    pub fn has_speech(&self, words: Range<usize>) -> bool {
        let words = &self.words[words.start..words.end.min(self.words.len())];
        let is_unmarked = || !self.marks_speech && (SPOKEN.is_in(words) || REPORTS.is_in(words));
        self.narrates() && (words.iter().any(|word| word.quoted) || is_unmarked())
    }

    /// Whether word `at` is part of the game master's narration: no NPC's speech, question or supposition.
    pub fn tells(&self, at: usize) -> bool {
        self.narrates() && !self.is_spoken(at) && !self.asks(at) && !self.is_supposed(at)
    }

    /// Whether word `at` can be a verb, as "attack" is not in "my second attack" or "nineteen to hit".
    pub fn is_verb(&self, at: usize) -> bool {
        let before = self.before(at, 2);
        let rolled = before.len() == 2 && number(&before[..1]).is_some();
        self.words[at].after_pause || !(rolled || NOUN_LEAD.ends(before))
    }

    /// The mood of the verb at word `verb`.
    pub fn mood(&self, verb: usize) -> Mood {
        let lead = self.before(verb, REACH);
        let joint = |at: &usize| {
            lead.get(*at).unwrap_or(&self.words[verb]).after_pause || (*at > 0 && JOINT.has(&lead[at - 1]))
        };
        let clause = (0..=lead.len()).rev().find(joint).unwrap_or(0);
        let subject = FIRST_PERSON.find_all(lead).last().map(|subject| subject.start);
        let own = &lead[clause.max(subject.unwrap_or(0))..];
        if is_hedged(own) && !subject.is_some_and(|subject| REQUEST.ends(&lead[..=subject])) {
            return Mood::Talk;
        }
        if let Some(other) = OTHER_PERSON.find(own).filter(|other| other.start == 0 || own.len() - other.end < 4) {
            // Some players speak of their character in the third person.
            let acts = other.start == 0 && HE_OR_SHE_ACTS.starts(&self.words[verb - own.len()..]) && !self.asks(verb);
            return if acts { Mood::Bare } else { Mood::Talk };
        }
        let Some(subject) = subject else { return if self.asks(verb) { Mood::Talk } else { Mood::Bare } };
        let head = &lead[subject..lead.len().min(subject + 3)];
        let resumed = RESUMES.find_all(&lead[..subject]).last().map_or(0, |cue| cue.end);
        let supposes = SETS_ASIDE.is_in(&lead[resumed..subject]);
        if REQUEST.ends(&lead[..=subject]) && !EITHER.is_in(self.after(verb, REACH)) {
            Mood::Request
        } else if supposes
            || REQUEST.ends(&lead[..=subject])
            || (!lead[subject].after_pause && CONDITION.ends(&lead[..subject]))
            || (subject < clause && is_hedged(head))
        {
            Mood::Talk
        } else if self.words[verb].asked && !SAYS.is_in(self.after(verb + 1, REACH)) {
            if EITHER.is_in(self.after(verb, REACH)) { Mood::Talk } else { Mood::Request }
        } else {
            Mood::Act
        }
    }
}

fn is_hedged(words: &[Word]) -> bool {
    HEDGE.is_in(words) || (WOULD.is_in(words) && !WOULD_LIKE.is_in(words))
}

/// `text` as a quotation.
pub fn quoted(text: &str) -> String {
    let whole = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).filter(|text| !text.contains('"'));
    format!("“{}”", whole.unwrap_or(text).replace('"', "'"))
}
