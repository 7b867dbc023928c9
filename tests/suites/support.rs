//! What the suites share.

use maul_core::{BodyDef, BodyId, Polygon, Random, ShapeDef, ShapeId, World, WorldDef};
pub(crate) use maul_tests::{DT, SUBSTEPS};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The strength of the default gravity (m/s²).
pub(crate) const G: f64 = 10.0;
/// The length of a substep (s).
pub(crate) const H: f64 = 1.0 / 240.0;

pub(crate) fn empty_world() -> World {
    World::new(WorldDef::default()).unwrap()
}

pub(crate) fn weightless_world() -> World {
    World::new(WorldDef::default().gravity([0.0, 0.0]).sleep_enabled(false)).unwrap()
}

/// A world with a floor whose top is at y = 0, from x = -100 to 100.
pub(crate) fn floored_world() -> World {
    let mut world = empty_world();
    world.spawn(BodyDef::fixed().position([0.0, -1.0]), ShapeDef::rectangle(100.0, 1.0));
    world
}

/// Shorthand for calls that a test expects to succeed.
pub(crate) trait WorldExt {
    /// A body with one shape.
    fn spawn(&mut self, body: BodyDef, shape: ShapeDef) -> BodyId;
    /// A column of boxes of side `2 * half` that stands on `base`, bottom first.
    fn stack(&mut self, base: [f64; 2], half: f32, count: u32) -> Vec<BodyId>;
    fn shape_of(&self, body: BodyId) -> ShapeId;
    fn run(&mut self, steps: u32);
    /// Every event of the last step, as text.
    fn events(&self) -> String;
    /// The exact motion of some bodies, as text that tells -0 from 0.
    fn motions(&self, bodies: &[BodyId]) -> String;
}

impl WorldExt for World {
    #[track_caller]
    fn spawn(&mut self, body: BodyDef, shape: ShapeDef) -> BodyId {
        let body = self.create_body(body).unwrap();
        self.create_shape(body, shape).unwrap();
        body
    }

    fn stack(&mut self, [x, y]: [f64; 2], half: f32, count: u32) -> Vec<BodyId> {
        let place = |level| BodyDef::dynamic().position([x, y + f64::from(half) * f64::from(2 * level + 1)]);
        (0..count).map(|level| self.spawn(place(level), ShapeDef::rectangle(half, half))).collect()
    }

    fn shape_of(&self, body: BodyId) -> ShapeId {
        self.body(body).unwrap().shapes().next().unwrap().id()
    }

    fn run(&mut self, steps: u32) {
        (0..steps).for_each(|_| assert_eq!(self.step(DT, SUBSTEPS).unwrap().contacts_dropped, 0));
    }

    fn events(&self) -> String {
        format!("{:?} {:?} {:?}", self.contact_events(), self.sensor_events(), Vec::from_iter(self.joint_breaks()))
    }

    fn motions(&self, bodies: &[BodyId]) -> String {
        let bodies = bodies.iter().map(|&body| self.body(body).unwrap());
        bodies
            .map(|b| format!("{:?}\n", (b.transform(), b.linear_velocity(), b.angular_velocity(), b.is_awake())))
            .collect()
    }
}

#[track_caller]
pub(crate) fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

/// The kinetic energy of the dynamic bodies, and their potential energy above y = 0 (J).
///
/// A velocity is half a substep older than its pose, so that much of the fall is added. Free flight then conserves
/// the sum exactly.
pub(crate) fn energy(world: &World) -> f64 {
    let of_body = |body: maul_core::Body| {
        let (gravity, spin) = (world.gravity().as_dvec2(), f64::from(body.angular_velocity()));
        let velocity = body.linear_velocity().as_dvec2() + 0.5 * H * gravity;
        f64::from(body.mass()) * (0.5 * velocity.length_squared() - gravity.dot(body.world_center()))
            + 0.5 * f64::from(body.inertia()) * spin * spin
    };
    world.bodies().map(of_body).sum()
}

/// A circle, a capsule, a box or a triangle, perhaps rounded, about the origin and within `size` of it (m).
pub(crate) fn random_shape(random: &mut Random, size: f32) -> ShapeDef {
    let (long, short) = (size * random.between(0.4, 0.65), size * random.between(0.08, 0.3));
    let rounding = if random.chance(0.3) { 0.5 * short } else { 0.0 };
    match random.below(4) {
        0 => ShapeDef::circle(long),
        1 => ShapeDef::capsule(long, short),
        2 => ShapeDef::new(Polygon::rectangle(long, short).rounded(rounding)),
        _ => ShapeDef::new(Polygon::new(&[[-long, -short], [long, -short], [0.3 * long, long]], rounding).unwrap()),
    }
}

/// Fails a property unless `found` is at most `limit`.
pub(crate) fn at_most(what: &str, found: impl Into<f64>, limit: f64) -> Outcome {
    let found = found.into();
    if found <= limit { Ok(()) } else { Err(format!("{what} is {found}, above {limit}").into()) }
}
