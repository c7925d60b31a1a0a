//! The scene chunker and the scene lane.

use super::*;
use crate::session::{Session, document, id};
use crate::typed::Scenes;
use notarius_stages::{
    chunk::{Chunk, Cuts, Sizes, Span},
    dnd::scene_chunker,
    document::Document,
};
use std::sync::Arc;

fn sixty_lines() -> Arc<Document> {
    document((1..=60).map(|line| format!("Wren: This is what happens on line {line}.")))
}

/// Cuts where two chunks say. The first shows lines 1 to 40, and the second 21 to 60.
fn cut(first: &[i64], second: &[i64], merge_within: usize, sizes: &Sizes) -> Cuts {
    let document = sixty_lines();
    let chunks = [(0..30, 0..40, first), (30..60, 20..60, second)].map(|(core, shown, lines)| {
        let chunk = Chunk::new(document.clone(), Span { core, shown });
        scene_chunker::map(&json!({"scene_starts": lines}).to_string(), &chunk).unwrap()
    });
    scene_chunker::cut(&document, &chunks, merge_within, sizes)
}

fn scene(kind: &str, title: &str) -> Value {
    json!({"kind": kind, "title": title, "summary": "Things happen."})
}

#[test]
fn scenes_start_only_where_a_reply_says_and_may_cross_a_chunks_edge() {
    let cases: [(&[_], &[_], _, &[_]); _] = [
        (&[], &[], 0, &[1]),
        (&[1, 10], &[30], 0, &[1, 10, 50]),
        (&[], &[11], 0, &[1, 31]),
        (&[20, 10, 10, 0, -5, 41, i64::MAX], &[41], 0, &[1, 10, 20]),
        // Far into its context, a chunk has no say.
        (&[38], &[1], 0, &[1]),
        (&[30], &[12], 0, &[1, 30]),
        (&[28, 31], &[11], 0, &[1, 28, 31]),
        (&[10, 12], &[], 0, &[1, 10, 12]),
        (&[10, 12], &[], 2, &[1, 10]),
    ];
    for (first, second, merge_within, wanted) in cases {
        let spans = cut(first, second, merge_within, &Sizes::default()).spans;
        assert_eq!(spans.iter().map(|span| span.core.start + 1).collect::<Vec<_>>(), wanted, "{first:?} {second:?}");
    }
}

#[test]
fn neighbours_agree_on_a_start_within_lines_however_many_captions_a_line_holds() {
    let document = document((0..60).map(|at| format!("{}: and so on{}", ["Wren", "Teo"][at / 10 % 2], "n".repeat(at))));
    let chunk = Chunk::whole(document.clone());
    let starts = [2, 4].map(|line| vec![chunk.reference(line, line).start_unit_id]);
    assert_eq!(scene_chunker::cut(&document, &starts, 0, &Sizes::default()).spans.len(), 2);
}

#[test]
fn scene_records_cover_the_session_with_a_long_scene_in_parts() {
    let mut session = Session { document: sixty_lines(), ..Session::default() };
    session.normalize.merge_within = 100;
    let cuts = cut(&[5], &[], 0, &Sizes { max_bytes: 800, ..Sizes::default() });
    let chunks = cuts.spans.iter().map(|span| Chunk::new(session.document.clone(), span.clone()));
    let found = session.respond(&Scenes, chunks.map(|chunk| (chunk, scene("combat", "A fight"))));
    assert!(found.records.len() > 3 && found.records.len() == cuts.spans.len());
    let mut next = 0;
    for (record, span) in found.records.iter().zip(&cuts.spans) {
        let evidence = json!([{"source_id": "s1", "start_unit_id": id(next), "end_unit_id": id(span.core.end - 1)}]);
        assert_eq!((json!(record.source_refs), &span.shown), (evidence, &span.core));
        next = span.core.end;
    }
    assert_eq!((cuts.spans[0].core.end, next), (4, 60));
}

#[test]
fn a_scene_needs_a_known_kind_and_a_title() {
    let session = Session::default();
    let reason = |scene| {
        let mut found = session.respond(&Scenes, [(Chunk::whole(session.document.clone()), scene)]);
        found.rejected.pop().map(|rejected| rejected.reason)
    };
    for kind in ["combat", "narrative", "recap", "meta"] {
        assert_eq!(reason(scene(kind, "The jetty")), None);
    }
    assert_eq!(reason(scene("travel", "The jetty")).unwrap(), "unknown_kind");
    assert_eq!(reason(scene("meta", " ")).unwrap(), "blank_field");
}
