//! What each kind of joint holds, in terms of the points and rows that the solver knows.
//!
//! Each kind's file opens with its constraint C, the rate Ċ and the Jacobian J, for which Ċ = J · (v_a, ω_a, v_b, ω_b).
//! They share these symbols, all along the world's axes:
//!
//! | Symbol | Is |
//! |---|---|
//! | v, ω | The velocity of a body's centre of mass, and its spin |
//! | r | The arm from that centre to the body's anchor |
//! | d | The gap from A's anchor to B's. Its rate is ḋ = v_b + ω_b r_b⊥ - v_a - ω_a r_a⊥ |
//! | θ | The angle of B relative to A since the joint was made. Its rate is ω_b - ω_a |
//! | x⊥, x × y | A quarter turn of x counter-clockwise, and x⊥ · y |

mod constraint;
mod distance;
mod drive;
mod filter;
mod gear;
mod joint_ref;
mod kind;
mod kinds;
mod motor;
mod mouse;
mod new_joint;
mod prismatic;
mod pulley;
mod rail;
mod ratchet;
mod revolute;
mod weld;
mod wheel;

pub(crate) use constraint::{Constraints, Coordinate, Goal, Measure, PointConstraint, Response};
pub(crate) use joint_ref::{Anchors, JointRef};
pub(crate) use kind::Setting;
pub(crate) use kinds::{
    Reaction, check, constant, constrain, kinds_with, path, plan, reaction, separation, turns_after,
};
pub(crate) use motor::Motor;
pub(crate) use mouse::{GRAB_POINT, Mouse};
pub(crate) use new_joint::{NewJoint, require_ordered};
pub(crate) use pulley::Pulley;
pub(crate) use rail::Rail;
pub(crate) use ratchet::Ratchet;
