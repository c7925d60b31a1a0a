//! The built-in rules for this lane.

use super::{Scene, SceneKind};
use crate::dnd::reference::Briefing;

pub(super) fn describe(briefing: &Briefing) -> Scene {
    let opening = briefing.excerpt.lines().first().map(|line| line.text.clone()).unwrap_or_default();
    Scene { kind: SceneKind::Narrative, title: opening.chars().take(60).collect(), summary: opening }
}
