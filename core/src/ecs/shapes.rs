//! Makes the world's shapes for an entity's colliders, and keeps track of whose they are.

use std::f64::consts::TAU;

use glam::DVec2;

use super::components::in_slot;
use super::owners::Owners;
use super::{Collider, ColliderShape, Component, Entity, FieldError, PhysicsBody2D, ShapeType};
use crate::{
    BodyId, Capsule, ChainDef, Circle, Error, Geometry, Polygon, Rot, Segment, Shape, ShapeDef, ShapeId, World,
};

/// `%` is exact, so a large angle loses nothing before it is narrowed.
pub(super) fn rotation(radians: f64) -> Rot {
    Rot::from_angle((radians % TAU) as f32)
}

/// The reconciler's shapes on a body, with their slots.
fn owned<'a>(world: &'a World, owners: &'a Owners, body: BodyId) -> impl Iterator<Item = (Shape<'a>, usize)> {
    let shapes = world.body(body).into_iter().flat_map(|body| body.shapes());
    shapes.filter_map(|shape| Some((shape, owners.get(shape.id())?.shape as usize)))
}

pub(super) fn detach(world: &mut World, owners: &mut Owners, body: BodyId) -> Result<(), Error> {
    let shapes: Vec<_> =
        owned(world, owners, body).map(|(shape, _)| (shape.id(), shape.chain().map(|chain| chain.id()))).collect();
    for (shape, chain) in shapes {
        owners.remove(shape);
        match chain {
            Some(chain) if world.chain(chain).is_ok() => world.destroy_chain(chain)?,
            Some(_) => {}
            None => world.destroy_shape(shape)?,
        }
    }
    Ok(())
}

pub(super) fn attach(
    world: &mut World,
    owners: &mut Owners,
    body: BodyId,
    entity: Entity,
    shapes: &[ColliderShape],
) -> Result<(), FieldError> {
    for (slot, shape) in shapes.iter().enumerate() {
        let collider = Collider { entity, shape: slot as u32 };
        let made = create_shapes(world, body, shape).map_err(|cause| in_slot(slot)(blame_collider(shape, cause)))?;
        made.into_iter().for_each(|id| owners.insert(id, collider));
    }
    Ok(())
}

fn create_shapes(world: &mut World, body: BodyId, shape: &ColliderShape) -> Result<Vec<ShapeId>, Error> {
    let (offset, turn) = (shape.local_offset.as_vec2(), rotation(shape.local_rotation));
    let place = |point: DVec2| offset + turn.rotate(point.as_vec2());
    let (radius, friction, restitution) = (shape.radius as f32, shape.friction as f32, shape.restitution as f32);
    let geometry: Geometry = match shape.shape_type {
        ShapeType::Circle => Circle::new(offset, radius).into(),
        ShapeType::Box if shape.half_extents.cmple(DVec2::ZERO).any() => {
            return Err(Error::invalid("half_extents", "must be above zero"));
        }
        ShapeType::Box => Polygon::rectangle(shape.half_extents.x as f32, shape.half_extents.y as f32)
            .transformed(offset, turn)
            .into(),
        ShapeType::ConvexPolygon => {
            Polygon::hull(&Vec::from_iter(shape.vertices.iter().copied().map(place)), 0.0)?.into()
        }
        ShapeType::Edge => Segment::new(place(shape.edge_vertices[0]), place(shape.edge_vertices[1])).into(),
        ShapeType::Capsule => Capsule::new(place(shape.capsule_center1), place(shape.capsule_center2), radius).into(),
        ShapeType::StaticChain | ShapeType::StaticChainLoop => {
            let def = ChainDef::closed(shape.chain_points.iter().copied().map(place))
                .is_loop(shape.shape_type == ShapeType::StaticChainLoop);
            let chain =
                world.create_chain(body, def.friction(friction).restitution(restitution).filter(shape.filter()))?;
            return Ok(world.chain(chain)?.links().map(|link| link.id()).collect());
        }
    };
    let def = ShapeDef::new(geometry).density(shape.density as f32).friction(friction).restitution(restitution);
    Ok(vec![world.create_shape(body, def.filter(shape.filter()).sensor(shape.is_sensor))?])
}

/// Names the field behind a refusal of a collider.
fn blame_collider(shape: &ColliderShape, cause: Error) -> FieldError {
    let (Error::Invalid { argument, .. } | Error::Limit { argument, .. }) = cause else {
        return FieldError::of("shape_type")(cause);
    };
    let is_far_off = shape.local_offset.abs().cmpgt(DVec2::splat(crate::limits::MAX_LOCAL.into())).any();
    let mut used = shape.geometry_fields().into_iter().filter(|&(_, is_used, _)| is_used);
    let field = match argument {
        "density" | "friction" | "restitution" => argument,
        "circle radius" | "capsule radius" => "radius",
        _ if is_far_off => "local_offset",
        _ => used.next_back().map_or("shape_type", |(field, ..)| field),
    };
    let cause = match cause {
        Error::Invalid { reason, .. } if field == "radius" => Error::invalid("radius", reason),
        cause => cause,
    };
    FieldError::of(field)(cause)
}

pub(super) fn set_materials(
    world: &mut World,
    owners: &Owners,
    body: BodyId,
    component: &PhysicsBody2D,
) -> Result<(), FieldError> {
    let mut is_slicker = false;
    for (id, slot) in Vec::from_iter(owned(world, owners, body).map(|(shape, slot)| (shape.id(), slot))) {
        let Some(wanted) = component.shapes.get(slot) else { continue };
        is_slicker |= world.shape(id).is_ok_and(|shape| (wanted.friction as f32) < shape.friction());
        set_material(world, id, wanted).map_err(|cause| in_slot(slot)(blame_collider(wanted, cause)))?;
    }
    if is_slicker {
        wake_touching(world, body).map_err(FieldError::of(<PhysicsBody2D>::NAME))?;
    }
    Ok(())
}

/// Wakes both sides of each of a body's contacts.
fn wake_touching(world: &mut World, body: BodyId) -> Result<(), Error> {
    let shapes = Vec::from_iter(world.body(body)?.contacts().flat_map(|contact| [contact.shape_a, contact.shape_b]));
    for shape in shapes {
        let side = world.shape(shape)?.body();
        if !side.is_awake() {
            let sleeper = side.id();
            world.body_mut(sleeper)?.set_awake(true)?;
        }
    }
    Ok(())
}

/// Each call may wake something, so only those that change a value are made.
fn set_material(world: &mut World, id: ShapeId, wanted: &ColliderShape) -> Result<(), Error> {
    let mut shape = world.shape_mut(id)?;
    let [density, friction, restitution] =
        [wanted.density, wanted.friction, wanted.restitution].map(|value| value as f32);
    if shape.view().chain().is_none() && shape.view().density() != density {
        shape.set_density(density)?;
    }
    if shape.view().friction() != friction {
        shape.set_friction(friction)?;
    }
    if shape.view().restitution() != restitution {
        shape.set_restitution(restitution)?;
    }
    if shape.view().filter() != wanted.filter() {
        shape.set_filter(wanted.filter())?;
    }
    Ok(())
}
