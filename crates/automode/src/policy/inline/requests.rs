//! The network requests that code makes.

use guard_shell::{Text, listed};

use super::Reader;
use super::effects::Call;
use super::values::ITEM;
use crate::policy::analysis::mark;
use crate::policy::programs::is_loopback;
use crate::policy::rules;

const MAX_REQUESTS: usize = 64;

impl Reader<'_, '_> {
    pub(super) fn request(&mut self, call: &Call<'_>, first: Text, sends: bool) {
        // `requests` takes the method first, and `urllib` the data second.
        let names_method = listed("GET HEAD OPTIONS POST PUT PATCH DELETE", &first.value.to_ascii_uppercase());
        if names_method && call.name == "Request" {
            // This only builds one.
            return;
        }
        let (method, address) =
            if names_method { (Some(first), self.argument(call, 1)) } else { (self.option(call, "method"), first) };
        let changes = method.is_some_and(|method| !listed("GET HEAD OPTIONS", &method.value.to_ascii_uppercase()));
        let has_data = self.option(call, "data json body files").is_some()
            || listed("urlopen Request", call.name) && call.positional.len() > 1;
        let leaks = address.marks & mark::CREDENTIAL != 0 || self.marks(call.inside.clone()) & mark::ENVIRONMENT != 0;
        if self.requests.len() < MAX_REQUESTS {
            self.requests.push((address, sends || changes || has_data || leaks));
        } else {
            self.unresolved(call.name);
        }
    }

    /// Judged last, since the code may read a secret after it names the address.
    pub(super) fn judge_requests(&mut self) {
        let holds_secret = self.analysis.now.marks & mark::SECRET != 0;
        for (address, sends) in std::mem::take(&mut self.requests) {
            match is_loopback(address.value.trim_start_matches(ITEM).split(ITEM).next().unwrap_or_default()) {
                false if sends && address.has_hole() && !holds_secret => self.unresolved("a request"),
                false if sends || holds_secret => self.analysis.send(&rules::UPLOAD, &address.value, 0),
                _ => self.analysis.effect("fetches", &address.value),
            }
            self.analysis.now.marks |= mark::DOWNLOAD;
        }
    }
}
