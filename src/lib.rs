//! Notarius turns the transcripts of a D&D campaign into records that cite their evidence, and
//! never does the same work twice.
//!
//! Open a [`Campaign`], [run](Campaign::run) it, and read its typed [`records`]:
//!
//! ```no_run
//! use notarius::{Campaign, RunOptions, records::SpellCast};
//!
//! let campaign = Campaign::open("examples/lantern-coast")?;
//! let report = campaign.run(&RunOptions::default())?;
//! println!("{} model calls", report.model_calls);
//! for cast in campaign.records::<SpellCast>("s01")?.records {
//!     println!("{} casts {}", cast.fields.caster, cast.fields.spell);
//! }
//! # Ok::<(), notarius::Error>(())
//! ```
//!
//! The [`engine`] underneath knows nothing of D&D, and runs any pipeline of your own.

#![warn(missing_docs)]

mod batch;
mod campaign;
#[doc(hidden)]
pub mod cli;
pub mod engine;
mod error;
mod fix;
mod init;
mod inspect;
mod model;
mod names;
mod numbers;
mod pipeline;
mod publish;
mod runs;
mod score;
mod serve;
mod share;

pub use campaign::{Campaign, Standing};
pub use error::{Error, Result};
pub use fix::{Changes, Fix, Fixed, RecordChanges, Within};
pub use inspect::{Calls, Change, ChangeKind, Diff, Difference, Finding, Plan, Rejection};
pub use model::Spending;
pub use pipeline::Selection;
pub use publish::Policy;
pub use runs::{
    Event, FailedWork, LaneTotal, Progress, Repurchase, RepurchaseReason, Rerun, RunOptions, RunReport, SessionRow,
    StageRow, Status,
};

/// Misheard names: the types of [`Campaign::proposed_spellings`].
pub mod spellings {
    pub use stages::dnd::spellings::{Example, Heard, Proposal, Source, Spelling};
}

/// The types of the files in `out/sessions/`, and of `out/campaign/threads.json`.
pub mod records {
    pub use crate::publish::{SessionFile, ThreadsFile};
    pub use stages::{
        dnd::{
            lane::{Gap, LaneRecord, Record, Rejected, Warning},
            records::*,
            threads::link::{Step, Thread, ThreadState},
        },
        evidence::SourceRef,
    };
}
