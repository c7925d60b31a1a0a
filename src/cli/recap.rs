//! `notarius recap`.

use super::{Context, prose::wrapped, screen::safe};
use crate::{
    Campaign, Error, Result,
    share::{
        Audience,
        story::{PlainRecap, PlainStatement, Story},
    },
};
use std::process::ExitCode;

/// Print what happened in a session
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  notarius recap              The latest session, with each sentence's lines
  notarius recap s07
  notarius recap --players    To paste into the group's chat")]
pub struct Args {
    /// The session's id [default: the latest]
    session: Option<String>,
    /// Nothing hidden, no real names and no line numbers
    #[arg(long)]
    players: bool,
}

pub fn main(context: &Context, args: &Args) -> Result<ExitCode> {
    let (screen, campaign) = (&context.screen, context.campaign()?);
    let audience = if args.players { Audience::Players { transcripts: false } } else { Audience::GameMaster };
    let view = campaign.view(audience, |holder| screen.waiting_for(holder))?;
    view.notices.iter().for_each(|notice| screen.notice(notice));
    let story = Story::of(&view.chronicle);
    let session = match &args.session {
        Some(id) => session_number(&campaign, &story, id)?,
        None => story.latest_session().ok_or_else(|| Error::usage("the last run had no session"))?,
    };
    let recap = story.plain_recap(session);
    let text = if args.players { for_a_chat(&recap) } else { with_lines(&recap) };
    view.check("recap.json", serde_json::json!(recap).to_string().as_bytes())?;
    view.check("recap.txt", text.as_bytes())?;
    screen.show(&recap, || text)
}

/// The players' copy renames a session whose id gives a secret away, but the user still knows it by that id.
fn session_number(campaign: &Campaign, story: &Story, id: &str) -> Result<usize> {
    let chronicle = story.chronicle;
    let ids = if chronicle.is_for_players { campaign.sessions()? } else { Vec::new() };
    let number = ids.iter().position(|known| known == id).filter(|_| ids.len() == chronicle.sessions.len());
    number.map_or_else(|| chronicle.session_number(id), Ok)
}

fn with_lines(recap: &PlainRecap) -> String {
    let cited = |statement: &PlainStatement| {
        let hidden = statement.hidden.then(|| "hidden from players".to_owned());
        let marks: Vec<_> = statement.lines.iter().cloned().chain(hidden).collect();
        if marks.is_empty() { words(statement) } else { format!("{}\u{a0}[{}]", words(statement), marks.join(", ")) }
    };
    laid_out(recap, cited, wrapped)
}

/// A chat breaks lines by itself. A space of no width after `@` keeps a word such as `@everyone` from calling anyone.
fn for_a_chat(recap: &PlainRecap) -> String {
    laid_out(recap, words, |lead, text| format!("{lead}{}\n", safe(text).replace('@', "@\u{200b}")))
}

fn words(PlainStatement { text, detail, .. }: &PlainStatement) -> String {
    if detail.is_empty() { text.clone() } else { format!("{text}: {detail}") }
}

/// `line` is given what leads a line, and its text.
fn laid_out(
    recap: &PlainRecap,
    say: impl Fn(&PlainStatement) -> String,
    line: impl Fn(&str, &str) -> String,
) -> String {
    let title = recap.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
    let mut blocks = vec![line("", &format!("{}{title}", recap.session))];
    blocks.extend(recap.paragraphs.iter().map(|it| line("", &it.iter().map(&say).collect::<Vec<_>>().join(" "))));
    blocks.extend(recap.outline.iter().map(|section| {
        line("", section.heading) + &section.statements.iter().map(|it| line("- ", &say(it))).collect::<String>()
    }));
    if blocks.len() == 1 {
        blocks.push(line("", "There is nothing to tell of this session."));
    }
    blocks.extend(recap.gaps.iter().map(|gap| line("", gap)));
    blocks.join("\n")
}
