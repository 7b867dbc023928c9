//! The springs and triangles that make a fill into a soft body. Both conserve linear and angular
//! momentum.

use glam::Vec2;

use super::neighbours::Grid;
use super::particles::rest_offset;
use crate::math::{Rot, offset_between};
use crate::state::Particles;
use crate::store::Key;
use crate::types::ParticleFlags;

/// The bonds to the other two corners of each triangle that a particle owns.
const TRIANGLES: [[usize; 2]; 2] = [[0, 1], [1, 2]];

/// Each bond removes the share `strength` of its error in a step.
pub(super) fn pull(grid: &mut Grid, particles: &Particles, dt: f32) {
    let model = &particles.model[()];
    for own in 0..grid.drops.len() {
        let drop = grid.drops[own];
        let (springy, elastic) =
            (drop.flags().contains(ParticleFlags::SPRING), drop.flags().contains(ParticleFlags::ELASTIC));
        if !springy && !elastic {
            continue;
        }
        // Each live neighbour's index, and the vector to it.
        let neighbours = particles.bonds[drop.slot].neighbours.map(|id| {
            let other = grid.indices[particles.pool.find(id)?.index()] as usize;
            Some((other, offset_between(drop.position, grid.drops[other].position)))
        });

        for (bond, neighbour) in neighbours.into_iter().enumerate().filter(|_| springy) {
            let Some((other, offset)) = neighbour else { continue };
            let stretch = offset.length() - rest_offset(bond, model.stride()).length();
            let change = 0.5 * model.spring * stretch / dt * offset.normalize_or_zero();
            grid.drops[own].velocity += change;
            grid.drops[other].velocity -= change;
        }

        for bonds in TRIANGLES.into_iter().filter(|_| elastic) {
            let [Some((b, to_b)), Some((c, to_c))] = bonds.map(|bond| neighbours[bond]) else { continue };
            let (now, rest) =
                (about_centroid([to_b, to_c]), about_centroid(bonds.map(|bond| rest_offset(bond, model.stride()))));
            // Shape matching: the rotation of the rest shape that fits best, by least squares.
            let fit: Vec2 =
                (0..3).map(|corner| Vec2::new(rest[corner].dot(now[corner]), rest[corner].perp_dot(now[corner]))).sum();
            let turn = Rot::from_direction(fit.normalize_or(Vec2::X));
            for (corner, index) in [own, b, c].into_iter().enumerate() {
                grid.drops[index].velocity += model.elastic / dt * (turn.apply(rest[corner]) - now[corner]);
            }
        }
    }
}

/// A triangle's corners about its centroid, given the vectors from its first corner to the others.
fn about_centroid([b, c]: [Vec2; 2]) -> [Vec2; 3] {
    let centroid = (b + c) / 3.0;
    [-centroid, b - centroid, c - centroid]
}
