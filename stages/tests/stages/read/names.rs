//! What the names of sessions tell.

use notarius_stages::read::names::{Marks, Title};

#[test]
fn a_session_has_the_number_and_the_date_that_its_name_gives() {
    for (name, number, date) in [
        ("s09", Some("9"), None),
        ("C3E014", Some("14"), None),
        ("Season 2 Episode 5", Some("5"), None),
        ("07 - The 3 Gates", Some("7"), None),
        ("Session 12.5 (1)", Some("12.5"), None),
        ("session_2031_05_17_chapter_04_the_gate", Some("4"), Some("17 May 2031")),
        ("GMT20310517-193000_Recording.transcript", None, Some("17 May 2031")),
        ("2031-05-17 19.30.00 Game", None, Some("17 May 2031")),
        ("20310517-2", None, Some("17 May 2031")),
        ("Session 3, May 17th, 2031", Some("3"), Some("17 May 2031")),
        ("17.05.2031", None, Some("17 May 2031")),
        ("05-06-2031", None, None),
        ("The 7 Sins part 2", None, None),
        ("Midwinter 2031", None, None),
    ] {
        let title = Title::of(name);
        assert_eq!((title.number.as_deref(), title.date_in_words().as_deref()), (number, date), "{name}");
    }
}

#[test]
fn sessions_count_by_their_places_only_if_none_has_a_number() {
    let numbers = |ids: [&str; 2]| Vec::from_iter(Title::of_all(ids.into_iter()).into_iter().map(|title| title.number));
    assert_eq!(numbers(["20310517", "20310524"]), [Some("1".into()), Some("2".into())]);
    assert_eq!(numbers(["Interlude", "Session 9"]), [None, Some("9".into())]);
}

#[test]
fn copies_and_editions_have_the_base_of_their_original() {
    for name in [
        "S4 (1)",
        "Copy of S4",
        "S4 - Copy (2)",
        "S4 (Noor's conflicted copy 2031-05-17)",
        "S4.sync-conflict-20310517-101010-ABCDEFG",
        "S4-DESKTOP-4K2J9QX",
        "S4.transcript.cleaned",
        "corrected_S4",
        "S4 (edited) v2",
    ] {
        assert_eq!(Marks::of(name).base, "S4", "{name}");
    }
}
