//! The verdict cache.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::Judgement;

const LIFETIME: Duration = Duration::from_secs(5 * 60);
const CAPACITY: usize = 64;

/// The reviewer's recent judgements, oldest first. It uses the wall clock, which other processes share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cache(VecDeque<Entry>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    key: String,
    at: SystemTime,
    judgement: Judgement,
}

impl Entry {
    /// An entry from the future is stale too, or setting the clock back would prolong it.
    fn is_fresh(&self, now: SystemTime) -> bool {
        now.duration_since(self.at).is_ok_and(|age| age < LIFETIME)
    }
}

impl Cache {
    pub(crate) fn get(&self, key: &str, now: SystemTime) -> Option<&Judgement> {
        self.0.iter().find(|entry| entry.key == key && entry.is_fresh(now)).map(|entry| &entry.judgement)
    }

    pub(crate) fn put(&mut self, key: &str, judgement: Judgement, now: SystemTime) {
        self.0.retain(|entry| entry.key != key && entry.is_fresh(now));
        if self.0.len() >= CAPACITY {
            self.0.pop_front();
        }
        self.0.push_back(Entry { key: key.to_owned(), at: now, judgement });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed() -> Judgement {
        Judgement { allowed: true, reason: String::new() }
    }

    #[test]
    fn an_entry_lasts_five_minutes() {
        let (mut cache, start) = (Cache::default(), SystemTime::now());
        cache.put("a", allowed(), start);
        assert!(cache.get("a", start + Duration::from_secs(299)).is_some());
        assert!(cache.get("a", start + Duration::from_secs(300)).is_none());
        assert!(cache.get("a", start - Duration::from_secs(1)).is_none());
    }

    #[test]
    fn the_oldest_entry_makes_room() {
        let (mut cache, now) = (Cache::default(), SystemTime::now());
        (0..=CAPACITY).for_each(|number| cache.put(&number.to_string(), allowed(), now));
        assert_eq!((cache.0.len(), cache.get("0", now), cache.get("1", now)), (CAPACITY, None, Some(&allowed())));
    }
}
