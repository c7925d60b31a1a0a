//! Titles for the scenes that have lost theirs.

use crate::share::chronicle::{Entry, Session};
use stages::dnd::{
    link::is_named,
    scenes::{Scene, SceneKind},
};
use std::{cmp::Reverse, collections::BTreeMap};

/// A scene without a title would show where a secret is. It is named after those in it, or joins its neighbour.
pub fn name_untitled_scenes(session: &mut Session) {
    let mut at = 0;
    while let Some(entry) = session.entries.get(at) {
        let Some(scene) = entry.scene().filter(|scene| scene.title.is_empty()) else {
            at += 1;
            continue;
        };
        let title = match (&scene.kind, &best_known(session, entry)[..]) {
            (SceneKind::Recap, _) => Some("Recap".to_owned()),
            (SceneKind::Combat, _) => Some("A fight".to_owned()),
            (_, []) => None,
            (_, names) => Some(format!("With {}", names.join(" and "))),
        };
        let scenes = session.entries.iter().enumerate().filter(|(_, it)| it.scene().is_some());
        let (before, after) = (scenes.clone().rfind(|it| it.0 < at), scenes.clone().find(|it| it.0 > at));
        let neighbour = before.into_iter().chain(after).find(|(_, it)| it.scene_kind() == entry.scene_kind());
        match neighbour.map(|(other, _)| other).filter(|_| title.is_none()) {
            Some(other) => {
                let (joined, comes_first) = (session.entries.remove(at), other > at);
                let other = &mut session.entries[other - usize::from(comes_first)];
                let ends = other.spans.iter().chain(&joined.spans).flat_map(|span| [*span.start(), *span.end()]);
                other.spans = Vec::from_iter(ends.clone().min().zip(ends.max()).map(|(start, end)| start..=end));
                if let Some((scene, joined)) = other.fields.get_mut::<Scene>().zip(joined.scene()) {
                    let mut both = [scene.summary.as_str(), &joined.summary];
                    comes_first.then(|| both.reverse());
                    scene.summary = both.join(" ").trim().to_owned();
                }
                session.sort_entries();
                at = 0;
            }
            None => {
                let scene = session.entries[at].fields.get_mut::<Scene>();
                scene.into_iter().for_each(|it| it.title = title.clone().unwrap_or("The story goes on".to_owned()));
            }
        }
    }
}

/// The one or two people whose records cite most of the scene's lines.
fn best_known<'a>(session: &'a Session, scene: &Entry) -> Vec<&'a str> {
    let mut counts = BTreeMap::<_, usize>::new();
    for person in session.entries.iter().filter(|it| it.lists_person()) {
        let own = session.entries.iter().filter(|it| it.subject.is_some() && it.subject == person.subject);
        let lines = own.flat_map(Entry::cited).filter(|at| scene.spans.iter().any(|span| span.contains(at)));
        counts.extend(person.doer().filter(|name| is_named(name)).map(|name| (name, lines.count())));
    }
    let mut names: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 0).collect();
    names.sort_by_key(|&(_, count)| Reverse(count));
    names.into_iter().take(2).map(|(name, _)| name).collect()
}
