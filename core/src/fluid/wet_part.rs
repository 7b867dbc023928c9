//! The part of a shape that lies below a water level, exactly.
//!
//! A shape's outline is its faces, moved out by its radius, with an arc about each vertex between them. The wet stretches
//! of that make a fan of triangles, and each wet arc adds the circular segment beyond its chord.

use glam::Vec2;

use crate::geometry::Convex;
use crate::math::{Rot, min, trig};

#[derive(Clone, Copy, Default)]
pub(super) struct WetPart {
    /// In m².
    pub area: f32,
    /// The area times its centroid, about the body's origin and along the world's axes (m³).
    pub moment: Vec2,
}

struct Fan {
    /// On the waterline if that cuts the shape, so that the edge along it adds nothing.
    apex: Vec2,
    level: f32,
    part: WetPart,
}

impl WetPart {
    /// `level` is the height of the surface above the body's origin (m).
    pub(super) fn of(convex: &Convex, rotation: Rot, level: f32) -> Self {
        let (radius, first) = (convex.radius, rotation.apply(convex.vertex(0)));
        let is_cut = convex.vertices().any(|vertex| rotation.apply(vertex).y + radius > level);
        let mut fan = Fan { apex: first.with_y(if is_cut { level } else { first.y }), level, part: Self::default() };
        if convex.count() == 1 {
            fan.add_arc(first, radius, [Vec2::X, Vec2::NEG_X]);
            fan.add_arc(first, radius, [Vec2::NEG_X, Vec2::X]);
            return fan.part;
        }
        for face in 0..convex.count() {
            let ends = [face, face + 1].map(|corner| rotation.apply(convex.vertex(corner)));
            let normals = [face, face + 1].map(|face| rotation.apply(convex.normal(face)));
            fan.add_edge(ends.map(|end| end + radius * normals[0]));
            if radius > 0.0 {
                fan.add_arc(ends[1], radius, normals);
            }
        }
        fan.part
    }
}

impl Fan {
    fn add_edge(&mut self, [a, b]: [Vec2; 2]) {
        if a.y < self.level || b.y < self.level {
            let cut =
                |end: Vec2| if end.y > self.level { a + (b - a) * ((self.level - a.y) / (b.y - a.y)) } else { end };
            self.add_triangle([cut(a), cut(b)]);
        }
    }

    fn add_triangle(&mut self, [a, b]: [Vec2; 2]) {
        let area = 0.5 * (a - self.apex).perp_dot(b - self.apex);
        self.part.area += area;
        self.part.moment += area * (self.apex + a + b) / 3.0;
    }

    /// Counter-clockwise between two unit directions, through at most half a turn.
    fn add_arc(&mut self, center: Vec2, radius: f32, [from, to]: [Vec2; 2]) {
        let height = (self.level - center.y) / radius;
        if height <= -1.0 {
            return;
        }
        // A circle goes under on its left, and comes out on its right.
        let half_width = (1.0 - min(height * height, 1.0)).sqrt();
        let (entry, exit) = (Vec2::new(-half_width, height), Vec2::new(half_width, height));
        let mut add = |ends| self.add_wet_arc(center, radius, ends);
        match [from, to].map(|end| height >= 1.0 || end.y < height) {
            [true, true] if height < 1.0 && from.x > 0.0 && to.x < 0.0 => {
                [[from, exit], [entry, to]].into_iter().for_each(add)
            }
            [true, true] => add([from, to]),
            [true, false] => add([from, exit]),
            [false, true] => add([entry, to]),
            [false, false] if from.x < 0.0 && to.x > 0.0 => add([entry, exit]),
            [false, false] => {}
        }
    }

    /// The segment of angle φ has the area r²(φ - sin φ)/2. About the centre, its first moment is chord³/12, at a
    /// right angle to the chord.
    fn add_wet_arc(&mut self, center: Vec2, radius: f32, [from, to]: [Vec2; 2]) {
        self.add_triangle([center + radius * from, center + radius * to]);
        let (sine, chord) = (from.perp_dot(to).abs(), radius * (to - from));
        let area = 0.5 * radius * radius * (trig::atan2(sine, from.dot(to)) - sine);
        self.part.area += area;
        self.part.moment += area * center - chord.length_squared() / 12.0 * chord.perp();
    }
}
