//! `notarius search`.

use super::{
    Context,
    prose::{counted, wrapped},
    report::Readers,
};
use crate::{
    Result,
    share::{Found, Hit, Order, Query},
};
use console::style;
use std::{num::NonZeroUsize, process::ExitCode};

/// Find words in the records and transcripts, forgiving their spelling
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius search second key
  notarius search '\"the second key\"'         These very words, in a row
  notarius search ferryman --order oldest    Where he first came up")]
pub struct Args {
    /// What to look for
    #[arg(required = true)]
    words: Vec<String>,
    /// Only in this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Which hits come first
    #[arg(long, value_enum, default_value = "best")]
    order: Order,
    /// How many records a page shows, and how many lines
    #[arg(long, value_name = "N", default_value = "5")]
    limit: NonZeroUsize,
    /// Which page to show
    #[arg(long, value_name = "N", default_value = "1")]
    page: NonZeroUsize,
    #[command(flatten)]
    readers: Readers,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let screen = &context.screen;
    let view = context.campaign()?.view(args.readers.audience(), |holder| screen.waiting_for(holder))?;
    view.notices.iter().for_each(|notice| screen.notice(notice));
    let (words, session) = (&args.words.join(" "), args.session.as_deref());
    let query = Query { words, session, order: args.order, page: args.page.get(), page_size: args.limit.get() };
    let found = view.search(&query)?;
    view.check("found.json", serde_json::json!(found).to_string().as_bytes())?;
    screen.show(&found, || listing(&found))
}

fn listing(found: &Found) -> String {
    if found.total_records + found.total_lines == 0 {
        return "Nothing was found.".to_owned();
    }
    let hits = found.records.iter().chain(&found.lines).map(paragraph);
    let (records, lines) = (counted(found.total_records as u64, "record"), counted(found.total_lines as u64, "line"));
    let partial = if found.is_partial { " with the rarer words; nothing holds them all" } else { "" };
    let more = found.next_page.map(|page| format!(" `--page {page}` shows more.")).unwrap_or_default();
    hits.collect::<String>() + "\n" + &wrapped("", &format!("Found {records} and {lines}{partial}.{more}"))
}

fn paragraph(hit: &Hit) -> String {
    let kind = Some(hit.kind.as_str()).filter(|&kind| kind != "line");
    let (hidden, id) = (hit.hidden.then_some("hidden"), hit.id.as_deref());
    let facts = [hit.session.as_deref(), hit.citation.as_deref(), hit.time.as_deref(), kind, id, hidden];
    let facts = wrapped("", &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    let words: Vec<_> = [hit.title.as_str(), &hit.text].into_iter().filter(|words| !words.is_empty()).collect();
    format!("{}{}", style(facts).dim(), wrapped("  ", &words.join(": ")))
}
