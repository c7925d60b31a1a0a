//! A first `notarius.toml`. It sets only what the transcripts show; the rest is there as comments.

use super::{Guess, Survey, characters::Character, cost, create, people::Speaker, surveyed::Surveyed};
use crate::{
    Error, Result,
    campaign::{SETTINGS_FILE, quoted},
};
use stages::{names::key, read::is_anonymous};
use std::{fs, path::Path};

const MOST_SUGGESTED: usize = 12;

const OPENING: &str = "# Drafted by `notarius init`. Every setting is optional, and this file runs as it is.\n\
    # To use a setting that starts with `#`, remove the `#`.\n";

const PARTY: &str = "\n# The party. `player` is a speaker's label, or a list of one person's labels.\n\
    # Records use the character's name, and do not take it for an NPC. The names here are guesses\n\
    # from what the table calls each player.\n";

const TRANSCRIPTS: &str = "\n# Where the transcripts lie: folders, files or globs, and `!PATH` to leave something out.\n\
    # A file that is named here is read in place of its copies.\n";

const SPEAKERS: &str = "\n# Labels that seem to be one person's.\n[speakers]\n";

const GLOSSARY: &str = "\n# Names worth spelling right, with the other things that the table calls them.\n\
    # For what the transcripts get wrong, use `notarius names`.\n\
    # [[glossary]]\n# name = \"\"\n# aliases = []\n";

const SESSIONS: &str = "\n# Labels that hold for one session only. A diarizer numbers its speakers afresh in each\n\
    # recording, so check the guesses with `notarius read FILE`, and add each new session.\n";

impl Survey {
    /// Settings that are there already are an error, unless it `replaces` them. It then returns their new name.
    pub fn write_draft(&self, dir: &Path, replaces: bool) -> Result<Option<String>> {
        let path = dir.join(SETTINGS_FILE);
        let folder = dir.canonicalize().map_err(|error| Error::io(dir, error))?;
        let names = [String::new()].into_iter().chain((2..).map(|number| format!(".{number}")));
        let mut names = names.map(|number| format!("{SETTINGS_FILE}{number}.old"));
        let kept = names.find(|name| dir.join(name).symlink_metadata().is_err()).filter(|_| replaces && path.exists());
        kept.iter().try_for_each(|kept| fs::rename(&path, dir.join(kept))).map_err(|error| Error::io(&path, error))?;
        let draft = self.draft(&folder.file_name().unwrap_or_default().to_string_lossy());
        create(&path, draft.as_bytes()).map_err(|error| Error::io(&path, error))?;
        Ok(kept)
    }

    fn draft(&self, name: &str) -> String {
        let mut text = format!("{OPENING}name = {}\n{}\n", quoted(name), self.transcripts().unwrap_or_default());
        let usual = quoted(self.gm_name());
        let others = self.labels(Guess::Gm).into_iter().filter(|label| *label != usual);
        let gms: Vec<_> = [usual.clone()].into_iter().chain(others).collect();
        text += &match self.sessions.iter().any(|session| session.gm.is_some()) {
            true => format!("# Who runs the game: a guess from how people talk.\ngm = [{}]\n", gms.join(", ")),
            false => "# Who runs the game. These transcripts do not say who speaks.\n# gm = []\n".to_owned(),
        };
        let guests = self.labels(Guess::Guest).join(", ");
        text += &format!("\n# People at the table who play no member of the party.\n# guests = [{guests}]\n");
        let bots = self.labels(Guess::Bot).join(", ");
        let remark = if bots.is_empty() { "" } else { " These look like bots." };
        text += &format!("\n# Speakers whose lines are left out.{remark}\n# ignore = [{bots}]\n");
        text += &format!(
            "\n# A model finds much that the built-in rules miss. `notarius plan` says what it would cost.\n\
             # model = \"hosted\"\n# models.hosted = {{ provider = \"{}\", name = \"{}\" }}\n",
            cost::PROVIDER,
            cost::MODEL
        );

        let unseated =
            self.speakers.iter().filter(|speaker| speaker.characters.iter().all(|character| !character.is_sure));
        let joined = unseated.flat_map(|speaker| {
            speaker.other_labels.iter().map(|label| format!("{} = {}\n", quoted(label), quoted(&speaker.label)))
        });
        let joined: String = joined.collect();
        if !joined.is_empty() {
            text += &format!("{SPEAKERS}{joined}");
        }

        text += PARTY;
        let players = self.speakers.iter().filter(|speaker| speaker.guess == Guess::Player);
        let party: String = players.take(MOST_SUGGESTED).map(entries).collect();
        text += &if party.is_empty() { entry(&quoted(""), &Character::default()) } else { party };
        text += GLOSSARY;

        let sessions: String = self.sessions.iter().filter_map(|session| self.session_table(session)).collect();
        if !sessions.is_empty() {
            text += SESSIONS;
        }
        text + &sessions
    }

    /// The setting, with what it leaves open as lines to enable, and what it chose as comments.
    fn transcripts(&self) -> Option<String> {
        let list = |paths: &[String]| Vec::from_iter(paths.iter().map(|path| quoted(path))).join(", ");
        let mut text = format!("{TRANSCRIPTS}transcripts = [\n    {},\n", list(self.transcripts.as_ref()?));
        for session in self.unreadable.iter().filter(|session| !session.choices.is_empty()) {
            text += &format!(
                "    # Which of these is the session {}? Enable one, or several to join them.\n",
                quoted(&session.session)
            );
            text.extend(session.choices.iter().map(|files| format!("    # {},\n", list(files))));
        }
        text += "]\n";
        for session in self.sessions.iter().filter(|session| session.is_in_parts || !session.copies.is_empty()) {
            text += &format!("# {} is read from {}\n", quoted(&session.id), list(&session.files));
            text.extend((!session.copies.is_empty()).then(|| format!("#   and not from {}\n", list(&session.copies))));
        }
        Some(text)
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
        let is_gm = |speaker: &Speaker| speaker.guess == Guess::Gm && speaker.label == *gm;
        let is_usual = key(gm) == key(self.gm_name()) || self.speakers.iter().any(is_gm);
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

/// A player's entries in the party.
fn entries(player: &Speaker) -> String {
    let labels: Vec<_> = player.labels().map(|label| quoted(label)).collect();
    let labels = if let [label] = &labels[..] { label.clone() } else { format!("[{}]", labels.join(", ")) };
    match player.characters.is_empty() {
        true => entry(&labels, &Character::default()),
        false => player.characters.iter().map(|character| entry(&labels, character)).collect(),
    }
}

fn entry(player: &str, character: &Character) -> String {
    let mut lines =
        vec!["[[party]]".into(), format!("player = {player}"), format!("character = {}", quoted(&character.name))];
    let aliases: Vec<_> = character.aliases.iter().map(|alias| quoted(alias)).collect();
    lines.extend((!aliases.is_empty()).then(|| format!("aliases = [{}]", aliases.join(", "))));
    let bounds = [("from", &character.from), ("until", &character.until)];
    lines.extend(bounds.iter().filter_map(|(key, id)| Some(format!("{key} = {}", quoted(id.as_ref()?)))));
    let mark = if character.is_sure { "" } else { "# " };
    lines.iter().fold("\n".to_owned(), |text, line| format!("{text}{mark}{line}\n"))
}
