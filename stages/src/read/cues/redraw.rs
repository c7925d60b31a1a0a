//! Captions that draw a line again, to scroll it or to underline its next word. Speech that is repeated stays.

use super::Cue;
use super::markup::Row;

/// The most rows that scrolling captions keep on screen.
const MAX_ROWS: usize = 4;

/// A cue that lasts no longer than this many seconds only moves text.
const FLASH: f64 = 0.05;

/// Leaves each row in the cue where it first appears.
pub fn remove(cues: &[Cue<'_>], rows: &mut [Vec<Row>]) {
    let redrawn = scrolled(cues, rows).unwrap_or_else(|| underlined(cues, rows));
    for (rows, count) in rows.iter_mut().skip(1).zip(redrawn) {
        rows.drain(..count);
    }
}

/// For each cue after the first, how many of its top rows come from the cue before; `None` if the file does not scroll.
fn scrolled(cues: &[Cue<'_>], rows: &[Vec<Row>]) -> Option<Vec<usize>> {
    let (mut counts, mut signs) = (Vec::new(), 0);
    for (cues, rows) in cues.windows(2).zip(rows.windows(2)) {
        let (cue, shown) = (&cues[1], rows[1].len());
        let kept = (1..=shown.min(MAX_ROWS)).rfind(|&count| rows[0].ends_with(&rows[1][..count])).unwrap_or(0);
        let flashes = cue.end - cue.start <= FLASH;
        signs += usize::from(kept > 0 && (kept < shown || flashes && cue.end > cue.start));
        // New words come in on the bottom row, even when they equal the old ones.
        let has_bottom_row = shown > 1 || cue.lines.first().is_some_and(|line| line.trim().is_empty());
        let is_said_again =
            has_bottom_row || cue.start - cues[0].end > FLASH || cue.lines.iter().any(|line| line.contains("<c>"));
        counts.push(if kept > 0 && kept == shown && !flashes && is_said_again { kept - 1 } else { kept });
    }
    let has_word_times = cues.iter().flat_map(|cue| &cue.lines).any(|line| line.contains("><c>"));
    (signs * 3 >= cues.len() && (signs > 1 || has_word_times)).then_some(counts)
}

/// Whisper's `--highlight_words` repeats a cue for each word. A line said twice starts again from its first word.
fn underlined(cues: &[Cue<'_>], rows: &[Vec<Row>]) -> Vec<usize> {
    let underline = |cue: &Cue<'_>| cue.lines.iter().enumerate().find_map(|(row, line)| Some((row, line.find("<u>")?)));
    let mut reached = cues.first().and_then(underline);
    let mut counts = Vec::new();
    for (cue, rows) in cues.iter().skip(1).zip(rows.windows(2)) {
        let position = underline(cue);
        let is_redrawn = reached.is_some() && rows[0] == rows[1] && position.is_none_or(|_| position > reached);
        reached = if is_redrawn { position.or(reached) } else { position };
        counts.push(if is_redrawn { rows[1].len() } else { 0 });
    }
    counts
}
