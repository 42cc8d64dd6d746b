//! The policy as a whole, judged in the project of `fixture`. Each program's own examples stand in its row.

mod cases;
mod effects;
mod git;
mod inline;
#[cfg(unix)]
mod limits;
mod options;
mod session;
mod tools;
