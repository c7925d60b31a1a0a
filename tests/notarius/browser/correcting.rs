//! Each kind of correction, made in the forms of `notarius serve` and undone there.

use super::driver::{Browser, ENTER, TAB};
use crate::{serving::Served, table::Table};
use serde_json::{Value, json};

struct LivePages {
    browser: Browser,
    served: Served,
    table: Table,
}

impl LivePages {
    /// With two NPCs who may be others, and a character's name that was misheard.
    fn new() -> Self {
        let table = Table::empty();
        table.write("notarius.toml", "gm = 'Ysane'\n[[party]]\nplayer = 'Noor'\ncharacter = 'Isembard'\n");
        let greets = |name: &str| {
            format!("Ysane: A man named {name} waves. {name} says, \"Good day to you.\"\nNoor: We greet {name}.\n")
        };
        let talk = "Ysane: Isembard, what do you do?\nNoor: I cast Fire Bolt at the door.\nYsane: Izembard, the door burns.\n\
                    Ysane: Isembart, you hear steps.\nNoor: I say a prayer for the three of us.\nYsane: Go on, Isembard.\n";
        table.write(
            "sessions/s1.txt",
            [talk, &greets("Tolliver"), &greets("Garrick Vane"), &greets("Marlowe Finch")].concat(),
        );
        table.write(
            "sessions/s2.txt",
            [talk, &greets("Tolliver"), &greets("Garick Vane"), &greets("Marlow Finch")].concat(),
        );
        table.run();
        Self { browser: Browser::start(), served: Served::of(&table), table }
    }

    fn open(&self, page: &str) {
        self.browser.open(&format!("{}{page}", self.served.url));
    }

    /// Does what sends a form, and waits until the next page has given its message the focus.
    fn submit(&self, send: impl FnOnce(&Browser)) {
        self.browser.script("document.getElementById('outcome')?.remove()", "");
        send(&self.browser);
        self.browser.find("#outcome:focus");
        assert!(!self.shows(".refused"), "{:?}", self.browser.texts("#outcome p"));
    }

    /// By keyboard, from the message.
    fn undo(&self) {
        self.browser.press(&format!("{TAB}{ENTER}"));
        self.browser.wait_until("document.querySelector('#outcome:focus')?.textContent.includes('Undone')", "");
        assert_eq!(self.table.json(&["fix", "list"])["corrections"], json!([]));
    }

    fn shows(&self, selector: &str) -> bool {
        self.browser.script("return document.querySelector(arguments[0]) !== null", selector) == true
    }

    fn npcs(&self) -> Vec<Value> {
        let linked = self.table.output("campaign/npcs.json");
        linked["records"].as_array().unwrap().iter().map(|npc| npc["name"].clone()).collect()
    }

    fn finish(self) {
        assert_eq!(self.browser.complaints(), json!([]));
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_record_is_set_rejected_brought_back_hidden_and_added() {
    let live = LivePages::new();
    let (browser, table, before) = (&live.browser, &live.table, live.table.outputs());
    let edit = |lane: &str| {
        live.open("sessions/s1.html");
        browser.script(
            "document.querySelector(arguments[0]).closest('details').open = true",
            &format!("[data-lane={lane}]"),
        );
        browser.follow(&format!("[data-lane={lane}] a.fix"));
    };

    edit("spells");
    browser.replace("[name='field.spell']", &format!("Soup <b>of</b> Ages{ENTER}"));
    assert!(browser.texts("#refusal")[0].contains("catalog"));
    browser.find("[name='field.spell'][value='Soup <b>of</b> Ages']");
    assert_eq!(browser.complaints().as_array().unwrap().len(), 1, "the refusal's status");
    assert!(table.outputs() == before);
    live.submit(|browser| browser.replace("[name='field.spell']", &format!("Ray of Frost{ENTER}")));
    assert_eq!(browser.texts(".entry:target .headline"), ["Isembard casts Ray of Frost"]);
    assert!(!table.read("corrections.toml").contains("caster ="), "a field that was left alone is not set");
    live.undo();

    edit("npcs");
    browser.replace("[name='field.aliases']", "Tolly, the younger\nOld Toll");
    browser.replace("[name='field.relationships.target']", "Garrick Vane");
    browser.replace("[name='field.relationships.relationship']", "cousin");
    live.submit(|browser| browser.click("#save"));
    let npc = table.records("s1", "npcs").into_iter().find(|npc| npc["corrected"] == true).unwrap();
    assert!(npc["aliases"].as_array().unwrap().contains(&json!("Tolly, the younger")), "{npc}");
    assert_eq!(npc["relationships"], json!([{"target": "Garrick Vane", "relationship": "cousin"}]));
    live.undo();

    edit("spells");
    live.submit(|browser| browser.click("#hide"));
    assert_eq!(table.records("s1", "spells")[0]["hidden"], true);
    live.undo();

    live.open("live/record.html?session=s1&lane=spells");
    browser.replace("[name='field.caster']", "Isembard");
    browser.replace("[name='field.spell']", "Bless");
    live.submit(|browser| browser.replace("#lines", &format!("5{ENTER}")));
    assert_eq!(browser.texts(".entry:target .headline"), ["Isembard casts Bless"]);
    live.undo();

    edit("spells");
    live.submit(|browser| browser.click("#reject"));
    assert!(table.records("s1", "spells").is_empty());
    edit("spells");
    live.submit(|browser| browser.click("#save"));
    assert_eq!(table.records("s1", "spells").len(), 1);
    live.open("live/corrections.html");
    live.submit(|browser| browser.click("[name=key]"));
    live.submit(|browser| browser.click("[name=key]"));
    assert!(table.outputs() == before);
    live.finish();
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_subject_is_renamed_merged_respelt_rejected_and_hidden_from_its_page() {
    let live = LivePages::new();
    let (browser, before) = (&live.browser, live.table.outputs());
    browser.shrink_to_a_phone();
    let correct = |send: &dyn Fn(&Browser)| {
        live.open("npcs/tolliver.html");
        browser.click("#correct summary");
        assert!(browser.fits_its_width());
        live.submit(send);
    };

    correct(&|browser| browser.replace("#to", &format!("Tolliver O'Dare{ENTER}")));
    assert_eq!(browser.texts("h1"), ["Tolliver O'Dare"]);
    live.undo();
    assert_eq!(browser.texts("h1"), ["Tolliver"]);

    correct(&|browser| browser.type_into("#into", &format!("Marlowe{TAB}{ENTER}")));
    assert_eq!((browser.texts("h1"), live.npcs().len()), (vec!["Marlowe Finch".to_owned()], 4));
    live.undo();

    correct(&|browser| browser.replace("#heard", &format!("Izembard{ENTER}")));
    assert!(live.table.read("corrections.toml").contains("spelling = \"Tolliver\""));
    live.undo();

    correct(&|browser| browser.click("#reject"));
    assert!(browser.texts("h1") == ["NPCs"] && !live.npcs().contains(&json!("Tolliver")));
    live.undo();

    correct(&|browser| browser.click("#hide"));
    browser.click("#switch");
    browser.find("#switch[aria-checked=true]");
    live.open("players/campaign/npcs.html");
    assert!(!browser.texts("main")[0].contains("Tolliver") && !live.shows(".fix"));
    assert_eq!(browser.complaints().as_array().unwrap().len(), 1, "players have no such page");
    correct(&|browser| browser.click("#unhide"));
    assert!(live.table.outputs() == before);
    live.finish();
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn proposals_are_accepted_or_dismissed_many_at_once() {
    let live = LivePages::new();
    let browser = &live.browser;
    browser.shrink_to_a_phone();
    let decide = |page: &str, decision: &str| {
        live.open(page);
        assert!(browser.fits_its_width() && browser.texts("[name=pick]").len() >= 2, "{:?}", browser.texts("main"));
        browser.click(".all");
        if page.contains("review") {
            browser.click(".entry:last-of-type [type=radio]:not(:checked)");
        }
        live.submit(|browser| browser.click(&format!("[value={decision}]")));
        assert!(!live.shows("[name=pick]"));
    };

    decide("campaign/review.html", "accept");
    assert_eq!(live.npcs(), ["Garrick Vane", "Marlowe Finch", "Tolliver"]);
    live.undo();
    decide("campaign/review.html", "dismiss");
    assert_eq!(live.npcs().len(), 5);
    live.undo();

    let is_misheard = || live.table.json(&["search", "\"Izembard\""])["total_lines"] != 0;
    decide("live/spellings.html", "accept");
    assert!(!is_misheard());
    live.undo();
    decide("live/spellings.html", "dismiss");
    assert!(is_misheard() && live.table.json(&["names"])["suggestions"] == json!([]));
    live.undo();
    live.finish();
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_open_page_tells_of_a_changed_transcript_and_a_click_runs_it() {
    let table = Table::with_model();
    table.run();
    let live = LivePages { browser: Browser::start(), served: Served::of(&table), table };
    live.open("spells/bless.html");
    live.table.edit("s2", |lines| lines.push("Noor: I cast Bless. I do so once more.".into()));
    live.browser.wait_until("document.querySelector('#plan.waiting')?.textContent.includes('model call')", "");
    live.open("live/plan.html");
    assert!(live.table.model.take_calls().is_empty());
    live.browser.click("#run");
    assert!(live.browser.texts("#ended")[0].contains("complete"));
    live.open("spells/bless.html");
    assert!(live.browser.texts("main")[0].contains("once more"));
    live.finish();
}
