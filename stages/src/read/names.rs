//! What a file's name tells.

use super::listed;

const RECORDINGS: &str = "aac aif aiff amr aup aup3 avi caf flac flv m4a m4b m4v mka mkv mov mp3 mp4 mpeg mpg oga ogg \
                          opus pcm wav webm wma wmv";
const IMAGES: &str = "avif bmp gif heic ico jpeg jpg png psd svg tif tiff webp";
const ARCHIVES: &str = "7z bz2 dmg gz iso rar tar tgz xz zip zst";
const LEFTOVERS: &str = "bak crdownload lock old orig part swo swp temp tmp";
const SETTINGS: &str = "cfg conf ini toml yaml yml";
const PROGRAMS: &str = "bat cmd dll exe lnk ps1 py sh url";
const TRANSCRIPTS: &str = "csv json jsonl md sbv srt tsv txt vtt words";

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
