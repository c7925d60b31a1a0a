//! The five coins, which are items of every session.

use crate::names::{Entry, bare_key};

const COINS: [(&str, &str); 5] =
    [("Copper", "cp"), ("Silver", "sp"), ("Electrum", "ep"), ("Gold", "gp"), ("Platinum", "pp")];

/// The coin that `name` means, as "Gold Piece" for "gp" or "gold coins".
pub fn coin(name: &str) -> Option<String> {
    let name = bare_key(name);
    let (metal, _) = COINS.iter().find(|(metal, short)| {
        let rest =
            name.get(..metal.len()).filter(|start| start.eq_ignore_ascii_case(metal)).map(|_| &name[metal.len()..]);
        name == *short || rest.is_some_and(|rest| ["", "piece", "pieces", "coin", "coins"].contains(&rest))
    })?;
    Some(format!("{metal} Piece"))
}

/// What tables call the coin that `name` means.
pub fn coin_aliases(name: &str) -> Option<Vec<String>> {
    let coin = coin(name)?;
    entries().into_iter().find(|entry| entry.name == coin).map(|entry| entry.aliases)
}

pub fn entries() -> Vec<Entry> {
    let entry = |(metal, short): (&str, &str)| {
        Entry::new(
            format!("{metal} Piece"),
            [metal.to_lowercase(), short.to_owned(), format!("{} coin", metal.to_lowercase())],
        )
    };
    COINS.map(entry).into()
}
