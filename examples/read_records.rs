//! Runs a campaign and reads its typed records.
//!
//! `cargo run --example read_records [CAMPAIGN]`

use notarius::{
    Campaign, RunOptions,
    records::{Occurrence, OccurrenceKind, SpellCast},
};

fn main() -> notarius::Result<()> {
    let example = || concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lantern-coast").into();
    let campaign = Campaign::open(std::env::args_os().nth(1).unwrap_or_else(example))?;
    let report = campaign.run(&RunOptions::default())?;
    println!("run {}: {:?}, {} model calls", report.run, report.status, report.model_calls);

    for session in campaign.sessions()? {
        for cast in campaign.records::<SpellCast>(&session)?.records {
            let SpellCast { caster, spell } = cast.fields;
            println!("{session}, line {}: {caster} casts {spell}", cast.source_refs[0].start_unit_id);
        }
        let events = campaign.records::<Occurrence>(&session)?.records.into_iter().map(|event| event.fields);
        let paid = events.filter(|event| event.name == "Gold Piece" && event.kind == OccurrenceKind::Lost);
        println!("{session}: {} gold spent", paid.filter_map(|event| event.quantity).sum::<i64>());
    }
    Ok(())
}
