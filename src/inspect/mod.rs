//! Looking into a campaign without changing it: what a run would do, where a record came from, and
//! how two runs differ.

mod diagram;
mod diff;
mod edition;
mod matching;
mod plan;
mod provenance;
mod sources;

pub use diagram::{Diagram, Vertex};
pub use diff::{Change, Diff, Difference, Kind};
pub use edition::Finding;
pub use plan::Plan;
pub use provenance::{Exchange, Provenance};
pub use sources::Sources;
