//! The spring, motor and limits on a joint's free coordinate q, and the softness of what holds it together.
//!
//! ```text
//! Spring:  C = q
//! Motor:   q̇ = speed, with an impulse of at most effort · h
//! Limits:  C = q - lower ≥ 0,  and  C = upper - q ≥ 0
//! ```

use super::{Constraints, Coordinate, Goal, JointRef, Response};
use crate::math::{Softness, max};
use crate::state::Channel;

impl JointRef<'_> {
    /// How the constraints that hold it together answer an error.
    #[inline(always)]
    pub(super) fn holding(self, to: &impl Constraints) -> Response {
        to.holding(self.row().constraint_hertz, self.row().constraint_damping_ratio)
    }

    /// Its own spring, for substeps of `h` seconds. At 0 Hz there is none.
    pub(super) fn spring(self, h: f32) -> Option<Softness> {
        let drive = self.drive();
        (drive.spring_hertz > 0.0).then(|| Softness::spring(drive.spring_hertz, drive.spring_damping_ratio, h))
    }

    /// Adds the spring and limits on `free`, and the motor on `driven`.
    pub(super) fn add_drive(self, to: &mut impl Constraints, free: Coordinate, driven: Coordinate) {
        let (row, h) = (self.row(), to.timing().h);
        if row.spring_enabled.get()
            && let Some(spring) = self.spring(h)
        {
            to.row(Channel::Spring, free, Goal::zero(Response::Spring(spring)));
        }
        self.add_motor(to, driven);
        if row.limit_enabled.get() {
            self.add_lower_limit(to, free);
            self.add_upper_limit(to, free);
        }
    }

    /// Adds the motor, if it runs.
    pub(super) fn add_motor(self, to: &mut impl Constraints, driven: Coordinate) {
        if self.row().motor_enabled.get() {
            let (drive, h) = (self.drive(), to.timing().h);
            to.row(Channel::Motor, driven, Goal::rate(drive.motor_speed).within(drive.max_motor_effort * h));
        }
    }

    pub(super) fn add_lower_limit(self, to: &mut impl Constraints, free: Coordinate) {
        to.row(Channel::LowerLimit, free.minus(self.drive().lower), Goal::at_least_zero(to.rigid()));
    }

    pub(super) fn add_upper_limit(self, to: &mut impl Constraints, free: Coordinate) {
        to.row(Channel::UpperLimit, free.minus(self.drive().upper).negated(), Goal::at_least_zero(to.rigid()));
    }

    /// How far `value` is outside the limits.
    pub(super) fn beyond_limits(self, value: f32) -> f32 {
        max(max(self.drive().lower - value, value - self.drive().upper), 0.0)
    }

    /// The last substep's impulse of the spring and the limits together.
    pub(super) fn passive_impulse(self) -> f32 {
        self.impulse(Channel::Spring) + self.impulse(Channel::LowerLimit) - self.impulse(Channel::UpperLimit)
    }
}
