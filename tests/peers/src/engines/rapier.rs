//! Rapier, saved by `Clone` and hashed over poses and velocities, which is its fastest way.

use maul_core::Vec2;
use maul_tests::{Outline, Scene};
use rapier2d::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{BodyState, Engine};

pub struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    dynamic: Vec<usize>,
    ring: Vec<Option<Saved>>,
    hashed: Vec<u8>,
}

/// The parts of a world that outlive a step and that these scenes use.
pub struct Saved(IslandManager, BroadPhaseBvh, NarrowPhase, RigidBodySet, ColliderSet, ImpulseJointSet);

impl Saved {
    fn restore(&self, world: &mut PhysicsWorld) {
        world.islands.clone_from(&self.0);
        world.broad_phase.clone_from(&self.1);
        world.narrow_phase.clone_from(&self.2);
        world.bodies.clone_from(&self.3);
        world.colliders.clone_from(&self.4);
        world.impulse_joints.clone_from(&self.5);
    }
}

fn vector(v: Vec2) -> Vector {
    Vector::new(v.x, v.y)
}

impl Engine for Rapier {
    const NAME: &str = "rapier";
    type Checkpoint = Saved;

    fn new(scene: &Scene, ring_frames: u32) -> Self {
        // Its default step is already 1/60 s with 4 substeps.
        let mut world = PhysicsWorld { gravity: Vector::new(0.0, -10.0), ..PhysicsWorld::default() };
        let groups = if scene.colliding { InteractionGroups::all() } else { InteractionGroups::none() };
        let mut bodies = Vec::new();
        for plan in &scene.bodies {
            let builder = if plan.dynamic { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::fixed() };
            let builder = if plan.upright { builder.lock_rotations() } else { builder };
            let body = world.insert_body(builder.translation(vector(plan.position)).can_sleep(scene.sleeping));
            for &outline in &plan.outlines {
                let collider = match outline {
                    Outline::Circle { radius } => ColliderBuilder::ball(radius),
                    Outline::Capsule { half_length, radius } => ColliderBuilder::capsule_y(half_length, radius),
                    Outline::Box { half, offset } => {
                        ColliderBuilder::cuboid(half.x, half.y).translation(vector(offset))
                    }
                };
                world.colliders.insert_with_parent(
                    collider.friction(0.6).collision_groups(groups),
                    body,
                    &mut world.bodies,
                );
            }
            bodies.push(body);
        }
        for hinge in &scene.hinges {
            let [anchor1, anchor2] = hinge.anchors.map(vector);
            let mut joint =
                RevoluteJointBuilder::new().local_anchor1(anchor1).local_anchor2(anchor2).contacts_enabled(false);
            if let Some((speed, torque)) = hinge.motor {
                // So large a gain makes the motor hold its speed, as the other engines' do.
                joint = joint.motor_velocity(speed, 1e6).motor_max_force(torque);
            }
            world.impulse_joints.insert(bodies[hinge.bodies[0]], bodies[hinge.bodies[1]], joint, true);
        }
        let dynamic = (0..bodies.len()).filter(|&body| scene.bodies[body].dynamic).collect();
        Self { world, bodies, dynamic, ring: (0..ring_frames).map(|_| None).collect(), hashed: Vec::new() }
    }

    fn kick(&mut self, body: usize, change: Vec2) {
        let body = &mut self.world.bodies[self.bodies[body]];
        body.apply_impulse(vector(body.mass() * change), true);
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn save(&mut self, frame: u32) {
        let slot = frame as usize % self.ring.len();
        self.ring[slot] = Some(self.checkpoint());
    }

    fn restore(&mut self, frame: u32) {
        self.ring[frame as usize % self.ring.len()].as_ref().unwrap().restore(&mut self.world);
    }

    fn hash(&mut self) -> u64 {
        self.hashed.clear();
        for &body in &self.dynamic {
            let body = &self.world.bodies[self.bodies[body]];
            let (at, turn, velocity) = (body.translation(), body.rotation(), body.linvel());
            let values = [at.x, at.y, turn.re, turn.im, velocity.x, velocity.y, body.angvel()];
            self.hashed.extend_from_slice(values.map(f32::to_le_bytes).as_flattened());
        }
        xxh3_64(&self.hashed)
    }

    fn body(&self, body: usize) -> BodyState {
        let body = &self.world.bodies[self.bodies[body]];
        BodyState {
            position: Vec2::from(body.translation().to_array()).into(),
            rotation: Vec2::new(body.rotation().re, body.rotation().im),
            velocity: body.linvel().to_array().into(),
            spin: body.angvel(),
            awake: !body.is_sleeping(),
        }
    }

    fn ring_bytes(&self) -> Option<usize> {
        None
    }

    fn checkpoint(&self) -> Saved {
        let PhysicsWorld { islands, broad_phase, narrow_phase, bodies, colliders, impulse_joints, .. } = &self.world;
        Saved(
            islands.clone(),
            broad_phase.clone(),
            narrow_phase.clone(),
            bodies.clone(),
            colliders.clone(),
            impulse_joints.clone(),
        )
    }

    fn rewind(&mut self, checkpoint: &Saved) {
        checkpoint.restore(&mut self.world);
    }
}
