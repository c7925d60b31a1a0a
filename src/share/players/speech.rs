//! Every word of a campaign's transcripts as a number, since cutting the players' copy goes over them many times.

use super::{
    prose::stem,
    quotes::Quotes,
    words::{gap_before, joins, opens_after, words},
};
use crate::share::chronicle::{Chronicle, Lines};
use foldhash::HashMap;
use rayon::prelude::*;
use stages::{chunk::WordId, dnd::vocabulary::is_everyday};
use std::ops::Range;

/// It is of the chronicle as it was before any line was left out.
pub struct Speech {
    pub terms: Vec<Term>,
    pub sessions: Vec<Row>,
    places: HashMap<WordId, usize>,
}

/// One word of the vocabulary.
pub struct Term {
    pub id: WordId,
    /// As it was first written, with a capital if it ever has one.
    pub text: String,
    pub is_everyday: bool,
    /// What its other forms share, if it carries meaning.
    pub stem: Option<WordId>,
    pub times: usize,
    /// How often it has a capital, and how often it has none in a line that has both cases.
    pub capitalized: usize,
    pub in_lower_case: usize,
}

/// The words of one session, end to end.
#[derive(Default)]
pub struct Row {
    pub said: Vec<Said>,
    line_ends: Vec<u32>,
}

/// One use of a term: its place among the terms, and below that three bits for how it is written.
#[derive(Clone, Copy)]
pub struct Said(u32);

const CAPITAL: u32 = 1;
const OPENS: u32 = 2;
const JOINED: u32 = 4;
const FLAG_BITS: u32 = 3;

/// A term within one session, before it has its place in the campaign's vocabulary.
struct Tally<'a> {
    id: WordId,
    text: &'a str,
    times: u32,
    capitalized: u32,
    in_lower_case: u32,
}

impl Speech {
    pub fn of(chronicle: &Chronicle) -> Self {
        // A few sessions at a time, so that their own vocabularies are never all in memory.
        const AT_ONCE: usize = 64;
        let mut speech = Self { terms: Vec::new(), sessions: Vec::new(), places: HashMap::default() };
        for sessions in chronicle.sessions.chunks(AT_ONCE) {
            let rows: Vec<_> = sessions.par_iter().map(|session| Row::of(&session.lines)).collect();
            for (mut row, tallies) in rows {
                let places: Vec<_> = tallies.iter().map(|tally| speech.add(tally)).collect();
                row.said.iter_mut().for_each(|said| *said = said.of_term(places[said.term()]));
                speech.sessions.push(row);
            }
        }
        speech
    }

    /// The place among the terms of a word that is said.
    pub fn place(&self, id: WordId) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// The terms of some lines of a session, in the order in which they are said.
    pub fn terms_of(&self, session: usize, lines: Range<usize>) -> impl ExactSizeIterator<Item = &Term> {
        self.sessions[session].lines(lines).iter().map(|said| &self.terms[said.term()])
    }

    pub fn ids(&self, session: usize, lines: Range<usize>) -> impl ExactSizeIterator<Item = WordId> {
        self.terms_of(session, lines).map(|term| term.id)
    }

    /// The `quotes` that some lines of a session have.
    pub fn quoted(&self, session: usize, lines: impl Iterator<Item = usize>, quotes: &Quotes) -> Vec<u64> {
        let (mut found, mut words) = (Vec::new(), Vec::new());
        for at in lines.take_while(|_| !quotes.is_empty()) {
            words.clear();
            words.extend(self.ids(session, at..at + 1));
            found.extend(quotes.found_among(&words));
        }
        found
    }

    /// The places of the sessions in which a word is said.
    pub fn sessions_with(&self, id: WordId) -> impl Iterator<Item = usize> {
        let term = self.place(id);
        (0..self.sessions.len()).filter(move |&at| self.sessions[at].said.iter().any(|said| Some(said.term()) == term))
    }

    /// Returns its place among the terms.
    fn add(&mut self, tally: &Tally) -> usize {
        let &Tally { id, text, .. } = tally;
        let place = *self.places.entry(id).or_insert_with(|| {
            let (is_everyday, stem) = (is_everyday(text), stem(text));
            let text = text.to_owned();
            self.terms.push(Term { id, text, is_everyday, stem, times: 0, capitalized: 0, in_lower_case: 0 });
            self.terms.len() - 1
        });
        let term = &mut self.terms[place];
        if term.capitalized == 0 && tally.capitalized > 0 {
            text.clone_into(&mut term.text);
        }
        term.times += tally.times as usize;
        term.capitalized += tally.capitalized as usize;
        term.in_lower_case += tally.in_lower_case as usize;
        place
    }
}

impl Row {
    pub fn lines(&self, lines: Range<usize>) -> &[Said] {
        let start_of = |line: usize| line.checked_sub(1).map_or(0, |before| self.line_ends[before] as usize);
        &self.said[start_of(lines.start)..start_of(lines.end)]
    }

    /// Its words are numbered by their places among the tallies.
    fn of(lines: &Lines) -> (Self, Vec<Tally<'_>>) {
        let (mut row, mut tallies, mut places) = (Self::default(), Vec::new(), HashMap::default());
        for line in lines.iter() {
            let (words, is_cased) = (words(line.text), is_cased(line.text));
            for (at, word) in words.iter().enumerate() {
                let place = *places.entry(word.id).or_insert_with(|| {
                    tallies.push(Tally { id: word.id, text: word.text, times: 0, capitalized: 0, in_lower_case: 0 });
                    tallies.len() - 1
                });
                let (tally, is_capital) = (&mut tallies[place], word.is_capital());
                let is_capitalized = is_capital && word.text.contains(char::is_lowercase);
                if is_capitalized && tally.capitalized == 0 {
                    tally.text = word.text;
                }
                tally.times += 1;
                tally.capitalized += u32::from(is_capitalized);
                tally.in_lower_case += u32::from(is_cased && !is_capital);
                let position = match gap_before(line.text, &words, at) {
                    Some(gap) if joins(gap) => JOINED,
                    Some(gap) if !opens_after(gap) => 0,
                    _ => OPENS,
                };
                row.said.push(Said(position | if is_capitalized { CAPITAL } else { 0 }).of_term(place));
            }
            row.line_ends.push(row.said.len() as u32);
        }
        // Shrinking in place would give no memory back.
        (Self { said: row.said.clone(), ..row }, tallies)
    }
}

impl Said {
    pub fn term(self) -> usize {
        (self.0 >> FLAG_BITS) as usize
    }

    /// Whether it starts with a capital, and is not all capitals.
    pub fn is_capitalized(self) -> bool {
        self.0 & CAPITAL != 0
    }

    /// Whether it has a capital where no sentence starts.
    pub fn is_written_as_name(self) -> bool {
        self.0 & (CAPITAL | OPENS) == CAPITAL
    }

    /// Whether only a space or a hyphen parts it from the word before.
    pub fn is_joined(self) -> bool {
        self.0 & JOINED != 0
    }

    fn of_term(self, place: usize) -> Self {
        Self((place as u32) << FLAG_BITS | self.0 & (CAPITAL | OPENS | JOINED))
    }
}

pub fn is_cased(text: &str) -> bool {
    text.contains(char::is_uppercase) && text.contains(char::is_lowercase)
}
