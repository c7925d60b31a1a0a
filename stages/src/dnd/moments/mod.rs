//! The moment lane: the lines and deeds that the table will retell.

use super::lane::{Known, Lane, RecordRules, Wording, Words, fields, is_quoted_in};
use crate::evidence::Cited;

pub fn lane() -> Lane {
    Lane::of_notes::<Moment>(&["who"])
}

fields! {
    /// A line or deed worth retelling.
    Moment {
        /// The character or creature whose moment it is.
        who: String => AnyName,
        /// What happens.
        title: String => Text,
        /// The table's own words.
        words: String => Text,
    }
}

impl RecordRules for Moment {
    fn missing_from(&self, cited: &Cited, _: &Known) -> Option<String> {
        (!is_quoted_in(&self.words, &cited.text())).then(|| "the moment's words".to_owned())
    }

    fn wording(&self) -> Wording {
        let words = self.words.trim_matches(['"', '“', '”']);
        let quotation = (!words.is_empty()).then(|| [Words::name(&self.who), Words::Plain(format!(": “{words}”"))]);
        Wording::new([Words::plain(&self.title)]).with(quotation.into_iter().flatten())
    }
}
