//! Weighing the signs that a form is a mishearing of a name.
//!
//! The weights are rounded from a logistic regression on transcripts with planted mishearings.

use super::{Source, speech::Form};

/// All that is known of one form and one name.
pub(super) struct Signs<'a> {
    pub form: &'a Form<'a>,
    pub source: Source,
    pub likeness: f32,
    /// Of the longer of the two sounds.
    pub length: f32,
    pub same_initial: bool,
    /// How many names of its source are said at least as often.
    pub rank: usize,
    /// How often the name is said in its other spellings.
    pub times: usize,
    /// The share of the name's uses that are surely misheard.
    pub misheard: f32,
    /// The measures of [`super::context`].
    pub nearness: f32,
    pub replies: f32,
}

/// The likeness at which sound alone leaves it open, for a name of the usual length.
const EVEN_LIKENESS: f32 = 0.7;
const USUAL_LENGTH: f32 = 4.0;
/// A name of several words is not surer for its length: it may differ from another in one whole word.
const LONGEST: f32 = 6.5;
/// A form's places are not independent, so more than this many add no certainty.
const MOST_PLACES: f32 = 16.0;
/// How many names a campaign uses so often that any of them may be expected.
const COMMON_NAMES: f32 = 40.0;
const OFTEN_MISHEARD: f32 = 0.25;

impl Signs<'_> {
    /// The natural logarithm of the odds. Above 0, the form more likely means the name than not.
    pub fn odds(&self) -> f32 {
        let Form { as_name, plain, cast, words, places, .. } = self.form;
        let (alike, longer) = (self.likeness - EVEN_LIKENESS, self.length.min(LONGEST) - USUAL_LENGTH);
        let sound = alike * (20.0 + 4.0 * longer) + 0.6 * longer + if self.same_initial { 0.3 } else { -0.4 };

        let count = places.len() as f32;
        let context = (0.5 * self.nearness + 2.0 * self.replies) * count.min(MOST_PLACES).sqrt();
        // Words that keep coming are more likely a name, but one that outnumbers this name is more likely another.
        let counts = 0.8 * count.min(MOST_PLACES).ln() - (1.0 + count / (self.times as f32 + 5.0)).ln();
        let writing = -2.3 * (1.0 + (*plain as f32 + 1.0) / (*as_name as f32 + 1.0)).ln();

        let expected = match self.source {
            Source::Party | Source::Given | Source::Speaker => -0.3,
            Source::Spell => -2.5 + 4.0 * (*cast as f32 / count).sqrt(),
            Source::Heard => -4.0,
        };
        let crowd = (1.0 + self.rank as f32 / COMMON_NAMES).ln();
        // A name that is nearly always heard rightly is seldom heard far wrong.
        let trust = 0.7 * (self.misheard / OFTEN_MISHEARD).min(1.0).ln();
        sound + context + counts + writing + expected + trust - crowd - if words.len() > 1 { 1.0 } else { 0.0 }
    }
}

/// Below this likeness, no other sign makes up for the sound. `None` if the form cannot be a name of this source.
pub(super) fn least_likeness(source: Source, form: &Form) -> Option<f32> {
    let is_phrase = form.words.len() > 1;
    match source {
        // Most spells of one word are everyday words, which speech-to-text knows.
        Source::Spell if form.cast == 0 && (!is_phrase || form.has_loose_end) => None,
        Source::Spell | Source::Heard => Some(0.8),
        Source::Party => Some(if is_phrase { 0.68 } else { 0.5 }),
        _ if is_phrase && form.as_name <= form.plain => Some(0.8),
        _ if is_phrase => Some(if form.has_loose_end { 0.74 } else { 0.68 }),
        _ if form.as_name <= form.plain => Some(0.72),
        _ => Some(0.62),
    }
}

/// How much more likeness it takes where there are this many names, some of which are alike by chance.
pub(super) fn margin_among(names: usize) -> f32 {
    0.035 * (1.0 + names as f32 / 100.0).ln()
}
