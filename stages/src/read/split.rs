//! Divides running text into units. Every cut follows from the words near it, so an edit moves no distant one.

/// A sentence longer than this is taken for speech without punctuation.
const MAX_SENTENCE_BYTES: usize = 1000;

/// A cut between words is the best within this many words on either side.
const WINDOW: usize = 12;

const CLOSERS: [char; 9] = ['"', '\'', '”', '’', '»', ')', ']', '*', '」'];
const FULL_WIDTH_STOPS: [char; 3] = ['。', '！', '？'];
const ABBREVIATIONS: [&str; 10] = ["Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Mt.", "Lt.", "vs.", "e.g.", "i.e."];

/// The sentences of a clean text, the overlong ones cut between words.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    sentences(text).flat_map(phrases).map(str::trim).filter(|piece| !piece.is_empty())
}

pub fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end().trim_end_matches(CLOSERS);
    let last_word = || text.rsplit(' ').next().unwrap_or_default();
    text.ends_with(FULL_WIDTH_STOPS) || text.ends_with(['.', '!', '?', '…']) && !ABBREVIATIONS.contains(&last_word())
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut length = 0;
        for word in rest.split_inclusive(|c| c == ' ' || FULL_WIDTH_STOPS.contains(&c)) {
            length += word.len();
            if ends_sentence(word) {
                break;
            }
        }
        let sentence;
        (sentence, rest) = rest.split_at(length);
        (length > 0).then_some(sentence)
    })
}

/// Cuts after each pair of words whose hash is the lowest around.
fn phrases(sentence: &str) -> Vec<&str> {
    if sentence.len() <= MAX_SENTENCE_BYTES {
        return vec![sentence];
    }
    let words = || sentence.split_inclusive(' ');
    let hashes: Vec<u32> = std::iter::once("").chain(words()).zip(words()).map(|(a, b)| hash(a, b)).collect();
    let mut phrases = Vec::new();
    let (mut start, mut end) = (0, 0);
    for (index, word) in words().enumerate() {
        end += word.len();
        let before = &hashes[index.saturating_sub(WINDOW)..index];
        let mut after = hashes[index + 1..].iter().take(WINDOW);
        let lowest = before.iter().all(|&hash| hash > hashes[index]) && after.all(|&hash| hash >= hashes[index]);
        // One phrase said over and over has no lowest hash, and some scripts have no spaces.
        while end - start > 2 * MAX_SENTENCE_BYTES {
            let cut = sentence.floor_char_boundary(start + MAX_SENTENCE_BYTES);
            phrases.push(&sentence[start..cut]);
            start = cut;
        }
        if lowest || end - start > MAX_SENTENCE_BYTES || end == sentence.len() {
            phrases.push(&sentence[start..end]);
            start = end;
        }
    }
    phrases
}

/// FNV-1a, which unlike the standard hasher is the same in every build.
fn hash(first: &str, second: &str) -> u32 {
    first
        .bytes()
        .chain(second.bytes())
        .fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
