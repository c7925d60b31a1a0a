//! Who is the same person across sessions, and who is not.

use crate::typed::{Items, Npcs, TypedLane};
use notarius_stages::{
    dnd::link::{self, Linked, Mention, Session},
    names::{Entry, Names},
};

/// Each session is a list of `NAME=ALIAS=ALIAS`.
fn linked(lane: impl TypedLane, sessions: &[&[&str]], glossary: &Names) -> Linked {
    let session = |(at, names): (usize, &&[&str])| {
        let named = |spellings: &&str| {
            let mut aliases: Vec<_> = spellings.split('=').map(str::to_owned).collect();
            Mention { id: format!("{at}{spellings}"), name: aliases.remove(0), aliases, ..Mention::default() }
        };
        ((at + 1).to_string(), names.iter().map(named).collect())
    };
    let sessions: Vec<(String, Vec<_>)> = sessions.iter().enumerate().map(session).collect();
    let sessions: Vec<_> =
        sessions.iter().map(|(id, entities)| Session { id, entities, ..Session::default() }).collect();
    link::link(&lane.lane(), &sessions, glossary, &[])
}

fn npcs(names: &[&[&str]]) -> Linked {
    linked(Npcs, names, &Names::default())
}

/// `NAME SESSIONS` for each.
fn who(linked: &Linked) -> Vec<String> {
    let line = |it: &link::Subject| {
        format!("{} {}", it.name, it.appearances.iter().map(|seen| seen.session.as_str()).collect::<String>())
    };
    linked.records.iter().map(line).collect()
}

#[test]
fn a_name_or_an_alias_joins_sessions_under_the_fullest_name() {
    let linked = npcs(&[&["Oda"], &["Oda Fenwright=Oda=the ferrywoman"], &["ODA FENWRIGHT"]]);
    assert_eq!(who(&linked), ["Oda Fenwright 123"]);
    assert_eq!(linked.records[0].aliases, ["Oda", "the ferrywoman"]);
    assert_eq!(linked.records[0].id, npcs(&[&["Oda"]]).records[0].id, "later sessions keep the id");
}

#[test]
fn someone_without_a_name_is_a_new_person_each_session() {
    for name in ["guard", "The Guard", "Second Bugbear", "the tall stranger"] {
        let linked = npcs(&[&[name], &[name]]);
        assert_eq!(who(&linked), [format!("{name} 1"), format!("{name} 2")]);
        assert_ne!(linked.records[0].id, linked.records[1].id);
        assert_eq!(linked.likely_duplicates, []);
    }
}

#[test]
fn a_shared_title_or_family_name_joins_no_one() {
    assert_eq!(
        npcs(&[&["Captain Orsk=the captain"], &["Captain Vell=the captain"], &["the captain"]]).records.len(),
        3
    );
    assert_eq!(npcs(&[&["Oda Fenwright=Fenwright"], &["Lord Fenwright=Fenwright"]]).records.len(), 2);
    assert_eq!(npcs(&[&["Oda Fenwright=Fenwright"], &["Piers Fenwright"], &["Fenwright"]]).records.len(), 3);
}

#[test]
fn likely_duplicates_are_suggested_and_stay_apart() {
    let linked = npcs(&[&["Kathryn", "Oda Fenwright"], &["Cathrin", "Oda", "Oda's brother"]]);
    assert_eq!(linked.records.len(), 5);
    let suggested: Vec<_> = linked.likely_duplicates.iter().map(|pair| pair.names.join(" / ")).collect();
    assert_eq!(suggested, ["Cathrin / Kathryn", "Oda / Oda Fenwright"]);
}

#[test]
fn the_glossary_joins_what_nothing_else_would() {
    let glossary = [Entry::new("Oda Fenwright", ["the ferrywoman"])].into_iter().collect();
    let linked = linked(Npcs, &[&["the ferrywoman"], &["Oda Fenwright"]], &glossary);
    assert_eq!(who(&linked), ["Oda Fenwright 12"]);
}

#[test]
fn near_spellings_and_shared_surnames_are_likely_duplicates_but_relatives_are_not() {
    let cases: [(&[&[&str]], &[&str]); 7] = [
        (&[&["Isembard"], &["Izzenbart"]], &["Isembard / Izzenbart: sounds_alike"]),
        (&[&["Hesper Quill"], &["Hespar"]], &["Hespar / Hesper Quill: part_of_name"]),
        (&[&["Lord Fenwright"], &["Piers Fenwright"]], &["Lord Fenwright / Piers Fenwright: part_of_name"]),
        (&[&["Oda Fenwright"], &["Yoda Fenwright", "Tolliver"]], &["Oda Fenwright / Yoda Fenwright: same_surname"]),
        (&[&["Guildmaster Oda"], &["Oda Fenwright"]], &["Guildmaster Oda / Oda Fenwright: part_of_name"]),
        (&[&["Oda Fenwright", "Piers Fenwright"]], &[]),
        (&[&["Hesper Quill"], &["Hesper Brandt", "Marguerite"]], &[]),
    ];
    for (names, wanted) in cases {
        let pairs = npcs(names).likely_duplicates.into_iter();
        assert_eq!(Vec::from_iter(pairs.map(|it| format!("{}: {}", it.names.join(" / "), it.reason))), wanted);
    }
}

#[test]
fn items_join_in_the_singular_but_not_by_a_description() {
    let names: &[&[&str]] =
        &[&["Potion of Healing", "Dawnbreak=the sword"], &["potions of healing", "Rustfang=the sword"]];
    let linked = linked(Items, names, &Names::default());
    assert_eq!(who(&linked), ["Dawnbreak 1", "Potion of Healing 12", "Rustfang 2"]);
}
