//! The table of ops. It yields their types, their codec, the replay dispatch and the generator.
//!
//! Each line reads `opcode name Type(Target) * weight { argument: Type [DOMAIN], … }`, where the
//! weight is how often the generator picks the op. Tapes store opcodes and arguments by position,
//! so a line never changes: to alter an op, add one.

use glam::{IVec2, Vec2};

use super::Simulation;
use super::operation::{Call, Submit, submit};
use crate::error::Error;
use crate::geometry::{Geometry, MassData, Polygon};
use crate::math::domain::*;
use crate::math::{Position, Rot};
use crate::store::bytes::{Reader, write_varint};
use crate::types::argument::fixed_fields;
#[cfg(feature = "testing")]
use crate::types::sampler::Sampler;
use crate::types::*;

macro_rules! ops {
    ($($opcode:literal $name:ident $op:ident($target:ty) * $weight:literal {
        $($field:ident: $type:ty $([$domain:expr])?),*
    })*) => {
        $(
            #[derive(Clone, Debug)]
            pub(crate) struct $op {
                $(pub $field: $type,)*
            }

            fixed_fields!($op { $($field $([$domain])?),* });

            impl Call for $op {
                type Target = $target;
                const OPCODE: u32 = $opcode;
            }

            impl Submit for $op {
                #[inline(never)]
                fn submit(&self, target: $target, simulation: &mut Simulation) -> Result<Self::Output, Error> {
                    submit(self, target, simulation)
                }
            }
        )*

        /// Any op, with its target.
        #[derive(Clone, Debug)]
        pub(crate) enum AnyOp {
            $($op($target, $op),)*
        }

        impl AnyOp {
            /// Every op's name and weight, in the order of the table.
            #[cfg(feature = "testing")]
            pub(crate) const WEIGHTS: &[(&str, u32)] = &[$((stringify!($name), $weight)),*];

            pub(crate) fn name(&self) -> &'static str {
                match self {
                    $(Self::$op(..) => stringify!($name),)*
                }
            }

            pub(crate) fn decode(reader: &mut Reader) -> Result<Self, Error> {
                match reader.varint::<u32>()? {
                    $($opcode => Ok(Self::$op(Argument::decode(reader)?, Argument::decode(reader)?)),)*
                    unknown => Err(reader.damaged(format_args!("this release has no op {unknown}"))),
                }
            }

            /// The opcode and the target, and the arguments, each as a log holds them.
            pub(crate) fn encoded(&self) -> [Vec<u8>; 2] {
                let [mut call, mut arguments] = [Vec::new(), Vec::new()];
                match self {
                    $(Self::$op(target, op) => {
                        write_varint(&mut call, $opcode);
                        target.encode(&mut call);
                        op.encode(&mut arguments);
                    })*
                }
                [call, arguments]
            }

            #[track_caller]
            pub(crate) fn submit(&self, simulation: &mut Simulation) -> Result<(), Error> {
                match self {
                    $(Self::$op(target, op) => op.submit(*target, simulation).map(drop),)*
                }
            }

            /// The op of this name, with made-up arguments.
            #[cfg(feature = "testing")]
            pub(crate) fn sample(name: &str, sampler: &mut Sampler) -> Option<Self> {
                match name {
                    $(stringify!($name) => {
                        Some(Self::$op(Argument::sample(sampler, FINITE), Argument::sample(sampler, FINITE)))
                    })*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for AnyOp {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let mut call = f.debug_tuple(self.name());
                match self {
                    $(Self::$op(target, _op) => {
                        if size_of::<$target>() > 0 {
                            call.field(target);
                        }
                        $(call.field(&format_args!("{}: {:?}", stringify!($field), _op.$field));)*
                    })*
                }
                call.finish()
            }
        }
    };
}

ops! {
    1 step Step(()) * 60 { dt: f32 [STEP], substeps: u32 [SUBSTEPS] }
    2 restore_snapshot RestoreSnapshot(()) * 1 { snapshot: Vec<u8> }
    3 save_frame SaveFrame(()) * 0 { frame: FrameNumber, capacity: u32 [HISTORY_FRAMES] }
    4 restore_frame RestoreFrame(()) * 0 { frame: FrameNumber }
    5 set_gravity SetGravity(()) * 1 { gravity: Vec2 [ACCELERATION] }
    6 set_world_sleep_enabled SetWorldSleepEnabled(()) * 1 { enabled: bool }
    7 set_wind SetWind(()) * 1 { velocity: Vec2 [VELOCITY], drag: f32 [RATE] }
    8 explode Explode(()) * 2 { def: ExplosionDef }
    9 set_bounce_threshold SetBounceThreshold(()) * 1 { speed: f32 [SPEED] }

    16 create_body CreateBody(()) * 16 { def: BodyDef }
    17 destroy_body DestroyBody(BodyId) * 4 {}
    18 set_transform SetTransform(BodyId) * 8 { position: Position, rotation: Rot }
    19 set_linear_velocity SetLinearVelocity(BodyId) * 4 { velocity: Vec2 [VELOCITY] }
    20 set_angular_velocity SetAngularVelocity(BodyId) * 3 { velocity: f32 [VELOCITY] }
    21 apply_impulse ApplyImpulse(BodyId) * 3 { impulse: Vec2 [IMPULSE] }
    22 apply_impulse_at ApplyImpulseAt(BodyId) * 3 { impulse: Vec2 [IMPULSE], point: Position }
    23 apply_angular_impulse ApplyAngularImpulse(BodyId) * 2 { impulse: f32 [IMPULSE] }
    24 apply_force ApplyForce(BodyId) * 2 { force: Vec2 [FORCE] }
    25 apply_force_at ApplyForceAt(BodyId) * 2 { force: Vec2 [FORCE], point: Position }
    26 apply_torque ApplyTorque(BodyId) * 2 { torque: f32 [FORCE] }
    27 set_awake SetAwake(BodyId) * 6 { awake: bool }
    28 set_enabled SetEnabled(BodyId) * 3 { enabled: bool }
    29 set_kind SetKind(BodyId) * 3 { kind: BodyKind }
    30 set_mass_data SetMassData(BodyId) * 2 { data: MassData }
    31 reset_mass_data ResetMassData(BodyId) * 2 {}
    32 set_locks SetLocks(BodyId) * 2 { locks: MotionLocks }
    33 set_dominance SetDominance(BodyId) * 2 { dominance: i8 }
    34 set_gravity_scale SetGravityScale(BodyId) * 2 { scale: f32 [GRAVITY_SCALE] }
    35 set_linear_damping SetLinearDamping(BodyId) * 2 { damping: f32 [RATE] }
    36 set_angular_damping SetAngularDamping(BodyId) * 2 { damping: f32 [RATE] }
    37 set_sleep_enabled SetSleepEnabled(BodyId) * 2 { enabled: bool }
    38 set_sleep_threshold SetSleepThreshold(BodyId) * 2 { threshold: f32 [SPEED] }
    39 set_body_user_data SetBodyUserData(BodyId) * 2 { user_data: u64 }
    40 set_bullet SetBullet(BodyId) * 3 { bullet: bool }
    41 set_target_transform SetTargetTransform(BodyId) * 3 { position: Position, rotation: Rot, dt: f32 [STEP] }
    42 shatter Shatter(BodyId) * 1 { pieces: Vec<Polygon> }
    43 freeze Freeze(BodyId) * 3 { steps: u32 [FROZEN_STEPS] }
    44 drop_through DropThrough(BodyId) * 2 {}
    45 move_character MoveCharacter(BodyId) * 3 {
        position: Position, rotation: Rot, velocity: Vec2 [VELOCITY], own_velocity: Vec2 [VELOCITY], pushbox: bool,
        ends_frame: bool
    }

    47 set_rolling_resistance SetRollingResistance(ShapeId) * 1 { resistance: f32 [COEFFICIENT] }
    48 create_shape CreateShape(BodyId) * 32 { def: ShapeDef }
    49 destroy_shape DestroyShape(ShapeId) * 4 {}
    50 set_geometry SetGeometry(ShapeId) * 3 { geometry: Geometry }
    51 set_density SetDensity(ShapeId) * 2 { density: f32 [DENSITY] }
    52 set_friction SetFriction(ShapeId) * 2 { friction: f32 [COEFFICIENT] }
    53 set_restitution SetRestitution(ShapeId) * 2 { restitution: f32 [COEFFICIENT] }
    54 set_tangent_speed SetTangentSpeed(ShapeId) * 2 { speed: f32 [VELOCITY] }
    55 set_filter SetFilter(ShapeId) * 2 { filter: Filter }
    56 set_shape_user_data SetShapeUserData(ShapeId) * 2 { user_data: u64 }
    57 create_chain CreateChain(BodyId) * 3 { def: ChainDef }
    58 destroy_chain DestroyChain(ChainId) * 1 {}
    59 set_chain_friction SetChainFriction(ChainId) * 1 { friction: f32 [COEFFICIENT] }
    60 set_chain_restitution SetChainRestitution(ChainId) * 1 { restitution: f32 [COEFFICIENT] }
    61 set_one_way SetOneWay(ShapeId) * 2 { solid_side: Vec2 }
    62 set_chain_user_data SetChainUserData(ChainId) * 1 { user_data: u64 }
    63 set_mixing SetMixing(ShapeId) * 1 { friction: Mixing, restitution: Mixing }

    64 create_joint CreateJoint(()) * 14 { def: JointDef }
    65 destroy_joint DestroyJoint(JointId) * 2 {}
    66 set_collide_connected SetCollideConnected(JointId) * 2 { collide: bool }
    67 set_joint_user_data SetJointUserData(JointId) * 2 { user_data: u64 }
    68 set_motor_enabled SetMotorEnabled(JointId) * 2 { enabled: bool }
    69 set_motor_speed SetMotorSpeed(JointId) * 2 { speed: f32 [VELOCITY] }
    70 set_max_motor_effort SetMaxMotorEffort(JointId) * 2 { effort: f32 [EFFORT] }
    71 set_limit_enabled SetLimitEnabled(JointId) * 2 { enabled: bool }
    72 set_limits SetLimits(JointId) * 4 { lower: f32 [REACH], upper: f32 [REACH] }
    73 set_spring_enabled SetSpringEnabled(JointId) * 2 { enabled: bool }
    74 set_spring SetSpring(JointId) * 2 { hertz: f32 [RATE], damping_ratio: f32 [COEFFICIENT] }
    75 set_softness SetSoftness(JointId) * 2 { hertz: f32 [RATE], damping_ratio: f32 [COEFFICIENT] }
    76 set_break_limits SetBreakLimits(JointId) * 2 { force: f32 [BREAK_LOAD], torque: f32 [BREAK_LOAD] }
    77 set_length SetLength(JointId) * 3 { length: f32 [LENGTH] }
    78 set_length_range SetLengthRange(JointId) * 3 { min: f32 [REACH], max: f32 [REACH] }
    79 set_offsets SetOffsets(JointId) * 3 { linear: Vec2 [LOCAL], angular: f32 [ANGLE] }
    80 set_max_force SetMaxForce(JointId) * 3 { force: f32 [EFFORT] }
    81 set_ratio SetRatio(JointId) * 3 { ratio: f32 [GEAR_RATIO] }
    82 set_target SetTarget(JointId) * 3 { target: Position }

    96 create_particle CreateParticle(()) * 4 { def: ParticleDef }
    97 create_particles CreateParticles(()) * 2 { def: ParticleDef, polygon: Polygon }
    98 destroy_particle DestroyParticle(ParticleId) * 4 {}
    99 set_particle_velocity SetParticleVelocity(ParticleId) * 2 { velocity: Vec2 [VELOCITY] }
    100 set_particle_lifetime SetParticleLifetime(ParticleId) * 3 { seconds: f32 [LIFETIME] }
    101 set_particle_user_data SetParticleUserData(ParticleId) * 1 { user_data: u64 }

    112 create_water_volume CreateWaterVolume(()) * 1 { def: WaterVolumeDef }
    113 destroy_water_volume DestroyWaterVolume(WaterVolumeId) * 1 {}
    114 set_water_surface SetWaterSurface(WaterVolumeId) * 1 { surface: f64 }
    115 set_water_user_data SetWaterUserData(WaterVolumeId) * 1 { user_data: u64 }

    128 fill_terrain FillTerrain(()) * 2 { grid: Grid }
    129 carve_terrain CarveTerrain(()) * 6 { brush: Brush }
    130 deposit_terrain DepositTerrain(()) * 2 { brush: Brush, material: u8 }
    131 detach_terrain_islands DetachTerrainIslands(()) * 1 {}
    132 set_terrain_material SetTerrainMaterial(()) * 1 { material: u8, def: TerrainMaterial }
    133 set_terrain_anchors SetTerrainAnchors(()) * 1 { points: Vec<IVec2> }
    134 rebuild_chunk RebuildChunk(()) * 1 { chunk: ChunkId, contours: Contours }
    135 create_debris CreateDebris(()) * 1 { contours: Contours, material: u8 }
}
