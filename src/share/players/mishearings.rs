//! Finding the words that may be a hidden name, misheard.
//!
//! A wrong proposal of a spelling spoils a name, while a wrong guess here costs players a few lines. So this is far
//! less strict, and the more of a word's uses stand near the name, the less like the name it has to sound.

use super::{
    shown::Shown,
    speech::{Said, Speech},
    words::ids,
};
use foldhash::HashMap;
use rayon::prelude::*;
use stages::{chunk::WordId, dnd::vocabulary::is_grammar, names::Sound};
use std::ops::Range;

/// All that is said in a campaign and could be a name.
pub struct Candidates<'a> {
    speech: &'a Speech,
    shown: &'a Shown,
    forms: Vec<Form>,
    /// For each session, where a form is said as a name could be, and which. In order.
    uses: Vec<Vec<(usize, usize)>>,
}

/// One word, or two in a row.
struct Form {
    text: String,
    /// That of all its words written as one.
    id: WordId,
    /// Places among the terms.
    terms: Vec<usize>,
    sound: Sound,
    uses: usize,
    is_everyday: bool,
}

/// The place of a term, and of the one after it if a form has two.
type Terms = (usize, Option<usize>);

/// The likeness that is enough anywhere, and that which is enough for a form that is said only near the name.
const LIKENESS_FAR: f32 = 0.82;
const LIKENESS_NEAR: f32 = 0.45;
/// An invented word that is this much like the name shows where the name is said.
const SURE_LIKENESS: f32 = 0.88;
/// In words, about ten minutes of talk.
const REACH: usize = 1500;
/// How much more alike a form has to be if it is everyday English, is mostly in lower case, has two words, or is part of
/// a name that is shown.
const FOR_EVERYDAY: f32 = 0.05;
const FOR_LOWER_CASE: f32 = 0.08;
const FOR_TWO_WORDS: f32 = 0.08;
const FOR_SHOWN: f32 = 0.04;
/// Short names are alike by chance, so each unit of sound that a name has less than this needs so much more likeness.
pub const USUAL_LENGTH: f32 = 4.0;
const FOR_SHORTNESS: f32 = 0.05;
/// A rare word is heard together with its neighbour if they meet at least once in this many times.
const MEETS_EVERY: usize = 3;
/// Less than once in so many mentions.
const SELDOM: usize = 5;

impl<'a> Candidates<'a> {
    pub fn of(speech: &'a Speech, shown: &'a Shown) -> Self {
        let is_full: Vec<_> = speech.terms.iter().map(|it| it.text.len() > 1 && !is_grammar(&it.text)).collect();
        let is_invented: Vec<_> = speech.terms.iter().map(|term| !term.is_everyday).collect();
        let said: Vec<_> = speech.sessions.par_iter().map(|row| names_in(&row.said, &is_full, &is_invented)).collect();
        let mut counts = HashMap::<Terms, usize>::default();
        said.iter().flatten().for_each(|&(_, terms)| *counts.entry(terms).or_default() += 1);
        let is_steady = |&((first, second), uses): &(Terms, usize)| {
            second.is_none_or(|second| uses * MEETS_EVERY >= speech.terms[first].times.min(speech.terms[second].times))
        };
        let counts: Vec<_> = counts.into_iter().filter(is_steady).collect();

        let forms = counts.par_iter().map(|&((first, second), uses)| {
            let terms = Vec::from_iter([first].into_iter().chain(second));
            let text = Vec::from_iter(terms.iter().map(|&term| &*speech.terms[term].text)).join(" ");
            let is_everyday = terms.iter().all(|&term| !is_invented[term]);
            Form { id: WordId::of(&text), sound: Sound::of(&text), text, terms, uses, is_everyday }
        });
        let forms: Vec<_> = forms.collect();
        let places: HashMap<_, _> = counts.iter().map(|(terms, _)| *terms).zip(0..).collect();
        let uses = said
            .into_par_iter()
            .map(|said| Vec::from_iter(said.into_iter().filter_map(|(at, terms)| Some((at, *places.get(&terms)?)))));
        Self { speech, shown, uses: uses.collect(), forms }
    }

    /// The forms that may be `word`, which is a word of a hidden name.
    pub fn mishearings(&self, word: &str) -> Vec<String> {
        let (sound, id, own) = (Sound::of(word), WordId::of(word), ids(word));
        let likenesses: Vec<_> = self.forms.par_iter().map(|form| sound.likeness(&form.sound)).collect();
        let is_sure = self.forms.iter().zip(&likenesses).map(|(form, &likeness)| {
            form.id == id || (likeness >= SURE_LIKENESS && !form.is_everyday && !self.shown.has_word(form.id))
        });
        let around = self.around(&Vec::from_iter(is_sure));
        let shortness = FOR_SHORTNESS * (USUAL_LENGTH - sound.length()).max(0.0);
        let fits = |at: usize, weight_of_closeness: f32| {
            let (form, likeness) = (&self.forms[at], likenesses[at]);
            let allowance = (LIKENESS_FAR - LIKENESS_NEAR) * self.closeness(at, &around) * weight_of_closeness;
            let terms = || form.terms.iter().map(|&term| &self.speech.terms[term]);
            // Two words must be more like the name than either is, or else any neighbour would go with it.
            let needs_both = || terms().all(|term| sound.likeness(&Sound::of(&term.text)) + FOR_TWO_WORDS < likeness);
            likeness + allowance >= LIKENESS_FAR + shortness + self.doubt(form)
                && terms().all(|term| !own.contains(&term.id) && !self.shown.is_given(term.id))
                && (form.terms.len() == 1 || needs_both())
                && likeness + allowance / 2.0 > self.shown.likeness_to_table(&form.sound)
        };

        let mut found: Vec<_> = (0..self.forms.len()).filter(|&at| likenesses[at] >= LIKENESS_NEAR).collect();
        found.retain(|&at| fits(at, 1.0));
        // A name that is nearly always heard rightly is seldom heard far wrong.
        let misheard: usize = found.iter().map(|&at| self.forms[at].uses).sum();
        let is_seldom_misheard = misheard * SELDOM < around.mentions;
        found.retain(|&at| !is_seldom_misheard || fits(at, 0.5));
        found.into_iter().map(|at| self.forms[at].text.clone()).collect()
    }

    /// How much more like a name than usual `form` has to be.
    fn doubt(&self, form: &Form) -> f32 {
        let doubts = [
            (form.is_everyday, FOR_EVERYDAY),
            (self.is_mostly_lower_case(form), FOR_LOWER_CASE),
            (form.terms.len() > 1, FOR_TWO_WORDS),
            (self.shown.has_word(form.id), FOR_SHOWN),
        ];
        doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, doubt)| doubt).sum()
    }

    fn is_mostly_lower_case(&self, form: &Form) -> bool {
        form.terms.iter().map(|&term| &self.speech.terms[term]).all(|term| term.in_lower_case > 2 * term.capitalized)
    }

    /// From 0 to 1: how well the places of a form show that it goes with the name.
    fn closeness(&self, at: usize, around: &Around) -> f32 {
        let form = &self.forms[at];
        // What is said far more often than the name is another name.
        if form.uses > 3 * (around.mentions + 1) || self.shown.is_thing(form.id) {
            return 0.0;
        }
        // One use near the name says less than several.
        let share = around.uses.get(&at).map_or(0.0, |&near| near as f32 / (form.uses + 1) as f32);
        // In a short campaign everyone is near everyone else, which must not hide someone who has a record.
        if self.shown.has_word(form.id) { (share - around.share_of_speech).max(0.0) } else { share }
    }

    /// What is said within reach of the forms that are surely the name.
    fn around(&self, is_sure: &[bool]) -> Around {
        let (mut around, mut words) = (Around::default(), 0);
        for (uses, row) in self.uses.iter().zip(&self.speech.sessions) {
            let mut done = 0;
            for &(at, _) in uses.iter().filter(|(_, form)| is_sure[*form]) {
                let Range { start, end } = at.saturating_sub(REACH).max(done)..(at + REACH).min(row.said.len());
                let near = uses[uses.partition_point(|it| it.0 < start)..].iter().take_while(|it| it.0 < end);
                near.for_each(|&(_, form)| *around.uses.entry(form).or_default() += 1);
                (done, words, around.mentions) = (end, words + end - start, around.mentions + 1);
            }
        }
        let all: usize = self.speech.sessions.iter().map(|row| row.said.len()).sum();
        Around { share_of_speech: words as f32 / all.max(1) as f32, ..around }
    }
}

/// Where a session has an invented word or one that is written as a name, alone and with each of its neighbours.
/// The slices say of each term whether it carries meaning, and whether it is invented.
fn names_in(said: &[Said], is_full: &[bool], is_invented: &[bool]) -> Vec<(usize, Terms)> {
    let is_odd = |word: Said| is_invented[word.term()] || word.is_written_as_name();
    let mut found = Vec::new();
    for (at, &word) in said.iter().enumerate().filter(|(_, word)| is_full[word.term()]) {
        let next = said.get(at + 1).filter(|next| next.is_joined() && is_full[next.term()]);
        let next = next.filter(|&&next| is_odd(word) || is_odd(next));
        found.extend(is_odd(word).then_some((at, (word.term(), None))));
        found.extend(next.map(|next| (at, (word.term(), Some(next.term())))));
    }
    found
}

/// The speech near a name's mentions.
#[derive(Default)]
struct Around {
    mentions: usize,
    /// How often each form is said there.
    uses: HashMap<usize, usize>,
    share_of_speech: f32,
}
