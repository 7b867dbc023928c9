//! A node of a [`Tree`](super::Tree): eight boxes, side by side.

use bytemuck::{Pod, Zeroable};

use super::Key;
use super::sets::ones;
use crate::math::lanes::{LANES, Simd, SimdBase, SimdFrom, SimdMask, Wide};
use crate::math::{Aabb, clamp, max, min};

/// Coordinates are clamped to this, so that areas stay finite.
const FAR: f32 = 1e18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: [f32; 2],
    pub max: [f32; 2],
}

impl Bounds {
    /// Overlaps nothing, and adds nothing to a union.
    pub(super) const EMPTY: Self = Self { min: [2.0 * FAR; 2], max: [-2.0 * FAR; 2] };

    #[inline(always)]
    pub(crate) fn around(aabb: &Aabb) -> Self {
        // Rounding to nearest is monotonic, so boxes that overlap in f64 still overlap. The margin
        // is for rays, which are tested against the box itself.
        let outward = |value: f64, sign: f32| {
            let rounded = clamp(value as f32, -FAR, FAR);
            rounded + sign * f32::EPSILON * rounded.abs()
        };
        Self {
            min: [outward(aabb.min.x, -1.0), outward(aabb.min.y, -1.0)],
            max: [outward(aabb.max.x, 1.0), outward(aabb.max.y, 1.0)],
        }
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: [min(self.min[0], other.min[0]), min(self.min[1], other.min[1])],
            max: [max(self.max[0], other.max[0]), max(self.max[1], other.max[1])],
        }
    }

    #[inline(always)]
    pub(super) fn size(self) -> [f32; 2] {
        [self.max[0] - self.min[0], self.max[1] - self.min[1]]
    }

    /// Proportional to the chance that a query of size `probe` meets the box.
    #[inline(always)]
    pub(super) fn cost(self, probe: [f32; 2]) -> f32 {
        (self.size()[0] + probe[0]) * (self.size()[1] + probe[1])
    }
}

/// A node's number times eight, plus a lane. Zero is nowhere.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Place(pub u32);

impl Place {
    pub(super) const NOWHERE: Self = Self(0);

    pub(super) fn new(node: u32, lane: usize) -> Self {
        Self(node * LANES as u32 + lane as u32)
    }

    pub(super) fn split(self) -> (u32, usize) {
        (self.0 / LANES as u32, self.0 as usize % LANES)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// The children's boxes, by axis and lane. Unused lanes hold [`Bounds::EMPTY`].
    pub(super) min: [[f32; LANES]; 2],
    pub(super) max: [[f32; LANES]; 2],
    /// Items at height 0, nodes above.
    pub(super) children: [u32; LANES],
    /// In a free node, the number of the next free one.
    pub(super) parent: Place,
    /// One bit for each lane in use.
    pub(super) used: u16,
    pub(super) height: u16,
}

pub(super) type Entry = (u32, Bounds);

impl Node {
    pub(super) fn empty(height: u16) -> Self {
        Self { min: [[2.0 * FAR; LANES]; 2], max: [[-2.0 * FAR; LANES]; 2], height, ..Self::zeroed() }
    }

    #[inline(always)]
    pub(super) fn bounds(&self, lane: usize) -> Bounds {
        Bounds { min: [self.min[0][lane], self.min[1][lane]], max: [self.max[0][lane], self.max[1][lane]] }
    }

    #[inline(always)]
    pub(super) fn set_bounds(&mut self, lane: usize, bounds: Bounds) {
        [self.min[0][lane], self.min[1][lane]] = bounds.min;
        [self.max[0][lane], self.max[1][lane]] = bounds.max;
    }

    #[inline(always)]
    pub(super) fn union(&self) -> Bounds {
        #[inline(always)]
        fn reduce(v: [f32; LANES], pick: impl Fn(f32, f32) -> f32) -> f32 {
            let half = [pick(v[0], v[4]), pick(v[1], v[5]), pick(v[2], v[6]), pick(v[3], v[7])];
            pick(pick(half[0], half[2]), pick(half[1], half[3]))
        }
        Bounds {
            min: [reduce(self.min[0], min), reduce(self.min[1], min)],
            max: [reduce(self.max[0], max), reduce(self.max[1], max)],
        }
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> {
        ones(self.used.into()).map(|lane| (self.children[lane], self.bounds(lane)))
    }

    /// The lane whose box grows least to take `new`; on a near tie, the smaller box.
    #[inline(always)]
    pub(super) fn best_lane(&self, new: Bounds) -> usize {
        let mut costs = [0.0; LANES];
        for (lane, cost) in costs.iter_mut().enumerate() {
            let old = self.bounds(lane);
            let growth = old.union(new).cost(new.size()) - 0.99 * old.cost(new.size());
            *cost = if old.min[0] <= old.max[0] { growth } else { f32::INFINITY };
        }
        let mut best = (self.used.trailing_zeros() as usize, f32::INFINITY);
        for (lane, cost) in costs.into_iter().enumerate() {
            best = std::hint::select_unpredictable(cost < best.1, (lane, cost), best);
        }
        best.0
    }

    /// One bit for each child whose box passes `test`.
    pub(crate) fn lanes_where(&self, test: impl Fn(&Aabb) -> bool) -> u64 {
        // A box that was clamped may reach any distance beyond.
        let low = |value: f32| if value <= -FAR { f64::NEG_INFINITY } else { value.into() };
        let high = |value: f32| if value >= FAR { f64::INFINITY } else { value.into() };
        let passing = ones(self.used.into())
            .filter(|&lane| test(&Aabb::new(self.bounds(lane).min.map(low), self.bounds(lane).max.map(high))));
        passing.fold(0, |lanes, lane| lanes | 1 << lane)
    }

    /// One bit for each child that overlaps `bounds`.
    #[inline(always)]
    pub(crate) fn overlapping<S: Simd>(&self, simd: S, bounds: Bounds) -> u64 {
        let below = Wide::simd_from(simd, self.min[0]).simd_le(bounds.max[0])
            & Wide::simd_from(simd, self.min[1]).simd_le(bounds.max[1]);
        let above = Wide::simd_from(simd, self.max[0]).simd_ge(bounds.min[0])
            & Wide::simd_from(simd, self.max[1]).simd_ge(bounds.min[1]);
        (below & above).to_bitmask()
    }

    #[inline(always)]
    pub(super) fn items<K: Key>(&self, lanes: u64) -> impl Iterator<Item = K> {
        ones(lanes).map(|lane| K::from_index(self.children[lane % LANES] as usize))
    }

    /// Puts the children in `lanes` at the front of `room`, which has space for all eight, and returns their number.
    /// That number cannot be predicted, so nothing branches on it.
    #[inline(always)]
    pub(super) fn pick<T>(&self, lanes: u64, room: &mut [T], convert: impl Fn(u32) -> T) -> usize {
        let (room, mut count) = (&mut room[..LANES], 0);
        for lane in 0..LANES {
            room[count % LANES] = convert(self.children[lane]);
            count += (lanes >> lane & 1) as usize;
        }
        count
    }
}
