//! As much of WebDriver as the tests need.

use reqwest::{Client, Method, Url};
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};
use tokio::runtime::Runtime;

pub const ENTER: char = '\u{e007}';
pub const TAB: char = '\u{e004}';

pub struct Browser {
    driver: Child,
    runtime: Runtime,
    client: Client,
    url: String,
}

impl Browser {
    pub fn start() -> Self {
        // The driver finds a port that is free for IPv6, and gives up if that one is taken for IPv4.
        let (driver, port) = (0..5).find_map(|_| start_driver()).expect("chromedriver finds a port");
        let (runtime, client) = (Runtime::new().unwrap(), crate::serving::client());
        let mut browser = Self { driver, runtime, client, url: format!("http://127.0.0.1:{port}") };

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

    pub fn open(&self, url: &str) {
        self.post("url", json!({"url": url}));
    }

    pub fn open_file(&self, site: &Path, page: &str) {
        self.open(Url::from_directory_path(site).unwrap().join(page).unwrap().as_str());
    }

    pub fn back(&self) {
        self.post("back", json!({}));
    }

    /// Presses keys wherever the focus is.
    pub fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let strokes: Vec<_> = strokes.collect();
        self.post("actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]}));
    }

    pub fn shrink_to_a_phone(&self) {
        let size = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
        self.post("goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": size}));
    }

    pub fn fits_its_width(&self) -> bool {
        self.script("return document.documentElement.scrollWidth <= innerWidth", "") == true
    }

    /// The warnings and errors in the console since the last call.
    pub fn complaints(&self) -> Value {
        self.post("se/log", json!({"type": "browser"}))
    }

    /// Waits until the expression is true.
    pub fn wait_until(&self, expression: &str, argument: &str) {
        let holds = || self.script(&format!("return Boolean({expression})"), argument) == true;
        for _ in 0..600 {
            if holds() {
                return;
            }
            thread::sleep(Duration::from_millis(50));
        }
        panic!("{expression} stays false for {argument}");
    }

    /// Waits for the element, and returns its path in the session.
    pub fn find(&self, selector: &str) -> String {
        let found = self.post("element", json!({"using": "css selector", "value": selector}));
        format!("element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.find(selector)), json!({}));
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.find(selector)), json!({"text": text}));
    }

    /// Clicks a link, having unfolded whatever it stands in.
    pub fn follow(&self, selector: &str) {
        self.find(selector);
        self.script("document.querySelector(arguments[0]).closest('details')?.setAttribute('open', '')", selector);
        self.click(selector);
    }

    /// Types in place of what a control holds.
    pub fn replace(&self, selector: &str, text: &str) {
        self.post(&format!("{}/clear", self.find(selector)), json!({}));
        self.type_into(selector, text);
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.find(selector);
        let texts = self
            .script("return [...document.querySelectorAll(arguments[0])].map(found => found.textContent)", selector);
        serde_json::from_value(texts).unwrap()
    }

    pub fn is_in_view(&self, selector: &str) -> bool {
        let script = "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return box.top > 0 && box.bottom < innerHeight";
        self.script(script, selector) == true
    }

    pub fn script(&self, script: &str, argument: &str) -> Value {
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

fn start_driver() -> Option<(Child, u16)> {
    let mut command = Command::new("chromedriver");
    let mut driver = command.arg("--port=0").stdout(Stdio::piped()).spawn().expect("chromedriver is installed");
    let mut said = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    match said.find_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok()) {
        Some(port) => Some((driver, port)),
        None => driver.wait().ok().and(None),
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // This closes Chromium, which would outlive its driver.
        let _ = self.send(Method::DELETE, &self.url, String::new());
        let _ = self.driver.kill().and_then(|()| self.driver.wait());
    }
}
