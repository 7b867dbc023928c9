//! The three engines behind one face.

pub mod box2d;
mod maul;
mod rapier;

pub use box2d::Box2d;
pub use maul::Maul;
use maul_core::Vec2;
use maul_core::glam::DVec2;
use maul_tests::Scene;
pub use rapier::Rapier;

/// What the resimulation check compares, and the quality figures read.
#[derive(Clone, Copy)]
pub struct BodyState {
    pub position: DVec2,
    /// Cosine and sine.
    pub rotation: Vec2,
    pub velocity: Vec2,
    pub spin: f32,
    pub awake: bool,
}

impl BodyState {
    pub fn bits(self) -> [u64; 8] {
        let Self { position, rotation, velocity, spin, awake } = self;
        let floats = [rotation.x, rotation.y, velocity.x, velocity.y, spin].map(|value| value.to_bits().into());
        [
            position.x.to_bits(),
            position.y.to_bits(),
            floats[0],
            floats[1],
            floats[2],
            floats[3],
            floats[4],
            awake.into(),
        ]
    }
}

/// Whether an engine may take results from an earlier playing of a frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    Off,
    On,
}

/// A world with a ring of saved frames. Bodies go by their index in the scene.
pub trait Engine {
    const NAME: &str;
    type Checkpoint;

    fn new(scene: &Scene, ring_frames: u32) -> Self;
    fn set_reuse(&mut self, _: Reuse) {}
    fn kick(&mut self, body: usize, change: Vec2);
    fn step(&mut self);
    fn save(&mut self, frame: u32);
    fn restore(&mut self, frame: u32);
    fn hash(&mut self) -> u64;
    fn body(&self, body: usize) -> BodyState;
    /// The bytes that the ring holds, where the engine can tell.
    fn ring_bytes(&self) -> Option<usize>;
    /// The bytes that the world has allocated, if it is the only one of the process and the engine can tell.
    fn world_bytes(&self) -> Option<usize> {
        None
    }

    /// A state outside the ring, to start each repeat from.
    fn checkpoint(&self) -> Self::Checkpoint;
    fn rewind(&mut self, checkpoint: &Self::Checkpoint);
}
