//! A first `notarius.toml`. It sets only what the transcripts show; the rest is there as comments.

use super::{Guess, Survey, create, survey::Surveyed};
use crate::{
    Error, Result,
    campaign::{SETTINGS_FILE, quoted},
};
use stages::{names::key, read::is_anonymous};
use std::{io::ErrorKind, path::Path};

const MOST_SUGGESTED: usize = 12;

const OPENING: &str = "# Drafted by `notarius init`. Every setting is optional, and this file runs as it is.\n\
    # To use a setting that starts with `#`, remove the `#`.\n";

const PARTY: &str = "\n# The party. `player` is a speaker's label, or a list of one person's labels.\n\
    # Fill in each character's name: records then use it, and do not take it for an NPC.\n";

const GLOSSARY: &str = "\n# Names worth spelling right, with the ways in which the transcripts get them wrong.\n\
    # [[glossary]]\n# name = \"\"\n# aliases = []\n";

const SESSIONS: &str = "\n# Labels that hold for one session only. A diarizer numbers its speakers afresh in each\n\
    # recording, so check the guesses with `notarius read FILE`, and add each new session.\n";

impl Survey {
    /// Returns false, and leaves it alone, if `dir` has settings already.
    pub fn write_draft(&self, dir: &Path) -> Result<bool> {
        let path = dir.join(SETTINGS_FILE);
        let folder = dir.canonicalize().map_err(|error| Error::io(dir, error))?;
        match create(&path, self.draft(&folder.file_name().unwrap_or_default().to_string_lossy()).as_bytes()) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(Error::io(&path, error)),
        }
    }

    fn draft(&self, name: &str) -> String {
        let mut text = format!("{OPENING}name = {}\n\n", quoted(name));
        text += &match self.sessions.iter().any(|session| session.gm.is_some()) {
            true => format!("# Who runs the game: a guess from how people talk.\ngm = [{}]\n", quoted(self.gm_name())),
            false => "# Who runs the game. These transcripts do not say who speaks.\n# gm = []\n".to_owned(),
        };
        let guests = self.labels(Guess::Guest).join(", ");
        text += &format!("\n# People at the table who play no member of the party.\n# guests = [{guests}]\n");
        let bots = self.labels(Guess::Bot).join(", ");
        let remark = if bots.is_empty() { "" } else { " These look like bots." };
        text += &format!("\n# Speakers whose lines are left out.{remark}\n# ignore = [{bots}]\n");

        text += PARTY;
        let players = Some(self.labels(Guess::Player)).filter(|players| !players.is_empty());
        for player in players.unwrap_or_else(|| vec![quoted("")]) {
            text += &format!("\n# [[party]]\n# player = {player}\n# character = \"\"\n");
        }
        text += GLOSSARY;

        let sessions: String = self.sessions.iter().filter_map(|session| self.session_table(session)).collect();
        if !sessions.is_empty() {
            text += SESSIONS;
        }
        text + &sessions
    }

    fn gm_name(&self) -> &str {
        self.gm.as_deref().unwrap_or("GM")
    }

    /// Each in quotes.
    fn labels(&self, guess: Guess) -> Vec<String> {
        let speakers = self.speakers.iter().filter(|speaker| speaker.guess == guess);
        speakers.take(MOST_SUGGESTED).map(|speaker| quoted(&speaker.label)).collect()
    }

    fn session_table(&self, session: &Surveyed) -> Option<String> {
        let (id, gm) = (quoted(&session.id), session.gm.as_ref()?);
        let is_usual = key(gm) == key(self.gm_name());
        let is_mapped = is_anonymous(gm) && !is_usual;
        let mut text = String::new();
        // Another name may be another person, so only a diarizer's label is mapped to the usual GM.
        if !is_mapped && (!is_usual || is_anonymous(gm)) {
            text += &format!("\n[sessions.{id}]\ngm = [{}]\n", quoted(gm));
        }
        let anonymous = session.voices.iter().map(|voice| &voice.label).filter(|label| is_anonymous(label));
        let mappings = anonymous.map(|label| match is_mapped && label == gm {
            true => format!("{} = {}\n", quoted(label), quoted(self.gm_name())),
            false => format!("# {} = \"\" # the person's name\n", quoted(label)),
        });
        let mappings: String = mappings.collect();
        if !mappings.is_empty() {
            text += &format!("\n[sessions.{id}.speakers]\n{mappings}");
        }
        Some(text)
    }
}
