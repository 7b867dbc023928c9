//! Delivers each effect once, however often its frame is played, and then its verdict.

use std::collections::{BTreeMap, BTreeSet};

use maul_core::FrameNumber;

use super::Simulation;
use crate::Event;

/// Names one effect of a match, in its delivery and in its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId {
    frame: FrameNumber,
    key: u64,
    /// How many effects of the frame had this key before.
    repeat: u32,
}

impl EffectId {
    /// The frame that emitted it. If that is behind the session's, the effect is late by so much.
    pub fn frame(self) -> FrameNumber {
        self.frame
    }

    /// The key that it was emitted with.
    pub fn key(self) -> u64 {
        self.key
    }
}

/// A verdict waits until its frame is final, since a second correction may bring an effect back.
#[derive(Default)]
pub(super) struct Effects {
    awaiting_verdict: BTreeSet<EffectId>,
}

/// The effects of a frame that is kept, in order.
fn emitted(simulation: &Simulation, frame: FrameNumber) -> Vec<EffectId> {
    let keys = simulation.played(frame).map_or(&[][..], |played| &played.effect_keys);
    let mut repeats = BTreeMap::new();
    let mut count = |key| *repeats.entry(key).and_modify(|count| *count += 1).or_insert(0);
    keys.iter().map(|&key| EffectId { frame, key, repeat: count(key) }).collect()
}

impl Effects {
    /// Delivers those of a frame's effects that are new.
    pub(super) fn deliver(&mut self, simulation: &mut Simulation, frame: FrameNumber, events: &mut Vec<Event<()>>) {
        for (nth, id) in emitted(simulation, frame).into_iter().enumerate() {
            if self.awaiting_verdict.insert(id) {
                simulation.game.queue_effect(simulation.index_of(frame), nth);
                events.push(Event::Effect(id, ()));
            }
        }
    }

    /// Gives the verdicts of a final frame.
    pub(super) fn finalise(&mut self, simulation: &mut Simulation, frame: FrameNumber, events: &mut Vec<Event<()>>) {
        self.deliver(simulation, frame, events);
        for (nth, id) in emitted(simulation, frame).into_iter().enumerate() {
            self.awaiting_verdict.remove(&id);
            simulation.game.queue_effect(simulation.index_of(frame), nth);
            events.push(Event::EffectConfirmed(id, ()));
        }
        self.cancel_before(frame.next(), events);
    }

    pub(super) fn cancel_before(&mut self, frame: FrameNumber, events: &mut Vec<Event<()>>) {
        while self.awaiting_verdict.first().is_some_and(|id| id.frame < frame) {
            events.extend(self.awaiting_verdict.pop_first().map(Event::EffectCancelled));
        }
    }
}
