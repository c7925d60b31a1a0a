//! The site in a real browser, opened from disk. It needs Chromium's `chromedriver` on the path:
//! `cargo test browser -- --ignored`.

use crate::{sharing::FORMATS, table::Table};
use reqwest::{Client, Method, Url};
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};
use tokio::runtime::Runtime;

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_reader_follows_a_record_to_its_evidence_and_searches() {
    let table = Table::with_model();
    let markup = "<img src=x onerror=\"console.error('ran')\"> a Crème bun</script>";
    table.edit("s2", |lines| lines.push(format!("Ysane: {markup}")));
    table.run();
    let site = table.share(FORMATS[0], "the site", &[]);
    let browser = Browser::start();
    let open = |path: &str| {
        browser.post("url", json!({"url": Url::from_file_path(table.path("the site").join(path)).unwrap().as_str()}))
    };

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

    const ENTER: char = '\u{e007}';
    browser.type_into("body", "/");
    browser.type_into(":focus", &format!("mage wren{ENTER}"));
    assert_eq!(browser.texts("#found-records li b"), ["Wren casts Mage Hand", "Wren casts Mage Hand"]);
    browser.click("#found-records a");
    assert_eq!(browser.texts(".cited span"), ["I cast Mage Hand. That is s1-23."]);

    browser.type_into("#query", &format!("creme{ENTER}"));
    assert_eq!(browser.texts("#found-lines li span"), [markup]);
    browser.click("#found-lines a");
    assert_eq!(browser.texts(":target span"), [markup]);

    browser.post("goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false}}));
    for page in site.keys().filter(|path| path.ends_with(".html")) {
        open(page);
        assert_eq!(
            browser.script("return document.documentElement.scrollWidth <= innerWidth", ""),
            true,
            "{page} is wider than a phone"
        );
    }
    assert_eq!(browser.post("se/log", json!({"type": "browser"})), json!([]));
}

/// As much of WebDriver as the test needs.
struct Browser {
    driver: Child,
    runtime: Runtime,
    client: Client,
    url: String,
}

impl Browser {
    fn start() -> Self {
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("chromedriver is installed");
        let mut said = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port =
            said.find_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok());
        #[allow(deprecated, reason = "the provider that the library itself installs")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let (runtime, client) = (Runtime::new().unwrap(), Client::builder().no_proxy().build().unwrap());
        let mut browser = Self { driver, runtime, client, url: format!("http://127.0.0.1:{}", port.unwrap()) };

        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --window-size=1200,600";
        // Chromium's sandbox does not start for root.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
        let args: Vec<_> = quiet.split_whitespace().chain(is_root.then_some("--no-sandbox")).collect();
        let wanted = json!({"goog:chromeOptions": {"args": args}, "goog:loggingPrefs": {"browser": "WARNING"}, "timeouts": {"implicit": 30_000}});
        let session = browser.post("session", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.url += &format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    /// Waits for the element, and returns its path in the session.
    fn find(&self, selector: &str) -> String {
        let found = self.post("element", json!({"using": "css selector", "value": selector}));
        format!("element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.find(selector)), json!({}));
    }

    fn type_into(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.find(selector)), json!({"text": text}));
    }

    fn texts(&self, selector: &str) -> Vec<String> {
        self.find(selector);
        let texts = self
            .script("return [...document.querySelectorAll(arguments[0])].map(found => found.textContent)", selector);
        serde_json::from_value(texts).unwrap()
    }

    fn is_in_view(&self, selector: &str) -> bool {
        let script = "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return box.top > 0 && box.bottom < innerHeight";
        self.script(script, selector) == true
    }

    fn script(&self, script: &str, argument: &str) -> Value {
        self.post("execute/sync", json!({"script": script, "args": [argument]}))
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let reply = self.send(Method::POST, &format!("{}/{path}", self.url), body.to_string()).unwrap();
        let value = serde_json::from_str::<Value>(&reply).unwrap()["value"].take();
        assert!(value.get("error").is_none(), "{path} {body}: {}", value["message"]);
        value
    }

    fn send(&self, method: Method, url: &str, body: String) -> reqwest::Result<String> {
        self.runtime.block_on(async { self.client.request(method, url).body(body).send().await?.text().await })
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // This closes Chromium, which would outlive its driver.
        let _ = self.send(Method::DELETE, &self.url, String::new());
        let _ = self.driver.kill().and_then(|()| self.driver.wait());
    }
}
