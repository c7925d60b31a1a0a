//! The respelt transcripts as text files, in a layout that Notarius reads too.

use super::{
    chronicle::Chronicle,
    file_names::Stems,
    folder::{Content, FolderUpdate},
};
use stages::names::turns_text;

pub fn write(chronicle: &Chronicle, update: &FolderUpdate) {
    let mut stems = Stems::default();
    for session in &chronicle.sessions {
        let lines = session.lines.iter().map(|line| {
            let time = line
                .start
                .map(|at| at as u64)
                .map(|at| format!("[{:02}:{:02}:{:02}] ", at / 3600, at / 60 % 60, at % 60));
            let speaker = line.speaker.map(|speaker| format!("{speaker}: "));
            format!("{}{}{}\n", time.unwrap_or_default(), speaker.unwrap_or_default(), line.text)
        });
        update.put(
            format!("{}.txt", stems.claim(&session.id)),
            Content::Whole(lines.collect::<String>().replace(turns_text, "").into_bytes()),
        );
    }
}
