//! Tables as dictionaries of lists, which is what pandas, Polars and Arrow take.

use crate::data::Data;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A column with few different values. Each becomes one Python object, which the rows share.
pub struct Column<T> {
    codes_by_value: FxHashMap<T, u32>,
    values: Vec<T>,
    codes: Vec<u32>,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { codes_by_value: FxHashMap::default(), values: Vec::new(), codes: Vec::new() }
    }
}

impl<T: Copy + Eq + Hash> Column<T> {
    pub fn push(&mut self, value: T) {
        let code = *self.codes_by_value.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        });
        self.codes.push(code);
    }

    /// The list, with what `show` makes of each value.
    pub fn shown<D: Into<Data>>(self, mut show: impl FnMut(T) -> D) -> Data {
        Data::Coded(self.values.into_iter().map(|value| show(value).into()).collect(), self.codes)
    }
}

impl<T: Into<Data>> From<Column<T>> for Data {
    fn from(column: Column<T>) -> Self {
        Self::Coded(column.values.into_iter().map(Into::into).collect(), column.codes)
    }
}

/// The columns `heading` and `count`, with the most frequent first.
pub fn counts<T: Ord + Into<Data>>(heading: &str, counts: impl IntoIterator<Item = (T, u64)>) -> Data {
    let mut rows: Vec<_> = counts.into_iter().filter(|row| row.1 > 0).collect();
    rows.sort_by(|first, second| (second.1, &first.0).cmp(&(first.1, &second.0)));
    let (names, counts): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    Data::dict([(heading, Data::list(names)), ("count", Data::list(counts))])
}
