//! Checking the whole journal, and cutting damage out of it.

use super::{
    Journal, State,
    frame::{self, Frame, Kind, Scanned},
};
use crate::{
    Digest, Verified,
    error::{At, Result},
    files,
};
use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::PathBuf,
    sync::Arc,
};

impl Journal {
    /// Fills in the journal's share of `verified`.
    pub(crate) fn verify(&self, verified: &mut Verified) -> Result<()> {
        self.repair(verified).at(&self.path)?;
        for key in self.keys()? {
            verified.replies += self.replies(key)?.len();
        }
        Ok(())
    }

    fn repair(&self, verified: &mut Verified) -> io::Result<()> {
        let mut state = self.state();
        let mut generation = 0;
        let scanned = frame::scan(&state.file, |_, frame| generation = frame.generation)?;
        verified.journal_damage = scanned.damaged.len() + usize::from(scanned.torn.is_some());
        if verified.journal_damage > 0 {
            let sound = files::temporary_beside(&self.path)?;
            copy_sound_frames(&state.file, &scanned, sound.as_file())?;
            // A frame without entries closes a call whose last frame was cut out, which would else count as unfinished.
            let mut blank = Vec::new();
            Frame { kind: Kind::Replies, id: Digest::of(&[]), payload: b"[]", generation }.encode(&mut blank)?;
            sound.as_file().write_all(&blank)?;
            sound.as_file().sync_all()?;
            verified.journal_original = Some(self.keep_original(&state.file)?);
            *state = State { file: Arc::new(sound.persist(&self.path)?), log: None, notices: Vec::new() };
            files::sync_name(&self.path);
        }
        Ok(())
    }

    /// A copy, not a rename, so that the journal is never absent. Overwrites no earlier original.
    fn keep_original(&self, mut file: &File) -> io::Result<PathBuf> {
        let mut names = (1_u64..).map(|number| self.path.with_extension(format!("damaged-{number}")));
        let path = names.find(|path| !path.exists()).expect("the numbers outlast any folder");
        let copy = files::temporary_beside(&self.path)?;
        file.rewind()?;
        io::copy(&mut file, &mut copy.as_file())?;
        copy.persist(&path)?.sync_all()?;
        Ok(path)
    }
}

fn copy_sound_frames(mut from: &File, scanned: &Scanned, to: &File) -> io::Result<()> {
    let mut writer = BufWriter::new(to);
    let (mut offset, end) = (0, scanned.torn.unwrap_or(from.metadata()?.len()));
    for gap in scanned.damaged.iter().chain([&(end..end)]) {
        from.seek(SeekFrom::Start(offset))?;
        io::copy(&mut from.take(gap.start - offset), &mut writer)?;
        offset = gap.end;
    }
    writer.flush()
}
