//! The parameter `hash`, which all of the library's filters have.

use super::{Design, Request};
use crate::filters::{HashFunction, Insert, Sizing};
use crate::vocabulary::{Command, Parameter};

pub const HASH: &str = "hash";

/// It has no default of its own, so that a run which does not set it has no such condition.
pub fn parameter() -> Parameter {
    let names = Vec::from_iter(HashFunction::ALL.iter().map(|hash| hash.name()));
    Parameter {
        default: None,
        commands: &[Command::Compare],
        rust_enum: Some("HashFunction"),
        ..Parameter::word(HASH, "hash function, by default standard", &names)
    }
}

pub fn function(request: &Request<'_>) -> HashFunction {
    HashFunction::ALL
        .iter()
        .copied()
        .find(|hash| hash.name() == request.word(HASH))
        .unwrap_or_default()
}

/// [`Design::from_shape`], with the request's hash function.
pub fn design<S>(shape: S, request: &Request<'_>) -> Design<S::Filter>
where
    S: Sizing<Filter: Insert + Send + Sync> + Send + Sync + 'static,
{
    let hash = function(request);
    Design::new(shape.memory_bytes(), move |seed| Ok(shape.build_with_hash(hash, seed)?))
        .model(move |keys| shape.fp_rate(keys))
}
