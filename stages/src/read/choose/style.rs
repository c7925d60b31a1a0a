//! Whether the words of a text sound spoken or written.

use crate::read::listed;
use std::ops::RangeInclusive;

/// Common in English narration, and no words of other languages.
const ENGLISH: &str = "the and with were their from they into";
const PERSONAL: &str = "i i'm i'll i've me my you you're your we we're let's";
const FILLERS: &str = "yeah yes okay ok um uh oh gonna wanna alright hey sorry";
const PAST: &str = "was were had went found met took came fought got made gave left told saw began paid said brought \
                    bought kept ran fell";

const QUOTATION_MARKS: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
const STOPS: [char; 5] = ['.', '!', '。', '！', '।'];
const UNSPACED: RangeInclusive<char> = '\u{3040}'..='\u{9fff}';

/// A sentence of fewer bytes is a reply such as "No idea.", in any script.
const BRIEF: usize = 20;

/// Counts of what stands outside quotation marks, where a story's people talk too.
#[derive(Default)]
pub struct Style {
    bytes: usize,
    sentences: usize,
    questions: usize,
    /// The sentences that are questions or brief. Talk is full of them in every language, and prose is not.
    exchanges: usize,
    pub words: usize,
    english: usize,
    pub personal: usize,
    /// With the questions.
    pub fillers: usize,
    past: usize,
}

impl Style {
    pub fn of(text: &str) -> Self {
        let (mut style, text) = (Self::default(), text.to_lowercase().replace('’', "'"));
        // A transcript may have all of every turn in quotes.
        let is_quoted = text.lines().filter(|line| line.contains(": \"")).count() * 2 > text.lines().count();
        let stretches =
            text.lines().flat_map(|line| line.split(QUOTATION_MARKS).step_by(if is_quoted { 1 } else { 2 }));
        for stretch in stretches {
            style.bytes += stretch.len();
            stretch.split_inclusive(|c| STOPS.contains(&c) || QUESTION_MARKS.contains(&c)).for_each(|it| style.add(it));
        }
        style
    }

    fn add(&mut self, sentence: &str) {
        let is_question = sentence.ends_with(QUESTION_MARKS);
        if is_question || sentence.ends_with(STOPS) && sentence.contains(char::is_alphabetic) {
            self.sentences += 1;
            self.questions += usize::from(is_question);
            self.fillers += usize::from(is_question);
            self.exchanges += usize::from(is_question || sentence.len() < BRIEF);
        }
        for word in sentence.split(|c: char| !c.is_alphabetic() && c != '\'').filter(|word| !word.is_empty()) {
            let is = |list| usize::from(listed(list, word));
            // Chinese and Japanese have no spaces, and about two characters to a word.
            self.words += word.chars().filter(|c| UNSPACED.contains(c)).count().div_ceil(2).max(1);
            self.english += is(ENGLISH);
            self.personal += is(PERSONAL);
            self.fillers += is(FILLERS);
            self.past += is(PAST) + usize::from(word.len() > 4 && word.ends_with("ed"));
        }
    }

    pub fn is_talk(&self) -> bool {
        let in_english = self.fillers * 120 >= self.words.max(1) && self.personal * 40 >= self.words;
        in_english || !self.is_english() && self.questions > 2 && self.exchanges * 4 >= self.sentences
    }

    /// Whether there is so much of it, and it is so lively, that nobody made it up.
    pub fn is_surely_talk(&self) -> bool {
        self.words >= 200 && self.is_talk() && self.fillers * 50 >= self.words
    }

    /// Whether somebody tells what they or the listeners do. A diary is in the first person too, but in the past.
    pub fn is_first_hand(&self) -> bool {
        self.personal * 33 >= self.words.max(1) && self.past * 16 < self.words
    }

    pub fn is_narration(&self) -> bool {
        self.is_english() && !self.is_talk() && !self.is_first_hand()
    }

    /// Whether it is one whole sentence after another, with hardly a question or a reply among them.
    pub fn is_composed(&self) -> bool {
        let is_punctuated = self.sentences > 2 && self.sentences * 400 >= self.bytes;
        is_punctuated && self.exchanges * 8 < self.sentences && !self.is_surely_talk()
    }

    fn is_english(&self) -> bool {
        self.words >= 6 && self.english * 18 >= self.words
    }
}
