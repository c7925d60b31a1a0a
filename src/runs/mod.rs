//! Running a campaign, and the history of its runs.

mod dry_run;
mod notices;
mod published;
mod readings;
mod reasons;
mod report;
mod repurchase;
mod run;
mod upkeep;

pub use dry_run::{Listener, Open, dry_run, walk_dry};
pub use published::PublishedRun;
pub use reasons::policy_changes;
pub use report::{FailedWork, LaneTotal, Rerun, RunReport, SessionRow, StageRow, Status};
pub use repurchase::{Repurchase, RepurchaseReason};
pub use run::{Event, Progress, RunOptions};
pub use upkeep::{Collected, collect_garbage};

use crate::{
    Campaign, Error, Result,
    pipeline::{Job, Selection},
    publish::{Policy, SessionFile, session_path},
};
use serde::de::DeserializeOwned;
use stages::dnd::lane::LaneRecord;
use std::fs;
use store::{History, Store};

impl Campaign {
    /// One session's records of the built-in lane whose type is `F`, as the last run published them.
    ///
    /// The type chooses the lane, so there is no asking one lane for another's records:
    ///
    /// ```compile_fail
    /// # let campaign = notarius::Campaign::open(".").unwrap();
    /// campaign.records::<notarius::records::SpellCast>("s01", "npcs");
    /// ```
    pub fn records<F: LaneRecord>(&self, session: &str) -> Result<SessionFile<F>> {
        self.read_lane(session, F::LANE)
    }

    /// One session's records of a lane that the settings declare. `F` is a type of yours for its fields.
    pub fn declared_records<F: DeserializeOwned>(&self, session: &str, lane: &str) -> Result<SessionFile<F>> {
        let lanes = self.lanes()?;
        let mut declared = lanes.iter().filter(|lane| lane.is_declared).map(|lane| lane.name.as_str());
        match declared.clone().any(|name| name == lane) {
            true => self.read_lane(session, lane),
            false => Err(Error::unknown("declared lane", lane, &mut declared)),
        }
    }

    fn read_lane<F: DeserializeOwned>(&self, session: &str, lane: &str) -> Result<SessionFile<F>> {
        let path = self.out_dir().join(session_path(session, lane));
        let bytes = fs::read(&path).map_err(|error| Error::io(&path, error).hinting("run the campaign first"))?;
        serde_json::from_slice(&bytes).map_err(|error| Error::failed(format!("{}: {error}", path.display())))
    }

    /// The ids of the sessions, in order.
    pub fn sessions(&self) -> Result<Vec<String>> {
        Ok(self.find_sessions()?.sessions.into_iter().map(|session| session.id).collect())
    }

    /// Every fingerprint that the lanes' keys rest on.
    pub fn policies(&self) -> Result<Vec<Policy>> {
        Ok(Job::outline(self, &Selection::default())?.policies.to_vec())
    }

    /// Bumps a policy such as `spells.mapping` in `notarius.toml`, so that the next run redoes its
    /// stage. Returns how often it has now been bumped.
    pub fn bump(&mut self, name: &str) -> Result<i64> {
        let policies = self.policies()?;
        let mut bumpable: Vec<_> =
            policies.iter().filter(|policy| policy.bump.is_some()).map(|policy| policy.name.as_str()).collect();
        bumpable.dedup();
        match name.split_once('.').filter(|_| bumpable.contains(&name)) {
            Some((lane, policy)) => self.add_bump(lane, policy),
            None => Err(Error::unknown("policy to bump called", name, bumpable)),
        }
    }

    /// The numbers of the runs so far, oldest first.
    pub(crate) fn run_numbers(&self) -> Result<Vec<u64>> {
        Ok(History::at(self.store_dir()).numbers()?)
    }

    pub(crate) fn next_run_number(&self) -> Result<u64> {
        Ok(self.run_numbers()?.last().map_or(1, |last| last + 1))
    }

    /// The readable reports of the runs before `run`, the latest first. Each is read when it is reached.
    pub(crate) fn reports_before(&self, run: u64) -> impl Iterator<Item = RunReport> {
        let numbers = self.run_numbers().unwrap_or_default().into_iter().rev();
        numbers.filter(move |&number| number < run).filter_map(|number| self.report(Some(number)).ok())
    }

    /// The report of a past or present run; by default the last.
    pub fn report(&self, run: Option<u64>) -> Result<RunReport> {
        let numbers = self.run_numbers()?;
        let last = *numbers
            .last()
            .ok_or_else(|| Error::usage("this campaign has not been run yet").hinting("run `notarius run` first"))?;
        let run = run.unwrap_or(last);
        if !numbers.contains(&run) {
            return Err(Error::usage(format!("there is no run {run}")).hinting(format!("the last run is {last}")));
        }
        let mut report: RunReport =
            serde_json::from_slice(&History::at(self.store_dir()).read(run)?).map_err(|error| {
                Error::failed(format!("the record of run {run} is damaged: {error}")).hinting("choose another run")
            })?;
        if report.status == Status::Running && (run != last || Store::holder(&self.store_dir()).is_none()) {
            report.status = Status::Killed;
        }
        Ok(report)
    }
}
