//! Back and search in a campaign of 46 four-hour sessions, where the pages are long.

#[allow(dead_code, reason = "the benchmarks use the rest")]
#[path = "../../../benches/campaign/generate.rs"]
mod generate;

use super::driver::{Browser, ENTER, TAB};
use crate::table::Table;
use reqwest::Url;
use serde_json::{Value, json};

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn back_keeps_the_place_and_the_page_finds_what_the_command_finds() {
    let table = Table::empty();
    generate::campaign(&table.dir(), 46).unwrap();
    table.edit("s30", |lines| {
        lines.extend(crate::search::TALK.lines().chain(crate::search::CUES.lines()).map(str::to_owned))
    });
    table.run();
    table.json(&["report", "--to", "site"]);
    let browser = Browser::start();
    let open = |page: &str| browser.open_file(&table.path("site"), page);

    open("index.html");
    browser.click(".party a");
    browser.find(".dated");
    follow_and_come_back(&browser, ".dated:nth-of-type(35) .evidence");

    open("campaign/fights.html#fight-s40-1");
    follow_and_come_back(&browser, "#fight-s40-1 .turns .evidence");
    open("campaign/fights.html");
    browser.click("#fight-s30-1 .turns > summary");
    follow_and_come_back(&browser, "#fight-s30-1 .turns .evidence");

    open("campaign/search.html");
    browser.press(&format!("passage{ENTER}"));
    browser.click("#found-lines button:not([hidden])");
    browser.click("#found-lines button");
    follow_and_come_back(&browser, "#found-lines li:nth-child(180) a");

    let across = ["\"silver thimble\"", "silver thimbel of great age", "\"grey wool\""];
    let queries = crate::search::QUERIES.iter().chain(&across).map(|&words| (words, "best", ""));
    let filtered = [("gold", "oldest", ""), ("gold", "newest", "s07"), ("I cast", "best", "s30")];
    for (words, order, session) in queries.chain(filtered) {
        let asked = [("q", words), ("order", order), ("session", session)];
        let asked = Url::parse_with_params("file:///", asked).unwrap();
        open(&format!("campaign/search.html?{}", asked.query().unwrap()));
        browser.find("#results:not([hidden])");
        let only = if session.is_empty() { &[][..] } else { &["--session", session] };
        let found = table.json(&[&["search", words, "--order", order, "--limit", "20"], only].concat());
        for list in ["records", "lines"] {
            let count = browser.texts(&format!("h2 [data-count={list}]"))[0].replace(',', "").replace("none", "0");
            assert_eq!(count, found[format!("total_{list}")].to_string(), "{words}");
            let links = "return [...document.querySelectorAll(arguments[0])].map(link => link.href)";
            let links = browser.script(links, &format!("#found-{list} a"));
            let (links, hits) = (links.as_array().unwrap(), found[list].as_array().unwrap());
            assert_eq!(links.len(), hits.len());
            for (link, hit) in links.iter().zip(hits) {
                assert!(link.as_str().unwrap().contains(&address(hit)), "{words}: {link} is not {hit}");
            }
        }
    }
    assert_eq!(browser.complaints(), json!([]));
}

/// What the site's link to a hit holds.
fn address(hit: &Value) -> String {
    let text = |field: &str| hit[field].as_str().unwrap_or_default();
    match (text("kind"), text("session")) {
        (kind, "") => format!("/{kind}s/"),
        ("line", session) => format!("/{session}.html#L{}", text("citation").split([' ', '–']).nth(1).unwrap()),
        (_, session) => format!("/{session}.html?record={}", text("id")),
    }
}

/// Tab in the evidence stays at the lines, and Back finds the link where it was, with the focus.
fn follow_and_come_back(browser: &Browser, link: &str) {
    const TOP: &str = "document.querySelector(arguments[0])?.getBoundingClientRect().top";
    browser.find(link);
    browser.script("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", link);
    let top = browser.script(&format!("return {TOP}"), link);
    browser.click(link);
    browser.find(".leaf :target");
    browser.press(&TAB.to_string());
    browser.find("#citing :focus");
    browser.wait_until(&format!("{TOP} > 0 && {TOP} < innerHeight"), ":target");
    browser.back();
    browser.wait_until(&format!("Math.abs({TOP} - {top}) < 2"), link);
    browser.find(&format!("{link}:focus"));
}
