//! The list of kinds, and the calls that find a joint's own.

use super::distance::Distance;
use super::filter::Filter;
use super::gear::Gear;
use super::kind::{Impulse, Kind, Separation};
use super::motor::Motor;
use super::mouse::Mouse;
use super::prismatic::Prismatic;
use super::pulley::Pulley;
use super::ratchet::Ratchet;
use super::revolute::Revolute;
use super::weld::Weld;
use super::wheel::Wheel;
use super::{Constraints, JointRef, NewJoint, Setting};
use crate::error::Error;
use crate::math::tuning::MAX_STORED_IMPULSE;
use crate::math::{Position, inverse_or_zero, saturate};
use crate::state::State;
use crate::types::{JointDef, JointKind};

/// Declares a function for each item of [`Kind`].
macro_rules! kinds {
    ($($kind:ident),*) => {
        const SETTINGS: &[(JointKind, &[Setting])] = &[$((JointKind::$kind, $kind::SETTINGS)),*];

        fn plan_kind(def: &JointDef, new: &mut NewJoint) -> Result<(), Error> {
            match def { $(JointDef::$kind(def) => $kind::plan(def, new),)* }
        }

        #[inline(always)]
        pub(crate) fn constrain(joint: JointRef, to: &mut impl Constraints) {
            match joint.row().kind() { $(JointKind::$kind => $kind(joint).constrain(to),)* }
        }

        pub(crate) fn separation(joint: JointRef) -> Separation {
            match joint.row().kind() { $(JointKind::$kind => $kind(joint).separation(),)* }
        }

        fn last_impulse(joint: JointRef) -> Impulse {
            match joint.row().kind() { $(JointKind::$kind => $kind(joint).reaction(),)* }
        }

        #[inline(always)]
        pub(crate) fn turns_after(joint: JointRef, turned: [f64; 2]) -> [f64; 2] {
            let before = [joint.stored().angle, joint.stored().second_angle];
            match joint.row().kind() { $(JointKind::$kind => $kind(joint).turns_after(before, turned),)* }
        }

        pub(crate) fn constant(joint: JointRef) -> Option<f64> {
            match joint.row().kind() { $(JointKind::$kind => $kind(joint).constant(),)* }
        }

        pub(crate) fn check(joint: JointRef) -> Result<(), &'static str> {
            match joint.row().kind() { $(JointKind::$kind => $kind(joint).check(),)* }
        }

        pub(crate) fn path(joint: JointRef) -> Vec<Position> {
            match joint.row().kind() { $(JointKind::$kind => $kind(joint).path(joint.points()),)* }
        }
    };
}

kinds!(Distance, Revolute, Prismatic, Weld, Wheel, Filter, Motor, Mouse, Gear, Pulley, Ratchet);

pub(crate) fn kinds_with(setting: Setting) -> impl Iterator<Item = JointKind> + Clone {
    SETTINGS.iter().filter(move |(_, settings)| settings.contains(&setting)).map(|&(kind, _)| kind)
}

/// Turns a def into rows, or refuses it.
pub(crate) fn plan(state: &State, def: &JointDef) -> Result<NewJoint, Error> {
    let mut new = NewJoint::new(state, def)?;
    plan_kind(def, &mut new)?;
    state.joints.pool.require_room(1, "joint_capacity")?;
    Ok(new)
}

/// The magnitudes of what a joint carried in the last substep.
pub(crate) struct Reaction {
    /// In N.
    pub force: f32,
    /// In N·m.
    pub torque: f32,
}

pub(crate) fn reaction(joint: JointRef) -> Reaction {
    let Impulse { linear, angular } = last_impulse(joint);
    let rate = if joint.is_engaged() { inverse_or_zero(joint.substep()) } else { 0.0 };
    let per_second = |impulse: f32| saturate(saturate(impulse, MAX_STORED_IMPULSE) * rate, f32::MAX);
    Reaction { force: per_second(linear.as_dvec2().length() as f32), torque: per_second(angular.abs()) }
}
