//! One constraint at a time, for the few that need more than a pass of their batch.
//!
//! A body's velocity, or its side of a Jacobian, is the vector (x, y, angular).

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::bodies::BodyIndex;
use super::schedule::BatchIndices;
use crate::math::lanes::{LANES, Quad};

/// The two bodies of one lane of a batch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BodyPair {
    read: [BodyIndex; 2],
    write: [BodyIndex; 2],
}

impl BodyPair {
    #[inline]
    pub(super) fn of(indices: &BatchIndices, lane: usize) -> Self {
        Self {
            read: [indices.read[0][lane], indices.read[1][lane]],
            write: [indices.write[0][lane], indices.write[1][lane]],
        }
    }

    #[inline]
    pub(super) fn rows(self) -> [usize; 2] {
        self.read.map(BodyIndex::get)
    }

    #[inline]
    pub(super) fn written_rows(self) -> [usize; 2] {
        self.write.map(BodyIndex::get)
    }

    /// The rows of those that constraints can move.
    #[inline]
    pub(super) fn movable_rows(self) -> impl Iterator<Item = usize> {
        (0..2).filter(move |&side| self.read[side] == self.write[side]).map(move |side| self.read[side].get())
    }

    #[inline]
    pub(super) fn load(self, velocities: &[Quad]) -> [Vec3; 2] {
        self.rows().map(|row| Vec3::from_slice(&velocities[row]))
    }

    #[inline]
    pub(super) fn store(self, velocities: &mut [Quad], pair: [Vec3; 2]) {
        for side in 0..2 {
            pair[side].write_to_slice(&mut velocities[self.write[side].get()]);
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ScalarRow {
    jacobian: [Vec3; 2],
    /// M⁻¹ · Jᵀ: what a unit impulse does to each body's velocity.
    pub response: [Vec3; 2],
    /// The effective mass. Zero switches the row off.
    pub mass: f32,
}

impl ScalarRow {
    #[inline]
    pub(super) fn new(jacobian: [Vec3; 2], inverse_masses: [Vec3; 2], mass: f32) -> Self {
        Self { jacobian, response: [jacobian[0] * inverse_masses[0], jacobian[1] * inverse_masses[1]], mass }
    }

    #[inline]
    pub(super) fn rate(&self, [a, b]: [Vec3; 2]) -> f32 {
        self.jacobian[0].dot(a) + self.jacobian[1].dot(b)
    }

    #[inline]
    pub(super) fn apply(&self, impulse: f32, [a, b]: &mut [Vec3; 2]) {
        *a += impulse * self.response[0];
        *b += impulse * self.response[1];
    }
}

/// Most batches have none, which this finds without a branch for each lane.
#[inline(always)]
pub(super) fn lanes_above_zero(values: &[f32; LANES]) -> impl Iterator<Item = usize> {
    let any = values.iter().fold(false, |any, &value| any | (value > 0.0));
    (0..if any { LANES } else { 0 }).filter(|&lane| values[lane] > 0.0)
}
