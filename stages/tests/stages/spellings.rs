//! Finding misheard names, and respelling them.

use crate::session::document;
use notarius_stages::dnd::spellings::{
    Lexicon, Proposal, Respeller, Spelling, all_spellings, listen, name_of_note, read_list,
};

/// "Name = heard, heard; Name = heard".
fn spellings(list: &str) -> Vec<Spelling> {
    let spelling = |(name, heard): (&str, &str)| Spelling {
        name: name.to_owned(),
        heard: heard.split(", ").map(str::to_owned).collect(),
    };
    list.split("; ").filter_map(|it| it.split_once(" = ")).map(spelling).collect()
}

fn proposals(lexicon: &Lexicon, speech: &str) -> Vec<Proposal> {
    listen(&[&document(speech.lines().map(str::to_owned))], lexicon)
}

fn proposed(lexicon: &Lexicon, speech: &str) -> Vec<String> {
    let all = proposals(lexicon, speech);
    let pairs = all.iter().flat_map(|it| it.heard.iter().map(|heard| (&it.name, &heard.text, heard.count)));
    let mut pairs: Vec<_> = pairs.map(|(name, heard, count)| format!("{name} = {heard} x{count}")).collect();
    pairs.sort();
    pairs
}

fn given(names: &[&str]) -> Lexicon {
    Lexicon { names: names.iter().map(|&name| name.to_owned()).collect(), ..Lexicon::default() }
}

#[test]
fn what_was_heard_is_respelt_in_any_case_and_keeps_its_ending() {
    let respeller: Respeller =
        spellings("Isembard = Izzenbart, Eason Bard; Zoë = Zoe; Hollis = Holly's").iter().collect();
    let cases = [
        ("Ask izzenbart, or IZZENBART’s aunt (Izzenbart nods).", "Ask Isembard, or Isembard’s aunt (Isembard nods)."),
        ("Eason Bard'll know, Eason-Bard will.", "Isembard'll know, Isembard will."),
        ("We're gonna, um, wanna ask Izzenbart.", "We're gonna, um, wanna ask Isembard."),
        ("I told Eason. Bard, go!", "I told Eason. Bard, go!"),
        ("The Izzenbarts are out.", "The Izzenbarts are out."),
        ("Zoe met Holly's and Holly.", "Zoë met Hollis and Holly."),
    ];
    for (heard, right) in cases {
        assert_eq!(respeller.text(heard), right);
    }
}

#[test]
fn an_everyday_word_is_respelt_only_where_it_is_used_as_a_name() {
    let respeller: Respeller = spellings("Marro = Marrow; Knoth = Not; Isa = is a").iter().collect();
    let names = [
        "I hand it to Marrow.",
        "Marrow, you're up.",
        "Okay, marrow, what do you do?",
        "Marrow is down!",
        "It's marrow's turn.",
        "We salute Captain Marrow.",
        "Not, you're up.",
    ];
    for text in names {
        assert_ne!(respeller.text(text), text);
    }
    let words = [
        "It sucks the marrow from the bone.",
        "Marrow soup is on the table.",
        "We reach Bitter Marrow Inn.",
        "It's, like, marrow, you know?",
        "Not now. Not you. It is a trap.",
    ];
    for text in words {
        assert_eq!(respeller.text(text), text);
    }
    assert_eq!(respeller.name("marrow"), "Marro");
}

#[test]
fn a_later_spelling_overrules_an_earlier_and_a_right_name_is_left_whole() {
    let cases = [
        ("Katrin = Cathrin; Catrin = Katrin", "Cathrin and Katrin", "Catrin and Catrin"),
        ("Katrin = Cathrin; Cathrin = Katrin", "Cathrin and Katrin", "Cathrin and Cathrin"),
        ("Katrin = Kath; Kaath = Kath", "Kath", "Kaath"),
        ("Oda Fenwick = Fenwick", "Oda Fenwick, or Fenwick", "Oda Fenwick, or Oda Fenwick"),
    ];
    for (list, heard, right) in cases {
        assert_eq!(spellings(list).iter().collect::<Respeller>().text(heard), right, "{list}");
    }
}

#[test]
fn mishearings_of_a_given_name_are_proposed_as_one_word_or_two() {
    let speech = "GM: You find Izenbart by the well.\nWren: I ask Eason Bard about Tolliver.\n\
                  GM: Then Izenbart points at Oda Fenright.\nWren: Are the Isembards at home?";
    let found = proposed(&given(&["Isembard", "Oda Fenwright"]), speech);
    assert_eq!(found, ["Fenwright = Fenright x1", "Isembard = Eason Bard x1", "Isembard = Izenbart x2"]);

    assert_eq!(proposed(&given(&["Isembard"]), "Wren: Come on, dear Isembardie."), [""; 0]);

    let all = proposals(&given(&["Isembard"]), speech);
    let example = &all[0].heard[0].examples[1];
    assert_eq!(example.text, "Then Izenbart points at Oda Fenright.");
    assert_eq!(&example.text[example.span[0]..example.span[1]], "Izenbart");
}

#[test]
fn an_everyday_word_is_proposed_for_its_uses_as_a_name() {
    let speech = "GM: I hand it to Marrow.\nGM: Then Marrow falls.\nGM: And Marrow gets up.\nWren: I eat the marrow.";
    assert_eq!(proposed(&given(&["Marro"]), speech), ["Marro = Marrow x3"]);
    assert_eq!(proposed(&given(&["Marro"]), "Wren: I eat the marrow.\nWren: Good marrow."), [""; 0]);
}

#[test]
fn a_players_replies_tell_whose_name_was_called() {
    let party = [("Belgrin", "Ada"), ("Velgrim", "Bo")].map(|(name, player)| (name.into(), Some(player.into())));
    let lexicon = Lexicon { party: party.into(), ..Lexicon::default() };
    for (replies, other, name) in [("Ada", "Bo", "Belgrin"), ("Bo", "Ada", "Velgrim")] {
        let round = format!("GM: Go on, Belgrim.\n{replies}: I wait.\nGM: Next.\n{other}: So do I.\n");
        assert_eq!(proposed(&lexicon, &round.repeat(6)), [format!("{name} = Belgrim x6")]);
    }
}

#[test]
fn names_that_no_one_gave_go_to_their_commonest_spelling() {
    let speech = "GM: Here is Cathrin.\nGM: So Kathryn waves.\nGM: And Kathryn calls Tolliver and the Tollivers.";
    assert_eq!(proposed(&Lexicon::default(), speech), ["Kathryn = Cathrin x1"]);
}

#[test]
fn what_is_known_settled_or_a_persons_name_is_not_proposed() {
    let speech = "Marguerite: I ask Cathrin.\nGM: Well, Margarit, so Cathrin waves.";
    assert_eq!(proposed(&given(&["Kathryn"]), speech), ["Kathryn = Cathrin x2"]);
    let settled = [
        given(&["Kathryn", "Cathrin"]),
        Lexicon { spellings: spellings("Kathryn = Cathrin"), ..Lexicon::default() },
        Lexicon { dismissed: spellings("Kathryn = cathrin"), ..given(&["Kathryn"]) },
    ];
    for lexicon in settled {
        assert_eq!(proposed(&lexicon, speech), [""; 0]);
    }
}

#[test]
fn a_spell_is_proposed_where_it_is_cast() {
    let lexicon = Lexicon { spells: vec!["Guiding Bolt".into(), "Fire Bolt".into()], ..Lexicon::default() };
    let speech = "Wren: I cast guiding bold at it.\nWren: Then I cast Firebolt and Guiding Bolt on him.";
    assert_eq!(proposed(&lexicon, speech), ["Guiding Bolt = guiding bold x1"]);
}

#[test]
fn a_name_has_all_the_spellings_of_its_group_and_of_its_words() {
    let list = spellings("Kathryn = Cathrin, Katrin; Fenwright = Fenright; Josk = Yosk");
    assert_eq!(Vec::from_iter(all_spellings("Cathrin", &list)), ["Cathrin", "Kathryn", "Katrin"]);
    assert_eq!(Vec::from_iter(all_spellings("Oda Fenwright", &list)), ["Oda Fenright", "Oda Fenwright"]);
}

#[test]
fn a_table_of_spellings_reads_the_same_however_it_is_kept() {
    let tables = [
        ("a.csv", "wrong,right\nIzenbart,Isembard\nEason Bard,Isembard\nCathrin,Kathryn\n"),
        (
            "a.csv",
            "Our fixes;;\r\n;;\r\nCorrect name;Heard as;Note\r\nIsembard;Izenbart, Eason Bard;\r\nKathryn;Cathrin;s2",
        ),
        ("a.md", "|Wrong|Right|\n|Izenbart; Eason&nbsp;Bard|Isembard|\n|Cathrin|Kathryn|"),
        ("a.tsv", "Izenbart / Eason Bard\tIsembard\nCathrin\tKathryn"),
        ("a.csv", "Isembard,\"Izenbart, Eason Bard\"\nKathryn,Cathrin"),
        ("a.txt", "Izenbart, Eason Bard -> Isembard\n- Cathrin → Kathryn"),
        (
            "a.md",
            "# Fixes\nKept by hand.\n\n| Wrong | Right |\n|---|:--|\n| Izenbart, \"Eason Bard\" (twice) | **Isembard** |\n\n\
             ## NPCs\n| Wrong | Right |\n|---|---|\n| `Cathrin` | [[Kathryn\\|Kath]] (the miller) |",
        ),
    ];
    for (file, text) in tables {
        let wanted = spellings("Isembard = Izenbart, Eason Bard; Kathryn = Cathrin");
        assert_eq!(read_list(file, text, &[]).unwrap(), wanted, "{text}");
    }
    let known = ["Kathryn".to_owned()];
    assert_eq!(read_list("a.csv", "Kathryn,Cathrin", &known).unwrap(), spellings("Kathryn = Cathrin"));
}

#[test]
fn a_list_gives_names_alone_and_an_unclear_table_is_refused() {
    let lists = [
        ("a.txt", "Isembard\n\nRight Hand, Jr.\nOda\n"),
        ("a.csv", "Role,Name\nsmith,Isembard\nspy,\"Right Hand, Jr.\"\nferrywoman,Oda"),
        ("a.md", "# People\nAll whom we met.\n- [[Isembard]]: a smith\n- **Right Hand, Jr.**\n1. Oda - ferrywoman"),
    ];
    for (file, text) in lists {
        let names = read_list(file, text, &[]).unwrap().into_iter().map(|it| (it.name, it.heard.len()));
        assert_eq!(Vec::from_iter(names), ["Isembard", "Right Hand, Jr.", "Oda"].map(|name| (name.to_owned(), 0)));
    }
    assert_eq!(read_list("a.csv", "\nIsembard,smith\nOda,ferrywoman", &[]).unwrap_err().line, Some(2));
    assert_eq!(read_list("a.txt", "Izenbart -> Isembard\nOder = Oda", &[]).unwrap_err().line, Some(2));
    let notes = ["Oda Fenwright (NPC)", "hesper-quill", "Session 12", "README"].map(name_of_note);
    assert_eq!(notes, [Some("Oda Fenwright".into()), Some("Hesper Quill".into()), None, None]);
}

#[test]
fn an_everyday_word_that_stands_alone_once_is_no_name() {
    let speech =
        |more: &str| format!("Ann: We ask Crake.\nGM: You find Crake there.\nGM: Crack. And your action?\n{more}");
    assert_eq!(proposed(&given(&["Crake"]), &speech("")), [""; 0]);
    assert_eq!(proposed(&given(&["Crake"]), &speech("Ann: I bow to Crack.")), ["Crake = Crack x2"]);
}

#[test]
fn a_word_that_opens_remarks_is_respelt_only_with_a_capital_inside_a_sentence() {
    let respeller: Respeller = spellings("Shar = Sure; Hoap = Hope").iter().collect();
    let text = respeller.text("Sure, you can. Hope you like it. We pray to Sure, and to Hope.");
    assert_eq!(text, "Sure, you can. Hope you like it. We pray to Shar, and to Hoap.");
}
