//! Mass, centre of mass and rotational inertia.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::Convex;
use crate::math::limits::{MAX_INERTIA, MAX_LOCAL, MAX_MASS, MIN_INERTIA, MIN_MASS};
use crate::math::{ExactSum, clamp, saturate_axes, trig};

/// How a body resists being pushed and turned.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MassData {
    /// The mass (kg).
    pub mass: f32,
    /// The centre of mass, in the body's frame (m).
    pub center: Vec2,
    /// The rotational inertia about that centre (kg·m²). With zero the body cannot be turned.
    pub inertia: f32,
}

/// The integrals of ρ, ρ·x and ρ·|x|² over some shapes. In f64, so that moving the inertia from
/// the origin to a distant centre keeps its digits.
#[derive(Clone, Copy, Default)]
pub(crate) struct MassSum {
    mass: f64,
    first_moment: DVec2,
    second_moment: f64,
}

impl MassSum {
    /// Adds a shape: its core, a strip along each face and a sector at each vertex, all exact.
    pub(crate) fn add(&mut self, shape: &Convex, density: f32) {
        let (density, r) = (f64::from(density), f64::from(shape.radius));
        let apex = shape.vertex(0).as_dvec2();
        if shape.count() == 1 {
            return self.add_part(density * std::f64::consts::PI * r * r, apex, 0.5 * r * r);
        }
        for face in 0..shape.count() {
            let (a, b) = (shape.vertex(face).as_dvec2(), shape.vertex(face + 1).as_dvec2());
            // A triangle's squared radius of gyration is the sum of its squared sides over 36.
            let sides = a.distance_squared(apex) + b.distance_squared(apex) + a.distance_squared(b);
            self.add_part(density * 0.5 * (a - apex).perp_dot(b - apex), (apex + a + b) / 3.0, sides / 36.0);
            if r > 0.0 {
                let (normal, next) = (shape.normal(face), shape.normal(face + 1));
                let length = a.distance(b);
                let middle = 0.5 * (a + b + r * normal.as_dvec2());
                self.add_part(density * length * r, middle, (length * length + r * r) / 12.0);
                self.add_sector(density, b, r, normal, next);
            }
        }
    }

    /// The area of a shape (m²).
    pub(crate) fn area_of(shape: &Convex) -> f32 {
        let mut sum = Self::default();
        sum.add(shape, 1.0);
        sum.mass as f32
    }

    fn add_part(&mut self, mass: f64, centroid: DVec2, gyration_squared: f64) {
        self.mass += mass;
        self.first_moment += mass * centroid;
        self.second_moment += mass * (gyration_squared + centroid.length_squared());
    }

    /// The sector of radius `r` about `apex`, counter-clockwise between two unit directions.
    fn add_sector(&mut self, density: f64, apex: DVec2, r: f64, from: Vec2, to: Vec2) {
        let angle = f64::from(trig::atan2(from.perp_dot(to).abs(), from.dot(to)));
        let mass = density * 0.5 * angle * r * r;
        // About the apex, ∫x dA = r³/3 · ∫(cos φ, sin φ) dφ and ∫|x|² dA = area · r²/2.
        let moment = density * r * r * r / 3.0 * (from - to).perp().as_dvec2();
        self.add_part(mass, apex, 0.5 * r * r);
        self.first_moment += moment;
        self.second_moment += 2.0 * apex.dot(moment);
    }

    /// The totals within the published limits. Without mass, a body weighs 1 kg and cannot turn.
    pub(crate) fn finish(self) -> MassData {
        if self.mass <= 0.0 {
            return MassData { mass: 1.0, center: Vec2::ZERO, inertia: 0.0 };
        }
        let center = self.first_moment / self.mass;
        let inertia = self.second_moment - self.mass * center.length_squared();
        MassData {
            mass: clamp(self.mass as f32, MIN_MASS, MAX_MASS),
            center: saturate_axes(center.as_vec2(), MAX_LOCAL),
            inertia: clamp(inertia as f32, MIN_INERTIA, MAX_INERTIA),
        }
    }
}

/// The [`MassSum`] of a body's shapes, to which they can be added, and from which taken, in any order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct MassTally([ExactSum; 4]);

impl MassTally {
    /// The opposite density takes the shape out again, exactly.
    pub(crate) fn add(&mut self, shape: &Convex, density: f32) {
        let mut sum = MassSum::default();
        sum.add(shape, density);
        let terms = [sum.mass, sum.first_moment.x, sum.first_moment.y, sum.second_moment];
        for (total, term) in self.0.iter_mut().zip(terms) {
            total.add(term);
        }
    }

    pub(crate) fn finish(&self) -> MassData {
        let [mass, x, y, second_moment] = self.0.map(ExactSum::total);
        MassSum { mass, first_moment: DVec2::new(x, y), second_moment }.finish()
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;
    use crate::geometry::{Capsule, Circle, Geometry, Polygon};
    use crate::math::Rot;

    fn assert_mass(geometry: impl Into<Geometry>, mass: f32, center: Vec2, inertia: f32) {
        let mut sum = MassSum::default();
        sum.add(&Convex::new(&geometry.into()), 1.0);
        let found = sum.finish();
        assert!((found.mass / mass - 1.0).abs() < 1e-5, "{found:?}, expected mass {mass}");
        assert!(found.center.distance(center) < 1e-5, "{found:?}, expected centre {center}");
        assert!((found.inertia / inertia - 1.0).abs() < 1e-5, "{found:?}, expected inertia {inertia}");
    }

    #[test]
    fn discs_and_boxes_match_the_textbook() {
        let center = Vec2::new(3.0, -2.0);
        assert_mass(Circle::new(center, 2.0), 4.0 * PI, center, 8.0 * PI);
        let slab = Polygon::rectangle(2.0, 0.5).transformed(center, Rot::from_angle(0.7));
        assert_mass(slab, 4.0, center, 4.0 * (16.0 + 1.0) / 12.0);
    }

    #[test]
    fn a_capsule_is_a_box_and_two_half_discs() {
        let (h, r) = (1.5, 0.5);
        let (slab, disc) = (4.0 * h * r, PI * r * r);
        // A half disc's centroid lies 4r/3π from its flat side.
        let caps = disc * (0.5 * r * r + h * h + 2.0 * h * 4.0 * r / (3.0 * PI));
        let inertia = slab * (4.0 * h * h + 4.0 * r * r) / 12.0 + caps;
        assert_mass(Capsule::new([1.0, -h], [1.0, h], r), slab + disc, Vec2::X, inertia);
    }
}
