//! `notarius serve`, asked over HTTP. The browser tests use its forms.

use crate::table::{Table, files};
use regex::Regex;
use reqwest::{Client, RequestBuilder, Url};
use serde_json::Value;
use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    thread,
    time::Duration,
};
use tokio::runtime::Runtime;

pub struct Served {
    server: Child,
    /// With the token, and a final slash.
    pub url: String,
    runtime: Runtime,
    client: Client,
}

impl Served {
    pub fn of(table: &Table) -> Self {
        let mut server = table.command(&["serve", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let url = serde_json::from_str::<Value>(&said).unwrap()["url"].as_str().unwrap().to_owned();
        Self { server, url, runtime: Runtime::new().unwrap(), client: client() }
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.send(self.client.get(format!("{}{path}", self.url)))
    }

    /// Returns the page that the form leads to.
    fn post(&self, action: &str, fields: &[(&str, &str)]) -> String {
        self.send(self.form(&format!("{}do/{action}", self.url), fields)).1
    }

    fn form(&self, url: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let body = Url::parse_with_params("form:", fields).unwrap().query().unwrap_or_default().to_owned();
        self.client.post(url).header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    fn send(&self, request: RequestBuilder) -> (u16, String) {
        self.runtime.block_on(async {
            let response = request.send().await.unwrap();
            (response.status().as_u16(), response.text().await.unwrap())
        })
    }

    fn state(&self) -> Value {
        serde_json::from_str(&self.get("live/state.json").1).unwrap()
    }

    /// What the plan's button would send.
    fn planned_version(&self) -> String {
        let plan = self.get("live/plan.html").1;
        Regex::new(r#"name="version" value="(\d+)""#).unwrap().captures(&plan).expect(&plan)[1].to_owned()
    }

    fn run(&self, more: &[(&str, &str)]) {
        self.post("run", &[&[("version", &*self.planned_version())], more].concat());
        while self.state()["is_running"] == true {
            thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

pub fn client() -> Client {
    #[allow(deprecated, reason = "the provider that the library itself installs")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().build().unwrap()
}

fn played() -> Table {
    let table = Table::with_model();
    table.run();
    table
}

#[test]
fn without_the_token_or_from_elsewhere_nothing_is_shown_or_changed() {
    let table = played();
    table.edit("s1", |lines| lines.push("Noor: I cast Bless, at last.".into()));
    let served = Served::of(&table);
    let version = served.planned_version();
    let id = table.records("s1", "spells")[0]["id"].as_str().unwrap().to_owned();
    let fields = [("version", version.as_str()), ("id", &id)];
    let sources = || (files(&table.path("out")), table.path("corrections.toml").exists());
    let before = sources();

    let url = Url::parse(&served.url).unwrap();
    let (origin, port) = (url.origin().ascii_serialization(), url.port().unwrap());
    let (other_host, other_port) = (format!("elsewhere.example:{port}"), format!("http://127.0.0.1:{}", port ^ 1));
    let attempts = [
        (format!("{origin}/"), ("origin", origin.as_str())),
        (format!("{origin}/{}/", "0".repeat(32)), ("origin", &origin)),
        (served.url.clone(), ("origin", "https://elsewhere.example")),
        (served.url.clone(), ("origin", &other_port)),
        (served.url.clone(), ("origin", "null")),
        (served.url.clone(), ("host", &other_host)),
    ];
    for (root, (header, value)) in attempts {
        let forms = ["run", "reject", "hide", "undo"].map(|action| served.form(&format!("{root}do/{action}"), &fields));
        let pages =
            ["", "npcs/tolliver.html", "search/records.js"].map(|page| served.client.get(format!("{root}{page}")));
        for request in forms.into_iter().chain(pages) {
            let (status, text) = served.send(request.header(header, value));
            assert!(
                status == 403 && !text.contains("Tolliver") && !text.contains(url.path()),
                "{root} {value}: {text}"
            );
        }
    }
    assert_eq!(served.get(&format!("do/run?version={version}")).0, 405);
    assert!(sources() == before && table.model.take_calls().is_empty());
    assert!(served.get("").1.contains("Tolliver"));
    served.send(served.form(&format!("{}do/reject", served.url), &fields).header("origin", &origin));
    assert!(sources() != before, "the same form is taken from the site itself");
    assert_ne!(Url::parse(&Served::of(&table).url).unwrap().path(), url.path());
}

#[test]
fn every_page_of_the_report_is_served_and_no_other_file() {
    let table = played();
    let served = Served::of(&table);
    for (top, options) in [("", &[][..]), ("players/", &["--players"])] {
        for path in table
            .share(&["report"], &format!("site{}", options.len()), options)
            .keys()
            .filter(|path| !path.starts_with('.'))
        {
            assert_eq!(served.get(&format!("{top}{path}")).0, 200, "{top}{path}");
        }
    }
    for path in
        ["notarius.toml", "..%2Fnotarius.toml", "players/campaign/review.html", "players/campaign/pipeline.html"]
    {
        assert_eq!(served.get(path).0, 404, "{path}");
    }
}

#[test]
fn other_commands_work_meanwhile_and_the_pages_follow_them() {
    let table = played();
    let served = Served::of(&table);
    assert_eq!(served.get("players/npcs/tolliver.html").0, 200);
    let before = served.state();
    assert_eq!(before["status"], Value::Null);

    let said = table.say(&["fix", "hide", "Tolliver"]);
    assert!(said.status == 0 && !said.err.contains("waiting"), "{said:?}");
    assert_ne!(served.state()["version"], before["version"]);
    assert!(served.get("npcs/tolliver.html").1.contains(">hidden<"));
    assert_eq!(served.get("players/npcs/tolliver.html").0, 404);
    assert!(!served.get("players/search/records.js").1.contains("Tolliver"));
}

#[test]
fn a_hide_lists_the_names_that_go_with_it() {
    let table = Table::with_model();
    table.edit("s2", |lines| lines.push("Noor: Where did Toliver go?".into()));
    table.run();
    let page = Served::of(&table).post("hide", &[("id", "Tolliver")]);
    assert!(page.contains("Hidden with Tolliver, since they may be the same: Toliver."), "{page}");
}

#[test]
fn showing_a_secret_again_can_be_undone() {
    let table = played();
    table.json(&["fix", "hide", "Tolliver"]);
    let served = Served::of(&table);
    let page = served.post("unhide", &[("id", "Tolliver")]);
    assert_eq!(served.get("players/npcs/tolliver.html").0, 200);
    let form = Regex::new(r#"(?s)id="outcome".*?do/(\w+)">\s*<input type="hidden" name="id" value="(\w+)""#).unwrap();
    let (_, [action, id]) = form.captures(&page).unwrap().extract();
    served.post(action, &[("id", id)]);
    assert_eq!(served.get("players/npcs/tolliver.html").0, 404);
}

#[test]
fn a_model_is_called_only_on_a_click_for_the_plan_that_was_shown() {
    let table = played();
    let served = Served::of(&table);
    table.edit("s1", |lines| lines.push("Noor: I cast Bless, at last.".into()));
    let version = served.planned_version();
    assert!(served.state()["status"].as_str().unwrap().contains("model call"));
    assert!(served.get("live/plan.html").1.contains("s1: line 81"));

    table.edit("s2", |lines| lines.push("Noor: I cast Bless. I do so once more.".into()));
    assert!(served.post("run", &[("version", &version)]).contains("nothing was run"));
    assert!(table.model.take_calls().is_empty());

    served.run(&[]);
    assert!(!table.model.take_calls().is_empty());
    assert!(served.get("spells/bless.html").1.contains("once more"));
    assert_eq!(served.state()["status"], Value::Null);
}

#[test]
fn a_new_campaign_is_run_from_the_browser_and_a_broken_setting_is_explained() {
    let table = Table::with_model();
    let served = Served::of(&table);
    assert!(served.get("index.html").1.contains("has not been run yet"));
    served.run(&[]);
    assert_eq!(served.get("npcs/tolliver.html").0, 200);

    let settings = table.read("notarius.toml");
    table.write("notarius.toml", "gm = ");
    assert!(served.get("index.html").1.contains("notarius.toml"));
    table.write("notarius.toml", settings);
    assert_eq!(served.get("index.html").0, 200);
}

#[test]
fn a_correction_calls_no_model_while_a_changed_transcript_waits() {
    let table = played();
    let served = Served::of(&table);
    table.edit("s2", |lines| lines.push("Noor: I cast Bless. I do so once more.".into()));
    let id = table.records("s1", "spells")[0]["id"].as_str().unwrap().to_owned();
    assert!(served.post("hide", &[("id", &id)]).contains("after the next run"));
    assert!(table.model.take_calls().is_empty());
    assert_eq!(served.get("players/index.html").0, 409);
}

#[test]
fn undo_takes_back_its_own_correction_after_the_file_has_changed() {
    let table = played();
    let served = Served::of(&table);
    table.json(&["fix", "hide", "Marguerite"]);
    let page = served.post("rename", &[("id", "Tolliver"), ("to", "Tolliver Dare"), ("back", "//elsewhere.example/")]);
    let key = &Regex::new(r#"name="key" value="(\w+)""#).unwrap().captures(&page).unwrap()[1];
    table.json(&["fix", "undo", "1"]);
    table.json(&["fix", "reject", "Marguerite"]);
    served.post("undo", &[("key", key)]);
    assert!(served.post("undo", &[("key", key)]).contains("undone or changed"));
    let left = table.json(&["fix", "list"])["corrections"].take();
    assert!(left[0]["action"] == "reject" && left[1].is_null(), "{left}");
}

#[test]
fn asking_again_about_what_was_read_takes_a_second_click() {
    let table = played();
    std::fs::remove_file(table.path(".notarius/journal")).unwrap();
    table.write("sessions/s3.txt", crate::table::speech("s3", 20));
    let served = Served::of(&table);
    served.run(&[("yes", "yes")]);
    assert!(served.get("live/plan.html").1.contains("the journal that held the replies"));
    assert!(table.model.take_calls().is_empty());
    served.run(&[("yes", "yes")]);
    assert!(!table.model.take_calls().is_empty());
}

#[test]
fn pairs_of_duplicates_that_share_a_subject_become_one_subject() {
    let table = played();
    table.edit("s2", |lines| lines.push("Ysane: Osric says hello.".into()));
    table.run();
    let served = Served::of(&table);
    let picks = ["Osric Tolliver", "Osric Marguerite", "Tolliver Marguerite"].map(|pair| ("pick", pair));
    served.post("duplicates", &[&picks[..], &[("decision", "accept")]].concat());
    let npcs = table.output("campaign/npcs.json")["records"].take();
    assert!(npcs[0]["name"] == "Marguerite" && npcs[1].is_null(), "{npcs}");
}

#[test]
fn the_form_of_every_lane_has_all_its_fields_and_a_sentence_is_reworded_in_one() {
    let table = crate::story::campaign(2);
    table.run();
    let served = Served::of(&table);
    for lane in ["scenes", "places", "factions", "facts", "threads", "moments", "recap"] {
        let record = table.records("s1", lane).remove(0);
        let (status, form) = served.get(&format!("live/record.html?id={}", record["id"].as_str().unwrap()));
        let fields =
            record.as_object().unwrap().keys().filter(|key| !["id", "source_refs", "warnings"].contains(&key.as_str()));
        let missing: Vec<_> = fields.filter(|field| !form.contains(&format!("name=\"field.{field}\""))).collect();
        assert!(status == 200 && missing.is_empty(), "{lane}: {missing:?}");
    }

    let sentence = table.records("s1", "recap").remove(0);
    let (id, notes) = (sentence["id"].as_str().unwrap(), sentence["notes"][0].as_str().unwrap());
    let typed = [("id", id), ("field.paragraph", "1"), ("field.notes", notes), ("field.text", "They came ashore.")];
    let page = served.post("save", &[&typed[..], &[("lines", "1"), ("back", "sessions/s1.html")]].concat());
    assert!(
        page.contains("Saved") && page.contains(&format!("id=\"r-{id}\" class=\"sentence\">They came ashore.")),
        "{page}"
    );
}
