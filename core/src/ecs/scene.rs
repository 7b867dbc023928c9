//! A world's settings and entities as one value, which is what a scene file holds.

use glam::DVec2;
use serde::{Deserialize, Deserializer, Serialize};

use super::collider::ColliderText;
use super::components::in_slot;
use super::text::{whole, xy};
use super::{
    ActiveContacts, ColliderShape, Config, Entity, FieldError, PhysicsBody2D, PhysicsSingletonTag, Reconciler, Tick,
    Transform2D, Velocity2D,
};
use crate::limits::{MAX_CAPACITY, MAX_CONTACT_CAPACITY, MAX_STEP, MAX_SUBSTEPS, MIN_STEP};
use crate::math::sort;
use crate::{Error, World};

/// Up to about 250 colliders can then all overlap each other.
const LEAST_CONTACT_CAPACITY: u32 = 1 << 15;

/// The settings and entities of a scene file. `maul-journal` reads one from JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a scene")]
#[non_exhaustive]
pub struct Scene {
    /// In m/s². The default is none.
    #[serde(with = "xy")]
    pub gravity: DVec2,
    /// Ticks per second. The default, and anything not above zero, means 60.
    pub tick_rate: f64,
    /// In each tick. The default, and anything not above zero, means 4.
    #[serde(deserialize_with = "whole")]
    pub substeps: i32,
    /// The default, zero, is enough unless very many colliders overlap.
    #[serde(deserialize_with = "whole")]
    pub contact_capacity: u32,
    /// In any order.
    pub entities: Vec<SceneEntity>,
}

/// An entity of a [`Scene`]. It takes part in the simulation if it has a body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an entity")]
#[non_exhaustive]
pub struct SceneEntity {
    /// No two may share one.
    pub id: Entity,
    /// By default at the origin.
    #[serde(default)]
    pub transform_2d: Transform2D,
    /// By default at rest.
    #[serde(default)]
    pub velocity_2d: Velocity2D,
    /// Its colliders have the defaults of [`ColliderShape`]'s constructors.
    #[serde(default, deserialize_with = "body_with_usual_colliders", skip_serializing_if = "Option::is_none")]
    pub physics_body_2d: Option<PhysicsBody2D>,
    /// On at most one entity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub physics_singleton_tag: Option<PhysicsSingletonTag>,
    /// On that entity: the pairs that need no begin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub active_contacts: Option<ActiveContacts>,
}

#[derive(Deserialize)]
#[serde(try_from = "ColliderText")]
struct UsualCollider(ColliderShape);

impl TryFrom<ColliderText> for UsualCollider {
    type Error = String;

    fn try_from(text: ColliderText) -> Result<Self, String> {
        text.complete(ColliderShape::usual).map(Self)
    }
}

fn body_with_usual_colliders<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PhysicsBody2D>, D::Error> {
    let convert = |body: PhysicsBody2D<UsualCollider>| {
        let PhysicsBody2D {
            body_type,
            linear_damping,
            angular_damping,
            gravity_scale,
            active,
            awake,
            sleeping_allowed,
            bullet,
            fixed_rotation,
            shapes,
        } = body;
        let shapes = shapes.into_iter().map(|shape| shape.0).collect();
        PhysicsBody2D {
            body_type,
            linear_damping,
            angular_damping,
            gravity_scale,
            active,
            awake,
            sleeping_allowed,
            bullet,
            fixed_rotation,
            shapes,
        }
    };
    Option::deserialize(deserializer).map(|body| body.map(convert))
}

/// Why a scene cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{problem}", entity.map_or(String::new(), |(_, id)| format!("{id}: ")))]
#[non_exhaustive]
pub struct SceneError {
    /// The entity at fault, with its place in the list. `None` for a setting.
    pub entity: Option<(usize, Entity)>,
    /// The field at fault.
    pub problem: FieldError,
}

impl From<FieldError> for SceneError {
    fn from(problem: FieldError) -> Self {
        Self { entity: None, problem }
    }
}

impl SceneEntity {
    /// A field that could have no effect is more likely a slip than meant.
    fn check(&self) -> Result<(), FieldError> {
        if self.active_contacts.is_some() && self.physics_singleton_tag.is_none() {
            return Err(FieldError::invalid("active_contacts", "belong on the entity with `physics_singleton_tag`"));
        }
        for (slot, shape) in self.physics_body_2d.iter().flat_map(|body| &body.shapes).enumerate() {
            let mut fields = shape.geometry_fields().into_iter();
            if let Some((field, ..)) =
                fields.find(|(_, is_used, numbers)| !is_used && numbers.iter().any(|&number| number != 0.0))
            {
                return Err(in_slot(slot)(FieldError::invalid(
                    field,
                    format!("has no meaning for the shape type {}", shape.shape_type.name()),
                )));
            }
        }
        Ok(())
    }
}

impl Scene {
    /// Its settings, with pools that fit its entities.
    pub fn config(&self) -> Config {
        let colliders = self.entities.iter().flat_map(|entity| &entity.physics_body_2d).flat_map(|body| &body.shapes);
        let fitting = |count: usize| count.clamp(1, MAX_CAPACITY as usize) as u32;
        let shape_capacity = fitting(colliders.map(|shape| shape.chain_points.len().max(1)).sum());
        let contact_capacity = match self.contact_capacity {
            0 => (12 * shape_capacity).clamp(LEAST_CONTACT_CAPACITY, MAX_CONTACT_CAPACITY),
            given => given,
        };
        let Self { gravity, tick_rate, substeps, .. } = *self;
        Config {
            gravity,
            tick_rate,
            substeps,
            body_capacity: fitting(self.entities.len()),
            shape_capacity,
            contact_capacity,
        }
    }

    /// Builds its world.
    ///
    /// # Errors
    /// The first setting or entity that cannot be used as it stands.
    pub fn start(mut self) -> Result<SceneRun, SceneError> {
        let config = self.config();
        let mut world = create_world(&config)?;
        let at = |place: usize, problem| SceneError { entity: Some((place, self.entities[place].id)), problem };
        let mut singletons =
            self.entities.iter().enumerate().filter(|(_, entity)| entity.physics_singleton_tag.is_some());
        let baseline = singletons.next().and_then(|(_, entity)| entity.active_contacts.clone()).unwrap_or_default();
        if let Some((place, _)) = singletons.next() {
            return Err(at(place, FieldError::invalid("physics_singleton_tag", "is on another entity too")));
        }
        let mut places: Vec<_> = self.entities.iter().enumerate().map(|(place, entity)| (entity.id, place)).collect();
        sort::stable(&mut places, Ord::cmp);
        if let Some(pair) = places.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(at(
                pair[1].1,
                FieldError::invalid("id", format!("is a duplicate of that of entities[{}]", pair[0].1)),
            ));
        }
        self.entities
            .iter()
            .enumerate()
            .try_for_each(|(place, entity)| entity.check().map_err(|problem| at(place, problem)))?;

        let mut reconciler = Reconciler::new(&config);
        let with_bodies = self.entities.iter().filter_map(|entity| {
            Some((entity.id, &entity.transform_2d, &entity.velocity_2d, entity.physics_body_2d.as_ref()?))
        });
        if let Some(error) = reconciler.build(&mut world, with_bodies, Some(&baseline)).into_iter().next() {
            return Err(at(places[places.partition_point(|&(id, _)| id < error.entity)].1, error.problem));
        }
        sort::stable(&mut self.entities, |a, b| a.id.cmp(&b.id));
        Ok(SceneRun { world, reconciler, entities: self.entities })
    }
}

fn create_world(config: &Config) -> Result<World, FieldError> {
    let (dt, substeps) = config.step();
    if !(MIN_STEP..=MAX_STEP).contains(&dt) {
        return Err(FieldError::invalid("tick_rate", "must be from 0.1 to 1,000,000"));
    }
    if substeps > MAX_SUBSTEPS {
        return Err(FieldError::invalid("substeps", format!("must be at most {MAX_SUBSTEPS}")));
    }
    config.create_world().map_err(|cause| match cause {
        Error::Invalid { argument, .. } | Error::Limit { argument, .. } => FieldError::of(argument)(cause),
        cause => FieldError::of("entities")(cause),
    })
}

/// A scene that is being simulated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneRun {
    /// Its world.
    pub world: World,
    /// What keeps that in line with the entities.
    pub reconciler: Reconciler,
    /// Its entities as they are now, at first in ascending order of id.
    pub entities: Vec<SceneEntity>,
}

impl SceneRun {
    /// One [tick](Reconciler::tick), which also keeps the singleton's active contacts up to date.
    ///
    /// # Errors
    /// Those of [`Reconciler::tick`].
    #[track_caller]
    pub fn tick(&mut self) -> Result<Tick, Error> {
        let with_bodies = self.entities.iter_mut().filter_map(|entity| {
            Some((entity.id, &mut entity.transform_2d, &mut entity.velocity_2d, entity.physics_body_2d.as_mut()?))
        });
        let tick = self.reconciler.tick(&mut self.world, with_bodies)?;
        for singleton in
            self.entities.iter_mut().filter(|entity| entity.physics_singleton_tag.is_some() && tick.contacts_changed)
        {
            singleton.active_contacts = Some(self.reconciler.active_contacts());
        }
        Ok(tick)
    }
}
