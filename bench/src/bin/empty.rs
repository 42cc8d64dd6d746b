//! The floor: a Rust process that does nothing.

fn main() {}
