//! Taking in results: in any order, of any wave, and whatever has happened to the campaign since.

use super::{Batches, Remaining};
use crate::{
    Error, Result,
    engine::Bill,
    model::{BatchResult, Imported, Spend},
    pipeline::bill,
};
use serde::Serialize;
use serde_json::Value;
use std::{
    collections::{BTreeMap, HashSet},
    fs, mem,
    path::{Path, PathBuf},
};

#[derive(Debug, Serialize)]
pub struct ImportReport {
    #[serde(flatten)]
    pub lines: Lines,
    pub spent: Bill,
    pub remaining: Remaining,
}

/// What came of the lines.
#[derive(Debug, Default, Serialize)]
pub struct Lines {
    /// Replies that were new.
    pub stored: usize,
    /// Those of them that answer no open question.
    pub unasked: usize,
    pub repeated: usize,
    /// Results of requests that Notarius did not write.
    pub foreign: usize,
    /// Results for several lanes at once that only the copy of the campaign which exported them can take apart.
    pub unknown: usize,
    /// How often the service gave each reason in place of a reply.
    pub failed: BTreeMap<String, usize>,
    /// The place and fault of each line that is no result.
    pub unreadable: Vec<String>,
}

impl Batches<'_> {
    pub fn import(&self, paths: &[PathBuf]) -> Result<ImportReport> {
        let (mut lines, mut results, mut spent) = (Lines::default(), Vec::new(), Spend::default());
        for path in paths {
            results.extend(lines.read(path)?);
        }
        results.sort_by_key(BatchResult::attempt);

        // A result may be of an export with `--retry-failed`.
        let models = self.models(true);
        // One wave's answers open the next one's questions, whose results may be here too.
        while !results.is_empty() {
            let answered: HashSet<_> = results.iter().map(BatchResult::key).collect();
            let (open, _) = self.survey(&models, move |key, _| answered.contains(&key))?;
            let mut now: Vec<_> = results.extract_if(.., |result| open.contains_key(&result.key())).collect();
            if now.is_empty() {
                now.append(&mut results);
            }
            for result in now {
                let is_asked = open.contains_key(&result.key());
                match models.import_result(result, &open, &self.job.profiles)? {
                    Imported::Stored(spend) => {
                        spent += spend;
                        lines.stored += 1;
                        lines.unasked += usize::from(!is_asked);
                    }
                    Imported::Unknown => lines.unknown += 1,
                    Imported::Repeated => lines.repeated += 1,
                    Imported::Failed(reason) => *lines.failed.entry(reason).or_default() += 1,
                }
            }
            self.store.journal().sync()?;
        }
        Ok(ImportReport { lines, spent: bill(spent), remaining: self.survey(&self.models(false), |_, _| false)?.1 })
    }
}

impl Lines {
    /// The file's results. A bad line is noted, and only a file without any result is refused.
    fn read(&mut self, path: &Path) -> Result<Vec<BatchResult>> {
        let bytes = fs::read(path).map_err(|error| {
            Error::usage(format!("cannot read `{}`: {error}", path.display())).hinting("name a file of results")
        })?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        // Results may stand in an array, and joining files leaves each one's byte order mark between them.
        let is_filler = |letter: char| letter.is_whitespace() || "[,]\u{feff}".contains(letter);
        let (mut results, mut faults) = (Vec::new(), Vec::new());
        let (mut rest, mut counted, mut number) = (text.trim_start_matches(is_filler), 0, 1);
        while !rest.is_empty() {
            let (value, length) = first_value(rest);
            let is_mangled = is_malformed && value.is_ok() && rest[..length].contains('\u{fffd}');
            match if is_mangled { Err("it is not in UTF-8") } else { value.and_then(|line| BatchResult::read(&line)) } {
                Ok(result) => results.push(result),
                Err(fault) => {
                    let start = text.len() - rest.len();
                    number += text[mem::replace(&mut counted, start)..start].matches('\n').count();
                    faults.push(format!("{}:{number}: this is no batch result: {fault}", path.display()));
                }
            }
            rest = rest[length..].trim_start_matches(is_filler);
        }
        if let Some(fault) = faults.first().filter(|_| results.is_empty()) {
            return Err(Error::usage(fault).hinting("give the file that the service returned, as it came"));
        }
        self.unreadable.extend(faults);
        self.foreign += results.iter().filter(|result| result.is_none()).count();
        Ok(results.into_iter().flatten().collect())
    }
}

/// The JSON value that `text` starts with, and its length. If there is none, the length is that of the line.
fn first_value(text: &str) -> (Result<Value, &'static str>, usize) {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(Ok(value)) => (Ok(value), values.byte_offset()),
        _ => (Err("it is cut short, or is not JSON"), text.find('\n').unwrap_or(text.len())),
    }
}
