//! Summing up a row's runs, of which there is at least one.

/// The value that a `share` of the values lie below.
pub(super) fn quantile(share: f64, values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(share * values.len() as f64) as usize]
}

pub(super) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(0.5, values)
}
