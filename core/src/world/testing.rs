//! Hooks for Maul's own property tests and fuzzers. Not part of the stable API.

use super::World;
pub use crate::math::float_mode::with_hostile_float_mode;
use crate::math::{Random, with_default_float_mode};
use crate::op::{AnyOp, Op};
use crate::store::{HashParts, Part, Tables, image};
use crate::types::sampler::Sampler;
pub use crate::types::sampler::Spoil;
use crate::types::{
    BodyId, ChainId, JointId, ParticleId, ParticleSettings, ShapeId, TerrainSettings, WaterVolumeId, WorldDef,
};

/// Makes up ops from the op table, so that a new op joins every property test by being declared.
#[derive(Clone)]
pub struct OpGenerator(Sampler);

impl OpGenerator {
    /// `wildness` is the chance that an argument is extreme or illegal.
    pub fn new(seed: u64, wildness: f32) -> Self {
        Self(Sampler { spoil: None, random: Random::new(seed), wildness, live: Vec::new(), snapshot: Vec::new() })
    }

    /// A world with every feature, whose pools are small enough for the ops to fill.
    pub fn world_def() -> WorldDef {
        let def = WorldDef::default().body_capacity(32).shape_capacity(80).joint_capacity(16).water_volume_capacity(2);
        let terrain = TerrainSettings::default().width(64).height(64).chunk_size(32).pixels_per_metre(16.0);
        def.terrain(terrain.origin([-2.0, 2.0]))
            .particle_capacity(40)
            .particles(ParticleSettings::default().radius(0.15))
    }

    /// The names of the ops that it makes. Saves and restores come from a history instead.
    pub fn names() -> impl Iterator<Item = &'static str> {
        AnyOp::WEIGHTS.iter().filter(|(_, weight)| *weight > 0).map(|&(name, _)| name)
    }

    /// Keeps the world's present state, for the op that restores a snapshot.
    pub fn remember(&mut self, world: &World) {
        self.0.snapshot = world.snapshot();
    }

    /// Any op, by weight. It may well be refused.
    pub fn any(&mut self, world: &World) -> Op {
        let mut names = AnyOp::WEIGHTS.iter().flat_map(|&(name, weight)| std::iter::repeat_n(name, weight as usize));
        let pick = self.0.random.below(names.clone().count() as u32);
        self.named(names.nth(pick as usize).expect("the pick is below the count"), world)
    }

    /// [`Self::any`] with its `nth` number or id spoilt; `None` if it has fewer.
    pub fn any_spoilt(&mut self, world: &World, nth: u32, spoil: Spoil) -> Option<Op> {
        self.0.spoil = Some((nth, spoil));
        let op = self.any(world);
        self.0.spoil.take().is_none().then_some(op)
    }

    /// The op of this name.
    ///
    /// # Panics
    /// If there is none.
    pub fn named(&mut self, name: &str, world: &World) -> Op {
        self.0.live.clear();
        self.0.live.extend(world.bodies().map(|body| (BodyId::KIND, body.id().raw())));
        self.0.live.extend(world.shapes().map(|shape| (ShapeId::KIND, shape.id().raw())));
        self.0.live.extend(world.joints().map(|joint| (JointId::KIND, joint.id().raw())));
        self.0.live.extend(world.chains().map(|chain| (ChainId::KIND, chain.id().raw())));
        self.0.live.extend(world.particles().map(|particle| (ParticleId::KIND, particle.id().raw())));
        self.0.live.extend(world.water_volumes().map(|volume| (WaterVolumeId::KIND, volume.id().raw())));
        Op(with_default_float_mode(|| AnyOp::sample(name, &mut self.0)).expect("the op is in the table"))
    }
}

/// An op as a log would hold it, whether or not a world would accept it.
pub fn encode(op: &Op) -> Vec<u8> {
    op.0.encoded().concat()
}

/// The hash parts, computed from every row with no cache.
pub fn hash_from_scratch(world: &World) -> HashParts {
    crate::store::hash_parts_from_scratch(world.state().tables())
}

/// Fills the step's working memory with NaNs and wild indices.
pub fn poison_scratch(world: &mut World) {
    world.simulation.stepper.poison();
}

/// Has every step divide its work among the executor's threads, however little there is.
pub fn lower_thread_thresholds(world: &mut World) {
    world.simulation.thresholds = crate::threads::Thresholds::LOWEST;
}

/// Has the world go on reusing results, however few there are to reuse.
pub fn always_reuse(world: &mut World) {
    world.simulation.reuse.is_thrifty = false;
}

/// One field of one row of primary state.
#[derive(Clone, Debug)]
pub struct FieldSite {
    /// Such as `body.motion[3].position.x`.
    pub path: String,
    /// The part that the field's table is hashed in.
    pub part: Part,
    table: &'static str,
    bytes: std::ops::Range<usize>,
}

/// Every field of every primary table, each in one row that `random` picks among those in use.
pub fn sample_fields(world: &World, random: &mut Random) -> Vec<FieldSite> {
    let mut fields = Vec::new();
    for table in world.state().tables() {
        let Some(identity) = table.identity().filter(|_| table.row_capacity() > 0) else { continue };
        for leaf in identity.layout.leaves() {
            let row = random.below((table.trimmed().len() / table.row_size()) as u32) as usize;
            let start = row * table.row_size() + leaf.offset;
            let path = format!("{}[{row}].{}", identity.name, leaf.name);
            fields.push(FieldSite {
                path,
                part: identity.part,
                table: identity.name,
                bytes: start..start + leaf.scalar.size(),
            });
        }
    }
    fields
}

/// Flips one bit of a field, behind the back of the op path. `bit` wraps at the field's width.
pub fn flip_bit(world: &mut World, field: &FieldSite, bit: u32) {
    for table in world.simulation.state.tables_mut() {
        if table.identity().is_some_and(|identity| identity.name == field.table) {
            let mut bytes = table.trimmed().to_vec();
            bytes.resize(bytes.len().max(field.bytes.end), 0);
            bytes[field.bytes.start + bit as usize / 8 % field.bytes.len()] ^= 1 << (bit % 8);
            table.assign(&bytes);
        }
    }
}

/// Whether every field is finite and within its domain: the quick part of [`World::validate`].
pub fn check_fields(world: &World) -> Result<(), crate::Error> {
    image::check_fields(world.state().tables())
}
