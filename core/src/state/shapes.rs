//! The tables of shapes.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::{Capacities, ShapeEdit, ShapeEdits, ShapesVersion};
use crate::error::Error;
use crate::geometry::{Convex, Geometry, LocalBox};
use crate::math::domain::{COEFFICIENT, DENSITY, LOCAL, RADIUS, VELOCITY};
use crate::math::limits::MAX_POLYGON_VERTICES;
use crate::math::{Aabb, Kernels, with_lanes};
use crate::store::{Adjacency, Bounds, Derived, Flag, FlagSet, Padding, Part, Pool, Table, Tree, row, tables};
use crate::types::{BodySlot, ChainSlot, Filter, Mixing, ShapeSlot};

row! {
    struct Shape {
        category: u64,
        mask: u64,
        group: i32,
        body: BodySlot,
        density: f32 [DENSITY],
        friction: f32 [COEFFICIENT],
        restitution: f32 [COEFFICIENT],
        tangent_speed: f32 [VELOCITY],
        /// Zero unless the shape is a link.
        chain: ChainSlot,
        sensor: Flag,
        /// For a piece of terrain, the column and row of its tile within its chunk, counted from 1.
        terrain_tile: [u8; 2],
        padding: Padding<1>,
    }

    /// What few shapes have. It is zero for the others, and so costs them nothing.
    struct ShapeTraits {
        /// The unit direction, in the body's frame, of a one-way platform's solid side.
        one_way: Vec2 [LOCAL],
        sees_sensors: Flag,
        swept: Flag,
        /// Each a [`Mixing`].
        friction_mixing: u8 [Mixing::CODES],
        restitution_mixing: u8 [Mixing::CODES],
        rolling_resistance: f32 [COEFFICIENT],
    }

    /// A [`Geometry`], as its parts.
    struct GeometryRow {
        kind: u8,
        point_count: u8,
        padding: Padding<2>,
        radius: f32 [RADIUS],
        points: [Vec2; MAX_POLYGON_VERTICES] [LOCAL],
    }
}

impl Shape {
    #[inline]
    pub(crate) fn filter(&self) -> Filter {
        Filter { category: self.category, mask: self.mask, group: self.group }
    }

    pub(crate) fn set_filter(&mut self, filter: Filter) {
        (self.category, self.mask, self.group) = (filter.category, filter.mask, filter.group);
    }
}

impl ShapeTraits {
    /// The rules for friction and for restitution.
    #[inline]
    pub(crate) fn mixing(&self) -> [Mixing; 2] {
        [self.friction_mixing, self.restitution_mixing].map(|code| Mixing::from_code(code).unwrap_or_default())
    }
}

impl GeometryRow {
    pub(crate) fn new(geometry: &Geometry) -> Self {
        let parts = geometry.parts();
        let (points, radius) = (parts.vertices(), parts.radius());
        let mut row = Self { kind: geometry.kind() as u8, point_count: points.len() as u8, radius, ..Self::zeroed() };
        row.points[..points.len()].copy_from_slice(points);
        row
    }

    /// `None` only for a row that has not passed validation.
    pub(crate) fn get(&self) -> Option<Geometry> {
        Geometry::from_parts(self.kind, self.points.get(..self.point_count.into())?, self.radius)
    }
}

/// What a moving shape needs on every step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShapeBounds {
    pub local: LocalBox,
    /// The room to move that a fresh fat box leaves on every side (m).
    pub margin: f32,
    /// As in [`Convex`].
    pub thickness: f32,
    pub reach: f32,
    /// In m².
    pub area: f32,
}

tables! {
    struct Shapes {
        pub pool: Pool<ShapeSlot>,
        pub rows: Table<ShapeSlot, Shape>,
        pub traits: Table<ShapeSlot, ShapeTraits>,
        pub geometry: Table<ShapeSlot, GeometryRow>,
        /// A box around the shape with room to move. Two shapes are paired while theirs overlap.
        pub fat_boxes: Table<ShapeSlot, Aabb>,
        /// The shapes whose pairs the next step must look for.
        pub moved: FlagSet<ShapeSlot>,
        /// The sensors that test only where things end a step.
        pub end_of_step: FlagSet<ShapeSlot>,
        pub user_data: Table<ShapeSlot, u64>,

        pub convex: Derived<ShapeSlot, Convex>,
        pub bounds: Derived<ShapeSlot, ShapeBounds>,
        /// How many sensors are swept.
        pub swept_count: Derived<(), u32>,
        /// In ascending order.
        pub of_body: Adjacency<BodySlot, ShapeSlot>,
        /// The fat boxes of enabled static bodies.
        pub static_tree: Tree<ShapeSlot>,
        /// The fat boxes of all other enabled bodies.
        pub movable_tree: Tree<ShapeSlot>,
        pub edits: ShapeEdits,
    }
}

impl Shapes {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        let len = sizes.shapes as usize + 1;
        Ok(Self {
            pool: Pool::new(["shape.pool", "shape.slot"], Part::Bodies, sizes.shapes)?,
            rows: Table::new("shape", Part::Bodies, len)?,
            traits: Table::new("shape.traits", Part::Bodies, len)?,
            geometry: Table::new("shape.geometry", Part::Bodies, len)?,
            fat_boxes: Table::new("shape.fat_box", Part::Bodies, len)?,
            moved: FlagSet::new("shape.moved", Part::Bodies, len)?,
            end_of_step: FlagSet::new("shape.end_of_step", Part::Bodies, len)?,
            user_data: Table::new("shape.user_data", Part::UserData, len)?,
            convex: Derived::new(len)?,
            bounds: Derived::new(len)?,
            swept_count: Derived::new(1)?,
            of_body: Adjacency::new(sizes.bodies as usize + 1, len)?,
            static_tree: Tree::new(len)?,
            movable_tree: Tree::new(len)?,
            edits: ShapeEdits::new()?,
        })
    }

    /// Must be called for any change to what a shape collides with, or how. A static shape that moves needs it in both places.
    #[inline]
    pub(crate) fn note_edit(&mut self, shape: ShapeSlot) {
        if self.edits.version() != ShapesVersion::UNKNOWN {
            let is_static = self.static_tree.contains(shape);
            let region = if is_static { self.fat_boxes[shape] } else { Aabb::zeroed() };
            let body = self.rows[shape].body;
            self.edits.push(ShapeEdit { region, shape, body, is_static: is_static.into(), padding: [0; 7] });
        }
    }

    /// Whether a pair is tested at the end of a step, and at no other time.
    #[inline]
    pub(crate) fn meet_at_end_of_step(&self, [a, b]: [ShapeSlot; 2]) -> bool {
        (self.end_of_step.contains(a) && self.sees(a, b)) || (self.end_of_step.contains(b) && self.sees(b, a))
    }

    /// Replaces `found` by the shapes whose fat boxes may overlap `aabb`, in no particular order.
    pub(crate) fn near(&self, aabb: &Aabb, kernels: Kernels, found: &mut Vec<ShapeSlot>) {
        self.search([Bounds::around(aabb); 2], kernels, found);
    }

    /// The same with one box for static shapes, and another for the rest.
    #[inline]
    pub(crate) fn near_by_kind(
        &self,
        for_static: &Aabb,
        for_movable: &Aabb,
        kernels: Kernels,
        found: &mut Vec<ShapeSlot>,
    ) {
        self.search([Bounds::around(for_movable), Bounds::around(for_static)], kernels, found);
    }

    fn search(&self, [movable, fixed]: [Bounds; 2], kernels: Kernels, found: &mut Vec<ShapeSlot>) {
        found.clear();
        with_lanes!(kernels, simd => {
            self.movable_tree.overlaps(simd, movable, found);
            self.static_tree.overlaps(simd, fixed, found);
        });
    }

    /// Whether `shape` is a sensor that reports `other`.
    #[inline]
    pub(crate) fn sees(&self, shape: ShapeSlot, other: ShapeSlot) -> bool {
        self.rows[shape].sensor.get() && (!self.rows[other].sensor.get() || self.traits[shape].sees_sensors.get())
    }

    pub(crate) fn geometry_of(&self, shape: ShapeSlot) -> Geometry {
        self.geometry[shape].get().expect("a live shape has valid geometry")
    }
}
