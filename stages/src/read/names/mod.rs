//! What a file's name tells.

mod marks;
mod title;

pub use marks::{Marks, Part};
pub use title::Title;

use super::{listed, words};

const RECORDINGS: &str = "aac aif aiff amr aup aup3 avi caf flac flv m4a m4b m4v mka mkv mov mp3 mp4 mpeg mpg oga ogg \
                          opus pcm wav webm wma wmv";
const IMAGES: &str = "avif bmp gif heic ico jpeg jpg png psd svg tif tiff webp";
const ARCHIVES: &str = "7z bz2 dmg gz iso rar tar tgz xz zip zst";
const LEFTOVERS: &str = "bak crdownload lock old orig part swo swp temp tmp";
const SETTINGS: &str = "cfg conf ini toml yaml yml";
const PROGRAMS: &str = "bat cmd dll exe lnk ps1 py sh url";
const TRANSCRIPTS: &str = "csv json jsonl md sbv srt tsv txt vtt words";
const DOCUMENTS: &str = "css doc docx epub gdoc htm html ipynb js odt pages pdf pptx rtf xls xlsx xml";

/// Words in the names of what people write about a game.
const NOTES: &str = "summary summaries synopsis recap recaps note notes prep outline plan plans agenda todo ideas \
                     glossary names lore wiki docs handout handouts journal quotes highlights npcs characters \
                     locations prompt prompts template templates requirements config data scenes extractions \
                     chapters boxed aloud readaloud flavor flavour statblock statblocks backstory backstories \
                     description descriptions about index manifest info meta metadata";

/// Words that say whose notes they are, or of which kind.
const OWNERS: &str = "gm dm my our player players show short long brief ai read box";

/// Words that programs and people put in the name of any recording.
const GENERIC: &str = "transcript transcripts transcription transcriptions transcribed session sessions recording \
                       recordings meeting saved closed caption captions subtitles subs audio video output outputs \
                       result results text whisper whisperx zoom gmt cc merged combined full mix mixed all raw only \
                       episode episodes ep s e game games dnd en otter teams youtube discord google meet";

/// Further words in the names of folders that hold many sessions.
const COLLECTIONS: &str = "old older archive archived archives backup backups past previous done new logs source \
                           sources input inputs files exports downloads json txt vtt srt my our and";

/// With a number, these name a stretch of a campaign, in which sessions may be counted afresh.
const STRETCHES: &str = "season arc act book campaign volume year";

/// With a number, these name one speaker's track.
const TRACKS: &str = "track player speaker mic channel user guest host participant";

/// Why a file is plainly no transcript, told from its name so that it need not be loaded.
pub fn passed_over(name: &str) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let extension = extension(name);
    let is = |kinds| listed(kinds, &extension);
    let edited = name.starts_with("~$") || name.ends_with('~') || name.starts_with('#') && name.ends_with('#');
    let reasons = [
        (name.starts_with('.'), "a hidden file"),
        (edited || is(LEFTOVERS), "a backup, lock or temporary file"),
        (listed("thumbs.db desktop.ini icon\r __macosx", &lower), "a file of the operating system"),
        (listed("info.txt raw.dat names.json", &lower), "a file that comes with a recording"),
        (listed("readme license licence copying changelog", stem(&lower)), "a note about the folder"),
        (is(RECORDINGS), "audio or video"),
        (is(IMAGES), "an image"),
        (is(ARCHIVES), "an archive"),
        (is(SETTINGS), "a settings file"),
        (is(PROGRAMS), "a program or shortcut"),
    ];
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}

/// A file's session id: its name without the last extension.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// The last extension, in lower case.
pub fn extension(name: &str) -> String {
    name[stem(name).len()..].trim_start_matches('.').to_lowercase()
}

/// The name of the recording that a file transcribes. Only known extensions go, since user names hold dots too.
pub fn recording(name: &str) -> &str {
    let mut name = stem(name);
    while [RECORDINGS, TRANSCRIPTS].iter().any(|kinds| listed(kinds, &extension(name))) {
        name = stem(name);
    }
    name
}

/// Whether the extension is one that transcripts have.
pub fn has_transcript_extension(name: &str) -> bool {
    listed(TRANSCRIPTS, &extension(name)) || listed("log markdown text", &extension(name))
}

pub fn is_document(name: &str) -> bool {
    listed(DOCUMENTS, &extension(name))
}

pub fn is_markdown(name: &str) -> bool {
    listed("md markdown", &extension(name))
}

/// Whether the extension is one of those in which people write by hand.
pub fn is_typed(name: &str) -> bool {
    is_markdown(name) || extension(name) == "txt"
}

pub fn says_transcript(name: &str) -> bool {
    name.to_lowercase().contains("transcri")
}

pub fn says_notes(name: &str) -> bool {
    words(name).any(|word| listed(NOTES, &word))
}

/// Whether a name is like `s04 GM notes`, and not like `s04 The Lost Notes`.
pub fn says_only_notes(name: &str) -> bool {
    says_notes(name) && words(name).all(|word| [NOTES, GENERIC, OWNERS].iter().any(|list| listed(list, &word)))
}

/// Whether a name without its extension could be any recording's, and so is nobody's track and no session's title.
pub fn is_generic(name: &str) -> bool {
    words(&Marks::of(name).base).all(|word| listed(GENERIC, &word))
}

/// Whether a folder's name says that it holds many sessions: `transcripts`, `old`, `2031`, `Season 2`.
pub fn is_collection(name: &str) -> bool {
    let is_usual = |word: &str| [GENERIC, COLLECTIONS, NOTES].iter().any(|list| listed(list, word));
    let title = Title::of(name);
    let is_month = name.split(['-', '_']).next().is_some_and(title::is_year) && name.len() <= 7;
    is_stretch(name)
        || is_month
        || !title.names_a_session()
            && words(name).next().is_some()
            && words(name).all(|word| is_usual(&word) || marks::is_edition(&word))
}

/// Whether a folder is named like `Season 2`.
pub fn is_stretch(name: &str) -> bool {
    let title = Title::of(name);
    let is_counted = name.contains(|c: char| c.is_ascii_digit()) && !title.is_dated && !title.is_announced;
    is_counted && words(name).next().is_some_and(|word| listed(STRETCHES, &word))
}

/// What follows the number in Craig's `3-user`.
pub fn numbered_track(name: &str) -> Option<&str> {
    let (number, rest) = name.split_once('-')?;
    (number.parse::<u8>().is_ok() && !Title::of(name).is_dated).then_some(rest)
}

/// Whether a name is like `mic 2`.
pub fn says_track(name: &str) -> bool {
    words(name).last().is_some_and(|word| listed(TRACKS, &word))
}

/// The folder and the name of a path with `/` between its parts.
pub(super) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
