//! What producers call the parts of a unit, in JSON keys and column headers alike.

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Id,
    Speaker,
    Text,
    Start,
    End,
    /// A date and time, which counts only where there is no start.
    Date,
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
            "speakername" => (Self::Speaker, 7),
            "speaker" => (Self::Speaker, 6),
            "speakerlabel" | "speakerid" => (Self::Speaker, 5),
            "name" | "author" | "user" | "username" => (Self::Speaker, 4),
            "authorname" | "displayname" | "nickname" | "nick" | "sendername" | "participantname" | "playername" => {
                (Self::Speaker, 3)
            }
            "sender" | "participant" | "player" | "person" | "who" | "talker" => (Self::Speaker, 2),
            "spk" | "spkid" | "speakertag" | "speakerindex" | "speakernumber" => (Self::Speaker, 2),
            "character" | "actor" | "voice" | "role" | "userid" | "authorid" => (Self::Speaker, 1),
            "punctuatedword" => (Self::Text, 4),
            "text" => (Self::Text, 3),
            "transcript" | "word" | "content" | "sentence" | "message" | "utterance" => (Self::Text, 2),
            "body" | "dialogue" | "dialog" | "speech" | "caption" | "transcription" | "msg" | "said" => (Self::Text, 1),
            "start" => (Self::Start, 4),
            "starttime" | "begin" => (Self::Start, 3),
            "time" | "timestamp" => (Self::Start, 2),
            "starts" | "startsec" | "startseconds" | "starttimes" | "begintime" | "timecode" | "ts" | "when" => {
                (Self::Start, 1)
            }
            "end" => (Self::End, 3),
            "endtime" | "stop" => (Self::End, 2),
            "ends" | "endsec" | "endseconds" | "endtimes" => (Self::End, 1),
            "date" | "datetime" | "createdat" | "sentat" => (Self::Date, 1),
            "startms" | "starttimems" | "offsetms" | "timestampms" | "offsetmilliseconds" => {
                (Self::StartMilliseconds, 1)
            }
            "endms" | "endtimems" => (Self::EndMilliseconds, 1),
            _ => return None,
        })
    }
}
