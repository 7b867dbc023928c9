//! The ECS layer: scenario by scenario, each also rolled back on every tick.

mod bodies;
mod changes;
mod events;
mod hostile;
mod lab;
mod queries;
mod rebuilds;
mod scenes;
mod shapes;
mod sleepers;

use std::f64::consts::{FRAC_PI_4, PI};

use lab::*;
use maul_core::ecs::BodyType::{Dynamic, Kinematic, Manual, Static};
use maul_core::ecs::ContactEventKind::{ContactBegin, ContactEnd, TriggerBegin, TriggerEnd};
use maul_core::ecs::*;
use maul_core::glam::DVec2;
use maul_core::{QueryFilter, Random};

use crate::support::Outcome;
