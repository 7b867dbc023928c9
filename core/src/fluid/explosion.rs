//! Explosions.

use crate::math::{Aabb, Kernels, min, offset_between, sort};
use crate::objects::bodies;
use crate::query::overlaps::nearest_point;
use crate::state::State;
use crate::types::ExplosionDef;

pub(crate) fn explode(state: &mut State, def: &ExplosionDef, kernels: Kernels) {
    let (reach, mut shapes) = (def.radius + def.falloff, Vec::new());
    state.shapes.near(&Aabb::new(def.position, def.position).grown(reach), kernels, &mut shapes);
    sort::numbers(&mut shapes);
    for &shape in shapes.iter() {
        let row = state.shapes.rows[shape];
        if row.sensor.get() || row.category & def.mask == 0 || !state.bodies.rows[row.body].is_dynamic() {
            continue;
        }
        let ((distance, point), center) = (nearest_point(state, shape, def.position), state.bodies.center(row.body));
        let share = min((reach - distance as f32) / def.falloff, 1.0);
        if share > 0.0 {
            // From inside a shape there is no nearest point to push at.
            let toward = if distance > 0.0 { point } else { center };
            let impulse = share * def.impulse * offset_between(def.position, toward).normalize_or_zero();
            bodies::apply_impulse(state, row.body, impulse, offset_between(center, toward).perp_dot(impulse));
        }
    }
}
