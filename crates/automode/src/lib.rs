//! Approves or refuses an agent's tool calls: rules over their effects first, a model review for the rest.

mod policy;

pub use policy::{
    Assessment, Finding, Ledger, Machine, Place, Policy, PolicyConfig, PolicyError, RULES, Rule, Script, Step,
};
