use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`, and turns a panic into `None` so that the guard can give its stated answer to its own failure.
///
/// The panic's message is dropped, because it may quote the call.
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_none() {
        assert_eq!(contain(|| 1), Some(1));
        assert_eq!(contain(|| -> u8 { panic!("boom") }), None);
    }
}
