//! Percentiles of any number of durations, in bounded memory.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::json;

/// How often each duration was seen, in microseconds cut to three digits.
#[derive(Default)]
pub struct Latency(BTreeMap<u64, u64>);

impl Latency {
    pub fn add(&mut self, milliseconds: f64) {
        let microseconds = (milliseconds * 1e3).round() as u64;
        let unit = 10_u64.pow(microseconds.checked_ilog10().unwrap_or(0).saturating_sub(2));
        *self.0.entry(microseconds / unit * unit).or_default() += 1;
    }

    /// The least duration, in milliseconds, that `percent` of them do not exceed.
    pub fn percentile(&self, percent: u64) -> Option<f64> {
        let rank = (self.0.values().sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        let reached = self.0.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        });
        reached.map(|(microseconds, _)| *microseconds as f64 / 1e3)
    }
}

impl Serialize for Latency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({ "medianMs": self.percentile(50), "p99Ms": self.percentile(99), "maxMs": self.percentile(100) })
            .serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_exact_to_three_digits() {
        let mut latency = Latency::default();
        assert_eq!(latency.percentile(50), None);
        (1..=99).for_each(|milliseconds| latency.add(f64::from(milliseconds)));
        latency.add(12_345.6);
        assert_eq!([50, 99, 100].map(|percent| latency.percentile(percent)), [Some(50.0), Some(99.0), Some(12_300.0)]);
    }
}
