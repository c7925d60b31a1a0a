//! From speaker labels to people.

use crate::table::Table;

/// In each session, every label casts a spell.
fn campaign(settings: &str, sessions: &[&[&str]]) -> Table {
    let table = Table::empty();
    table.write("notarius.toml", settings);
    for (labels, number) in sessions.iter().zip(1..) {
        let casts = labels.iter().zip(["Bless", "Fire Bolt", "Mage Hand", "Mage Armor", "Misty Step", "Guidance"]);
        let segments =
            casts.map(|(label, spell)| serde_json::json!({"speaker": label, "text": format!("I cast {spell}.")}));
        table.write(&format!("sessions/s{number}.json"), serde_json::to_string(&Vec::from_iter(segments)).unwrap());
    }
    table
}

/// What a run says, but for the note that `builtin` leaves lanes out.
fn notices(table: &Table) -> String {
    let said = table.say(&["run"]);
    assert_eq!(said.status, 0, "{said:?}");
    said.err.split_inclusive('\n').filter(|line| !line.contains("`builtin`")).collect()
}

fn casters(table: &Table, session: &str) -> Vec<String> {
    table.records(session, "spells").iter().map(|cast| cast["caster"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn labels_map_to_people_whatever_their_case_and_session() {
    let settings = "gm = ['Ilse', 'Bram']\nignore = 'Jukebox'\n\
        [[party]]\nplayer = ['Noor', 'noor_phone']\ncharacter = 'Wren'\n\
        [[party]]\nplayer = 'Kit'\ncharacter = 'Moss'\n\
        [sessions.s2]\nguests = 'Visitor'\nspeakers = { SPEAKER_00 = 'kit', SPEAKER_01 = 'Noor' }\n\
        [sessions.s3]\nspeakers = { SPEAKER_00 = 'Noor' }\n";
    let first = [" NOOR ", "Noor_Phone", "jukebox", "Kit"];
    let table =
        campaign(settings, &[&first, &["SPEAKER_00", "SPEAKER_01", "Visitor"], &["SPEAKER_00", "ilse", "Bram"]]);
    assert_eq!(notices(&table), "");
    assert_eq!(casters(&table, "s1"), ["Wren", "Wren", "Moss"]);
    assert_eq!(casters(&table, "s2")[..2], ["Moss", "Wren"]);
    assert_eq!(casters(&table, "s3")[0], "Wren");
}

#[test]
fn a_label_that_is_given_a_name_keeps_its_seat() {
    let settings = "speakers = { noor77 = 'Noor' }\n[[party]]\nplayer = 'noor77'\ncharacter = 'Wren'\n\
        [sessions.s1]\ngm = 'SPEAKER_00'\nspeakers = { SPEAKER_00 = 'Ilse' }\n";
    let table = campaign(settings, &[&["noor77", "SPEAKER_00"]]);
    assert_eq!(notices(&table), "");
    assert_eq!(casters(&table, "s1")[0], "Wren");
}

#[test]
fn strangers_are_reported_once_with_lines_that_can_be_pasted() {
    let settings = "[speakers]\nboss = 'GM'\n[sessions.s1]\nspeakers = { chief = 'GM' }\n";
    let table = campaign(settings, &[&["Kit \"K\"", "SPEAKER_00"], &["KIT \"k\"", "SPEAKER_00"]]);
    let notice = notices(&table);
    assert_eq!(notice.matches("[[party]]").count(), 3, "{notice}");
    assert_eq!(notices(&table), "");

    table.add_settings(&Vec::from_iter(notice.lines().filter(|line| line.starts_with("    "))).join("\n"));
    assert_eq!(notices(&table.cold_copy()), "");
}

#[test]
fn many_strangers_are_named_briefly_and_a_label_that_joins_two_is_no_third() {
    let table = campaign("", &[&["Ada", "Bo", "Ada, Bo", "Cy", "Dee", "Lovell, Em"]]);
    let notice = notices(&table);
    assert!(notice.contains("\"Dee\", \"Lovell, Em\"") && !notice.contains("Ada, Bo"), "{notice}");
    assert!(notice.lines().count() <= 13, "{notice}");
}

#[test]
fn a_mapping_that_is_blank_or_in_doubt_is_refused_with_its_line() {
    for mapping in ["\nkit = ' '", "KIT = 'Kit'\nkit = 'Noor'"] {
        let said = campaign(&format!("[speakers]\n{mapping}"), &[&["kit"]]).say(&["run"]);
        assert!(said.status == 2 && said.err.contains("line 3"), "{said:?}");
    }
}
