//! `notarius explain RECORD_ID`, and how `diff` too shows a cited line.

use super::{
    policy::tuning,
    prose::{clipped, cost_suffix, counted, is_stated, plain, wrapped},
    screen::safe,
};
use crate::{
    engine::Bill,
    inspect::{Exchange, Provenance},
};
use console::style;
use stages::{dnd::lane::validate::validator_of, document::Unit};

const MOST_LINES_SHOWN: usize = 4;

/// With `all`, every cited line in full.
pub fn describe(provenance: &Provenance, all: bool) -> String {
    let Provenance { run, session, lane, extractor, finding, evidence, .. } = provenance;
    let record = &finding.record;
    let about = format!("{lane} in {session}, by {extractor}, as of run {run}");
    let about = finding.marks().fold(about, |about, mark| format!("{about}, {mark}"));
    let mut text = wrapped(&format!("{}  ", style(safe(&record.id)).bold()), &about);
    let width = record.fields.keys().map(String::len).max().unwrap_or_default();
    for (name, value) in record.fields.iter().filter(|(_, value)| is_stated(value)) {
        text += &wrapped(&format!("  {:width$}  ", safe(name)), &plain(value));
    }
    if let Some(rejection) = &finding.rejection {
        // Otherwise the validator says it below.
        let message = validator_of(&rejection.reason).is_none().then(|| format!(": {}", rejection.message));
        let lead = format!("{} ", style("Rejected:").red().bold());
        text += &wrapped(&lead, &format!("{}{}", rejection.reason, message.unwrap_or_default()));
    }

    text += &heading("Evidence");
    let shown = if all { evidence.len() } else { evidence.len().min(MOST_LINES_SHOWN) };
    let fit = if all || evidence.len() <= 2 { wrapped } else { clipped };
    text.extend(evidence[..shown].iter().map(|unit| fit(&format!("  [{}] ", unit.id), &spoken(unit))));
    match (evidence.len() - shown) as u64 {
        0 if evidence.is_empty() => text += "  It cites no line that exists.\n",
        0 => {}
        more => text += &format!("  and {}, which --all shows\n", counted(more, "more line")),
    }
    text + &checks(provenance) + &policies(provenance) + &exchanges(provenance)
}

pub fn spoken(unit: &Unit) -> String {
    unit.speaker.as_ref().map_or_else(|| unit.text.clone(), |speaker| format!("{speaker}: {}", unit.text))
}

fn checks(Provenance { validators, finding, .. }: &Provenance) -> String {
    let mut text = heading("Validators");
    let mut validators: Vec<_> = validators.iter().collect();
    validators.sort_by_key(|verdict| verdict.verdict != "passed");
    for alike in validators.chunk_by(|a, b| a.verdict == b.verdict && a.message == b.message) {
        let names = alike.iter().map(|verdict| verdict.validator).collect::<Vec<_>>().join(", ");
        let message = alike[0].message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
        text += &wrapped(&format!("  {:11}  ", alike[0].verdict), &format!("{names}{message}"));
    }
    let repairs = finding.record.warnings.iter().filter(|warning| validator_of(&warning.code).is_none());
    let repairs = repairs.map(|warning| warning.message.clone()).reduce(|list, next| format!("{list}; {next}"));
    text + &repairs.map(|repairs| wrapped(&format!("  {:11}  ", "noted"), &repairs)).unwrap_or_default()
}

fn policies(Provenance { policies, .. }: &Provenance) -> String {
    let bumpable = policies.chunk_by(|a, b| a.name == b.name).filter(|parts| parts[0].bump.is_some());
    let lines = bumpable.map(|parts| {
        let value = if parts.len() == 1 { parts[0].value.clone() } else { counted(parts.len() as u64, "validator") };
        let short = parts[0].name.rsplit('.').next().unwrap_or_default();
        let said = [vec![value], tuning(&parts[0])].concat();
        wrapped(
            &format!("  {short:11}  "),
            &said.iter().map(|it| it.replace(' ', "\u{a0}")).collect::<Vec<_>>().join(", "),
        )
    });
    heading("Policies") + &lines.collect::<String>()
}

fn exchanges(Provenance { exchanges, .. }: &Provenance) -> String {
    let Some(exchanges) = exchanges else { return "--prompt adds the exact prompt and reply.".to_owned() };
    let mut text =
        if exchanges.is_empty() { "No reply in the store reports this record.\n".into() } else { String::new() };
    let mut section = |title: String, body: &str| {
        text += &format!("\n{}", heading(&format!("--- {title}")));
        text.extend(body.lines().map(|line| format!("{}\n", safe(line))));
    };
    for (exchange, number) in exchanges.iter().zip(1..) {
        let chunk = format!("chunk {number} of {}", exchanges.len());
        match exchange {
            Exchange::Builtin(response) => section(format!("{chunk}: response of the built-in rules"), response),
            Exchange::Attempts(attempts) => {
                for attempt in attempts {
                    let (reply, place) = (&attempt.reply, format!("{chunk}, attempt {}", attempt.reply.attempt + 1));
                    attempt
                        .prompt
                        .iter()
                        .for_each(|message| section(format!("{place}: {}", message.role), &message.text));
                    let cost = cost_suffix(&Bill { cost: reply.cost, ..Bill::default() });
                    section(format!("{place}: reply of {}{cost}", reply.model), &reply.text);
                }
            }
        }
    }
    text
}

fn heading(title: &str) -> String {
    format!("{}\n", style(safe(title)).bold())
}
