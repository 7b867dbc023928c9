//! Physics for games that keep their objects in an ECS, whichever one it is.
//!
//! The game owns the components, and names each entity by a key that is the same on every peer. A
//! [`Reconciler`] makes a [`World`](crate::World) match them, steps it, and writes the results back.
//! It is a plain value: keep it in the game's state and it rolls back with the world.
//!
//! ```
//! use maul_core::ecs::{BodyType, ColliderShape, Config, Entity, PhysicsBody2D, Reconciler, Transform2D, Velocity2D};
//!
//! let config = Config::default().gravity([0.0, -10.0]);
//! let (mut world, mut physics) = (config.create_world()?, Reconciler::new(&config));
//! let floor = PhysicsBody2D::new(BodyType::Static, [ColliderShape::rectangle(5.0, 0.5)]);
//! let ball = PhysicsBody2D::new(BodyType::Dynamic, [ColliderShape::circle(0.5)]);
//! let mut entities = [
//!     (Entity(1), Transform2D::at([0.0, -0.5]), Velocity2D::default(), floor),
//!     (Entity(2), Transform2D::at([0.0, 2.0]), Velocity2D::default(), ball),
//! ];
//!
//! let mut events = Vec::new();
//! for _ in 0..120 {
//!     let components = entities.iter_mut().map(|(key, transform, velocity, body)| (*key, transform, velocity, body));
//!     events.extend(physics.tick(&mut world, components)?.events);
//! }
//! assert!((entities[1].1.position.y - 0.5).abs() < 0.01);
//! assert_eq!((events.len(), events[0].b.entity), (1, Entity(2)));
//! # Ok::<(), maul_core::Error>(())
//! ```

mod collider;
mod components;
mod config;
mod contacts;
mod error;
mod fingerprint;
mod keys;
mod owners;
mod paged_map;
mod queries;
mod reconciler;
mod scene;
mod shapes;
mod sync;
mod text;

pub use collider::{ColliderShape, ShapeType};
pub use components::{
    ActiveContacts, BodyType, Component, ContactPair, PhysicsBody2D, PhysicsSingletonTag, Transform2D, Velocity2D,
};
pub use config::Config;
pub use contacts::{ContactEvent, ContactEventKind, ContactSide};
pub use error::{EntityError, FieldError};
pub use keys::{Collider, Entity};
pub use queries::Hit;
pub use reconciler::{Reconciler, Tick};
pub use scene::{Scene, SceneEntity, SceneError, SceneRun};
