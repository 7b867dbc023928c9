//! Runs a scenario, and beside it a twin that rolls back on every tick and must get the same bits.

use std::collections::{BTreeMap, VecDeque};

use maul_core::{Hash, History, World};
use serde::{Deserialize, Serialize};

use super::*;

/// Scenarios play far from the origin, so that a local point cannot pass for one in the world.
pub(super) const LANE: DVec2 = DVec2::new(900.0, 0.0);
const ROLLBACK: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Thing {
    pub transform: Transform2D,
    pub velocity: Velocity2D,
    pub body: PhysicsBody2D,
}

pub(super) type Things = BTreeMap<Entity, Thing>;

pub(super) fn read(
    things: &Things,
) -> impl DoubleEndedIterator<Item = (Entity, &Transform2D, &Velocity2D, &PhysicsBody2D)> {
    things.iter().map(|(&key, thing)| (key, &thing.transform, &thing.velocity, &thing.body))
}

pub(super) fn write(
    things: &mut Things,
) -> impl DoubleEndedIterator<Item = (Entity, &mut Transform2D, &mut Velocity2D, &mut PhysicsBody2D)> {
    things.iter_mut().map(|(&key, thing)| (key, &mut thing.transform, &mut thing.velocity, &mut thing.body))
}

pub(super) fn stored<T: Serialize>(value: &T) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).unwrap()
}

pub(super) fn through_bincode<T: Serialize + for<'a> Deserialize<'a>>(value: &T) -> T {
    bincode::serde::decode_from_slice(&stored(value), bincode::config::standard()).unwrap().0
}

/// A collider as the scenarios have them, with friction 0.3 and every filter bit.
pub(super) fn plain(shape: ColliderShape) -> ColliderShape {
    shape.friction(0.3).category_bits(u64::MAX)
}

pub(super) fn ball(radius: f64) -> ColliderShape {
    plain(ColliderShape::circle(radius))
}

pub(super) fn slab(half_width: f64, half_height: f64) -> ColliderShape {
    plain(ColliderShape::rectangle(half_width, half_height))
}

pub(super) fn cube() -> ColliderShape {
    slab(0.5, 0.5)
}

pub(super) fn body(body_type: BodyType, shape: ColliderShape) -> PhysicsBody2D {
    PhysicsBody2D::new(body_type, [shape])
}

/// A dynamic body that gravity leaves alone.
pub(super) fn floating(shape: ColliderShape) -> PhysicsBody2D {
    body(Dynamic, shape).gravity_scale(0.0)
}

/// A small, valid collider of each type.
pub(super) fn sample(shape_type: ShapeType) -> ColliderShape {
    plain(match shape_type {
        ShapeType::Circle => ColliderShape::circle(0.5),
        ShapeType::Box => ColliderShape::rectangle(0.5, 0.5),
        ShapeType::ConvexPolygon => ColliderShape::polygon([[0.0, 0.5], [0.5, -0.5], [-0.5, -0.5]]),
        ShapeType::StaticChain => ColliderShape::chain([[6.0, 0.0], [3.0, 0.0], [-3.0, 0.0], [-6.0, 0.0]]),
        ShapeType::StaticChainLoop => ColliderShape::chain_loop([[-3.0, -3.0], [-3.0, 3.0], [3.0, 3.0], [3.0, -3.0]]),
        ShapeType::Edge => ColliderShape::edge([-3.0, 0.0], [3.0, 0.0]),
        _ => ColliderShape::capsule([-0.5, 0.0], [0.5, 0.0], 0.3),
    })
}

#[track_caller]
pub(super) fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found}, where {expected} ± {tolerance} was expected");
}

/// What the twin needs to play a tick again, and what must come of it.
struct Past {
    given: Things,
    is_reset: bool,
    reconciler: Reconciler,
    outcome: (Hash, Vec<u8>, Vec<ContactEvent>),
}

pub(super) struct Lab {
    pub things: Things,
    pub world: World,
    pub physics: Reconciler,
    /// Each with its tick.
    pub events: Vec<(u32, ContactEvent)>,
    /// Of the last tick.
    pub errors: Vec<EntityError>,
    pub expects_errors: bool,
    pub ticks: u32,
    next_key: u64,
    is_reset: bool,
    twin: (World, Reconciler, History, VecDeque<Past>),
}

impl Lab {
    pub(super) fn new() -> Self {
        Self::with(Config::default().gravity([0.0, -10.0]))
    }

    pub(super) fn with(config: Config) -> Self {
        let (world, physics) = (config.create_world().unwrap(), Reconciler::new(&config));
        let twin = (world.clone(), physics.clone(), History::new(ROLLBACK as u32 + 1).unwrap(), VecDeque::new());
        let (things, events, errors) = Default::default();
        Self {
            things,
            world,
            physics,
            events,
            errors,
            expects_errors: false,
            ticks: 0,
            next_key: 0,
            is_reset: false,
            twin,
        }
    }

    /// With a floor whose top is at y = 0.
    pub(super) fn floored() -> (Self, Entity) {
        let mut lab = Self::new();
        let floor = lab.add([0.0, -1.0], body(Static, slab(100.0, 1.0).friction(0.6)));
        (lab, floor)
    }

    pub(super) fn add(&mut self, position: [f64; 2], body: PhysicsBody2D) -> Entity {
        self.launch(position, [0.0; 2], body)
    }

    pub(super) fn launch(&mut self, position: [f64; 2], velocity: [f64; 2], body: PhysicsBody2D) -> Entity {
        self.next_key += 1;
        let thing = Thing {
            transform: Transform2D::at(LANE + DVec2::from(position)),
            velocity: Velocity2D::new(velocity, 0.0),
            body,
        };
        self.things.insert(Entity(self.next_key), thing);
        Entity(self.next_key)
    }

    pub(super) fn at(&self, entity: Entity) -> DVec2 {
        self[entity].transform.position - LANE
    }

    pub(super) fn speed(&self, entity: Entity) -> f64 {
        self[entity].velocity.linear.length()
    }

    /// The kinds of the events between two entities, in order.
    pub(super) fn between(&self, a: Entity, b: Entity) -> Vec<ContactEventKind> {
        self.events_between(a, b).map(|event| event.kind).collect()
    }

    pub(super) fn events_between(&self, a: Entity, b: Entity) -> impl Iterator<Item = &ContactEvent> {
        self.events
            .iter()
            .map(|(_, event)| event)
            .filter(move |event| [[a, b], [b, a]].contains(&[event.a.entity, event.b.entity]))
    }

    pub(super) fn ray(&self, from: [f64; 2], to: [f64; 2]) -> Option<Hit> {
        self.physics.cast_ray(&self.world, LANE + DVec2::from(from), LANE + DVec2::from(to), None).unwrap()
    }

    /// The colliders in a box 0.1 m wide about a point.
    pub(super) fn probe(&self, point: [f64; 2]) -> Vec<(Entity, u32)> {
        let (point, sensors_too) = (LANE + DVec2::from(point), QueryFilter::default().category(u64::MAX).sensors(true));
        let found = self.physics.overlap_aabb(&self.world, point - 0.05, point + 0.05, Some(sensors_too)).unwrap();
        found.into_iter().map(|collider| (collider.entity, collider.shape)).collect()
    }

    pub(super) fn reset(&mut self) {
        self.physics.reset(&mut self.world);
        self.is_reset = true;
    }

    #[track_caller]
    pub(super) fn run_to(&mut self, tick: u32) {
        while self.ticks < tick {
            self.tick();
        }
    }

    #[track_caller]
    pub(super) fn tick(&mut self) {
        let given = self.things.clone();
        let tick = self.physics.tick(&mut self.world, write(&mut self.things)).unwrap();
        assert!(self.expects_errors || tick.errors.is_empty(), "{}", tick.errors[0]);
        assert!(tick.step.is_none_or(|report| report.contacts_dropped == 0));
        for (key, thing) in self.things.iter().filter(|(key, _)| self.physics.body(**key).is_some()) {
            assert_eq!(
                thing.transform.validate().and(thing.velocity.validate()),
                Ok(()),
                "{key} on tick {}",
                self.ticks
            );
        }
        self.events.extend(tick.events.iter().map(|&event| (self.ticks, event)));
        self.errors = tick.errors;
        let outcome = (self.world.hash(), stored(&(&self.things, &self.physics)), tick.events);
        self.twin.3.push_back(Past {
            given,
            is_reset: std::mem::take(&mut self.is_reset),
            reconciler: self.twin.1.clone(),
            outcome,
        });
        self.ticks += 1;
        self.roll_twin_back();
    }

    /// The twin gets its entities in the other order, and on every other tick its state from bytes.
    #[track_caller]
    fn roll_twin_back(&mut self) {
        let (world, physics, history, past) = &mut self.twin;
        past.drain(..past.len().saturating_sub(ROLLBACK + 1));
        let first = self.ticks - past.len() as u32;
        if past.len() > 1 {
            history.restore(world, first).unwrap();
        }
        *physics =
            if first.is_multiple_of(2) { past[0].reconciler.clone() } else { through_bincode(&past[0].reconciler) };
        for (frame, past) in (first..).zip(past) {
            history.save(world, frame).unwrap();
            past.reconciler = physics.clone();
            if past.is_reset {
                physics.reset(world);
            }
            let mut things = past.given.clone();
            let events = physics.tick(world, write(&mut things).rev()).unwrap().events;
            assert!(
                (world.hash(), stored(&(&things, &*physics)), events) == past.outcome,
                "tick {frame} played again differently"
            );
        }
    }
}

impl std::ops::Index<Entity> for Lab {
    type Output = Thing;
    fn index(&self, entity: Entity) -> &Thing {
        &self.things[&entity]
    }
}

impl std::ops::IndexMut<Entity> for Lab {
    fn index_mut(&mut self, entity: Entity) -> &mut Thing {
        self.things.get_mut(&entity).unwrap()
    }
}
