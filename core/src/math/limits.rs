//! The bounds on arguments. A value past one is refused with [`Error::Limit`](crate::Error::Limit).
//!
//! Vectors are bounded on each axis. World positions need only be finite.

/// The greatest speed (m/s) or spin (rad/s) that can be set.
pub const MAX_SPEED: f32 = 1e5;
/// The strongest gravity (m/s²).
pub const MAX_ACCELERATION: f32 = 1e6;
/// The greatest gravity scale, of either sign.
pub const MAX_GRAVITY_SCALE: f32 = 1e3;
/// The greatest damping, drag or frequency (1/s).
pub const MAX_RATE: f32 = 1e6;
/// The greatest density (kg/m²).
pub const MAX_DENSITY: f32 = 1e6;
/// The greatest force (N) or torque (N·m).
pub const MAX_FORCE: f32 = 1e20;
/// The greatest impulse (N·s) or angular impulse (N·m·s).
pub const MAX_IMPULSE: f32 = 1e15;
/// The greatest coordinate, radius or anchor in a body's frame (m).
pub const MAX_LOCAL: f32 = 1e5;
/// The greatest joint length or lever arm (m).
pub const MAX_REACH: f32 = 1e9;
/// The greatest friction, restitution, damping ratio or particle strength.
pub const MAX_COEFFICIENT: f32 = 1e3;
/// The greatest joint angle (rad).
pub const MAX_ANGLE: f32 = 1e5;
/// The least mass of a dynamic body (kg).
pub const MIN_MASS: f32 = 1e-9;
/// The greatest mass (kg).
pub const MAX_MASS: f32 = 1e12;
/// The least rotational inertia other than zero (kg·m²).
pub const MIN_INERTIA: f32 = 1e-12;
/// The greatest rotational inertia (kg·m²).
pub const MAX_INERTIA: f32 = 1e24;
/// The least magnitude of a gear's or a pulley's ratio.
pub const MIN_RATIO: f32 = 1e-3;
/// The greatest magnitude of a gear's or a pulley's ratio.
pub const MAX_RATIO: f32 = 1e3;
/// The finest tooth of a ratchet (rad).
pub const MIN_RATCHET_TOOTH: f32 = 1e-3;
/// The least radius of particles (m).
pub const MIN_PARTICLE_RADIUS: f32 = 0.02;
/// The shortest step (s).
pub const MIN_STEP: f32 = 1e-6;
/// The longest step (s).
pub const MAX_STEP: f32 = 10.0;
/// The most substeps in a step.
pub const MAX_SUBSTEPS: u32 = 64;
/// The most vertices of a polygon.
pub const MAX_POLYGON_VERTICES: usize = 8;
/// The most points given to [`Polygon::hull`](crate::Polygon::hull).
pub const MAX_HULL_POINTS: usize = 256;
/// The most points given to [`Polygon::decompose`](crate::Polygon::decompose), those of holes included.
pub const MAX_OUTLINE_POINTS: usize = 4096;
/// The most pieces that a body shatters into.
pub const MAX_SHATTER_PIECES: usize = 64;
/// The widest fill of particles, in strides.
pub const MAX_FILL_COLUMNS: usize = 256;
/// The most planes that a mover heeds. Later ones are ignored.
pub const MAX_MOVER_PLANES: usize = 16;
/// The most slots in a pool of objects.
pub const MAX_CAPACITY: u32 = 1 << 20;
/// The most slots in the contact pool.
pub const MAX_CONTACT_CAPACITY: u32 = 1 << 23;
/// The most frames that a [`History`](crate::History) can hold.
pub const MAX_HISTORY_FRAMES: u32 = 1 << 16;
/// The greatest width or height of terrain (px).
pub const MAX_TERRAIN_SIZE: u32 = 1 << 14;
/// The most pixels of terrain.
pub const MAX_TERRAIN_PIXELS: u64 = 1 << 26;
/// The furthest that a brush or a contour reaches from the terrain's corner, along each axis (px).
pub const MAX_PIXEL: f32 = 1e6;
/// The most points of a brush's polygon, or of all the contours of one call.
pub const MAX_CONTOUR_POINTS: usize = 4096;
/// The most polygons that the contours of one call may split into.
pub const MAX_TERRAIN_PIECES: usize = 1 << 14;
/// The most anchor points of terrain.
pub const MAX_ANCHORS: usize = 256;
/// The longest freeze (steps).
pub const MAX_FROZEN_STEPS: u32 = 1 << 20;
