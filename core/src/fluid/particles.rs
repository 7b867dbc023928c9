//! The life of a particle.

use bytemuck::Zeroable;
use glam::{DVec2, Vec2};

use crate::error::{Error, require_at_most};
use crate::geometry::{Convex, Placed, Polygon};
use crate::math::limits::MAX_FILL_COLUMNS;
use crate::math::{Position, Rot, Transform};
use crate::state::{BOND_OFFSETS, ParticleMotion, Particles};
use crate::store::RawId;
use crate::types::{ParticleDef, ParticleFlags, ParticleSlot};

pub(crate) const CAPACITY_SETTING: &str = "particle_capacity";

/// There must be room.
pub(crate) fn create(particles: &mut Particles, def: &ParticleDef, position: Position) -> ParticleSlot {
    let particle = particles.pool.allocate();
    particles.motion[particle] =
        ParticleMotion { position, velocity: def.velocity, lifetime: 0.0, flags: def.flags.0.into() };
    particles.live.insert(particle);
    particle
}

pub(crate) fn destroy(particles: &mut Particles, particle: ParticleSlot) {
    particles.motion.clear(particle);
    particles.bonds.clear(particle);
    particles.user_data.clear(particle);
    particles.live.remove(particle);
    particles.pool.release(particle);
}

/// The points of a grid that lie in a polygon.
pub(crate) struct Fill {
    first: DVec2,
    /// Row and column, in ascending order.
    cells: Vec<[i32; 2]>,
}

/// Finds where a fill's particles go, and that they fit.
pub(crate) fn plan_fill(particles: &Particles, polygon: &Polygon) -> Result<Fill, Error> {
    particles.pool.require_room(1, CAPACITY_SETTING)?;
    let (convex, stride) = (Convex::new(&(*polygon).into()), f64::from(particles.model[()].stride()));
    let (bounds, outline) = (convex.tight_box(Transform::default()), Placed::new(&convex, DVec2::ZERO, Rot::IDENTITY));
    let [columns, rows] = ((bounds.max - bounds.min) / stride + 0.5).to_array().map(|count| count as i32);
    require_at_most(columns as usize, "polygon's width in strides", MAX_FILL_COLUMNS)?;
    let mut fill = Fill { first: bounds.min + 0.5 * stride, cells: Vec::new() };
    for cell in (0..rows).flat_map(|row| (0..columns).map(move |column| [row, column])) {
        if outline.gap_to(&Placed::disc(fill.point(cell, stride), 0.0)).distance <= 0.0 {
            fill.cells.push(cell);
            particles.pool.require_room(fill.cells.len(), CAPACITY_SETTING)?;
        }
    }
    Ok(fill)
}

impl Fill {
    fn point(&self, [row, column]: [i32; 2], stride: f64) -> DVec2 {
        self.first + stride * DVec2::new(column.into(), row.into())
    }

    pub(crate) fn create(&self, particles: &mut Particles, def: &ParticleDef) -> Vec<ParticleSlot> {
        let stride = particles.model[()].stride().into();
        let made: Vec<_> =
            self.cells.iter().map(|&cell| create(particles, def, def.position + self.point(cell, stride))).collect();
        if def.flags.contains(ParticleFlags::SPRING) || def.flags.contains(ParticleFlags::ELASTIC) {
            for (&[row, column], &particle) in self.cells.iter().zip(&made) {
                let id_at = |[right, up]: [i32; 2]| {
                    self.cells
                        .binary_search(&[row + up, column + right])
                        .map_or(RawId::zeroed(), |index| particles.pool.id(made[index]))
                };
                particles.bonds[particle].neighbours = BOND_OFFSETS.map(id_at);
            }
        }
        made
    }
}

/// A bond's rest vector (m).
pub(super) fn rest_offset(bond: usize, stride: f32) -> Vec2 {
    stride * Vec2::from(BOND_OFFSETS[bond].map(|strides| strides as f32))
}
