//! The site of a small campaign, opened from disk.

use super::driver::{Browser, ENTER};
use crate::{sharing::FORMATS, table::Table};
use serde_json::json;
use std::fs;

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_reader_follows_a_record_to_its_evidence_and_searches() {
    let table = Table::with_model();
    let markup = "<img src=x onerror=\"console.error('ran')\"> a Crème bun</script>";
    table.edit("s2", |lines| lines.push(format!("Ysane: {markup}")));
    table.run();
    let site = table.share(FORMATS[0], "the site", &[]);
    let browser = Browser::start();
    let open = |page: &str| browser.open_file(&table.path("the site"), page);

    open("index.html");
    browser.click("aside a[href='npcs/marguerite.html']");
    browser.click("[data-lane=npcs] .fix summary");
    browser.click("[data-lane=npcs] .copy");
    browser.find(".copy[data-said]");
    browser.click("[data-lane=npcs] .evidence");
    let cited = ["Marguerite says hello at milestone s1-47.", "Marguerite says hello at milestone s1-67."];
    assert_eq!(browser.texts(".cited span"), cited);
    assert_eq!(browser.texts(".cited b"), ["Ysane", "Ysane"]);
    assert!(browser.is_in_view("#L48"));
    browser.click("#citing button");
    assert!(browser.is_in_view("#L68"));
    assert_eq!(browser.texts("#citing :is(small, b, output)"), ["s1", "Marguerite", "lines 48, 68", "Passage 2 of 2"]);
    browser.click("#citing a");
    assert_eq!(browser.texts(".entry:target .headline"), ["Marguerite"]);

    browser.type_into("body", "/");
    browser.type_into(":focus", &format!("mage wren{ENTER}"));
    assert_eq!(browser.texts("#found-records li b"), ["Wren casts Mage Hand", "Wren casts Mage Hand"]);
    browser.click("#found-records a");
    assert_eq!(browser.texts(".cited span"), ["I cast Mage Hand. That is s2-23."]);

    browser.type_into("#query", &format!("creme{ENTER}"));
    assert_eq!(browser.texts("#found-lines li span"), [markup]);
    browser.click("#found-lines a");
    assert_eq!(browser.texts(":target span"), [markup]);

    browser.shrink_to_a_phone();
    for page in site.keys().filter(|path| path.ends_with(".html")) {
        open(page);
        assert!(browser.fits_its_width(), "{page} is wider than a phone");
    }
    assert_eq!(browser.complaints(), json!([]));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn search_says_which_data_it_could_not_load() {
    let table = Table::with_model();
    table.run();
    let site = table.share(FORMATS[0], "site", &[]);
    fs::remove_file(table.path("site/search/records.js")).unwrap();
    table.write("site/search/transcripts/s2.js", &site["search/transcripts/s2.js"][..500]);
    let browser = Browser::start();
    browser.open_file(&table.path("site"), "campaign/search.html?q=Tolliver");
    browser.find("#found-lines li");
    assert_eq!(browser.texts("#missing:not([hidden]) b"), ["the records and the lines of s2"]);
    assert_eq!(browser.texts("#results h2"), ["Records: unknown", "Lines: 2 or more"]);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_sentence_opens_its_lines_and_they_lead_back_to_it() {
    let table = crate::story_pages::campaign();
    let site = table.share(FORMATS[0], "site", &[]);
    let browser = Browser::start();
    browser.shrink_to_a_phone();
    browser.open_file(&table.path("site"), "index.html");
    browser.click(".sentence .note");
    assert_eq!(browser.texts(".cited span"), ["At dawn Tolliver lies dead in his boat."]);
    browser.click("#citing a");
    browser.click(".sentence:target a[href$='tolliver.html']");
    browser.click(".lead .cite");
    browser.click("#citing a");
    assert_eq!(browser.texts("[open] .entry:target .headline"), ["Tolliver"]);
    for page in site.keys().filter(|path| path.ends_with(".html")) {
        browser.open_file(&table.path("site"), page);
        assert!(browser.fits_its_width(), "{page} is wider than a phone");
    }
    assert_eq!(browser.complaints(), json!([]));
}
