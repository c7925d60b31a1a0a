//! `notarius names`.

use super::{
    Context, fix,
    prose::{SCREEN_LINES, WIDTH, clipped, counted, number},
    screen::safe,
};
use crate::{
    Campaign, Error, Fix, Result,
    spellings::{Example, Heard, Proposal, Spelling},
};
use console::{pad_str, style};
use serde_json::json;
use stages::names::bare_key;
use std::{path::PathBuf, process::ExitCode};

/// Find the names that speech-to-text misheard
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "\
Examples:
  notarius names                          See what seems misheard
  notarius names accept Isembard          Save the proposals for one name
  notarius names dismiss Isembard Isabel  That is someone else
  notarius names import ~/Vault/NPCs      Give it the right names"
)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Show every proposal, even if that overflows the screen
    #[arg(long)]
    all: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Save proposals as spellings
    Accept {
        /// Only those for these names [default: all]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// Never propose these words for this name again, as a spelling or a duplicate
    Dismiss {
        name: String,
        #[arg(required = true)]
        heard: Vec<String>,
    },
    /// Read a table of wrong and right spellings (CSV or Markdown), a list of names, or a folder of notes
    Import { path: PathBuf },
}

const HEARD_WIDTH: usize = 16;
/// How much of a line is shown before the words that were heard.
const LEAD_IN: usize = 16;

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let campaign = context.campaign()?;
    let fix = match &args.action {
        None => {
            let (proposals, all) = (campaign.proposed_spellings()?, args.all || !context.screen.is_terminal());
            return context.screen.show(&json!({"suggestions": proposals}), || describe(&proposals, all));
        }
        Some(Action::Accept { names }) => Fix::Spellings(accepted(&campaign, names)?),
        Some(Action::Dismiss { name, heard }) => {
            Fix::Dismiss(vec![Spelling { name: name.clone(), heard: heard.clone() }])
        }
        Some(Action::Import { path }) => Fix::Spellings(campaign.read_names(&context.dir.join(path))?),
    };
    fix::apply(context, &campaign, &fix)
}

fn accepted(campaign: &Campaign, names: &[String]) -> Result<Vec<Spelling>> {
    let proposals = campaign.proposed_spellings()?;
    // The words of a name are proposed one by one.
    let is_for = |proposal: &Proposal, name: &String| {
        [name.as_str()].into_iter().chain(name.split(' ')).any(|it| bare_key(it) == bare_key(&proposal.name))
    };
    if let Some(name) = names.iter().find(|name| !proposals.iter().any(|proposal| is_for(proposal, name))) {
        return Err(Error::unknown("proposal for", name, proposals.iter().map(|proposal| &*proposal.name)));
    }
    let wanted = proposals.iter().filter(|it| names.is_empty() || names.iter().any(|name| is_for(it, name)));
    Ok(wanted.map(Proposal::spelling).collect())
}

fn describe(proposals: &[Proposal], all: bool) -> String {
    const ADVICE: &str = "\
`notarius names accept [NAME...]` saves them, and `notarius names dismiss NAME
HEARD` drops one. Where the name itself is wrong, use `notarius fix spelling`.";
    if proposals.is_empty() {
        return "No name seems misheard. `notarius names import` gives it more right names to listen for.".into();
    }
    let (mut text, mut left) = (String::new(), proposals.len());
    for proposal in proposals.iter().map(entry) {
        if !all && !text.is_empty() && text.lines().count() + proposal.lines().count() + 5 > SCREEN_LINES {
            text += &format!("and {}; see them with --all\n", counted(left as u64, "more name"));
            break;
        }
        (text, left) = (text + &proposal, left - 1);
    }
    let heard = proposals.iter().flat_map(|proposal| &proposal.heard);
    let (ways, places) = (heard.clone().count(), heard.map(|heard| heard.count).sum::<usize>());
    let [ways, names, places] = [(ways, "spelling"), (proposals.len(), "name"), (places, "place")]
        .map(|(count, noun)| counted(count as u64, noun));
    format!("{text}\n{ways} of {names}, in {places}.\n{ADVICE}")
}

fn entry(Proposal { name, count, heard, .. }: &Proposal) -> String {
    let mut text = format!("{} (heard so {})\n", style(safe(name)).bold(), counted(*count as u64, "time"));
    for Heard { text: words, count, examples, .. } in heard {
        let words = pad_str(&safe(words), HEARD_WIDTH, console::Alignment::Left, None).into_owned();
        let line = examples.first().map(around).unwrap_or_default();
        text += &clipped(&format!("  {words} {:>5}  ", number(*count as u64)), &line);
    }
    text
}

/// The line from just before the words on.
fn around(Example { session, text, span: [start, _], .. }: &Example) -> String {
    let from = text[..*start].match_indices(' ').map(|(at, _)| at + 1).find(|at| start - at <= LEAD_IN);
    let from = from.filter(|_| *start > LEAD_IN).unwrap_or(if *start > LEAD_IN { *start } else { 0 });
    let session = console::truncate_str(session, WIDTH / 6, "…");
    format!("{session}: {}{}", if from > 0 { "…" } else { "" }, &text[from..])
}
