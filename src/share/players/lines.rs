//! Which lines are left out, and why.

use super::{
    copies::add_copies,
    cut::Cut,
    names::{HiddenNames, Whence},
    speech::Speech,
};
use crate::{
    Error, Result,
    campaign::{Corrections, Entry as Correction},
    runs::PublishedRun,
    share::chronicle::{Chronicle, Entry, Session},
};
use foldhash::HashMap;
use rayon::prelude::*;
use stages::dnd::{
    corrections::{Held, Printed},
    scenes::SceneKind,
};

/// For each session and line.
pub fn cuts(
    chronicle: &Chronicle,
    run: &PublishedRun,
    corrections: &Corrections,
    names: &HiddenNames,
    speech: &Speech,
) -> Result<Vec<Vec<Cut>>> {
    let sessions = chronicle.sessions.par_iter().enumerate();
    let mut cuts: Vec<_> = sessions.map(|(number, session)| cited_by_hidden(session, number, names)).collect();
    if chronicle.has_hidden() || corrections.entries.iter().any(|entry| entry.hide.is_some()) {
        add_held(&mut cuts, chronicle, run, corrections)?;
        add_copies(&mut cuts, speech);
    }
    cuts.par_iter_mut().zip(&chronicle.sessions).enumerate().for_each(|(number, (cuts, session))| {
        add_naming(cuts, session, number, names, speech);
        add_table_talk(cuts, session);
    });
    Ok(cuts)
}

/// Why the lines of `entry` are secret, if they are. A scene or a recap tells of much, and takes no lines with a name.
pub fn secrecy(entry: &Entry, session: usize, names: &HiddenNames) -> Cut {
    let is_about_hidden =
        || !entry.is_listing() && entry.texts(|holds| holds.is_name()).any(|name| names.is_hidden(name, session));
    match entry.hidden {
        _ if entry.is_recap() => Cut::Kept,
        true if entry.is_listing() || is_about_hidden() => Cut::Subject,
        true => Cut::Happening,
        false if !entry.is_rejected && is_about_hidden() => Cut::Subject,
        false => Cut::Kept,
    }
}

fn cited_by_hidden(session: &Session, number: usize, names: &HiddenNames) -> Vec<Cut> {
    let mut cuts = vec![Cut::Kept; session.lines.len()];
    for entry in session.all_entries() {
        let cut = secrecy(entry, number, names);
        entry.cited().take_while(|_| cut != Cut::Kept).for_each(|at| cuts[at].raise(cut));
    }
    cuts
}

/// Adds the lines that each hide covered when it was made, and every copy of a secret line.
fn add_held(cuts: &mut [Vec<Cut>], chronicle: &Chronicle, run: &PublishedRun, corrections: &Corrections) -> Result<()> {
    let hides = corrections.entries.iter().zip(1..).filter(|(entry, _)| entry.hide.is_some());
    let cut_of = |hide: &Correction| match chronicle.lanes.iter().find(|lane| Some(&lane.name) == hide.lane.as_ref()) {
        Some(lane) if !lane.written_from().is_empty() => Cut::Kept,
        Some(lane) if lane.subjects().is_some() => Cut::Subject,
        _ => Cut::Happening,
    };
    let transcripts = chronicle.sessions.par_iter().zip(cuts.par_iter_mut()).map(|(session, cuts)| {
        let document = run.document_as_heard(&session.id)?.unwrap_or_default();
        // A hide that was made without `lines` still has the ends of what its record cited.
        let unheld =
            hides.clone().filter(|(hide, _)| hide.lines.is_none() && hide.session.as_ref() == Some(&session.id));
        for (hide, _) in unheld {
            let spans = hide.anchor.iter().flat_map(|anchor| anchor.spans_in(&document.units));
            spans.flatten().for_each(|at| cuts[at].raise(cut_of(hide)));
        }
        Ok(Printed::of(&document.units))
    });
    let transcripts: Vec<_> = transcripts.collect::<Result<_>>()?;

    let now = [Cut::Subject, Cut::Happening].map(|cut| {
        let mut held = Held::default();
        for (transcript, cuts) in transcripts.iter().zip(&*cuts) {
            held.hold(transcript, (0..cuts.len()).filter(|&at| cuts[at] == cut));
        }
        (held, cut)
    });
    let then = hides.filter_map(|(hide, number)| Some((hide.lines.as_ref()?, cut_of(hide), number)));
    let all: Vec<_> = now.iter().map(|(held, cut)| (held, *cut, 0)).chain(then).collect();
    let found: Vec<_> = all.into_par_iter().map(|(held, cut, number)| (held.find(&transcripts), cut, number)).collect();
    for (found, cut, _) in &found {
        found.lines.iter().for_each(|&(session, at)| cuts[session][at].raise(*cut));
    }

    let holds = |number| found.iter().any(|(found, _, of)| *of == number && found.are_most);
    let Some(fix) = chronicle.unapplied.iter().find(|fix| fix.action == "hide" && !holds(fix.number)) else {
        return Ok(());
    };
    Err(Error::usage(format!(
        "cannot tell what to keep from players: fix {} is not in force: {}\n{}",
        fix.number,
        fix.correction,
        fix.problem.as_deref().unwrap_or_default()
    ))
    .hinting(format!(
        "run `notarius run`; if it stays so, hide the record anew, then `notarius fix undo {}`",
        fix.number
    )))
}

fn add_naming(cuts: &mut [Cut], session: &Session, number: usize, names: &HiddenNames, speech: &Speech) {
    if names.is_empty() {
        return;
    }
    let may_name = |at: usize| speech.ids(number, at..at + 1).any(|word| names.may_start_with(word));
    let mut speakers = HashMap::default();
    let is_named = |at: usize| {
        let line = session.lines.at(at);
        let is_hidden = |speaker| names.is_hidden(speaker, number) || names.are_in(speaker, Whence::Session(number));
        line.speaker.is_some_and(|speaker| *speakers.entry(speaker).or_insert_with(|| is_hidden(speaker)))
            || (may_name(at) && names.are_in(line.text, Whence::Line(number, at)))
    };
    let named: Vec<_> = (0..cuts.len()).map(is_named).collect();
    for (at, line) in session.lines.iter().enumerate() {
        // A caption may end in the middle of a name.
        let is_cut_short = !named[at]
            && named.get(at + 1) == Some(&false)
            && line.text.ends_with(char::is_alphanumeric)
            && may_name(at);
        let next = is_cut_short.then(|| session.lines.at(at + 1)).filter(|next| next.speaker == line.speaker);
        let is_across =
            next.is_some_and(|next| names.are_in(&format!("{} {}", line.text, next.text), Whence::Line(number, at)));
        let count = if is_across { 2 } else { usize::from(named[at]) };
        cuts[at..at + count].iter_mut().for_each(|cut| cut.raise(Cut::Naming));
    }
}

/// Whoever rejects a scene of table talk wants less of it, and not its lines back.
fn add_table_talk(cuts: &mut [Cut], session: &Session) {
    let talk = session.all_entries().filter(|entry| entry.scene().is_some_and(|scene| scene.kind == SceneKind::Meta));
    talk.flat_map(Entry::cited).for_each(|at| cuts[at].raise(Cut::TableTalk));
}
