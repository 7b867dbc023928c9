//! The simulation's fixed constants. Changing one raises the simulation revision.

/// Lengths below this are noise (m). Also the skin of sensors and overlap tests.
pub(crate) const LINEAR_SLOP: f32 = 0.005;
/// Shapes this close already touch (m), so that the solver can stop them without overlap.
pub(crate) const SPECULATIVE_DISTANCE: f32 = 4.0 * LINEAR_SLOP;
/// The shortest polygon edge, segment or capsule axis (m).
pub(crate) const MIN_EDGE: f32 = 2.0 * LINEAR_SLOP;

/// The stiffness of a contact between dynamic bodies (Hz). It doubles against any other body.
pub(crate) const CONTACT_HERTZ: f32 = 30.0;
pub(crate) const CONTACT_DAMPING_RATIO: f32 = 10.0;
/// The stiffness of a joint that is meant to be rigid (Hz).
pub(crate) const JOINT_HERTZ: f32 = 60.0;
pub(crate) const JOINT_DAMPING_RATIO: f32 = 2.0;
/// The fastest that overlapping shapes are pushed apart (m/s).
pub(crate) const MAX_PUSH_SPEED: f32 = 3.0;
/// By default, slower impacts do not bounce (m/s).
pub(crate) const BOUNCE_THRESHOLD: f32 = 1.0;

/// The fastest that a dynamic body travels (m/s).
pub(crate) const SPEED_CAP: f32 = 400.0;
/// The furthest that a dynamic body turns in a substep (rad).
pub(crate) const TURN_CAP: f32 = std::f32::consts::FRAC_PI_4;

/// No stored impulse is larger, so sums and products of them stay finite.
pub(crate) const MAX_STORED_IMPULSE: f32 = 1e22;

/// The default speed below which a body rests (m/s).
pub(crate) const SLEEP_SPEED: f32 = 0.05;
/// The spin below which a body rests, for each m/s of its sleep threshold (rad/m).
pub(crate) const SLEEP_SPIN_PER_SPEED: f32 = 0.12 / SLEEP_SPEED;
/// How long a whole island must rest before it sleeps (s).
pub(crate) const SLEEP_DELAY: f32 = 0.5;

/// A one-way platform holds what pushes it from within 60° of its solid side.
pub(crate) const ONE_WAY_COS: f32 = 0.5;
/// What is no deeper than this in that side counts as on top (m).
pub(crate) const ONE_WAY_DEPTH: f32 = SPECULATIVE_DISTANCE;
/// A body is crushed once the room between two shapes is this much too small for it (m).
pub(crate) const CRUSH_DEPTH: f32 = 0.05;
