//! The records of the last few steps, and when keeping them is worth its cost.

use std::cmp::Reverse;

use super::findings::Findings;
use super::solution::Solution;
use crate::state::ShapesVersion;

/// Enough for the usual rollback. A deeper one raises it, up to the most.
const FIRST_DEPTH: usize = 8;
const MAX_DEPTH: usize = 64;
/// The depth falls again if for so many steps no rollback has used half of it.
const REVIEW_STEPS: u32 = 4000;
/// Recording stops after so many steps without a save, or without a step that is played again.
const MAX_STEPS_UNSAVED: u32 = 64;
const MAX_STEPS_UNREPEATED: u32 = 600;
/// After finding little to gain, it lets so many steps go by.
const REST_STEPS: u32 = 60;
/// That is after so many steps in a row in which under a quarter of the bodies were reused.
const MAX_POOR_STEPS: u32 = 16;

/// The bits of all that a step reads besides bodies, shapes and constraints: its timing and the world's settings.
pub(super) type Conditions = [u32; 7];

#[derive(Clone, Default)]
pub(super) struct Record {
    /// The world's step count before it. `None` unless it is complete.
    pub step: Option<u64>,
    pub conditions: Conditions,
    pub shapes: ShapesVersion,
    pub findings: Findings,
    pub solution: Solution,
}

#[derive(Clone)]
pub(super) struct Records {
    pub held: Vec<Record>,
    depth: usize,
    /// The deepest rollback since the depth was last reviewed, and the steps since then.
    deepest: usize,
    steps_unreviewed: u32,
    /// The step count that has never been stepped from.
    frontier: u64,
    steps_unsaved: u32,
    steps_unrepeated: u32,
    poor_steps: u32,
    rest_steps: u32,
}

impl Records {
    pub(super) fn new() -> Self {
        let (depth, steps_unsaved) = (FIRST_DEPTH, MAX_STEPS_UNSAVED);
        Self {
            held: Vec::new(),
            depth,
            deepest: 0,
            steps_unreviewed: 0,
            frontier: 0,
            steps_unsaved,
            steps_unrepeated: 0,
            poor_steps: 0,
            rest_steps: 0,
        }
    }

    pub(super) fn note_save(&mut self) {
        self.steps_unsaved = 0;
    }

    /// The place of the record of `step`, or of one to make way for it. `None` if this step is to do without.
    pub(super) fn place_for(&mut self, step: u64) -> Option<usize> {
        let age = self.frontier.saturating_sub(step);
        self.steps_unrepeated = if age > 0 { 0 } else { self.steps_unrepeated.saturating_add(1) };
        self.steps_unsaved = self.steps_unsaved.saturating_add(1);
        if age > MAX_DEPTH as u64 {
            self.held.iter_mut().for_each(|record| record.step = None);
            self.frontier = step;
        } else {
            self.deepest = self.deepest.max(age as usize);
        }
        self.review_depth();
        self.frontier = self.frontier.max(step.saturating_add(1));
        if self.rest_steps > 0 {
            self.rest_steps -= 1;
            return None;
        }
        if self.steps_unsaved > MAX_STEPS_UNSAVED || self.steps_unrepeated > MAX_STEPS_UNREPEATED {
            return None;
        }
        if let Some(place) = self.held.iter().position(|record| record.step == Some(step)) {
            return Some(place);
        }
        if self.held.len() < self.depth {
            self.held.push(Record::default());
        }
        (0..self.held.len()).min_by_key(|&place| self.held[place].step)
    }

    fn review_depth(&mut self) {
        self.depth = self.depth.max(self.deepest);
        self.steps_unreviewed += 1;
        if self.steps_unreviewed == REVIEW_STEPS {
            self.steps_unreviewed = 0;
            let deepest = std::mem::take(&mut self.deepest).max(FIRST_DEPTH);
            if self.depth > 2 * deepest {
                self.depth = deepest;
                self.held.sort_unstable_by_key(|record| Reverse(record.step));
                self.held.truncate(deepest);
            }
        }
    }

    pub(super) fn rest(&mut self) {
        self.rest_steps = REST_STEPS;
        self.poor_steps = 0;
    }

    /// Takes how many of a step's moving `bodies` were `reused`. A record that served badly is made anew next time.
    pub(super) fn judge(&mut self, place: usize, reused: usize, bodies: usize) {
        if 4 * reused >= bodies {
            self.poor_steps = 0;
        } else {
            self.discard(place);
        }
    }

    /// For a record that has been of little use or none.
    pub(super) fn discard(&mut self, place: usize) {
        self.held[place].step = None;
        self.poor_steps += 1;
        if self.poor_steps == MAX_POOR_STEPS {
            self.rest();
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        let lists = self.held.iter().map(|record| record.findings.memory_bytes() + record.solution.memory_bytes());
        self.held.capacity() * size_of::<Record>() + lists.sum::<usize>()
    }
}
