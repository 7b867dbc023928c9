//! Sorts the particles into a grid of one-diameter cells, and pairs up those that are close.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::error::Error;
use crate::math::Position;
use crate::state::{Capacities, Particles};
use crate::store::{Key, ScratchList, scratch};
use crate::types::{ParticleFlags, ParticleSlot};

/// The distance over which a fluid's volume is measured, in diameters and so in cells.
pub(super) const WIDE_REACH: u8 = 2;
/// A particle pairs with at most this many of those after it, and looks at no more than the last number in a row of
/// cells. The bounds are its own, so a crush in one place takes nothing from another.
const MAX_PAIRS: usize = 12;
const MAX_WIDE_PAIRS: usize = 24;
const MAX_CANDIDATES: usize = 256;
/// One step up, in a cell's key.
const NEXT_ROW: u64 = 1 << 32;

/// A particle during a step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Droplet {
    pub position: Position,
    /// The cell's row and then its column, each wrapped to 32 bits.
    pub cell: u64,
    pub velocity: Vec2,
    pub slot: ParticleSlot,
    flags: u32,
    /// The sums of q² and q³ over its neighbours, and later the pressures that follow from them.
    pub density: f32,
    pub near_density: f32,
}

impl Droplet {
    #[inline(always)]
    pub(super) fn flags(&self) -> ParticleFlags {
        ParticleFlags(self.flags as u8)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    /// Indices into [`Grid::drops`].
    pub ends: [u32; 2],
    /// The unit direction from the first to the second.
    pub normal: Vec2,
    /// q = 1 - distance / diameter.
    pub weight: f32,
}

/// A later particle within [`WIDE_REACH`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WideNeighbour {
    /// Into [`Grid::drops`].
    pub index: u32,
    /// q · (the unit direction to it), where q = 1 - distance / reach.
    pub toward: Vec2,
}

scratch! {
    struct WideNeighbours {
        /// One particle's after another's.
        all: ScratchList<WideNeighbour>,
        counts: ScratchList<u8>,
    }
}

impl WideNeighbours {
    /// Each particle's index, and its neighbours.
    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &[WideNeighbour])> {
        let mut rest = self.all.as_slice();
        self.counts.iter().enumerate().map(move |(index, &count)| {
            let own;
            (own, rest) = rest.split_at(count.into());
            (index, own)
        })
    }
}

/// What a particle's wide density depends on. With `cap` the speed of one diameter a step, the density grows in a step
/// by Σ q · (the speed at which a neighbour closes) / cap.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Crowding {
    pub density: f32,
    /// Σ q · (the direction away from a neighbour): what a unit pressure does to the particle's own velocity.
    pub gradient: Vec2,
    /// What a unit pressure takes off the sum by moving the neighbours.
    pub yielding: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct SortKey {
    cell: u64,
    slot: ParticleSlot,
}

scratch! {
    struct Grid {
        /// By cell and then by slot: an order in which no distant particle has a say.
        pub(super) drops: ScratchList<Droplet>,
        /// Those within a diameter of each other.
        pub(super) pairs: ScratchList<Pair>,
        pub(super) wide: WideNeighbours,
        /// By slot, the index of each live particle.
        pub(super) indices: ScratchList<u32>,
        keys: ScratchList<SortKey>,
    }
}

impl Grid {
    pub(super) fn new(Capacities { particles, .. }: Capacities) -> Result<Self, Error> {
        Ok(Self {
            drops: ScratchList::new(particles)?,
            pairs: ScratchList::new(MAX_PAIRS as u32 * particles)?,
            wide: WideNeighbours {
                all: ScratchList::new(MAX_WIDE_PAIRS as u32 * particles)?,
                counts: ScratchList::new(particles)?,
            },
            indices: ScratchList::new(particles + 64)?,
            keys: ScratchList::new(particles)?,
        })
    }

    pub(super) fn load(&mut self, particles: &Particles, diameter: f32) {
        // Shifted before it is truncated, so that the wrap lies far from the origin.
        let cell_of = |axis: f64| u64::from((axis / f64::from(diameter) + 2_147_483_648.0) as i64 as u32);
        self.keys.clear();
        particles.live.iter().for_each(|slot| {
            let position = particles.motion[slot].position;
            self.keys.push(SortKey { cell: cell_of(position.y) * NEXT_ROW + cell_of(position.x), slot });
        });
        self.keys.sort_unstable_by_key(|key| u128::from(key.cell) << 32 | u128::from(key.slot.0));
        self.indices.reach(particles.pool.slot_bound());
        self.drops.clear();
        for (index, &SortKey { cell, slot }) in (0..).zip(self.keys.iter()) {
            let motion = &particles.motion[slot];
            self.indices[slot.index()] = index;
            self.drops.push(Droplet {
                position: motion.position,
                cell,
                velocity: motion.velocity,
                slot,
                flags: motion.flags,
                ..Droplet::zeroed()
            });
        }
    }

    /// Returns how many pairs found no room.
    pub(super) fn find_pairs(&mut self, diameter: f32) -> u32 {
        self.pairs.clear();
        self.wide.all.clear();
        self.wide.counts.clear();
        let (drops, reach) = (self.drops.as_slice(), f32::from(WIDE_REACH) * diameter);
        let mut row_starts = [0; 1 + WIDE_REACH as usize];
        let mut dropped = 0u32;
        for (index, drop) in drops.iter().enumerate() {
            let (full, first_wide) = (self.pairs.len() + MAX_PAIRS, self.wide.all.len());
            // Each pair is found from its earlier end: in the rest of this row of cells, and in the rows above.
            for (row, start) in (0..).zip(&mut row_starts) {
                let middle = drop.cell.saturating_add(row * NEXT_ROW);
                let cells = middle.saturating_sub(WIDE_REACH.into())..=middle.saturating_add(WIDE_REACH.into());
                *start = (*start).max(index + 1);
                while drops.get(*start).is_some_and(|other| other.cell < *cells.start()) {
                    *start += 1;
                }
                let run = (*start..drops.len()).take(MAX_CANDIDATES);
                for other in run.take_while(|&other| drops[other].cell <= *cells.end()) {
                    let offset = (drops[other].position - drop.position).as_vec2();
                    if offset.length_squared() >= reach * reach {
                        continue;
                    }
                    let distance = offset.length();
                    let normal = if distance > 1e-6 * diameter { offset / distance } else { Vec2::X };
                    if self.wide.all.len() < first_wide + MAX_WIDE_PAIRS {
                        let toward = (1.0 - distance / reach) * normal;
                        self.wide.all.push(WideNeighbour { index: other as u32, toward });
                    }
                    if distance < diameter && self.pairs.len() < full {
                        self.pairs.push(Pair {
                            ends: [index as u32, other as u32],
                            normal,
                            weight: 1.0 - distance / diameter,
                        });
                    } else if distance < diameter {
                        dropped = dropped.saturating_add(1);
                    }
                }
            }
            self.wide.counts.push((self.wide.all.len() - first_wide) as u8);
        }
        dropped
    }
}
