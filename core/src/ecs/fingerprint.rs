//! Hashes of a body's component, which tell what has changed without a copy to compare with.
//!
//! Each names every field, so a new one cannot be left out. Two different components share a
//! fingerprint with a chance of about 2⁻⁶⁴.

use bytemuck::cast_slice;
use glam::DVec2;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ColliderShape, PhysicsBody2D};
use crate::math::mix64;

const KEYS: [[u64; 2]; 11] = {
    let (mut keys, mut word) = ([[0; 2]; 11], 0);
    while word < 22 {
        keys[word / 2][word % 2] = mix64(word as u64 + 1);
        word += 1;
    }
    keys
};

/// Mixes pairs of words into `seed`. As in xxh3, each pair is keyed by its place and multiplied to 128 bits,
/// but here the words stay in registers.
#[inline(always)]
fn absorb(seed: u64, pairs: &[[u64; 2]]) -> u64 {
    let mut sum = seed;
    for place in 0..pairs.len() {
        let product = u128::from(pairs[place][0] ^ KEYS[place][0]) * u128::from(pairs[place][1] ^ KEYS[place][1]);
        sum = sum.wrapping_add(product as u64 ^ (product >> 64) as u64);
    }
    mix64(sum)
}

/// Of all but `awake`, which steps write.
#[inline]
pub(super) fn whole(body: &PhysicsBody2D) -> u64 {
    body.shapes.iter().fold(parameters(body), |hash, shape| collider(hash, shape, true))
}

/// Of the fields that belong to the body itself.
#[inline]
pub(super) fn parameters(body: &PhysicsBody2D) -> u64 {
    let &PhysicsBody2D {
        body_type,
        linear_damping,
        angular_damping,
        gravity_scale,
        active,
        awake: _,
        sleeping_allowed,
        bullet,
        fixed_rotation,
        shapes: _,
    } = body;
    let flags =
        [body_type as u8, active.into(), sleeping_allowed.into(), bullet.into(), fixed_rotation.into(), 0, 0, 0];
    absorb(
        0,
        &[[u64::from_le_bytes(flags), linear_damping.to_bits()], [angular_damping.to_bits(), gravity_scale.to_bits()]],
    )
}

/// Of what cannot change without making the shapes anew.
pub(super) fn structure(body: &PhysicsBody2D) -> u64 {
    body.shapes.iter().fold(0, |hash, shape| collider(hash, shape, false))
}

#[inline(always)]
fn collider(seed: u64, shape: &ColliderShape, with_material: bool) -> u64 {
    let &ColliderShape {
        shape_type,
        local_offset,
        local_rotation,
        is_sensor,
        radius,
        half_extents,
        ref vertices,
        ref chain_points,
        edge_vertices: [edge_start, edge_end],
        capsule_center1,
        capsule_center2,
        friction,
        restitution,
        density,
        category_bits,
        mask_bits,
        group_index,
    } = shape;
    let pair = |vector: DVec2| [vector.x.to_bits(), vector.y.to_bits()];
    let pairs = [
        [shape_type as u64 | u64::from(is_sensor) << 8, vertices.len() as u64],
        [local_rotation.to_bits(), radius.to_bits()],
        pair(local_offset),
        pair(half_extents),
        pair(edge_start),
        pair(edge_end),
        pair(capsule_center1),
        pair(capsule_center2),
        [friction.to_bits(), restitution.to_bits()],
        [density.to_bits(), group_index as u64],
        [category_bits, mask_bits],
    ];
    let hash = absorb(seed, if with_material { &pairs } else { &pairs[..8] });
    let lists = [vertices, chain_points].into_iter().filter(|points| !points.is_empty());
    lists.fold(hash, |hash, points| xxh3_64_with_seed(cast_slice(points), hash))
}
