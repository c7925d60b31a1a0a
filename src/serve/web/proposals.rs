//! Accepting and dismissing what Notarius proposes: spellings, and likely duplicates.

use super::{Input, Server};
use crate::{
    Campaign, Error, Fix, Fixed, Result,
    spellings::{Proposal, Spelling},
};
use std::collections::BTreeMap;
use store::lock;

/// Listening takes far longer than a correction, so the proposals are kept while they are being worked through.
pub struct Proposed {
    version: u64,
    proposals: Vec<Proposal>,
}

impl Server {
    pub(super) fn proposed_spellings(&self) -> Result<Vec<Proposal>> {
        let (mut kept, version) = (lock(&self.proposed), lock(&self.current).version());
        if let Some(kept) = kept.as_ref().filter(|kept| kept.version == version) {
            return Ok(kept.proposals.clone());
        }
        lock(&self.current).drop_views();
        let proposals = self.campaign()?.proposed_spellings()?;
        Ok(kept.insert(Proposed { version, proposals }).proposals.clone())
    }

    /// Each `pick` is a proposal's number on the page, and after a space the words that were heard.
    pub(super) fn decide_spellings(&self, campaign: &Campaign, form: &Input) -> Result<Fixed> {
        let mut picked = BTreeMap::<_, Vec<String>>::new();
        for (number, heard) in picks(form)? {
            picked.entry(number).or_default().push(heard.to_owned());
        }
        let named = |field: &str, number: &str| form.one(&format!("{field}.{number}")).trim().to_owned();
        let proposed =
            picked.iter().map(|(number, heard)| Spelling { name: named("proposed", number), heard: heard.clone() });
        let proposed: Vec<_> = proposed.collect();
        // Where the user has put another name, the proposed one is a mishearing too.
        let accepted = picked.keys().zip(proposed.clone()).map(|(number, Spelling { name: was, mut heard })| {
            let name = named("name", number);
            heard.push(was);
            heard.retain(|words| *words != name);
            Spelling { name, heard }
        });
        let fix = if form.one("decision") == "accept" {
            Fix::Spellings(accepted.collect())
        } else {
            Fix::Dismiss(proposed.clone())
        };

        let before = lock(&self.current).version();
        let fixed = Self::make(campaign, &fix)?;
        if let Some(kept) = lock(&self.proposed).as_mut().filter(|kept| kept.version == before) {
            kept.version = lock(&self.current).version();
            kept.proposals.retain_mut(|Proposal { name, heard, .. }| {
                heard.retain(|heard| !proposed.iter().any(|it| it.name == *name && it.heard.contains(&heard.text)));
                !heard.is_empty()
            });
        }
        Ok(fixed)
    }

    /// Each `pick` is the ids of a pair.
    pub(super) fn decide_duplicates(&self, campaign: &Campaign, form: &Input) -> Result<Fixed> {
        let pairs = picks(form)?;
        if form.one("decision") != "accept" {
            let view = lock(&self.current).view(false)?.view;
            let picked = view.chronicle.duplicates.iter().filter(|pair| pairs.contains(&(&pair.ids[0], &pair.ids[1])));
            let picked =
                picked.map(|pair| Spelling { name: pair.names[1].clone(), heard: vec![pair.names[0].clone()] });
            return Self::make(campaign, &Fix::Dismiss(picked.collect()));
        }
        let pairs = pairs.into_iter().map(|(first, second)| {
            let first_stays = form.one(&format!("stays.{first}.{second}")) == first;
            if first_stays { [second, first] } else { [first, second] }.map(str::to_owned)
        });
        Self::make(campaign, &Fix::MergePairs(pairs.collect()))
    }
}

fn picks(form: &Input) -> Result<Vec<(&str, &str)>> {
    let picks: Vec<_> = form.all("pick").filter_map(|pick| pick.split_once(' ')).collect();
    if picks.is_empty() { Err(Error::usage("nothing was ticked")) } else { Ok(picks) }
}
