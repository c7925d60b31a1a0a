//! The questions that `init` puts to a person. An empty answer keeps the guess.

use super::{
    characters::Character,
    people::Guess,
    survey::{Survey, Unreadable},
};
use crate::{Error, Result, campaign::Patterns};
use stages::{
    names::{key, one_line},
    read::is_anonymous,
};
use std::path::Path;

/// Puts a question, and returns the answer without the space around it.
pub type Ask<'a> = dyn FnMut(&str) -> String + 'a;

impl Survey {
    pub fn with_answers(mut self, dir: &Path, ask: &mut Ask<'_>) -> Result<Self> {
        let unclear = self.unreadable.iter().filter(|session| !session.choices.is_empty());
        let chosen: Vec<_> = unclear.flat_map(|session| choose_recording(session, ask)).collect();
        if !chosen.is_empty() {
            let patterns = Patterns::new([self.transcripts.unwrap_or_else(|| vec![".".into()]), chosen].concat());
            self = Self::under(dir, Some(&patterns.map_err(Error::usage)?))?;
        }
        self.confirm_gm(ask);
        self.confirm_characters(ask);
        Ok(self)
    }

    fn confirm_gm(&mut self, ask: &mut Ask<'_>) {
        let Some(guess) = self.gm.clone().filter(|label| !is_anonymous(label)) else { return };
        let mut question = format!("Who runs the game? [{guess}]");
        let at = loop {
            let answer = Some(ask(&question)).filter(|answer| !answer.is_empty()).unwrap_or_else(|| guess.clone());
            let fitting = |fits: fn(&str, &str) -> bool| {
                self.speakers.iter().position(|speaker| speaker.labels().any(|label| fits(&key(label), &key(&answer))))
            };
            match fitting(|label, answer| label == answer)
                .or_else(|| fitting(|label, answer| label.starts_with(answer)))
            {
                Some(at) => break at,
                None => {
                    let labels: Vec<_> = self.speakers.iter().take(12).map(|speaker| &*speaker.label).collect();
                    question = format!("The speakers are {}. Who runs the game? [{guess}]", labels.join(", "));
                }
            }
        };
        let gm = self.speakers[at].label.clone();
        self.speakers
            .iter_mut()
            .filter(|speaker| speaker.label == guess)
            .for_each(|speaker| speaker.guess = Guess::Player);
        (self.speakers[at].guess, self.speakers[at].characters) = (Guess::Gm, Vec::new());
        self.sessions
            .iter_mut()
            .filter(|session| session.gm.as_ref() == Some(&guess))
            .for_each(|session| session.gm = Some(gm.clone()));
        self.gm = Some(gm);
    }

    fn confirm_characters(&mut self, ask: &mut Ask<'_>) {
        for player in self.speakers.iter_mut().filter(|speaker| speaker.guess == Guess::Player) {
            let guesses: Vec<_> = player.characters.iter().map(|character| &*character.name).collect();
            let guess = if guesses.is_empty() { String::new() } else { format!(" [{}]", guesses.join(", then ")) };
            match &*one_line(&ask(&format!("Whom does {} play? (`-` for nobody){guess}", player.label))) {
                "" => player.characters.iter_mut().for_each(|character| character.is_sure = true),
                "-" => (player.guess, player.characters) = (Guess::Guest, Vec::new()),
                name => {
                    player.characters = vec![Character { name: name.into(), is_sure: true, ..Character::default() }]
                }
            }
        }
    }
}

/// The files of the recordings that the user picks.
fn choose_recording(Unreadable { session, choices, .. }: &Unreadable, ask: &mut Ask<'_>) -> Vec<String> {
    let listed: String = choices.iter().zip(1..).map(|(files, at)| format!("  {at}. {}\n", files.join(", "))).collect();
    let how = "Its number, several to join them, or Enter to decide later:";
    let mut question = format!("Which recording is the session {session}?\n{listed}{how}");
    let choice = |number: &str| choices.get(number.parse::<usize>().ok()?.checked_sub(1)?).cloned();
    loop {
        let answer = ask(&question);
        match answer.split([' ', ',']).filter(|number| !number.is_empty()).map(choice).collect::<Option<Vec<_>>>() {
            Some(chosen) => return chosen.concat(),
            None => question = format!("Give a number from 1 to {}:", choices.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Campaign;
    use std::fs;

    #[test]
    fn answers_settle_the_recording_the_gm_and_the_party() {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("20310517")).unwrap();
        let evening = "Ilse: You see a gate. What do you do?\nNoor: I knock.\nKit: I wait.\nBram: I only listen.\n";
        fs::write(dir.path().join("20310517/gate.txt"), evening).unwrap();
        fs::write(dir.path().join("20310517/ferry.txt"), "Ilse: A ferry comes.\nNoor: Is it far?\n").unwrap();

        let mut answers = ["7", "2", "nobody here", "bram", "Wren", "-", ""].into_iter();
        let mut questions = Vec::new();
        let mut ask = |question: &str| {
            questions.push(question.to_owned());
            answers.next().unwrap().to_owned()
        };
        let survey = Survey::of_folder(dir.path()).unwrap().with_answers(dir.path(), &mut ask).unwrap();
        survey.write_draft(dir.path(), false).unwrap();

        assert!(questions[0].contains("2. 20310517/gate.txt") && questions[4].contains("Ilse"), "{questions:?}");
        let campaign = Campaign::open(dir.path()).unwrap();
        assert!(campaign.find_sessions().unwrap().sessions[0].files[0].ends_with("gate.txt"));
        let (_, table) = campaign.settings.people("20310517", Default::default());
        assert_eq!(
            (table.gms(), table.character_of("Ilse"), table.party().len()),
            (&["Bram".to_owned()][..], Some("Wren"), 1)
        );
    }
}
