//! Which of a session's records players get, and what stays of their texts.

use super::{
    Secrets,
    cut::Cut,
    lines::secrecy,
    names::Whence,
    prose::{Proof, Sources, sentences_of, stems},
    quotes::Quotes,
    speech::Speech,
    titles::name_untitled_scenes,
    words::words,
};
use crate::share::chronicle::{Entry, Session};
use foldhash::HashSet;
use stages::{
    chunk::WordId,
    dnd::{
        lane::{Holds, Role, Words},
        link::is_named,
        scenes::Scene,
    },
    names::{Folded, without_article},
};
use std::ops::RangeInclusive;

/// One session, while it still has all its lines.
pub struct Cutting<'a> {
    pub number: usize,
    pub cuts: &'a [Cut],
    pub secrets: &'a Secrets,
    pub speech: &'a Speech,
    /// The invented or rare words that only lines which are left out have.
    pub rare_words: &'a HashSet<WordId>,
    pub keeps_transcript: bool,
}

/// Within their own session, so few words in a row are a quotation.
const QUOTED_WORDS: RangeInclusive<usize> = 4..=5;

impl Cutting<'_> {
    /// Afterwards the session has only what may be shown, and its lines are numbered without gaps.
    pub fn cut(&self, session: &mut Session) {
        let lines = |kept: bool| (0..self.cuts.len()).filter(move |&at| (self.cuts[at] == Cut::Kept) == kept);
        let mut quotes = Quotes::of(lines(false).map(|at| session.lines.at(at).text), QUOTED_WORDS);
        quotes.forget(self.speech.quoted(self.number, lines(true), &quotes));

        let mut entries = std::mem::take(&mut session.entries);
        let judge = Judge { cutting: self, session, quotes };
        let hidden_sentences = entries.iter().filter(|entry| entry.hidden && entry.is_recap());
        let retold: Vec<_> = hidden_sentences.flat_map(Entry::notes).map(str::to_owned).collect();
        let (mut whole, title) =
            (HashSet::default(), session.title.as_deref().filter(|it| judge.fits_session(it, &entries)));
        let title = title.map(str::to_owned);
        entries.retain_mut(|entry| {
            let before = entry.fields.clone();
            let stays = entry.is_recap() || judge.revise(entry, retold.contains(&entry.id));
            whole.extend((stays && entry.fields == before).then(|| entry.id.clone()));
            stays
        });
        entries.retain_mut(|it| !it.is_recap() || (it.notes().all(|id| whole.contains(id)) && judge.revise(it, false)));

        (session.entries, session.title) = (entries, title);
        session.rejected.clear();
        self.renumber(session);
        name_untitled_scenes(session);
        if !self.keeps_transcript {
            keep_only_quotable_words(session);
        }
    }

    fn renumber(&self, session: &mut Session) {
        // How many lines stay before each position, which is the position that it will have.
        let mut kept_before = vec![0];
        self.cuts
            .iter()
            .for_each(|cut| kept_before.push(kept_before[kept_before.len() - 1] + usize::from(*cut == Cut::Kept)));
        let moved = |span: &RangeInclusive<usize>| {
            let (start, end) = (kept_before[*span.start()], kept_before[span.end() + 1]);
            (start < end).then(|| start..=end - 1)
        };
        for entry in &mut session.entries {
            entry.spans = entry.spans.iter().filter_map(moved).collect();
            entry.warnings.clear();
        }
        let lines = &session.lines;
        session.gaps.retain_mut(|(_, gap)| {
            let at = |id| lines.iter().position(|line| line.id == id);
            let span = at(gap.start_unit_id).zip(at(gap.end_unit_id)).and_then(|(start, end)| moved(&(start..=end)));
            gap.message.clear();
            span.map(|it| (gap.start_unit_id, gap.end_unit_id) = (*it.start() as i64 + 1, *it.end() as i64 + 1))
                .is_some()
        });
        session.lines = lines.without(&Vec::from_iter(self.cuts.iter().map(|cut| *cut != Cut::Kept))).into();
        session.sort_entries();
    }
}

/// The other lines keep their places. A long campaign would otherwise be in memory twice.
fn keep_only_quotable_words(session: &mut Session) {
    let mut is_quotable = vec![false; session.lines.len()];
    session.entries.iter().filter(|it| !it.is_wide()).flat_map(Entry::cited).for_each(|at| is_quotable[at] = true);
    let lines =
        session.lines.rewritten(|at, line| (line.speaker, if is_quotable[at] { line.text } else { "" }.to_owned()));
    session.lines = lines.into();
}

struct Judge<'a> {
    cutting: &'a Cutting<'a>,
    session: &'a Session,
    quotes: Quotes,
}

impl Judge<'_> {
    /// Takes out of `entry` what gives a secret away. Returns whether anything is left. A hidden sentence of the
    /// recap `is_retold` from it.
    fn revise(&self, entry: &mut Entry, is_retold: bool) -> bool {
        let Cutting { number, cuts, secrets, .. } = *self.cutting;
        let worst = entry.cited().map(|at| cuts[at]).max().unwrap_or_default();
        let is_uncited = worst != Cut::Kept && entry.cited().all(|at| cuts[at] != Cut::Kept);
        if entry.hidden || is_uncited || secrecy(entry, number, &secrets.names) != Cut::Kept {
            return false;
        }
        let stays = match entry.lane.role {
            Role::Scenes => self.revise_scene(entry, worst, is_retold),
            Role::Subjects(_) => self.revise_listing(entry, worst),
            // Free text may retell a line in other words, which a name and a number cannot.
            _ => {
                let is_free = |holds| matches!(holds, Holds::Text | Holds::AnyName);
                worst == Cut::Kept || (worst <= Cut::Naming && entry.texts(is_free).next().is_none())
            }
        };
        entry.lane.tidy(&mut entry.fields);
        let wording = entry.fields.wording();
        let worded = wording.details.iter().chain([&wording.headline]);
        let mut worded = worded.map(|line| line.iter().map(Words::text).collect::<String>());
        stays
            && !entry.fields.texts().into_iter().any(|(holds, text)| self.tells(holds, text, entry))
            && !worded.any(|line| secrets.found_in(&line).is_some())
    }

    /// A scene keeps its title, and each sentence of its summary, unless that gives a secret away.
    fn revise_scene(&self, entry: &mut Entry, worst: Cut, is_retold: bool) -> bool {
        let Some(Scene { kind, title, summary }) = entry.scene().cloned() else { return false };
        let sources = (worst != Cut::Kept).then(|| self.sources(entry.cited()));
        let is_mostly_cut =
            2 * entry.cited().filter(|&at| self.cutting.cuts[at] != Cut::Kept).count() >= entry.cited().count();
        let stays = |text: &str, least: Proof| {
            let proof = if worst == Cut::Happening || is_mostly_cut { Proof::All } else { least };
            !self.tells(Holds::Text, text, entry) && sources.as_ref().is_none_or(|it| it.bear_out(text, proof))
        };
        // "The cellar, with Oda" still has a title without her.
        let ends =
            [", ", " and ", " with ", ": "].into_iter().flat_map(|gap| title.match_indices(gap)).map(|(at, _)| at);
        let starts = ends.chain([title.len()]).map(|end| title[..end].trim_end_matches(','));
        let title =
            starts.filter(|start| stays(start, Proof::None)).max_by_key(|it| it.len()).unwrap_or_default().to_owned();
        let summary = sentences_of(&summary, |sentence| !is_retold && stays(sentence, Proof::Most));
        entry.fields.get_mut().map(|scene| *scene = Scene { kind, title, summary }).is_some()
    }

    /// A person or thing stays if lines that are shown name it, with as much as they bear out.
    fn revise_listing(&self, entry: &mut Entry, worst: Cut) -> bool {
        let shown = entry.cited().filter(|&at| worst != Cut::Kept && self.cutting.cuts[at] == Cut::Kept);
        let said = Folded::new(&shown.map(|at| self.session.lines.at(at).text).collect::<Vec<_>>().join(" "));
        let is_said = |name: &str| worst == Cut::Kept || said.holds(without_article(name));
        let sources = (worst != Cut::Kept).then(|| self.sources(entry.cited()));
        let proof = if worst == Cut::Happening { Proof::All } else { Proof::Most };
        let mut fields = entry.fields.clone();
        for (holds, text) in fields.texts_mut() {
            let is_borne_out = |text: &str| sources.as_ref().is_none_or(|it| it.bear_out(text, proof));
            match holds {
                Holds::OwnName | Holds::Value => {}
                Holds::Text => *text = sentences_of(text, |it| !self.tells(holds, it, entry) && is_borne_out(it)),
                _ if self.tells(holds, text, entry) || !is_said(text) => text.clear(),
                _ => {}
            }
        }
        let is_named = |name: &str| name.split(' ').any(|word| is_named(word) && is_said(word)) || is_said(name);
        let stays = entry.doer().is_some_and(is_named);
        entry.fields = fields;
        stays
    }

    /// Whether a title gives nothing away of the session's secret lines and records.
    fn fits_session(&self, title: &str, entries: &[Entry]) -> bool {
        let Cutting { number, cuts, secrets, .. } = *self.cutting;
        let worst = cuts.iter().copied().max().unwrap_or_default();
        let is_borne_out = || {
            let mut sources = self.sources(0..cuts.len());
            let hidden = entries.iter().filter(|entry| entry.hidden);
            hidden
                .flat_map(|entry| entry.texts(|holds| holds != Holds::Value))
                .for_each(|text| sources.leave_out(stems(text)));
            sources.bear_out(title, if worst == Cut::Happening { Proof::All } else { Proof::None })
        };
        !secrets.names.are_in(title, Whence::Session(number))
            && !self.repeats(title)
            && ((worst == Cut::Kept && entries.iter().all(|entry| !entry.hidden)) || is_borne_out())
    }

    fn tells(&self, holds: Holds, text: &str, entry: &Entry) -> bool {
        let Cutting { number, secrets, .. } = *self.cutting;
        match holds {
            Holds::Value => false,
            Holds::Text | Holds::AnyName => {
                secrets.names.are_in(text, Whence::Record(number, entry)) || self.repeats(text)
            }
            _ => secrets.names.are_in(text, Whence::Session(number)) || secrets.names.is_hidden(text, number),
        }
    }

    /// Whether `text` quotes a line that is left out, or has a rare word that only such lines have.
    fn repeats(&self, text: &str) -> bool {
        let Cutting { secrets, rare_words, .. } = *self.cutting;
        self.quotes.are_in(text)
            || secrets.lines.are_in(text)
            || (!rare_words.is_empty() && words(text).iter().any(|word| rare_words.contains(&word.id)))
    }

    fn sources(&self, lines: impl Iterator<Item = usize>) -> Sources {
        let mut sources = Sources::default();
        let party = self.session.table.characters().entries().iter().flat_map(|entry| entry.spellings());
        party.chain(["party"]).for_each(|name| sources.show(stems(name)));
        for at in lines {
            let stems = self.cutting.speech.terms_of(self.cutting.number, at..at + 1).filter_map(|term| term.stem);
            match self.cutting.cuts[at] {
                Cut::Kept => sources.show(stems),
                _ => sources.leave_out(stems),
            }
        }
        sources
    }
}
