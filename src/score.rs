//! Scoring `out/` against a folder of labels.

use crate::{
    Campaign, Error, Result,
    campaign::{Session, is_between, listing, natural_key},
    publish::session_path,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use stages::{
    dnd::{
        reference::{Catalog, Member},
        score::{Claim, Judge, Labels, Measure, Ruler, Score, Slip},
    },
    document::{Unit, UnitId},
    read::{self, Source},
};
use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
};

pub struct Scores {
    /// Only those that some session has labels for.
    pub measures: Vec<(Measure, Total)>,
    pub sessions: usize,
    pub notices: BTreeSet<String>,
}

/// One measure over all sessions.
#[derive(Default)]
pub struct Total {
    correct: u64,
    recalled: u64,
    pub found: u64,
    pub labelled: u64,
    pub misses: Vec<Mistake>,
    pub false_records: Vec<Mistake>,
}

#[derive(Serialize)]
pub struct Mistake {
    pub session: String,
    pub what: String,
    pub unit: Option<UnitId>,
    /// What was said there.
    pub line: Option<String>,
}

#[derive(Deserialize)]
struct LaneFile {
    records: Vec<Claim>,
}

const LABELS_HINT: &str =
    "correct it there; JSON allows no comment, code fence or trailing comma, and docs/scoring.md gives the format";

impl Campaign {
    /// Scores the sessions from `from` to `until` that have both labels and outputs.
    pub(crate) fn score(&self, labels_dir: &Path, from: Option<&str>, until: Option<&str>) -> Result<Scores> {
        let outputs = self.out_dir().join("sessions");
        let (labelled, unrun): (Vec<_>, Vec<_>) =
            label_files(labels_dir, from, until)?.into_iter().partition(|(id, _)| outputs.join(id).is_dir());
        if labelled.is_empty() {
            let message = format!("no session labelled in `{}` has records in out/", labels_dir.display());
            return Err(
                Error::usage(message).hinting("run `notarius run` first, and name each label file SESSION.json")
            );
        }
        let mut notices = BTreeSet::new();
        if let Some((id, _)) = unrun.first() {
            notices.insert(format!("labelled sessions left out for want of records: {}, from `{id}`", unrun.len()));
        }

        let judge = self.judge();
        // Records can be scored without their transcripts, by the ids alone.
        let transcripts = self.find_sessions().unwrap_or_default().sessions;
        let mut totals = Measure::ALL.map(|measure| (measure, None::<Total>));
        for (id, path) in &labelled {
            let labels: Labels = read_json(path).map_err(|error| error.hinting(LABELS_HINT))?;
            let units = units_of(&transcripts, id).unwrap_or_else(|| {
                notices.insert(format!("the transcript of `{id}` cannot be read, so distances go by id"));
                Vec::new()
            });
            let (ruler, file) = (Ruler::new(&units), path.display());
            if let Some(problem) = labels.misplaced(&ruler) {
                return Err(Error::usage(format!("{file}, {problem}")).hinting("`notarius read` shows the units' ids"));
            }
            notices.extend(labels.unknown_keys().map(|key| {
                format!("{file}: `{key}` is not scored; the keys are `spells`, `npcs`, `combats` and `coins`")
            }));
            notices.extend(
                (judge.outsiders(&labels))
                    .map(|name| format!("`{name}` is not in the party, so their casts are misses")),
            );

            let lines = units.iter().map(|unit| (unit.id, unit)).collect();
            for (measure, total) in &mut totals {
                if let Some(score) = judge.score(*measure, &self.claims(id, measure.lane())?, &labels, &ruler) {
                    total.get_or_insert_default().add(score, id, &lines);
                }
            }
        }
        let measures = totals.into_iter().filter_map(|(measure, total)| Some((measure, total?))).collect();
        Ok(Scores { measures, sessions: labelled.len(), notices })
    }

    fn judge(&self) -> Judge {
        let party = self.settings.party.iter().map(|member| Member {
            character: member.character.clone(),
            aliases: member.aliases.clone(),
            player: None,
        });
        Judge::new(&party.collect::<Vec<_>>(), Catalog::with_homebrew(self.settings.spells.iter().cloned().collect()))
    }

    /// A lane that was not run has no records.
    fn claims(&self, session: &str, lane: &str) -> Result<Vec<Claim>> {
        let path = self.out_dir().join(session_path(session, lane));
        if !path.exists() {
            return Ok(Vec::new());
        }
        let file: LaneFile = read_json(&path).map_err(|error| error.hinting("`notarius run` restores the file"))?;
        Ok(file.records)
    }
}

impl Total {
    pub fn precision(&self) -> f64 {
        ratio(self.correct as f64, self.found as f64)
    }

    pub fn recall(&self) -> f64 {
        ratio(self.recalled as f64, self.labelled as f64)
    }

    pub fn f1(&self) -> f64 {
        ratio(2.0 * self.precision() * self.recall(), self.precision() + self.recall())
    }

    fn add(&mut self, score: Score, session: &str, lines: &HashMap<UnitId, &Unit>) {
        self.correct = self.correct.saturating_add(score.correct);
        self.found = self.found.saturating_add(score.found);
        self.recalled = self.recalled.saturating_add(score.recalled);
        self.labelled = self.labelled.saturating_add(score.labelled);
        for (all, mut slips) in [(&mut self.misses, score.misses), (&mut self.false_records, score.false_records)] {
            slips.sort_by_key(|slip| slip.unit);
            all.extend(slips.into_iter().map(|Slip { what, unit }| {
                let line = unit.and_then(|unit| lines.get(&unit)).map(|unit| match &unit.speaker {
                    Some(speaker) => format!("{speaker}: {}", unit.text),
                    None => unit.text.clone(),
                });
                Mistake { session: session.to_owned(), what, unit, line }
            }));
        }
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

/// Each file with its session's id, in natural order.
fn label_files(dir: &Path, from: Option<&str>, until: Option<&str>) -> Result<Vec<(String, PathBuf)>> {
    let hint = "give the folder that holds a SESSION.json for each labelled session";
    let paths = listing(dir).map_err(|error| Error::usage(error).hinting(hint))?;
    let files = paths.into_iter().filter_map(|path| {
        let id = path.file_name()?.to_str()?.strip_suffix(".json").filter(|id| !id.is_empty() && !id.starts_with('.'));
        Some((id?.to_owned(), path))
    });
    let mut files: Vec<_> = files.collect();
    if files.is_empty() {
        return Err(Error::usage(format!("there are no label files in `{}`", dir.display())).hinting(hint));
    }
    files.sort_by_cached_key(|(id, _)| natural_key(id));
    let all = format!("the labels run from `{}` to `{}`", files[0].0, files[files.len() - 1].0);
    files.retain(|(id, _)| is_between(id, from, until));
    if files.is_empty() {
        return Err(Error::usage("no labelled session lies between `--from` and `--until`").hinting(all));
    }
    Ok(files)
}

fn units_of(transcripts: &[Session], id: &str) -> Option<Vec<Unit>> {
    Some(transcripts.iter().find(|session| session.id == id)?.load().ok()?.read().ok()?.units)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|error| Error::io(path, error))?;
    let name = path.display().to_string();
    serde_json::from_str(&read::text(Source { name: &name, bytes: &bytes })?)
        .map_err(|error| Error::usage(format!("{name}: {error}")))
}
