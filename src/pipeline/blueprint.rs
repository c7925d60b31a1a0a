//! Which lanes a campaign has: the seven, and those that its settings declare.

use super::{
    extraction::Rules,
    identity::Identify,
    lane::{AnyLane, MakeRegistry},
    recipe::Chef,
    steps::{LaneSteps, Wiring},
};
use crate::{
    Campaign, Result,
    campaign::{Chunker, LaneSettings},
    error::suggestion,
};
use stages::{
    dnd::{
        combat_turns::CombatTurns,
        declared::{Declared, is_plain_name},
        item_occurrences::ItemOccurrences,
        items::Items,
        lane::Lane,
        npc_interactions::NpcInteractions,
        npcs::Npcs,
        scene_chunker,
        scenes::Scenes,
        spells::Spells,
    },
    prompt::Library,
};

/// A lane that the campaign has, before a model is chosen for it.
pub struct Blueprint {
    pub wiring: Wiring,
    pub rules: Option<Rules>,
    pub identify: Identify,
    pub build: Box<Build>,
}

type Build = dyn Fn(&mut Chef<'_>, &Blueprint, LaneSteps) -> Result<Box<dyn AnyLane>>;

/// The seven lanes and the campaign's own, whose prompts are added to `library`.
pub fn blueprints(campaign: &Campaign, library: &mut Library) -> Result<Vec<Blueprint>> {
    let mut lanes = vec![
        Blueprint::new(Npcs, Some(|briefing| Npcs.builtin(briefing)), None, Some(Npcs::registry)),
        Blueprint::new(Spells, Some(|briefing| Spells.builtin(briefing)), Some("npcs"), None),
        Blueprint::new(CombatTurns, Some(|briefing| CombatTurns.builtin(briefing)), Some("npcs"), None),
        Blueprint::new(NpcInteractions, Some(|briefing| NpcInteractions.builtin(briefing)), Some("npcs"), None),
        Blueprint::new(Items, Some(|briefing| Items.builtin(briefing)), None, Some(Items::registry)),
        Blueprint::new(ItemOccurrences, Some(|briefing| ItemOccurrences.builtin(briefing)), Some("items"), None),
        Blueprint::new(Scenes, Some(|briefing| Scenes.builtin(briefing)), None, None),
    ];
    let built_in: Vec<_> =
        lanes.iter().map(|lane| lane.wiring.lane.clone()).chain([scene_chunker::NAME.to_owned()]).collect();
    for (name, settings) in &campaign.settings.lanes {
        let error = |key: &str, message: String| campaign.settings_file.error_at(&["lanes", name, key], message);
        if built_in.contains(name) {
            if let Some(key) = idle_setting(name, settings) {
                return Err(error(key, format!("`{key}` does not apply to `{name}`")).hinting("remove it"));
            }
        } else if let Some(fields) = &settings.fields {
            if !is_plain_name(name) || ["shared", "declared"].contains(&name.as_str()) {
                return Err(error("fields", format!("`{name}` cannot name a lane"))
                    .hinting("use up to 40 lower-case letters, digits and `_`, and neither `shared` nor `declared`"));
            }
            let lane = Declared::new(name, fields.clone(), settings.identity.clone())
                .map_err(|(key, message)| error(key, message))?;
            add_prompt(library, &lane, settings.task.as_deref()).map_err(|message| error("task", message))?;
            lanes.push(Blueprint::new(lane, None, None, None));
        } else {
            let hint = suggestion(name, built_in.iter().map(String::as_str)).unwrap_or_default();
            return Err(error("task", format!("there is no lane `{name}`"))
                .hinting(format!("{hint} (a lane of your own needs `fields`)")));
        }
    }
    for lane in &mut lanes {
        lane.wiring.chunker =
            campaign.settings.lanes.get(&lane.wiring.lane).and_then(|lane| lane.chunker).unwrap_or(lane.wiring.chunker);
    }
    Ok(lanes)
}

impl Blueprint {
    fn new<L: Lane + Clone>(
        lane: L,
        rules: Option<Rules>,
        grounded_by: Option<&'static str>,
        registry: Option<MakeRegistry<L::Fields>>,
    ) -> Self {
        let wiring = Wiring {
            lane: lane.name().to_owned(),
            chunker: if lane.name() == Scenes.name() { Chunker::Scenes } else { Chunker::Content },
            grounded_by,
            has_registry: registry.is_some(),
            uses_catalog: lane.name() == Spells.name(),
        };
        Self {
            wiring,
            rules,
            identify: Identify::new(lane.clone()),
            build: Box::new(move |chef, blueprint, steps| chef.lane(lane.clone(), blueprint, steps, registry)),
        }
    }
}

/// A setting that would do nothing for this built-in lane, which the user would want to hear.
fn idle_setting(lane: &str, settings: &LaneSettings) -> Option<&'static str> {
    let (is_chunker, is_scenes) = (lane == scene_chunker::NAME, lane == Scenes.name());
    let validate = &settings.validate;
    let idle = [
        ("fields", settings.fields.is_some()),
        ("task", settings.task.is_some()),
        ("identity", settings.identity.is_some()),
        ("chunker", settings.chunker.is_some_and(|chunker| is_chunker || (is_scenes && chunker == Chunker::Content))),
        ("enabled", is_chunker && settings.enabled.is_some()),
        ("validate", is_chunker && validate.unknown_names.or(validate.unrelated_evidence).is_some()),
    ];
    idle.into_iter().find(|(_, is_idle)| *is_idle).map(|(key, _)| key)
}

/// A declared lane's prompt is the `declared` folder, its task and its fields, under any files of its own.
fn add_prompt(library: &mut Library, lane: &Declared, task: Option<&str>) -> Result<(), String> {
    let name = lane.name();
    let task = match (task.filter(|task| !task.trim().is_empty()), library.contains_key(&format!("{name}/task.md"))) {
        (None, false) => return Err(format!("`{name}` needs a `task`, or the file prompts/{name}/task.md")),
        (Some(task), false) if task.contains("{{") => {
            return Err(format!("a `task` cannot hold `{{{{`; slots belong in prompts/{name}/task.md"));
        }
        (task, _) => format!("Task: {}", task.unwrap_or_default()),
    };
    let common =
        library.iter().filter_map(|(path, text)| Some((path.strip_prefix("declared/")?.to_owned(), text.clone())));
    let files: Vec<_> = common
        .chain([("task.md".to_owned(), task.into()), ("fields.md".to_owned(), lane.field_guide().into())])
        .collect();
    for (file, text) in files {
        library.entry(format!("{name}/{file}")).or_insert(text);
    }
    Ok(())
}
