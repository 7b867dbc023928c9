//! Makes one entity's body match its components, and the other way round.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::components::in_slot;
use super::owners::Owners;
use super::paged_map::MapKey;
use super::shapes::{attach, detach, rotation, set_materials};
use super::{BodyType, Component, Entity, FieldError, PhysicsBody2D, ShapeType, Transform2D, Velocity2D, fingerprint};
use crate::{Aabb, Body, BodyDef, BodyId, BodyKind, BodyMut, Error, MotionLocks, QueryFilter, Rot, World};

/// How near a manual or reshaped body must come to a sleeper to wake it (m).
const WAKING_DISTANCE: f64 = 0.02;

#[derive(Clone, Copy)]
pub(super) struct Components<'a> {
    pub entity: Entity,
    pub transform: &'a Transform2D,
    pub velocity: &'a Velocity2D,
    pub body: &'a PhysicsBody2D,
}

/// An entity's components as they were when they last matched its body.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Shadow {
    pub body: BodyId,
    transform: Transform2D,
    velocity: Velocity2D,
    /// The body's own, so that an angle is written back only if the body has turned.
    rotation: Rot,
    body_type: BodyType,
    awake: bool,
    whole: u64,
    parameters: u64,
    structure: u64,
}

impl Shadow {
    #[inline(always)]
    pub(super) fn matches(&self, Components { transform, velocity, body, .. }: Components) -> bool {
        self.transform == *transform
            && self.velocity == *velocity
            && self.awake == body.awake
            && self.whole == fingerprint::whole(body)
    }

    /// Takes in what a step did. A number that is still the component's, rounded, is left alone.
    pub(super) fn follow(&mut self, body: Body) {
        let kept = |given: f64, found: f32| if given as f32 == found { given } else { found.into() };
        if body.rotation() != self.rotation || self.transform.rotation.abs() > PI {
            self.rotation = body.rotation();
            self.transform.rotation = f64::from(self.rotation.angle()).clamp(-PI, PI);
        }
        self.transform.position = body.position();
        let (given, found) = (self.velocity, body.linear_velocity());
        self.velocity = Velocity2D::new(
            [kept(given.linear.x, found.x), kept(given.linear.y, found.y)],
            kept(given.angular, body.angular_velocity()),
        );
        if self.body_type == BodyType::Dynamic {
            self.awake = body.is_awake();
        } else if self.velocity != Velocity2D::default() {
            self.awake = true;
        }
    }

    /// Whether both are of the same body component, `awake` aside.
    pub(super) fn has_body_of(&self, other: &Self) -> bool {
        self.whole == other.whole
    }

    /// A copy that matches no components, so that the next reconcile looks at the body.
    pub(super) fn outdated(self) -> Self {
        Self { whole: 0, ..self }
    }

    pub(super) fn is_manual(&self) -> bool {
        self.body_type == BodyType::Manual
    }

    pub(super) fn is_simulated(&self) -> bool {
        self.body_type.is_simulated()
    }

    pub(super) fn state(&self) -> (Transform2D, Velocity2D, bool) {
        (self.transform, self.velocity, self.awake)
    }
}

impl MapKey for Entity {
    #[inline]
    fn number(self) -> u64 {
        self.0
    }
}

/// Names the field behind a refusal of the body's own calls.
fn blame(cause: Error) -> FieldError {
    let argument = match cause {
        Error::Invalid { argument, .. } | Error::Limit { argument, .. } => argument,
        _ => "",
    };
    let field = match argument {
        "position" => "transform_2d.position",
        "linear_velocity" => "velocity_2d.linear",
        "angular_velocity" => "velocity_2d.angular",
        "gravity_scale" | "linear_damping" | "angular_damping" => &format!("{}.{argument}", <PhysicsBody2D>::NAME),
        _ => <PhysicsBody2D>::NAME,
    };
    FieldError::of(field)(cause)
}

fn kind(body_type: BodyType) -> BodyKind {
    match body_type {
        BodyType::Static => BodyKind::Static,
        BodyType::Dynamic => BodyKind::Dynamic,
        BodyType::Kinematic | BodyType::Manual => BodyKind::Kinematic,
    }
}

fn locks(body: &PhysicsBody2D) -> MotionLocks {
    if body.fixed_rotation { MotionLocks::ROTATION } else { MotionLocks::default() }
}

fn validate(Components { transform, velocity, body, .. }: Components) -> Result<(), FieldError> {
    transform.validate().and(velocity.validate()).and(body.validate())?;
    body.shapes.iter().enumerate().try_for_each(|(slot, shape)| {
        let is_chain = matches!(shape.shape_type, ShapeType::StaticChain | ShapeType::StaticChainLoop);
        let refusal = if body.body_type == BodyType::Dynamic && (is_chain || shape.shape_type == ShapeType::Edge) {
            FieldError::invalid(
                "shape_type",
                format!("{} has no mass, so it cannot be on a dynamic body", shape.shape_type.name()),
            )
        } else if is_chain && shape.is_sensor {
            FieldError::invalid("is_sensor", "cannot be set on a chain")
        } else {
            return Ok(());
        };
        Err(in_slot(slot)(refusal))
    })
}

/// Brings the world in line with `now`, in the order parameters, transform, shapes, velocity. If that
/// fails, the entity is left with no body at all.
pub(super) fn apply(
    world: &mut World,
    owners: &mut Owners,
    before: Option<Shadow>,
    now: Components,
) -> Result<Shadow, FieldError> {
    let mut before = before;
    if let Some(stale) = before.take_if(|shadow| world.body(shadow.body).is_err()) {
        destroy(world, owners, now.entity, stale.body);
    }
    let mut body = before.map(|shadow| shadow.body);
    let applied = validate(now).and_then(|()| match before {
        Some(before) => update(world, owners, &before, now),
        None => {
            let id = *body.insert(create(world, now).map_err(blame)?);
            attach(world, owners, id, now.entity, &now.body.shapes)
                .and_then(|()| finish(world, id, now, now.body.awake))
        }
    });
    applied.inspect_err(|_| body.into_iter().for_each(|body| destroy(world, owners, now.entity, body)))
}

pub(super) fn destroy(world: &mut World, owners: &mut Owners, entity: Entity, body: BodyId) {
    let shapes: Vec<_> = match world.body(body) {
        Ok(body) => body.shapes().map(|shape| shape.id()).collect(),
        // The game has destroyed it itself.
        Err(_) => owners.runs_of(entity),
    };
    shapes.into_iter().for_each(|shape| owners.remove(shape));
    _ = world.destroy_body(body);
}

fn create(world: &mut World, Components { entity, transform, velocity, body }: Components) -> Result<BodyId, Error> {
    let velocity = if body.body_type.is_simulated() { *velocity } else { Velocity2D::default() };
    let def = BodyDef::default()
        .kind(kind(body.body_type))
        .position(transform.position)
        .rotation(rotation(transform.rotation))
        .linear_velocity(velocity.linear.as_vec2())
        .angular_velocity(velocity.angular as f32)
        .gravity_scale(body.gravity_scale as f32)
        .linear_damping(body.linear_damping as f32)
        .angular_damping(body.angular_damping as f32)
        .locks(locks(body))
        .sleep_enabled(body.sleeping_allowed)
        .enabled(body.active)
        .bullet(body.bullet)
        .user_data(entity.0);
    world.create_body(def)
}

fn finish(world: &mut World, id: BodyId, now: Components, awake: bool) -> Result<Shadow, FieldError> {
    let mut view = world.body_mut(id).map_err(blame)?;
    let awake = awake || !now.body.sleeping_allowed;
    if now.body.body_type == BodyType::Dynamic && now.body.active && view.view().is_awake() != awake {
        view.set_awake(awake).map_err(blame)?;
    }
    Ok(Shadow {
        body: id,
        transform: *now.transform,
        velocity: *now.velocity,
        rotation: view.view().rotation(),
        body_type: now.body.body_type,
        awake: now.body.awake,
        whole: fingerprint::whole(now.body),
        parameters: fingerprint::parameters(now.body),
        structure: fingerprint::structure(now.body),
    })
}

fn update(world: &mut World, owners: &mut Owners, before: &Shadow, now: Components) -> Result<Shadow, FieldError> {
    let Components { transform, velocity, body, .. } = now;
    let (id, is_retuned) = (before.body, before.parameters != fingerprint::parameters(body));
    let mut view = world.body_mut(id).map_err(blame)?;
    if is_retuned {
        set_parameters(&mut view, body)?;
    }
    if before.transform != *transform {
        let turned = if before.transform.rotation == transform.rotation {
            view.view().rotation()
        } else {
            rotation(transform.rotation)
        };
        view.set_transform(transform.position, turned).map_err(blame)?;
    }
    let is_reshaped = before.structure != fingerprint::structure(body);
    if is_reshaped {
        detach(world, owners, id).map_err(blame)?;
        attach(world, owners, id, now.entity, &now.body.shapes)?;
    } else if before.whole != fingerprint::whole(body) {
        set_materials(world, owners, id, body)?;
    }

    let mut view = world.body_mut(id).map_err(blame)?;
    let is_retyped = before.body_type != body.body_type;
    if body.body_type.is_simulated() && (is_retyped || before.velocity != *velocity) {
        view.set_linear_velocity(velocity.linear.as_vec2()).map_err(FieldError::of("velocity_2d.linear"))?;
        view.set_angular_velocity(velocity.angular as f32).map_err(FieldError::of("velocity_2d.angular"))?;
    } else if body.body_type == BodyType::Manual && is_retyped {
        view.set_linear_velocity([0.0; 2]).and(view.set_angular_velocity(0.0)).map_err(blame)?;
    }
    // Any change wakes the body, unless this very tick puts it to sleep.
    let awake = if before.awake != body.awake { body.awake } else { is_retuned || view.view().is_awake() };
    let is_moved = body.body_type == BodyType::Manual && (is_retuned || before.transform != *transform);
    if body.active && (is_moved || (is_reshaped && body.body_type != BodyType::Dynamic)) {
        wake_around(world, id).map_err(blame)?;
    }
    finish(world, id, now, awake)
}

fn set_parameters(view: &mut BodyMut, body: &PhysicsBody2D) -> Result<(), FieldError> {
    view.set_gravity_scale(body.gravity_scale as f32).map_err(FieldError::of("physics_body_2d.gravity_scale"))?;
    view.set_linear_damping(body.linear_damping as f32).map_err(FieldError::of("physics_body_2d.linear_damping"))?;
    view.set_angular_damping(body.angular_damping as f32).map_err(FieldError::of("physics_body_2d.angular_damping"))?;
    view.set_kind(kind(body.body_type))
        .and(view.set_enabled(body.active))
        .and(view.set_sleep_enabled(body.sleeping_allowed))
        .and(view.set_bullet(body.bullet))
        .and(view.set_locks(locks(body)))
        .map_err(blame)
}

/// Wakes what is beside a body. The world itself wakes only what the body touched or is inside of, and nothing
/// for a new static shape.
fn wake_around(world: &mut World, body: BodyId) -> Result<(), Error> {
    let mut sleepers = Vec::new();
    for shape in world.body(body)?.shapes().filter(|shape| !shape.is_sensor()) {
        let (Aabb { min, max }, ours) = (shape.aabb(), shape.filter());
        let near = Aabb::new(min - WAKING_DISTANCE, max + WAKING_DISTANCE);
        // A shared group collides whatever the masks say.
        let (category, mask) = if ours.group > 0 { (u64::MAX, u64::MAX) } else { (ours.category, ours.mask) };
        for other in world.overlap_aabb(near, QueryFilter::default().category(category).mask(mask).sensors(false))? {
            sleepers.extend(Some(world.shape(other)?.body()).filter(|body| !body.is_awake()).map(|body| body.id()));
        }
    }
    sleepers.into_iter().try_for_each(|sleeper| world.body_mut(sleeper)?.set_awake(true))
}
