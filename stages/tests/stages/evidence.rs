//! The operations on references, in a document whose ids do not increase.

use notarius_stages::{
    document::Unit,
    evidence::{Invalid, Positions, Repairs, SourceRef},
    names::Folded,
};

fn units() -> Vec<Unit> {
    let lines = [(30, "one"), (10, "two"), (40, "three"), (20, "four")];
    lines.map(|(id, text)| Unit { id, text: text.into(), ..Unit::default() }).into()
}

fn positions() -> Positions {
    Positions::of_units("s1", &units())
}

fn refs(source: &str, ranges: &[(i64, i64)]) -> Vec<SourceRef> {
    let reference = |&(start_unit_id, end_unit_id)| SourceRef { source_id: source.into(), start_unit_id, end_unit_id };
    ranges.iter().map(reference).collect()
}

#[test]
fn a_reference_is_valid_by_position_not_by_value() {
    let cases = [
        ("s1", (30, 10), Ok(0..=1)),
        ("s1", (10, 30), Err(vec![Invalid::Reversed(10, 30)])),
        ("s1", (15, 25), Err(vec![Invalid::UnknownUnit(15), Invalid::UnknownUnit(25)])),
        ("s2", (30, 10), Err(vec![Invalid::OtherSource("s2".into())])),
    ];
    for (source, range, wanted) in cases {
        assert_eq!(positions().span(&refs(source, &[range])[0]), wanted);
    }
}

#[test]
fn references_go_by_source_then_position_with_unknown_ids_last_by_value() {
    let own = refs("s1", &[(30, 10), (30, 20), (30, 5), (30, 7), (10, 30), (20, 20), (1, 30), (2, 2)]);
    let wanted = [refs("s0", &[(10, 10), (30, 30)]), own, refs("s2", &[(1, 1)])].concat();
    let mut references: Vec<_> = wanted.iter().rev().cloned().collect();
    assert_eq!(positions().canonicalize(&mut references), Repairs { reordered: true, duplicates: 0 });
    assert_eq!(references, wanted);
}

#[test]
fn without_a_document_references_go_by_value() {
    let mut references = refs("s1", &[(30, 30), (10, 40), (10, 20)]);
    Positions::default().canonicalize(&mut references);
    assert_eq!(references, refs("s1", &[(10, 20), (10, 40), (30, 30)]));
}

#[test]
fn canonicalizing_removes_exact_duplicates_and_keeps_overlapping_and_invalid_references() {
    let mut references = refs("s1", &[(30, 10), (30, 10), (30, 40), (20, 30), (99, 99), (99, 99)]);
    assert_eq!(positions().canonicalize(&mut references), Repairs { reordered: false, duplicates: 2 });
    assert_eq!(references, refs("s1", &[(30, 10), (30, 40), (20, 30), (99, 99)]));
}

#[test]
fn the_earliest_evidence_is_the_first_valid_start() {
    assert_eq!(positions().earliest(&refs("s1", &[(20, 20), (30, 99), (10, 30), (40, 20)])), Some(2));
    assert_eq!(positions().earliest(&refs("s1", &[(30, 99)])), None);
}

#[test]
fn cited_text_has_each_unit_once_in_document_order() {
    let text = |ranges: &[_]| positions().cited(&units(), &refs("s1", ranges)).map(|cited| cited.text());
    assert_eq!(text(&[(20, 20), (30, 40), (10, 10), (10, 40)]).unwrap(), "one\ntwo\nthree\nfour");
    assert_eq!(text(&[(20, 20), (30, 30)]).unwrap(), "one\nfour");
    assert_eq!(text(&[]).unwrap(), "");
    assert_eq!(text(&[(30, 30), (99, 99)]), Err(vec![Invalid::UnknownUnit(99)]));
}

#[test]
fn names_match_as_whole_consecutive_tokens_in_any_case_form_or_apostrophe() {
    let cases = [
        ("It is surely Su.", "su", true),
        ("It surely rains.", "Su", false),
        ("HESPER,  quill!", "Hesper Quill", true),
        ("Hesper has a quill", "Hesper Quill", false),
        ("Zoe\u{308} waves", "Zoë", true),
        ("Ｏｄａ waves", "Oda", true),
        ("ask K’resh", "K'resh", true),
        ("Oda’s boat", "Oda", true),
        ("I don't know", "Don", false),
        ("मीरा आई", "मीरा", true),
        ("मीरा आई", "मारा", false),
        ("anything", " ", false),
    ];
    for (text, name, wanted) in cases {
        assert_eq!(Folded::new(text).holds(name), wanted, "{name} in {text}");
    }
}
