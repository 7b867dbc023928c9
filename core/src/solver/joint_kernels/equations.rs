//! One lane of a point or a row as an equation, for the solver of [hubs](crate::solver::hubs).

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::{PointBatch, ResponseLanes, RowBatch};
use crate::math::tuning::MAX_STORED_IMPULSE;
use crate::math::{Softness, clamp, each_side, max, min};

/// Which pass of a substep is being made.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub is_push: bool,
    pub inverse_h: f32,
}

/// What a pass wants of one row, or of one axis of a point. After a change δ of
/// the velocities, its impulse is to change by -release - weight · (error + J · δ).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Equation {
    pub jacobian: [Vec3; 2],
    /// The effective mass times mass_scale / impulse_scale (kg).
    pub weight: f64,
    /// The rate, less the one that is wanted.
    pub error: f64,
    /// A soft constraint's impulse so far, which follows from its error alone. Zero for a rigid one.
    pub release: f64,
    /// How far the impulse can fall and rise.
    pub room: [f64; 2],
}

impl Equation {
    /// Stands for the infinite weight of a rigid constraint, as a multiple of its effective mass.
    const RIGID: f64 = 1e7;

    fn new(
        jacobian: [Vec3; 2],
        [a, b]: [Vec3; 2],
        wanted_rate: f32,
        softness: Softness,
        mass: f64,
        impulse: f32,
    ) -> Self {
        let stiffness = f64::from(softness.mass_scale) / f64::from(softness.impulse_scale);
        Self {
            jacobian,
            weight: mass * min(stiffness, Self::RIGID),
            error: jacobian[0].as_dvec3().dot(a.as_dvec3()) + jacobian[1].as_dvec3().dot(b.as_dvec3())
                - f64::from(wanted_rate),
            release: if stiffness < Self::RIGID { impulse.into() } else { 0.0 },
            room: [f64::MIN, f64::MAX],
        }
    }

    pub(crate) fn is_bounded(&self) -> bool {
        self.room != [f64::MIN, f64::MAX]
    }
}

impl ResponseLanes {
    /// One lane of [`Self::load`].
    fn get(&self, lane: usize, pass: Pass) -> Softness {
        if pass.is_push || self.spring.0[lane] > 0.5 {
            Softness {
                bias_rate: self.bias_rate.0[lane],
                mass_scale: self.mass_scale.0[lane],
                impulse_scale: self.impulse_scale.0[lane],
            }
        } else {
            Softness::RIGID
        }
    }
}

impl PointBatch {
    /// One of two axes on which a lane's mass is diagonal. A point whose force is bounded, or that has a compliance of
    /// its own, takes no part. A pushing pass notes the gap along the axis in `before_move`.
    pub(crate) fn equation(
        &self,
        lane: usize,
        axis: usize,
        velocities: [Vec3; 2],
        pass: Pass,
        before_move: &mut f32,
    ) -> Equation {
        let [xx, xy, yy] = self.mass.map(|entry| f64::from(entry.0[lane]));
        if self.max_impulse.0[lane] < MAX_STORED_IMPULSE || self.compliance.0[lane] > 0.0 || xx + yy <= 0.0 {
            return Equation::zeroed();
        }
        // The mass is m₀·u₀·u₀ᵀ + m₁·u₁·u₁ᵀ, with u₁ along the lighter of x and y.
        let (heavier, lighter, pivot, rest) =
            if xx >= yy { (Vec2::X, Vec2::Y, xx, yy) } else { (Vec2::Y, Vec2::X, yy, xx) };
        let (slope, impulse) = ((xy / pivot) as f32, self.impulse.get(lane));
        let (direction, mass, impulse) = match axis {
            0 => (heavier + slope * lighter, pivot, impulse.dot(heavier)),
            _ => (lighter, max(rest - xy * xy / pivot, 0.0), impulse.dot(lighter - slope * heavier)),
        };
        if pass.is_push {
            *before_move = direction.dot(self.gap.get(lane));
        }
        let [a, b] = each_side!(side => direction.extend(self.arms[side].get(lane).perp_dot(direction)));
        let softness = self.response.get(lane, pass);
        let wanted_rate = direction.dot(self.target_rate.get(lane)) - softness.bias_rate * *before_move;
        Equation::new([-a, b], velocities, wanted_rate, softness, mass, impulse)
    }

    pub(crate) fn add_impulse(&mut self, lane: usize, change: Vec2) {
        self.impulse.set(lane, self.impulse.get(lane) + change);
    }
}

impl RowBatch {
    /// One lane of [`Self::solve`], after it. A pushing pass notes the coordinate in `before_move`.
    pub(crate) fn equation(&self, lane: usize, velocities: [Vec3; 2], pass: Pass, before_move: &mut f32) -> Equation {
        let (coordinate, impulse, is_one_sided) =
            (self.coordinate.0[lane], self.impulse.0[lane], self.one_sided.0[lane] > 0.5);
        if pass.is_push {
            *before_move = coordinate;
        }
        let (softness, bias) = if is_one_sided && coordinate > 0.0 {
            (Softness::RIGID, coordinate * pass.inverse_h)
        } else {
            (self.response.get(lane, pass), self.response.get(lane, pass).bias_rate * *before_move)
        };
        let jacobian = each_side!(side => self.directions[side].get(lane).extend(self.levers[side].0[lane]));
        let (mass, wanted_rate) = (self.mass.0[lane].into(), self.target_rate.0[lane] - bias);
        let mut equation = Equation::new(jacobian, velocities, wanted_rate, softness, mass, impulse);
        if is_one_sided || self.max_impulse.0[lane] < MAX_STORED_IMPULSE {
            equation.room = self.bounds(lane).map(|bound| f64::from(bound) - f64::from(impulse));
        }
        equation
    }

    fn bounds(&self, lane: usize) -> [f32; 2] {
        let most = self.max_impulse.0[lane];
        [if self.one_sided.0[lane] > 0.5 { 0.0 } else { -most }, most]
    }

    pub(crate) fn add_impulse(&mut self, lane: usize, change: f32) {
        let [least, most] = self.bounds(lane);
        self.impulse.0[lane] = clamp(self.impulse.0[lane] + change, least, most);
    }
}
