//! Stops a run that could pass by a session's own `model` or `ignore`, because its file was renamed or copied or its
//! id was mistyped.

use super::{Campaign, Session, natural_key, settings::SessionSettings};
use crate::{Error, Result, engine};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stages::{
    names::key,
    read::{choose::Runs, names::Title},
};
use std::{collections::BTreeMap, fs};

/// In the store's folder. Without it, a table that matches no session is doubted more.
const FILE: &str = "private-sessions.json";
const FORMAT: u32 = 1;

/// What has been said under the id of each such table, so that it is known again under any name.
#[derive(Default, Serialize, Deserialize)]
pub struct PrivateTalk {
    format: u32,
    by_table: BTreeMap<String, Vec<Runs>>,
    #[serde(skip)]
    has_changed: bool,
}

/// A session as a run is about to treat it.
pub struct Treated<'a> {
    pub session: &'a Session,
    pub is_selected: bool,
    /// It goes to a model that the settings choose, rather than to `builtin` or to that of `--model`.
    pub goes_to_a_model: bool,
}

/// A table may be written this many sessions ahead even if its id is one slip away from another.
const NEXT_SESSIONS: u64 = 3;
const NEXT_DAYS: i32 = 60;
const MOST_NAMED: usize = 8;

impl Campaign {
    /// Refuses if a table could mean a session that it does not apply to. It changes nothing.
    pub(crate) fn check_private_sessions(&self, sessions: &[Treated]) -> Result<PrivateTalk> {
        let tables = self.settings.sessions.iter().filter(|(_, table)| table.model.is_some() || table.ignores());
        let tables: BTreeMap<_, _> = tables.collect();
        let mut talk = self.private_talk();
        talk.has_changed = talk.by_table.keys().any(|id| !tables.contains_key(id));
        talk.by_table.retain(|id, _| tables.contains_key(id));

        let missed = |it: &Treated, table: &SessionSettings| {
            let own = self.settings.sessions.get(&it.session.id);
            let model = it.goes_to_a_model && table.model.is_some() && own.is_none_or(|own| own.model.is_none());
            let ignore = table.ignores() && own.is_none_or(|own| own.ignore.is_none());
            [(model, "model"), (ignore, "ignore")]
                .into_iter()
                .find_map(|(is, key)| (is && it.is_selected).then_some(key))
        };
        let runs_of = |session: &Session| Some(Runs::of(&session.load().ok()?.read().ok()?.units));
        for session in sessions.iter().map(|it| it.session).filter(|it| tables.contains_key(&it.id)) {
            runs_of(session).into_iter().for_each(|runs| talk.learn(&session.id, runs));
        }

        let ids: Vec<_> = sessions.iter().map(|it| it.session.id.as_str()).collect();
        let doubt = |(at, it): (usize, &Treated)| {
            let runs = std::cell::LazyCell::new(|| runs_of(it.session).unwrap_or_default());
            let doubts = tables.iter().filter_map(|(&id, table)| {
                let (key, known) = (missed(it, table)?, talk.by_table.get(id));
                let doubt = match known {
                    Some(known) if known.iter().any(|known| known.overlaps(&runs)) => Doubt::SameTalk,
                    _ if ids.contains(&id.as_str()) => return None,
                    _ if is_like(id, it.session) => Doubt::LikeId,
                    None if !may_follow(id, &it.session.id, &ids) => Doubt::Unknown,
                    _ => return None,
                };
                Some((doubt, strsim::osa_distance(id, &it.session.id), at, id, key))
            });
            doubts.min()
        };
        match engine::in_parallel(|| sessions.par_iter().enumerate().filter_map(doubt).min()) {
            Some((doubt, _, at, id, key)) => Err(self.refusal(doubt, id, key, ids[at], &ids)),
            None => Ok(talk),
        }
    }

    /// Only a run calls this, since only a run makes the store's folder.
    pub(crate) fn keep_private_talk(&self, talk: &PrivateTalk) -> Result<()> {
        if !talk.has_changed {
            return Ok(());
        }
        let bytes = serde_json::to_vec(talk).map_err(Error::failed)?;
        let path = self.store_dir().join(FILE);
        store::replace_file(&path, bytes).map_err(|error| Error::io(&path, error))
    }

    fn private_talk(&self) -> PrivateTalk {
        let kept = fs::read(self.store_dir().join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        kept.filter(|kept: &PrivateTalk| kept.format == FORMAT)
            .unwrap_or(PrivateTalk { format: FORMAT, ..PrivateTalk::default() })
    }

    fn refusal(&self, doubt: Doubt, table: &str, key: &str, session: &str, ids: &[&str]) -> Error {
        let (harm, own) = match key {
            "model" => ("would go to the campaign's model", "`model`"),
            _ => ("would keep the lines that this table ignores", "`ignore`, which may be `[]`"),
        };
        let header = format!("[sessions.{}]", toml_edit::Key::new(session));
        let (why, remedy) = match doubt {
            Doubt::SameTalk => (
                format!("the session `{session}` holds the same talk as `{table}`, and {harm}"),
                format!(
                    "rename this table to `{header}` if the file was renamed; or else remove the copy, or add that table with its own {own}"
                ),
            ),
            Doubt::LikeId => (
                format!("no session has the id `{table}`; it may mean `{session}`, which {harm}"),
                format!(
                    "rename this table to `{header}`; if that is another session, add that table with its own {own}"
                ),
            ),
            Doubt::Unknown => (
                format!("no session has the id `{table}`, so the one that it means {harm}"),
                format!(
                    "give the table that session's id, or remove it if there is no such session; the latest are `{}`",
                    ids[ids.len().saturating_sub(MOST_NAMED)..].join("`, `")
                ),
            ),
        };
        self.settings_file.error_at(&["sessions", table], why).hinting(format!("nothing was sent; {remedy}"))
    }
}

/// Why a table could mean a session, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    SameTalk,
    LikeId,
    Unknown,
}

impl PrivateTalk {
    /// An edition of what is known takes its place. Other talk is added, since the earlier may have been renamed.
    fn learn(&mut self, table: &str, runs: Runs) {
        let known = self.by_table.entry(table.to_owned()).or_default();
        if !known.contains(&runs) {
            known.retain(|earlier| !earlier.is_mostly_in(&runs));
            known.push(runs);
            self.has_changed = true;
        }
    }
}

/// Whether `id` is one that the session's files have, or has its number or its evening.
fn is_like(id: &str, session: &Session) -> bool {
    let title = Title::of(id);
    let own = Title::of(&session.id);
    let is_same_evening = title.date.zip(own.date).is_some_and(|(a, b)| (a - b).get_days().abs() <= 1);
    let is_same = |other: &String| key(other) == key(id) || natural_key(other) == natural_key(id);
    session.other_ids.iter().chain([&session.id]).any(is_same)
        || is_same_evening
        || (title.number.is_some() && title.number == own.number)
}

/// Whether `id` reads as that of a session which is still to be played, after `session` and all the other `ids`.
fn may_follow(id: &str, session: &str, ids: &[&str]) -> bool {
    let start = |id: &str| id.split(|c: char| c.is_ascii_digit()).next().map(str::to_lowercase);
    let digits = |id: &str| {
        let mut digits: Vec<_> = id.chars().filter(char::is_ascii_digit).collect();
        digits.sort_unstable();
        digits
    };
    let title = Title::of(id);
    let earlier = ids.iter().filter(|other| start(other) == start(id)).map(|other| Title::of(other));
    let number = |title: &Title| title.number.as_ref()?.parse::<u64>().ok();
    let is_later = match (number(&title), title.date) {
        (Some(own), _) => earlier.filter_map(|it| number(&it)).max().is_some_and(|last| {
            let is_slip = digits(id) == digits(session) || strsim::osa_distance(id, session) <= 1;
            own > last && (own - last <= NEXT_SESSIONS || !is_slip)
        }),
        (None, Some(own)) => earlier
            .filter_map(|it| it.date)
            .max()
            .is_some_and(|last| (1..=NEXT_DAYS).contains(&(own - last).get_days())),
        (None, None) => false,
    };
    let own = Title::of(session);
    is_later && start(session) == start(id) && (own.number.is_some() || own.date.is_some())
}
