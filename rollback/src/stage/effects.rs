//! Delivers each effect once, however often its frame is played, and then its verdict.

use std::collections::BTreeSet;

use maul_core::FrameNumber;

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

fn identified<E>(frame: FrameNumber, emitted: &[(u64, E)]) -> impl Iterator<Item = (EffectId, &E)> {
    let mut repeats = std::collections::BTreeMap::new();
    emitted.iter().map(move |&(key, ref effect)| {
        let repeat = *repeats.entry(key).and_modify(|count| *count += 1).or_insert(0);
        (EffectId { frame, key, repeat }, effect)
    })
}

impl Effects {
    /// Delivers those of a frame's effects that are new.
    pub(super) fn deliver<E: Clone>(&mut self, frame: FrameNumber, emitted: &[(u64, E)], events: &mut Vec<Event<E>>) {
        let new = identified(frame, emitted).filter(|&(id, _)| self.awaiting_verdict.insert(id));
        events.extend(new.map(|(id, effect)| Event::Effect(id, effect.clone())));
    }

    /// Gives the verdicts of a final frame.
    pub(super) fn settle<E: Clone>(&mut self, frame: FrameNumber, emitted: &[(u64, E)], events: &mut Vec<Event<E>>) {
        self.deliver(frame, emitted, events);
        for (id, effect) in identified(frame, emitted) {
            self.awaiting_verdict.remove(&id);
            events.push(Event::EffectConfirmed(id, effect.clone()));
        }
        self.cancel_before(frame.next(), events);
    }

    pub(super) fn cancel_before<E>(&mut self, frame: FrameNumber, events: &mut Vec<Event<E>>) {
        while self.awaiting_verdict.first().is_some_and(|id| id.frame < frame) {
            events.extend(self.awaiting_verdict.pop_first().map(Event::EffectCancelled));
        }
    }
}
