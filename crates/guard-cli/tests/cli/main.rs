//! The `dsh-guard` program, run as its users run it. Commands in these tests are judged, never executed.
#![cfg(unix)]
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a helper that fails should fail its test")]

mod allow_once;
mod check;
mod classifier;
mod docs;
mod doctor;
mod eval;
mod faults;
mod help;
mod home;
mod hook;
mod install;
mod review;
mod server;
