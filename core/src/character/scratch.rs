//! The working memory of the characters that a thread advances. A character itself is a plain value, and has none.

use std::cell::Cell;

use super::props::Push;
use super::senses::Vicinity;
use super::walker::Encounters;
use crate::types::ShapeSlot;

/// Every list is written before it is read, so none influences a result.
#[derive(Default)]
pub(super) struct Scratch {
    pub vicinity: Vicinity,
    pub encounters: Encounters,
    pub pushes: Vec<Push>,
    pub neighbours: Vec<ShapeSlot>,
}

pub(super) fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    thread_local! {
        static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
    }
    let mut scratch = SCRATCH.take().unwrap_or_default();
    let outcome = work(&mut scratch);
    SCRATCH.set(Some(scratch));
    outcome
}
