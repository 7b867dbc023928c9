//! Maul, as a plain release build.

use maul_core::{History, Vec2, World};
use maul_tests::{DT, SUBSTEPS, Scene, Stage};

use super::{BodyState, Engine, Reuse};

pub struct Maul {
    stage: Stage,
    history: History,
}

impl Maul {
    pub fn on_stage(stage: Stage, ring_frames: u32) -> Self {
        Self { stage, history: History::new(ring_frames).unwrap() }
    }
}

impl Engine for Maul {
    const NAME: &str = "maul";
    type Checkpoint = World;

    fn new(scene: &Scene, ring_frames: u32) -> Self {
        Self::on_stage(Stage::new(scene).unwrap(), ring_frames)
    }

    fn set_reuse(&mut self, reuse: Reuse) {
        self.stage.world.set_reuse_enabled(reuse == Reuse::On);
    }

    fn kick(&mut self, body: usize, change: Vec2) {
        self.stage.kick(body, change).unwrap();
    }

    fn step(&mut self) {
        assert_eq!(self.stage.world.step(DT, SUBSTEPS).unwrap().contacts_dropped, 0);
    }

    fn save(&mut self, frame: u32) {
        self.history.save(&mut self.stage.world, frame).unwrap();
    }

    fn restore(&mut self, frame: u32) {
        self.history.restore(&mut self.stage.world, frame).unwrap();
    }

    fn hash(&mut self) -> u64 {
        self.stage.world.hash().0
    }

    fn body(&self, body: usize) -> BodyState {
        let body = self.stage.world.body(self.stage.bodies[body]).unwrap();
        BodyState {
            position: body.position(),
            rotation: Vec2::new(body.rotation().cos, body.rotation().sin),
            velocity: body.linear_velocity(),
            spin: body.angular_velocity(),
            awake: body.is_awake(),
        }
    }

    fn ring_bytes(&self) -> Option<usize> {
        Some(self.history.memory_bytes())
    }

    fn world_bytes(&self) -> Option<usize> {
        Some(self.stage.world.memory_bytes())
    }

    fn checkpoint(&self) -> World {
        self.stage.world.clone()
    }

    fn rewind(&mut self, checkpoint: &World) {
        self.stage.world = checkpoint.clone();
        self.history.clear();
    }
}
