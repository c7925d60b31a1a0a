//! Whether a server shortened a prompt without saying so, as LM Studio and Ollama's `/v1` can.
//!
//! The only evidence is the number of tokens that it says it read. A wrong suspicion costs one call, since the
//! question is then asked in other words, which give another count.

use super::{Provider, pack::Pack};

/// No window is so small that a cut leaves fewer tokens.
const FEWEST_LEFT: u64 = 1020;
/// Servers cut to within this many tokens of their window, or of half of it.
const MARGIN: u64 = 4;

/// The counts at which prompts were found cut in this run.
#[derive(Default)]
pub(super) struct Cuts(Vec<u64>);

impl Cuts {
    /// Whether a prompt of so many letters was cut. Once two were cut at one count, that count is taken for the
    /// window, which shows up cuts that are too slight to tell by themselves.
    pub fn judge(&mut self, letters: u64, tokens_read: u64) -> bool {
        let is_near = |size: u64| tokens_read.abs_diff(size) <= MARGIN;
        if self.0.iter().filter(|&&count| is_near(count)).nth(1).is_some() {
            return true;
        }
        // Tokenizers get three to five letters into a token. A count that looks like the size of a window is
        // suspect when it falls short by less.
        let is_round = [1000, 1024].into_iter().any(|step| is_near((tokens_read + MARGIN) / step * step));
        let most_letters = tokens_read as f64 * if is_round { 4.05 } else { 5.5 };
        let is_cut = tokens_read >= FEWEST_LEFT && letters as f64 > most_letters;
        self.0.extend(is_cut.then_some(tokens_read));
        is_cut
    }
}

/// The prompt's length in letters, if it goes to a server that cannot be told to refuse what does not fit.
pub(super) fn letters_at_risk(pack: &Pack) -> Option<u64> {
    let letters = || pack.messages.iter().map(|(_, text)| text.chars().count() as u64).sum();
    (pack.profile.provider == Provider::OpenAiCompatible).then(letters)
}
