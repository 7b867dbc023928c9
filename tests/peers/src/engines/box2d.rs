//! Box2D, saved with its own snapshots and hashed with its own deep hash.
//!
//! Every `unsafe` block is a call into Box2D with ids that it issued and pointers to live values.

use std::ffi::c_void;

use boxdd_sys::ffi::*;
use maul_core::Vec2;
use maul_tests::{DT, Outline, SUBSTEPS, Scene};

use super::{BodyState, Engine};

// Box2D has these, but its public headers do not declare them.
unsafe extern "C" {
    fn b2GetWorldFromId(id: b2WorldId) -> *mut c_void;
    fn b2HashWorldStateDeep(world: *mut c_void) -> u64;
}

pub struct Box2d {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
    ring: Vec<Image>,
}

#[derive(Clone, Default)]
pub struct Image {
    buffer: Vec<u8>,
    len: i32,
}

impl Image {
    /// One call once the buffer is large enough.
    fn capture(&mut self, world: b2WorldId) {
        loop {
            self.len = unsafe { b2World_Snapshot(world, self.buffer.as_mut_ptr(), self.buffer.len() as i32) };
            if self.len as usize <= self.buffer.len() {
                return;
            }
            self.buffer.resize(self.len as usize * 9 / 8, 0);
        }
    }

    fn restore(&self, world: b2WorldId) {
        assert!(unsafe { b2World_Restore(world, self.buffer.as_ptr(), self.len) });
    }
}

pub fn vector(v: Vec2) -> b2Vec2 {
    b2Vec2 { x: v.x, y: v.y }
}

pub fn attach(body: b2BodyId, def: &b2ShapeDef, outline: Outline) {
    match outline {
        Outline::Circle { radius } => unsafe {
            b2CreateCircleShape(body, def, &b2Circle { center: vector(Vec2::ZERO), radius })
        },
        Outline::Capsule { half_length, radius } => unsafe {
            let top = half_length * Vec2::Y;
            b2CreateCapsuleShape(body, def, &b2Capsule { center1: vector(-top), center2: vector(top), radius })
        },
        Outline::Box { half, offset } => unsafe {
            b2CreatePolygonShape(body, def, &b2MakeOffsetBox(half.x, half.y, vector(offset), b2Rot { c: 1.0, s: 0.0 }))
        },
    };
}

impl Engine for Box2d {
    const NAME: &str = "box2d";
    type Checkpoint = Image;

    fn new(scene: &Scene, ring_frames: u32) -> Self {
        let world = unsafe { b2CreateWorld(&b2WorldDef { enableSleep: scene.sleeping, ..b2DefaultWorldDef() }) };
        let mut shape = unsafe { b2DefaultShapeDef() };
        if !scene.colliding {
            shape.filter.maskBits = 0;
        }
        let mut bodies = Vec::new();
        for plan in &scene.bodies {
            let mut def = unsafe { b2DefaultBodyDef() };
            def.type_ = if plan.dynamic { b2BodyType_b2_dynamicBody } else { b2BodyType_b2_staticBody };
            def.position = vector(plan.position);
            def.motionLocks.angularZ = plan.upright;
            let body = unsafe { b2CreateBody(world, &def) };
            plan.outlines.iter().for_each(|&outline| attach(body, &shape, outline));
            bodies.push(body);
        }
        for hinge in &scene.hinges {
            let mut def = unsafe { b2DefaultRevoluteJointDef() };
            [def.base.bodyIdA, def.base.bodyIdB] = hinge.bodies.map(|body| bodies[body]);
            [def.base.localFrameA.p, def.base.localFrameB.p] = hinge.anchors.map(vector);
            def.enableMotor = hinge.motor.is_some();
            (def.motorSpeed, def.maxMotorTorque) = hinge.motor.unwrap_or_default();
            unsafe { b2CreateRevoluteJoint(world, &def) };
        }
        Self { world, bodies, ring: vec![Image::default(); ring_frames as usize] }
    }

    fn kick(&mut self, body: usize, change: Vec2) {
        let body = self.bodies[body];
        unsafe { b2Body_ApplyLinearImpulseToCenter(body, vector(b2Body_GetMass(body) * change), true) };
    }

    fn step(&mut self) {
        unsafe { b2World_Step(self.world, DT, SUBSTEPS as i32) };
    }

    fn save(&mut self, frame: u32) {
        let slot = frame as usize % self.ring.len();
        self.ring[slot].capture(self.world);
    }

    fn restore(&mut self, frame: u32) {
        self.ring[frame as usize % self.ring.len()].restore(self.world);
    }

    fn hash(&mut self) -> u64 {
        unsafe { b2HashWorldStateDeep(b2GetWorldFromId(self.world)) }
    }

    fn body(&self, body: usize) -> BodyState {
        let body = self.bodies[body];
        let (pose, velocity) = unsafe { (b2Body_GetTransform(body), b2Body_GetLinearVelocity(body)) };
        BodyState {
            position: Vec2::new(pose.p.x, pose.p.y).into(),
            rotation: Vec2::new(pose.q.c, pose.q.s),
            velocity: Vec2::new(velocity.x, velocity.y),
            spin: unsafe { b2Body_GetAngularVelocity(body) },
            awake: unsafe { b2Body_IsAwake(body) },
        }
    }

    fn ring_bytes(&self) -> Option<usize> {
        Some(self.ring.iter().map(|image| image.len as usize).sum())
    }

    fn world_bytes(&self) -> Option<usize> {
        Some(unsafe { b2GetByteCount() } as usize)
    }

    fn checkpoint(&self) -> Image {
        let mut image = Image::default();
        image.capture(self.world);
        image
    }

    fn rewind(&mut self, checkpoint: &Image) {
        checkpoint.restore(self.world);
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        unsafe { b2DestroyWorld(self.world) };
    }
}
