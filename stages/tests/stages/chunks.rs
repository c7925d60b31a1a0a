//! The content chunker, and what a chunk shows.

use crate::session::{document, id};
use notarius_stages::{
    chunk::{Chunk, Cuts, Sizes},
    document::{Document, Unit},
};
use std::{collections::HashSet, ops::Range, sync::Arc};

const SMALL: Sizes = Sizes { max_bytes: 6000, min_bytes: None, context_lines: 4 };

/// Made-up talk: `count` units of so many `words`, with a new speaker every `run` units.
fn talk(count: usize, words: Range<usize>, run: usize, ending: &str) -> Arc<Document> {
    let mut state = 1_u64;
    let mut draw = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    let vocabulary: Vec<_> =
        "the boat drifts and we row past a dark reef while gulls cry over it again".split(' ').collect();
    document((0..count).map(|at| {
        let text: Vec<_> = (0..words.start + draw(words.len())).map(|_| vocabulary[draw(vocabulary.len())]).collect();
        format!("{}: {}{ending}", ["Wren", "Ilse", "Teo"][at / run % 3], text.join(" "))
    }))
}

fn chunks(document: &Arc<Document>, sizes: &Sizes) -> Vec<Chunk> {
    Cuts::by_content(document, sizes).spans.into_iter().map(|span| Chunk::new(document.clone(), span)).collect()
}

fn prompts(document: &Arc<Document>, sizes: &Sizes) -> Vec<String> {
    chunks(document, sizes).iter().map(|chunk| chunk.excerpt().numbered().to_owned()).collect()
}

fn bytes(units: &[Unit]) -> usize {
    units.iter().map(|unit| unit.text.len()).sum()
}

#[test]
fn cores_cover_any_document_exactly_under_any_sizes() {
    let same = document(vec!["Wren: Yes."; 500]);
    let documents =
        [talk(0, 1..2, 1, "."), talk(1, 1..2, 1, "."), talk(9, 1..3000, 1, "."), talk(900, 1..4, 30, ""), same];
    let odd = |max_bytes, min_bytes, context_lines| Sizes { max_bytes, min_bytes, context_lines };
    for sizes in [Sizes::default(), SMALL, odd(0, None, 0), odd(500, Some(900), usize::MAX), odd(usize::MAX, None, 1)] {
        for document in &documents {
            let chunks = chunks(document, &sizes);
            assert!(chunks.iter().flat_map(Chunk::core).eq(&document.units));
            assert!(chunks.iter().all(|chunk| !chunk.core().is_empty()));
        }
    }
}

#[test]
fn cores_are_bounded_and_have_a_dozen_lines_of_context_on_each_side() {
    let document = talk(3000, 8..30, 1, ".");
    let spans = Cuts::by_content(&document, &Sizes::default()).spans;
    assert!(spans.len() > 10);
    for span in spans {
        assert!((4000..=20_000).contains(&bytes(&document.units[span.core.clone()])), "{span:?}");
        assert_eq!(span.shown, span.core.start.saturating_sub(12)..(span.core.end + 12).min(3000));
    }
}

#[test]
fn monologues_in_the_context_leave_a_prompt_bounded() {
    for chunk in chunks(&talk(200, 300..400, 1, "."), &Sizes::default()) {
        assert!(chunk.units().len() > chunk.core().len() && bytes(chunk.units()) <= 30_000);
    }
}

#[test]
fn an_inserted_edited_or_deleted_line_changes_few_prompts() {
    for original in [talk(1200, 1..30, 1, "."), talk(4000, 1..6, 40, "")] {
        let before: HashSet<_> = prompts(&original, &SMALL).into_iter().collect();
        let (trials, mut changed) = (60, 0);
        for trial in 0..trials {
            let (mut edited, at) = (Document::clone(&original), trial * original.units.len() / trials);
            let new =
                Unit { id: 0, text: format!("Something new is said, number {trial}."), ..edited.units[at].clone() };
            match trial % 3 {
                0 => edited.units.insert(at, new),
                1 => edited.units[at] = new,
                _ => drop(edited.units.remove(at)),
            }
            changed += prompts(&Arc::new(edited), &SMALL).iter().filter(|prompt| !before.contains(*prompt)).count();
        }
        assert!((trials..trials * 3 / 2).contains(&changed), "{changed} prompts changed in {trials} trials");
    }
}

#[test]
fn ids_times_and_the_sessions_name_reach_no_prompt() {
    let original = talk(600, 1..30, 2, ".");
    let units = original.units.iter().zip(0..).map(|(unit, id)| Unit { id, start: Some(9.5), ..unit.clone() });
    let renumbered = Arc::new(Document { source_id: "other".into(), units: units.collect() });
    assert_eq!(prompts(&original, &SMALL), prompts(&renumbered, &SMALL));
    assert!(prompts(&original, &SMALL).iter().all(|prompt| prompt.starts_with("[1] ")));
}

#[test]
fn captions_of_a_few_words_do_not_inflate_prompts() {
    let captions = talk(9000, 2..5, 40, "");
    let shown: usize = prompts(&captions, &Sizes::default()).iter().map(String::len).sum();
    let spoken = bytes(&captions.units) + captions.units.len();
    assert!(shown < spoken * 3 / 2, "{shown} bytes show {spoken}");
}

#[test]
fn captions_and_crosstalk_do_not_starve_a_chunk_of_context() {
    for (document, least) in [(talk(9000, 2..5, 40, ""), 500), (talk(6000, 1..3, 1, "."), 140)] {
        let spans = Cuts::by_content(&document, &Sizes::default()).spans;
        assert!(spans.len() > 3);
        for pair in spans.windows(2) {
            for context in [pair[0].core.end..pair[0].shown.end, pair[1].shown.start..pair[1].core.start] {
                assert!(bytes(&document.units[context.clone()]) >= least, "{context:?}");
            }
        }
    }
}

#[test]
fn one_speakers_fragments_share_a_line_that_cites_them_all() {
    let lines =
        ["Wren: Roll.", "Ilse: so I think", "Ilse: that I will,", "Ilse: cast a spell.", "Ilse: Now", "Teo: me too"];
    let chunk = Chunk::whole(document(lines));
    let wanted = "[1] Wren: Roll.\n[2] Ilse: so I think that I will, cast a spell.\n[3] Ilse: Now\n[4] Teo: me too";
    assert_eq!(chunk.excerpt().numbered(), wanted);
    let reference = chunk.reference(2, 2);
    assert_eq!((reference.start_unit_id, reference.end_unit_id), (id(1), id(3)));
}
