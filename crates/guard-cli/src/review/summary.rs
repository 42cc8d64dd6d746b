//! The figures of a log, gathered in memory that does not grow with its length.

use std::collections::BTreeMap;

use automode::{Record, Tier, event};
use serde::Serialize;

use super::entry::{Outcome, shown};
use crate::latency::Latency;

/// How many tiers, rules or days are told apart. It is far more than a real log has.
const MAX_NAMES: usize = 4000;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub allowed: u64,
    pub asked: u64,
    pub denied: u64,
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Allowed => &mut self.allowed,
            Outcome::Asked => &mut self.asked,
            Outcome::Denied => &mut self.denied,
        } += 1;
    }

    pub fn total(&self) -> u64 {
        self.allowed + self.asked + self.denied
    }
}

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Tallies(BTreeMap<String, Tally>);

impl Tallies {
    fn add(&mut self, name: &str, outcome: Outcome) {
        let name = if name.is_empty() { "(none)" } else { name };
        if let Some(tally) = self.0.get_mut(name) {
            return tally.add(outcome);
        }
        let name = if self.0.len() < MAX_NAMES { shown(name) } else { "(other)".to_owned() };
        self.0.entry(name).or_default().add(outcome);
    }

    /// The commonest first.
    pub fn ranked(&self) -> Vec<(&String, &Tally)> {
        let mut ranked: Vec<_> = self.0.iter().collect();
        ranked.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.total()));
        ranked
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub decisions: u64,
    pub skipped_lines: u64,
    pub first: Option<jiff::Timestamp>,
    pub last: Option<jiff::Timestamp>,
    pub outcomes: Tally,
    pub by_tier: Tallies,
    pub by_rule: Tallies,
    pub by_day: Tallies,
    /// What people answered to the calls that were left to them.
    pub human_answers: Tally,
    pub model_calls: u64,
    /// The decisions that the rules or the cache made. Each would otherwise have taken a request or two.
    pub model_calls_saved: u64,
    pub cache_hits: u64,
    pub classifier_failures: u64,
    pub breaker_trips: u64,
    pub rules_latency: Latency,
    pub model_latency: Latency,
}

impl Summary {
    /// Counts a record that decides nothing.
    pub fn add_event(&mut self, record: &Record) {
        self.breaker_trips += u64::from(record.event == event::BREAKER);
        self.classifier_failures += u64::from(record.event == event::CLASSIFIER_FAIL);
    }

    pub fn add_decision(&mut self, record: &Record, outcome: Outcome) {
        self.decisions += 1;
        self.outcomes.add(outcome);
        // The original plugin's gate logs no tier.
        self.by_tier.add(if record.tier.is_empty() { &record.event } else { &record.tier }, outcome);
        self.by_rule.add(&record.rule, outcome);
        if let Ok(at) = record.at.parse::<jiff::Timestamp>() {
            self.first = Some(self.first.map_or(at, |first| first.min(at)));
            self.last = self.last.max(Some(at));
            self.by_day.add(&jiff::tz::Offset::UTC.to_datetime(at).date().to_string(), outcome);
        }

        let is_cached = record.tier == Tier::Cache.name();
        let is_reviewed = record.tier.starts_with("classify") && !is_cached;
        // The original plugin does not count requests, of which a review takes at least one.
        let model_calls = if is_reviewed && record.call.is_none() { 1 } else { record.model_calls };
        self.model_calls += u64::from(model_calls);
        self.cache_hits += u64::from(is_cached);
        self.model_calls_saved += u64::from(!is_reviewed && outcome != Outcome::Asked);
        if let Some(milliseconds) = record.duration_ms {
            if is_reviewed { &mut self.model_latency } else { &mut self.rules_latency }.add(milliseconds);
        }
    }

    /// The period covered, and what could not be read.
    pub fn span(&self) -> String {
        let minute = |at: jiff::Timestamp| at.strftime("%F %R");
        let period =
            self.first.zip(self.last).map(|(first, last)| format!(", {} to {} UTC", minute(first), minute(last)));
        format!(
            "{} decisions{}. Unreadable lines skipped: {}.",
            self.decisions,
            period.unwrap_or_default(),
            self.skipped_lines
        )
    }

    /// The headline figures, by name.
    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let Tally { allowed, asked, denied } = self.outcomes;
        let counts = [
            ("allowed", allowed),
            ("left to a human", asked),
            ("of those, approved", self.human_answers.allowed),
            ("denied", denied),
            ("model calls made", self.model_calls),
            ("model calls saved", self.model_calls_saved),
            ("of those, by the cache", self.cache_hits),
            ("classifier failures", self.classifier_failures),
            ("breaker trips", self.breaker_trips),
        ];
        let times = [
            ("rules, median", self.rules_latency.percentile(50)),
            ("rules, 99th percentile", self.rules_latency.percentile(99)),
            ("model, median", self.model_latency.percentile(50)),
            ("model, 99th percentile", self.model_latency.percentile(99)),
        ];
        let times = times.into_iter().filter_map(|(name, time)| Some((name, format!("{} ms", time?))));
        counts.into_iter().map(|(name, count)| (name, count.to_string())).chain(times).collect()
    }
}
