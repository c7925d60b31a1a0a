//! The order of a campaign's sessions, which their ids decide together.

use stages::read::names::Title;

/// Natural order, or by date where that would put dates out of order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Order {
    /// Which of a title's `days` counts, if any does.
    reading: Option<usize>,
}

impl Order {
    pub fn of<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut ids: Vec<_> = ids.into_iter().collect();
        ids.sort_by_cached_key(|id| natural_key(id));
        let dated: Vec<_> = ids.into_iter().map(Title::of).filter(|title| title.is_dated).collect();
        let readings = (0..3).filter_map(|reading| {
            let days: Vec<_> = dated.iter().map(|title| title.days[reading]).collect::<Option<_>>()?;
            Some((reading, days.iter().max()? - days.iter().min()?, days.is_sorted()))
        });
        // Taking days for months scatters the sessions over the year. The earlier readings are nearer natural order.
        let likeliest = readings.reduce(|best, next| if next.1 * 2 < best.1 { next } else { best });
        // Sessions that are counted keep their order, since a date may be that of a later export.
        let numbers: Option<Vec<f64>> = dated.iter().map(|title| title.number.as_ref()?.parse().ok()).collect();
        let are_counted = numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b));
        Self { reading: likeliest.filter(|(.., is_sorted)| !is_sorted && !are_counted).map(|(reading, ..)| reading) }
    }

    pub fn key(self, id: &str) -> (Option<i64>, Vec<(usize, String)>) {
        (self.reading.and_then(|reading| Title::of(id).days[reading]), natural_key(id))
    }

    /// Whether the session `id` lies within the bounds, which are included.
    pub fn is_between(self, id: &str, from: Option<&str>, until: Option<&str>) -> bool {
        let id = self.key(id);
        from.is_none_or(|from| self.key(from) <= id) && until.is_none_or(|until| id <= self.key(until))
    }

    /// Whether `until` comes before `from`, whichever way the other sessions show their dates to be written.
    pub fn is_reversed(from: &str, until: &str) -> bool {
        let orders = [Self::of([from, until]), Self { reading: Some(1) }, Self { reading: Some(2) }];
        orders.iter().all(|order| order.key(from) > order.key(until))
    }
}

/// Orders `s2` before `s10`, without regard to case or leading zeros.
pub fn natural_key(id: &str) -> Vec<(usize, String)> {
    let runs = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_utf8_lossy);
    let keys = runs.map(|run| match run.starts_with(|c: char| c.is_ascii_digit()) {
        true => (run.trim_start_matches('0').len(), run.trim_start_matches('0').to_owned()),
        false => (usize::MAX, run.to_lowercase()),
    });
    keys.collect()
}
