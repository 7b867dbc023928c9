//! A scene built in Maul.

use maul_core::{
    BodyDef, BodyId, Error, Filter, MotionLocks, Polygon, RevoluteJointDef, Rot, ShapeDef, Vec2, World, WorldDef,
};

use crate::{DT, Outline, SUBSTEPS, Scene};

impl Outline {
    /// The shape in Maul.
    pub fn def(self) -> ShapeDef {
        match self {
            Self::Circle { radius } => ShapeDef::circle(radius),
            Self::Capsule { half_length, radius } => ShapeDef::capsule(half_length, radius),
            Self::Box { half, offset } => {
                ShapeDef::new(Polygon::rectangle(half.x, half.y).transformed(offset, Rot::IDENTITY))
            }
        }
    }
}

/// A world that holds a scene.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The world.
    pub world: World,
    /// The id of each of the scene's bodies.
    pub bodies: Vec<BodyId>,
}

impl Stage {
    /// Builds the scene, in pools that just fit it.
    pub fn new(scene: &Scene) -> Result<Self, Error> {
        Self::with_room(scene, 1)
    }

    /// Builds the scene, in pools that would hold it `times` over.
    pub fn with_room(scene: &Scene, times: u32) -> Result<Self, Error> {
        let shapes: usize = scene.bodies.iter().map(|body| body.outlines.len()).sum();
        let world = World::new(
            WorldDef::default()
                .sleep_enabled(scene.sleeping)
                .body_capacity(times * scene.bodies.len() as u32)
                .shape_capacity(times * shapes as u32)
                .joint_capacity(times * scene.hinges.len().max(1) as u32),
        )?;
        Self::in_world(scene, world)
    }

    /// Builds the scene in a world that has room for it.
    pub fn in_world(scene: &Scene, mut world: World) -> Result<Self, Error> {
        let filter = if scene.colliding { Filter::default() } else { Filter::new(1, 0) };
        let mut bodies = Vec::new();
        for plan in &scene.bodies {
            let def = if plan.dynamic { BodyDef::dynamic() } else { BodyDef::fixed() };
            let locks = MotionLocks { rotation: plan.upright, ..MotionLocks::default() };
            let body = world.create_body(def.position(plan.position).locks(locks))?;
            for &outline in &plan.outlines {
                world.create_shape(body, outline.def().filter(filter))?;
            }
            bodies.push(body);
        }
        for hinge in &scene.hinges {
            let (speed, torque) = hinge.motor.unwrap_or_default();
            let def = RevoluteJointDef::new(bodies[hinge.bodies[0]], bodies[hinge.bodies[1]])
                .local_anchor_a(hinge.anchors[0])
                .local_anchor_b(hinge.anchors[1]);
            world.create_joint(def.motor_enabled(hinge.motor.is_some()).motor_speed(speed).max_motor_torque(torque))?;
        }
        Ok(Self { world, bodies })
    }

    /// Changes the velocity of one of the scene's bodies, by an impulse.
    pub fn kick(&mut self, body: usize, change: Vec2) -> Result<(), Error> {
        let mut body = self.world.body_mut(self.bodies[body])?;
        body.apply_impulse(body.view().mass() * change)
    }

    /// Applies the kicks of `frame`, and steps.
    pub fn advance(&mut self, scene: &Scene, frame: u32) -> Result<(), Error> {
        scene.kicks(frame).try_for_each(|(body, change)| self.kick(body, change))?;
        self.world.step(DT, SUBSTEPS).map(drop)
    }
}
