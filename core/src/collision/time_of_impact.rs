//! When, within a step, a moving shape must stop so as not to pass through another.

use glam::{DVec2, Vec2};

use crate::geometry::{Convex, Placed};
use crate::math::tuning::{LINEAR_SLOP, SPECULATIVE_DISTANCE};
use crate::math::{Rot, max, min, trig};

const MAX_ITERATIONS: usize = 20;
/// A sensor's sweep advances by at least this share of the step, which bounds its iterations.
const LEAST_ADVANCE: f64 = 1.0 / 1024.0;
const SLOP: f64 = LINEAR_SLOP as f64;
/// The deepest overlap left to the solver, and the nearest that a shape's middle comes to a surface
/// in one step, as a share of its thickness.
const DEPTH_SHARE: f32 = 0.25;

/// A shape and its body's steady motion over one step.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub convex: &'a Convex,
    /// The centre of mass at the start, about an origin that both sweeps share.
    pub center: DVec2,
    pub local_center: Vec2,
    pub rotation: Rot,
    pub travel: Vec2,
    pub turn: f32,
}

/// Where a sweep must end.
pub(super) struct Halt {
    /// From 0 to 1 over the step.
    pub time: f64,
    /// The unit direction away from the other shape.
    pub away: Vec2,
    /// Whether the shape has sunk in so far, as a fast-spinning one can, that the next step's
    /// contact may not stop its middle.
    pub sunk: bool,
}

enum Approach {
    Never,
    At(f64),
    /// Not before this time.
    Undecided(f64),
}

impl Sweep<'_> {
    /// `time` runs from 0 to 1 over the step.
    pub(super) fn at(&self, time: f64) -> Placed {
        let mut rotation = self.rotation;
        if self.turn != 0.0 && time > 0.0 {
            let (sin, cos) = trig::sin_cos(self.turn * time as f32);
            rotation = rotation.compose(Rot { cos, sin });
        }
        let origin = self.center + time * self.travel.as_dvec2() - rotation.apply(self.local_center).as_dvec2();
        Placed::new(self.convex, origin, rotation)
    }

    /// The furthest that turning moves any part of the core (m).
    pub(super) fn swing(&self) -> f32 {
        self.turn.abs() * self.convex.vertices().map(|vertex| vertex.distance(self.local_center)).fold(0.0, max)
    }

    /// Conservative advancement (Mirtich, 1996): the gap cannot close faster than the approach along
    /// its normal plus both swings, so each iteration skips the time that this would take.
    fn approach(&self, other: &Self, distance: f64, tolerance: f64) -> Approach {
        let (travel, swings) = ((self.travel - other.travel).as_dvec2(), f64::from(self.swing() + other.swing()));
        let mut time = 0.0;
        for _ in 0..MAX_ITERATIONS {
            let gap = self.at(time).gap_to(&other.at(time));
            let (left, closing) = (gap.distance - distance, gap.normal.dot(travel) + swings);
            if left <= tolerance {
                return Approach::At(time);
            }
            if left >= closing * (1.0 - time) {
                return Approach::Never;
            }
            time += left / closing;
        }
        Approach::Undecided(time)
    }

    /// Whether the shapes overlap at any time, as a sensor sees it. The skin is half of a sensor's own, so
    /// that shapes at rest never meet here and part in the narrow phase.
    pub(super) fn meets(&self, other: &Self) -> bool {
        let (travel, swings) = ((self.travel - other.travel).as_dvec2(), f64::from(self.swing() + other.swing()));
        let mut time = 0.0;
        loop {
            let (own, theirs) = (self.at(time), other.at(time));
            let gap = own.gap_to(&theirs);
            if gap.distance <= 0.5 * SLOP {
                return !self.is_behind_link(&own, other, &theirs);
            }
            let closing = gap.normal.dot(travel) + swings;
            let may_meet = gap.distance - 0.5 * SLOP < closing * (1.0 - time);
            if !may_meet {
                return false;
            }
            time = min(time + max(gap.distance / closing, LEAST_ADVANCE), 1.0);
        }
    }

    /// Whether either shape is a chain's link that has the other behind it.
    fn is_behind_link(&self, own: &Placed, other: &Self, theirs: &Placed) -> bool {
        (other.convex.is_one_sided() && theirs.has_behind(own.middle()))
            || (self.convex.is_one_sided() && own.has_behind(theirs.middle()))
    }

    fn halt(&self, other: &Self, approach: Approach, sunk: bool) -> Option<Halt> {
        approach.time().map(|time| Halt { time, away: other.at(time).gap_to(&self.at(time)).normal.as_vec2(), sunk })
    }

    /// Where this shape should stop, one slop short of `other`, if it must.
    pub(super) fn time_of_impact(&self, other: &Self) -> Option<Halt> {
        let (own, theirs) = (self.at(0.0), other.at(0.0));
        if self.is_behind_link(&own, other, &theirs) {
            return None;
        }
        // Shapes that already touch have a contact. Stopping for those, or for a mere graze of the
        // next tile of a floor, would make a sliding body stutter.
        if own.gap_to(&theirs).distance > 1.5 * SLOP {
            let thickness = if self.convex.thickness > 0.0 { self.convex.thickness } else { other.convex.thickness };
            let graze = f64::from(min(DEPTH_SHARE * thickness, SPECULATIVE_DISTANCE));
            match self.approach(other, -graze, 0.25 * graze) {
                Approach::Never => return None,
                Approach::At(_) => return self.halt(other, self.approach(other, SLOP, 0.25 * SLOP), false),
                Approach::Undecided(_) => {}
            }
        }
        // Whatever else happens, the middle of the shape must not cross.
        let middle = Convex::from_points(&[self.convex.middle()], 0.0);
        let distance = Placed::disc(own.middle(), 0.0).gap_to(&theirs).distance;
        let nearest = min(0.5 * distance, f64::from(DEPTH_SHARE * self.convex.thickness) + SLOP);
        let middle = Sweep { convex: &middle, ..*self };
        (distance > 0.0).then(|| middle.halt(other, middle.approach(other, nearest, 0.1 * nearest), true))?
    }
}

impl Approach {
    fn time(self) -> Option<f64> {
        match self {
            Self::Never => None,
            Self::At(time) | Self::Undecided(time) => Some(time),
        }
    }
}
