//! What producers call the parts of a unit, in JSON keys and column headers alike.

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Id,
    Speaker,
    Text,
    Start,
    End,
    StartMilliseconds,
    EndMilliseconds,
}

impl Field {
    pub const COUNT: usize = Self::EndMilliseconds as usize + 1;

    /// The field with this name, and the name's rank: where a record has two names for a field, the higher counts.
    pub fn named(name: &str) -> Option<(Self, u8)> {
        Self::spelled(name).or_else(|| {
            let letters = name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
            Self::spelled(&letters.collect::<String>())
        })
    }

    fn spelled(name: &str) -> Option<(Self, u8)> {
        Some(match name {
            "id" => (Self::Id, 1),
            "speakername" => (Self::Speaker, 4),
            "speaker" => (Self::Speaker, 3),
            "speakerlabel" | "speakerid" => (Self::Speaker, 2),
            "name" | "author" | "user" | "username" => (Self::Speaker, 1),
            "punctuatedword" => (Self::Text, 3),
            "text" => (Self::Text, 2),
            "transcript" | "word" | "content" | "sentence" | "message" | "utterance" => (Self::Text, 1),
            "start" => (Self::Start, 3),
            "starttime" | "begin" => (Self::Start, 2),
            "time" | "timestamp" => (Self::Start, 1),
            "end" => (Self::End, 2),
            "endtime" | "stop" => (Self::End, 1),
            "startms" => (Self::StartMilliseconds, 1),
            "endms" => (Self::EndMilliseconds, 1),
            _ => return None,
        })
    }
}
