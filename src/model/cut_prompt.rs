//! Whether a server shortened a prompt without saying so, as LM Studio and Ollama's `/v1` can.
//!
//! The only evidence is the number of tokens that it says it read. A wrong suspicion costs one call, since the
//! question is then asked in other words, which give another count.

use super::{Failure, Provider, pack::Pack};

/// No window is so small that a cut leaves fewer tokens.
const FEWEST_LEFT: u64 = 1020;
/// Servers cut to within this many tokens of their window, or of half of it.
const MARGIN: u64 = 4;
const MOST_CUTS: usize = 10;

/// The counts at which prompts were found cut in this run.
#[derive(Default)]
pub(super) struct Cuts(Vec<u64>);

impl Cuts {
    /// Whether a prompt of so many letters was cut. Once two were cut at one count, that count is taken for the
    /// window, which shows up cuts that are too slight to tell by themselves.
    pub fn judge(&mut self, letters: u64, tokens_read: u64) -> bool {
        let is_near = |size: u64| tokens_read.abs_diff(size) <= MARGIN;
        // Tokenizers get three to five letters into a token. A count that looks like the size of a window is
        // suspect when it falls short by less.
        let is_round = [1000, 1024].into_iter().any(|step| is_near((tokens_read + MARGIN) / step * step));
        let most_letters = tokens_read as f64 * if is_round { 4.05 } else { 5.5 };
        let is_cut = self.found_at(tokens_read) >= 2 || tokens_read >= FEWEST_LEFT && letters as f64 > most_letters;
        self.0.extend(is_cut.then_some(tokens_read));
        is_cut
    }

    /// Why the run should stop, once so many prompts were cut at this count that asking on would only cost more.
    pub fn reason_to_stop(&self, tokens_read: u64) -> Option<Failure> {
        (self.found_at(tokens_read) >= MOST_CUTS).then(|| {
            Failure::new(format!("the server reads only the first {tokens_read} tokens of a prompt")).hint(format!(
                "give the model a larger window, or put `context_tokens = {tokens_read}` in its profile and lower \
                 `max_bytes` under `[chunks]`"
            ))
        })
    }

    fn found_at(&self, tokens_read: u64) -> usize {
        self.0.iter().filter(|count| count.abs_diff(tokens_read) <= MARGIN).count()
    }
}

/// The prompt's length in letters, if it goes to a server that cannot be told to refuse what does not fit.
pub(super) fn letters_at_risk(pack: &Pack) -> Option<u64> {
    let letters = || pack.messages.iter().map(|(_, text)| text.chars().count() as u64).sum();
    (pack.profile.provider == Provider::OpenAiCompatible).then(letters)
}
