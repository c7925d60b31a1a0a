//! What the party has learned, and whom it has met or seen die.

use super::{Statement, Story};
use crate::share::chronicle::{Part, Place, heading};
use stages::dnd::records::{CombatTurn, Fact, FactKind, Interaction, InteractionKind, SpellCast};

impl Story<'_> {
    /// A fact, with its kind and who told it, unless a claim itself begins with that. `own` is the subject on whose page
    /// it stands.
    pub(super) fn fact(&self, (place, fact): (Place, &Fact), own: Option<usize>) -> Statement {
        let entry = self.entry(place);
        let is_in_text = |teller: &Part| {
            let names = teller.subject.into_iter().flat_map(|at| self.chronicle.subjects[at].names());
            fact.kind == FactKind::Claim && names.chain([&*teller.text]).any(|name| fact.text.starts_with(name))
        };
        let teller = fact.source.as_ref().map(|source| entry.name(source)).filter(|teller| !is_in_text(teller));
        let teller = teller.into_iter().flat_map(|teller| [Part::plain("Told by "), teller]);
        let words = self.linker(entry.named(), own).link(&fact.text);
        self.statement(place, words).labelled(heading(fact.kind.as_str())).with_detail(teller.collect())
    }

    /// The subject that a fact is chiefly about.
    pub(super) fn chief(&self, (place, fact): (Place, &Fact)) -> Option<usize> {
        self.entry(place).name(fact.about.first()?).subject
    }

    /// The records among `places` in which an NPC is there, and not merely talked about.
    pub(super) fn meetings(&self, places: impl IntoIterator<Item = Place>) -> Vec<(Place, usize)> {
        let meetings = self.confirmed::<Interaction>(places).into_iter();
        let meetings = meetings.filter(|(_, meeting)| meeting.kind != InteractionKind::Mentioned);
        meetings.filter_map(|(place, _)| Some((place, self.entry(place).subject?))).collect()
    }

    /// The latest record after a death in which `subject` acts or changes. No record says whether the dead were raised,
    /// questioned by a spell or buried, so the reader is shown both.
    pub(super) fn since_death(&self, subject: usize, death: Place) -> Option<Statement> {
        let end = (death.0, self.entry(death).cited().last());
        let later = self.chronicle.subjects[subject].entries.iter().rev().map(|&place| (place, self.entry(place)));
        let later = later.take_while(|(place, entry)| (place.0, entry.first_line()) > end);
        let since = later.filter(|(_, entry)| !entry.is_unconfirmed).find_map(|(place, entry)| {
            if let Some(fact) = entry.fields.get::<Fact>() {
                let changes = fact.kind == FactKind::Change && self.chief((place, fact)) == Some(subject);
                return changes.then(|| self.fact((place, fact), None));
            }
            let acts = match entry.fields.get::<Interaction>() {
                Some(meeting) => !matches!(meeting.kind, InteractionKind::Mentioned | InteractionKind::Present),
                None => entry.is::<CombatTurn>() || entry.is::<SpellCast>(),
            };
            let doer = entry.headline.first().and_then(|part| part.subject);
            (acts && doer == Some(subject)).then(|| self.headline(place))
        });
        since.map(|statement| statement.labelled("Since then"))
    }
}
