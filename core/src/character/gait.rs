//! A character's own move: walking, flying and landing.

use glam::DVec2;

use super::frame::Planner;
use super::senses::{Contact, Heed, PLAY, SKIN, Solid};
use super::walker::{UPRIGHT, tangent};
use crate::math::tuning::{ONE_WAY_DEPTH, SPEED_CAP};
use crate::math::{max, saturate_axes};

/// A drop starts by this much (m), so that the platform does not catch the character again.
const DROP: f64 = 2.5 * ONE_WAY_DEPTH as f64;
/// It lands unless it rises from the ground faster than this (m/s), which allows for the solver's rounding.
const RESTING_SPEED: f64 = 1e-4;

impl Planner<'_> {
    /// Comes to stand on the ground that it touches, unless it is leaving that.
    pub(super) fn land(&mut self) {
        let Some(ground) = self.walker.ground().filter(|_| self.gravity.y <= 0.0) else { return };
        let relative = self.velocity - self.walker.senses.surface_velocity(ground.body, ground.point);
        if relative.y <= RESTING_SPEED {
            (self.ground, self.velocity) = (Some(ground), DVec2::new(relative.x, 0.0));
            if ground.solid == Solid::Prop {
                // An inelastic impact: the impulse is the reduced mass times the speed.
                let reduced_mass = 1.0 / (1.0 / self.mass + 1.0 / self.mass_along(&ground, DVec2::Y));
                self.press(&ground, DVec2::Y * relative.y * reduced_mass / self.dt);
            }
        }
    }

    /// Makes the character's own move, of which the step has made `played`.
    pub(super) fn propel(&mut self, played: DVec2) {
        let stood_on = self.ground;
        if std::mem::take(&mut self.character.is_dropping) {
            (self.has_dropped, self.walker.senses.is_dropping) = (true, true);
            if stood_on.is_some() && self.walker.snap(0.0).is_none() {
                self.walker.go(-DROP * DVec2::Y);
                self.ground = None;
            }
        }
        let jumps = self.velocity.y > 0.0;
        match self.ground.take() {
            Some(ground) if !jumps => self.walk(ground, played.x),
            _ if self.character.extras.towed.is_some() => {}
            _ => self.fly(played),
        }
        // The ground has carried it through this frame, so its motion counts from the next.
        if let Some(left) = stood_on.filter(|_| self.ground.is_none()) {
            let carried = self.walker.senses.surface_velocity(left.body, left.point);
            self.velocity += DVec2::new(carried.x, if jumps { max(carried.y, 0.0) } else { carried.y });
        }
    }

    fn walk(&mut self, ground: Contact, played: f64) {
        let (senses, along) = (&self.walker.senses, tangent(ground.support));
        let (speed, belt) = (self.velocity.x, f64::from(senses.state.shapes.rows[ground.shape].tangent_speed));
        let carried = senses.surface_velocity(ground.body, ground.point);
        let distance = match self.character.extras.towed {
            None => (speed + belt) * self.dt - played,
            // The step has made the stride. What is left is what its feet held against, or a step that was in the way.
            Some(_) if played != 0.0 => belt * self.dt,
            Some(_) => (self.local(self.character.body_velocity()) * self.dt - self.drift).dot(along) + belt * self.dt,
        };
        let mut support = ground.support;
        if distance.abs() > 0.01 * PLAY {
            support = self.walker.heeding(Heed::AllButRiders, |walker| walker.walk(distance, &ground));
            self.ground = self.walker.snap(distance);
        } else {
            self.ground = Some(ground);
        }
        // Whatever stops a walk is a wall to it, be it a slope or a ceiling.
        self.walker.stops.iter_mut().for_each(|stop| stop.normal = -distance.signum() * DVec2::X);
        let speed = self.meet_stops(speed * DVec2::X, carried).x;
        self.velocity = if self.ground.is_some() { speed * DVec2::X } else { (speed + belt) * tangent(support) };
    }

    fn fly(&mut self, played: DVec2) {
        let before = self.velocity;
        self.velocity = saturate_axes((before + self.gravity * self.dt).as_vec2(), SPEED_CAP).as_dvec2();
        // The mean of the two velocities gives the exact parabola.
        let (start, wish) = (self.walker.feet, 0.5 * (before + self.velocity) * self.dt - played);
        self.walker.slide(wish);
        if self.character.extras.corner_correction > 0.0 {
            self.correct_corners(start, wish);
        }
        self.land();
        let allowed = self.meet_stops(self.velocity, DVec2::ZERO);
        self.velocity = if self.ground.is_some() { allowed.x * DVec2::X } else { allowed };
    }

    /// Tries a flight that has clipped a corner again, from a little to the side or a little higher.
    fn correct_corners(&mut self, start: DVec2, wish: DVec2) {
        const TRIES: u32 = 4;
        let walker = &mut self.walker;
        let Some(&stop) = walker.stops.first().filter(|stop| stop.solid.is_firm()) else { return };
        let (stopped_at, stops, reach) =
            (walker.feet, walker.stops.len(), f64::from(self.character.extras.corner_correction));
        let is_overhead = wish.y > 0.0
            && stop.normal.y < -UPRIGHT
            && stop.point.y > start.y + walker.senses.extent.max.y - walker.senses.half_width();
        let directions: &[DVec2] = if is_overhead { &[DVec2::X, DVec2::NEG_X] } else { &[DVec2::Y] };
        for shift in (1..=TRIES).map(|attempt| reach * f64::from(attempt) / f64::from(TRIES)) {
            // It is never moved against its own heading.
            for &direction in directions.iter().filter(|direction| direction.x * wish.x >= 0.0) {
                walker.feet = start;
                if walker.go(shift * direction).is_some() {
                    continue;
                }
                // The way must be clear past the corner, and not only for this frame.
                let (shifted, past) = (walker.feet, walker.senses.half_width() + SKIN);
                let onward =
                    if is_overhead { (wish.y + past) * DVec2::Y } else { (wish.x + past.copysign(wish.x)) * DVec2::X };
                if (is_overhead || wish.x * stop.normal.x < 0.0) && walker.go(onward).is_none() {
                    walker.feet = shifted;
                    walker.stops.clear();
                    return walker.slide(wish);
                }
            }
        }
        walker.feet = stopped_at;
        walker.stops.truncate(stops);
    }
}
