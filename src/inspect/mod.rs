//! Looking into a campaign without changing it: what a run would do, where a record came from, and
//! how two runs differ.

mod diagram;
mod diff;
mod finding;
mod matching;
mod plan;
mod provenance;
mod sources;

pub use diagram::{Diagram, Vertex};
pub use diff::{Change, ChangeKind, Diff, Difference};
pub use finding::{Finding, Rejection};
pub use plan::{Calls, Plan};
pub use provenance::{Exchange, Provenance};
pub use sources::Sources;
