//! Which lanes a campaign has: the built-in ones, and those that its settings declare.

use super::{Campaign, Chunker, LaneSettings};
use crate::{Result, error::suggestion};
use stages::dnd::{
    self,
    declared::{self, is_plain_name},
    lane::{Lane, Role},
    scene_chunker,
};
use std::sync::Arc;

/// The folders of `prompts/` that belong to no lane.
const RESERVED: [&str; 2] = ["shared", "declared"];

impl Campaign {
    /// Whether or not they are switched on. Each comes after the lanes that it needs.
    pub(crate) fn lanes(&self) -> Result<Vec<Arc<Lane>>> {
        let mut lanes = dnd::lanes().to_vec();
        for (name, settings) in &self.settings.lanes {
            let error = |key: &str, message: String| self.settings_file.error_at(&["lanes", name, key], message);
            // One of the story's lanes gives way to a user's own of that name. Others need the first seven.
            let gives_way = |lane: &Lane| lane.name == *name && lane.builtin.is_none() && settings.fields.is_some();
            lanes.retain(|lane| !gives_way(lane));
            let built_in = dnd::lanes().iter().find(|lane| lane.name == *name && !gives_way(lane));
            if built_in.is_some() || name == scene_chunker::NAME {
                if let Some(key) = idle_setting(built_in.map(|lane| &**lane), settings) {
                    return Err(error(key, format!("`{key}` does not apply to `{name}`")).hinting("remove it"));
                }
            } else if let Some(fields) = &settings.fields {
                if !is_plain_name(name) || RESERVED.contains(&name.as_str()) {
                    return Err(error("fields", format!("`{name}` cannot name a lane")).hinting(
                        "use up to 40 lower-case letters, digits and `_`, and neither `shared` nor `declared`",
                    ));
                }
                let lane = declared::lane(name, fields, settings.identity.clone());
                lanes.push(lane.map_err(|(key, message)| error(key, message))?.into());
            } else {
                let known = dnd::lanes().iter().map(|lane| lane.name.as_str()).chain([scene_chunker::NAME]);
                let hint = suggestion(name, known).unwrap_or_default();
                return Err(error("task", format!("there is no lane `{name}`"))
                    .hinting(format!("{hint} (a lane of your own needs `fields`)")));
            }
        }
        Ok(lanes)
    }

    /// The lanes that are switched on. It is an error if one of them needs one that is off.
    pub(crate) fn enabled_lanes(&self) -> Result<Vec<Arc<Lane>>> {
        let is_enabled = |lane: &str| self.settings.lanes.get(lane).and_then(|lane| lane.enabled).unwrap_or(true);
        let mut lanes = self.lanes()?;
        lanes.retain(|lane| is_enabled(&lane.name));
        for lane in &lanes {
            if let Some(needed) = lane.grounded_by().filter(|needed| !is_enabled(needed)) {
                let message = format!("`{}` needs `{needed}`", lane.name);
                return Err(self
                    .settings_file
                    .error_at(&["lanes", needed, "enabled"], message)
                    .hinting(format!("switch `{}` off too, or `{needed}` on", lane.name)));
            }
        }
        Ok(lanes)
    }
}

/// A setting that would do nothing for this built-in lane, or with none for the scene chunker.
fn idle_setting(lane: Option<&Lane>, settings: &LaneSettings) -> Option<&'static str> {
    let (is_chunker, is_scenes) = (lane.is_none(), lane.is_some_and(|lane| matches!(lane.role, Role::Scenes)));
    let is_recap = lane.is_some_and(|lane| !lane.written_from().is_empty());
    let validate = &settings.validate;
    let idle = [
        ("fields", settings.fields.is_some()),
        ("task", settings.task.is_some()),
        ("identity", settings.identity.is_some()),
        (
            "chunker",
            settings
                .chunker
                .is_some_and(|chunker| is_chunker || is_recap || (is_scenes && chunker == Chunker::Content)),
        ),
        ("enabled", is_chunker && settings.enabled.is_some()),
        ("validate", is_chunker && validate.unknown_names.or(validate.unrelated_evidence).is_some()),
    ];
    idle.into_iter().find(|(_, is_idle)| *is_idle).map(|(key, _)| key)
}
