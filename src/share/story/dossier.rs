//! All that is known of one subject.

use super::{ALL, FEW, Section, Statement, Story, sections};
use crate::share::chronicle::{Kind, Part, Place, heading};
use stages::{
    dnd::{
        records::{Fact, FactKind, Moment, Npc, Occurrence, OccurrenceKind, Relationship},
        reference::{PARTY, coins::coin},
    },
    names::{Folded, bare_key},
};
use std::collections::HashSet;

pub struct Dossier {
    /// What it is.
    pub description: Option<Statement>,
    pub sections: Vec<Section>,
    /// Whether it tells any fact. If not, the subject's other records are all that there is to read.
    pub has_facts: bool,
}

/// A character figures in most of what happens.
const MOST_OF_A_CHARACTER: usize = 12;

impl Story<'_> {
    pub fn dossier(&self, at: usize) -> Dossier {
        let (subject, own) = (&self.chronicle.subjects[at], Some(at));
        let places = || subject.entries.iter().copied();
        let (learned, told): (Vec<_>, Vec<_>) =
            self.records::<Fact>(places()).into_iter().partition(|&fact| self.is_about(fact, at));
        let has_facts = !learned.is_empty() || !told.is_empty();
        let learned = learned.into_iter().map(|fact| self.fact(fact, own));
        let told = told.into_iter().map(|fact| self.fact(fact, own).with_detail(Vec::new()));
        let moments = self.records::<Moment>(places()).into_iter().map(|(place, _)| self.in_full(place));
        let (known, shown) = match subject.kind {
            Kind::CHARACTER => ("Their story", MOST_OF_A_CHARACTER),
            _ => ("What the party has learned", ALL),
        };
        let sections = sections([
            ("Last known", ALL, self.state(at)),
            ("Ties", MOST_OF_A_CHARACTER, self.ties(at)),
            ("Threads", FEW, self.threads_among(&subject.entries, own)),
            (known, shown, learned.collect()),
            ("What they told the party", shown, told.collect()),
            ("Moments", FEW, moments.collect()),
        ]);
        let description =
            self.chronicle.described(at).map(|(place, text)| self.statement(place, vec![Part::plain(text)]));
        Dossier { description, sections, has_facts }
    }

    fn is_about(&self, (place, fact): (Place, &Fact), subject: usize) -> bool {
        fact.about.iter().any(|name| self.entry(place).name(name).subject == Some(subject))
    }

    /// A death, or else the latest change and the latest meeting. For an item, also who had it last. The newest is first.
    fn state(&self, at: usize) -> Vec<Statement> {
        let places = || self.chronicle.subjects[at].entries.iter().copied();
        let facts = self.confirmed::<Fact>(places());
        let latest = |kind| facts.iter().copied().rfind(|&fact| fact.1.kind == kind && self.chief(fact) == Some(at));
        if let Some(death) = latest(FactKind::Death) {
            let dead = self.fact(death, Some(at)).labelled("Died");
            return [dead].into_iter().chain(self.since_death(at, death.0)).collect();
        }
        let change = latest(FactKind::Change).map(|fact| self.fact(fact, Some(at)).labelled("Change"));
        let met = self.meetings(places()).into_iter().rfind(|(_, npc)| *npc == at);
        let met = met.map(|(place, _)| self.headline(place).labelled("Last met"));
        let mut state: Vec<_> = [change, met, self.whereabouts(at)].into_iter().flatten().collect();
        state.sort_by_key(|statement| std::cmp::Reverse(statement.place));
        // A thing can be destroyed, or a prisoner freed, in a fact that is chiefly about whoever did it.
        let is_news = |fact: &(Place, &Fact)| {
            matches!(fact.1.kind, FactKind::Deed | FactKind::Change)
                && self.is_about(*fact, at)
                && state.first().is_none_or(|latest| latest.place < fact.0)
        };
        let news = facts.iter().copied().rfind(is_news).map(|fact| self.fact(fact, Some(at)).labelled("Latest"));
        news.into_iter().chain(state).collect()
    }

    /// What last happened to an item. Coins are in everyone's purse, so they have no whereabouts.
    fn whereabouts(&self, at: usize) -> Option<Statement> {
        let item = Some(&self.chronicle.subjects[at]).filter(|it| it.kind == Kind::ITEM && coin(&it.name).is_none())?;
        let own = item.entries.iter().copied().filter(|&place| self.entry(place).subject == Some(at));
        let moves = self.confirmed::<Occurrence>(own);
        let (place, last) = moves.into_iter().rfind(|(_, it)| it.kind != OccurrenceKind::Discovered)?;
        let holder = match last.kind {
            OccurrenceKind::Lost => last.outsider.as_deref(),
            _ => last.to.as_deref(),
        };
        let entry = self.entry(place);
        Some(match holder {
            Some(holder) => {
                let holder = if holder == PARTY { Part::plain("The party") } else { entry.name(holder) };
                self.statement(place, vec![holder]).labelled("Last seen with").with_detail(entry.headline.clone())
            }
            None => self.headline(place).labelled("Last seen"),
        })
    }

    /// Its own ties, and those that NPCs have to it. Each is cited where it is first stated.
    fn ties(&self, at: usize) -> Vec<Statement> {
        let (mut ties, mut seen) = (Vec::new(), HashSet::new());
        for (place, npc) in self.records::<Npc>(self.chronicle.subjects[at].entries.iter().copied()) {
            let entry = self.entry(place);
            for tie in &npc.relationships {
                let is_party = [PARTY, &self.chronicle.name].map(bare_key).contains(&bare_key(&tie.target));
                let target = Some(entry.name(&tie.target)).filter(|target| target.subject.is_some() || !is_party);
                let target = target.unwrap_or_else(|| Part::plain("the party"));
                // "Guide" and "hired guide" are one tie.
                let noun = tie.relationship.split_whitespace().next_back().map(bare_key);
                let whom = target.subject.ok_or_else(|| bare_key(&target.text));
                if [entry.subject, target.subject].contains(&Some(at)) && seen.insert((entry.subject, whom, noun)) {
                    let holder = entry.subject.filter(|&holder| holder != at).map(|holder| self.name(holder));
                    ties.push(self.statement(place, worded(holder, tie, target)));
                }
            }
        }
        ties
    }
}

/// `Sister of Oda`, or on Oda's page `Ilse: sister of Oda`.
fn worded(holder: Option<Part>, Relationship { relationship, .. }: &Relationship, target: Part) -> Vec<Part> {
    const PREPOSITIONS: [&str; 10] = ["of", "for", "to", "with", "by", "in", "at", "from", "on", "under"];
    let words = Folded::new(relationship);
    let is_preposition = |word: &str| PREPOSITIONS.contains(&word);
    // A longer phrase, such as "owes a debt of honour", cannot be joined to a name.
    let (before, after) = match words.tokens().last() {
        Some(last) if is_preposition(last) => (" ", ""),
        _ if words.tokens().count() > 3 || words.tokens().any(is_preposition) => (" (", ")"),
        _ => (" of ", ""),
    };
    let lead = if holder.is_some() { format!(": {relationship}") } else { heading(relationship) };
    holder.into_iter().chain([Part::plain(lead + before), target, Part::plain(after)]).collect()
}
