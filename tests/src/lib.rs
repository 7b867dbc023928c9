//! The benchmark scenes, as data that any engine can build.
//!
//! Gravity is (0, -10), a step is 1/60 s with 4 substeps, and every shape has density 1, friction
//! 0.6 and no restitution.

#[cfg(feature = "golden")]
pub mod golden;
#[cfg(doctest)]
mod manual;
mod scenes;
mod stage;

use maul_core::Vec2;
pub use stage::Stage;

/// The length of a step (s).
pub const DT: f32 = 1.0 / 60.0;
/// The substeps in a step.
pub const SUBSTEPS: u32 = 4;

/// An outline about a body's origin.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields name themselves")]
pub enum Outline {
    Circle { radius: f32 },
    Capsule { half_length: f32, radius: f32 },
    Box { half: Vec2, offset: Vec2 },
}

/// A body, unrotated and at rest.
#[derive(Clone, Debug)]
pub struct BodyPlan {
    /// Where its origin lies.
    pub position: Vec2,
    /// Static if not.
    pub dynamic: bool,
    /// Whether it cannot turn.
    pub upright: bool,
    /// Its shapes.
    pub outlines: Vec<Outline>,
}

/// A revolute joint. Its bodies do not collide.
#[derive(Clone, Copy, Debug)]
pub struct HingePlan {
    /// Indices into [`Scene::bodies`].
    pub bodies: [usize; 2],
    /// The hinge in each body's frame.
    pub anchors: [Vec2; 2],
    /// The motor's speed (rad/s) and torque limit (N·m).
    pub motor: Option<(f32, f32)>,
}

/// Everything that an engine needs to build and drive a scene.
#[derive(Clone, Debug)]
pub struct Scene {
    /// One of [`Scene::NAMES`], or that of a file.
    pub name: String,
    /// Whether bodies may sleep.
    pub sleeping: bool,
    /// Whether shapes collide at all.
    pub colliding: bool,
    /// In the order of creation.
    pub bodies: Vec<BodyPlan>,
    /// Created after the bodies.
    pub hinges: Vec<HingePlan>,
    /// The bodies that are kicked in every step.
    pub fighters: Vec<usize>,
    /// Those that are kicked every two seconds.
    pub props: Vec<usize>,
    random_table: Vec<f32>,
}

impl Scene {
    /// Every scene.
    pub const NAMES: [&str; 9] =
        ["duel", "brawl", "level", "tiles", "ragdolls", "sprawl", "pyramid", "tumbler", "joints"];

    /// The velocity changes to apply just before step `frame`, each after the index of its body.
    /// They depend on the frame alone, so they replay after a restore.
    pub fn kicks(&self, frame: u32) -> impl Iterator<Item = (usize, Vec2)> {
        let fighters = (0..).zip(&self.fighters).map(move |(k, &body)| {
            let run = if ((frame + 30) / 60 + k).is_multiple_of(2) { 0.15 } else { -0.15 };
            (body, Vec2::new(run, if (frame + 30 * k).is_multiple_of(120) { 9.0 } else { 0.0 }))
        });
        let due = (0..).zip(&self.props).filter(move |(k, _)| (frame + 7 * k).is_multiple_of(120));
        fighters.chain(due.map(move |(k, &body)| {
            let index = 2 * (61 * frame + k);
            (body, Vec2::new(8.0 * self.random(index) - 4.0, 2.0 + 4.0 * self.random(index + 1)))
        }))
    }

    /// The extra kick of a wrong guess about the frames after `frame`, after the index of its body.
    pub fn guess(&self, frame: u32) -> (usize, Vec2) {
        let body = self.fighters.first().or(self.props.first()).copied().unwrap_or(self.bodies.len() - 1);
        (body, Vec2::new(0.1 + 0.3 * self.random(frame), 0.0))
    }

    fn random(&self, index: u32) -> f32 {
        self.random_table[index as usize % self.random_table.len()]
    }
}
