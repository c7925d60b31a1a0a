//! Noting the lines that a hide covers, so that they stay hidden whatever a later run makes of them.

use super::subjects::Subjects;
use crate::{
    Error, Result,
    campaign::{Corrections, Entry},
    runs::PublishedRun,
};
use stages::{
    dnd::corrections::{Held, Printed},
    evidence::Positions,
    names::bare_key,
};
use std::collections::{BTreeMap, HashSet};

/// The lines of the record that `entry` hides, and for a subject those of its records and events too.
pub fn lines_covered(entry: &Entry, run: &PublishedRun, subjects: &Subjects) -> Result<Option<Held>> {
    let target = entry.target();
    let mut ids = BTreeMap::<&str, HashSet<&str>>::new();
    ids.extend(entry.session.as_deref().zip(target.as_deref()).map(|(session, id)| (session, [id].into())));
    let name = bare_key(entry.everywhere.iter().flatten().next().map_or(entry.head().1, String::as_str));
    let meant = subjects.all().filter(|it| entry.lane.as_ref() == Some(&it.lane.name)).filter(|it| match &target {
        Some(id) => it.subject.holds(id),
        None => bare_key(&it.subject.name) == name,
    });
    let is_covered =
        |session: &String| entry.everywhere.is_some() || entry.session.as_ref().is_none_or(|it| it == session);
    for appearance in meant.flat_map(|it| &it.subject.appearances).filter(|it| is_covered(&it.session)) {
        let own = appearance.records.iter().chain(appearance.events.iter().map(|event| &event.id));
        ids.entry(&appearance.session).or_default().extend(own.map(String::as_str));
    }

    let mut held = Held::default();
    for (session, ids) in ids {
        let Some(document) = run.document_as_heard(session)? else { continue };
        let (positions, mut lines) = (Positions::of_units(session, &document.units), Vec::new());
        // A recap's sentence cites whole scenes, which hiding it does not hide.
        for lane in run.lanes().iter().filter(|lane| lane.written_from().is_empty()) {
            let records = run.records(session, &lane.name)?.unzip().1.unwrap_or_default();
            let hidden = records.all().filter(|record| ids.contains(&*record.id));
            lines.extend(hidden.flat_map(|record| positions.spans(&record.source_refs)).flatten());
        }
        held.hold(&Printed::of(&document.units), lines);
    }
    Ok(Some(held).filter(|held| !held.is_empty()))
}

/// The places of all the hides of a record, or of the subject that has this name or id.
pub fn hides_of(given: &str, corrections: &Corrections, subjects: &Subjects) -> Result<Vec<usize>> {
    let meant = subjects.fitting(given, &super::Within::ItsOwn, None);
    let is_it = |object: &str| {
        // The subject may have been renamed or respelt since it was hidden.
        let now = subjects.fitting(&corrections.respeller().name(object), &super::Within::ItsOwn, None);
        bare_key(object) == bare_key(given)
            || meant.iter().any(|it| it.subject.holds(object) || now.iter().any(|now| now.subject.id == it.subject.id))
    };
    let entries = corrections.entries.iter().enumerate();
    let hides = entries.filter(|(_, entry)| entry.hide.is_some() && entry.objects().any(is_it));
    Some(Vec::from_iter(hides.map(|(at, _)| at))).filter(|places| !places.is_empty()).ok_or_else(|| {
        Error::usage(format!("no correction hides `{given}`")).hinting(
            "`notarius fix list` shows the hides; if it only sounds like a hidden name, \
             `notarius names dismiss NAME HEARD` parts the two",
        )
    })
}
