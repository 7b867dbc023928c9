//! What there is to draw in every frame, as compact changes. `page/data.js` reads them.
//!
//! An *item* is a body, shape, joint, particle or water volume. It has a *look*, which seldom
//! changes, and a pose in millimetres and milliradians. A state is a count of changed items and, for
//! each, the step from the last one's key and the changes of its look and pose, all as varints.

use std::collections::{HashMap, HashSet};

use maul_core::{Body, BodyKind, Geometry, Position, Rot, Shape, Vec2, World};
use serde::Serialize;

const UNITS_PER_METRE: f64 = 1000.0;
/// Further out, a browser's numbers could not hold the units exactly.
const MAX_UNITS: f64 = 1e14;
/// A key is an index times this, plus the place of the item's kind.
const KINDS: u64 = 8;

/// Plain numbers, so that comparing with the last frame's is cheap.
#[derive(Clone, Default, PartialEq, Serialize)]
pub(super) struct Look {
    style: &'static str,
    /// The indices of the bodies that its points are fixed to.
    bodies: Vec<u32>,
    radius: f32,
    points: Vec<Vec2>,
}

/// The place of the look in the table plus one, or zero for no item; then x, y and the angle.
type Item = [i64; 4];

#[derive(Default)]
pub(super) struct Motion {
    pub looks: Vec<Look>,
    pub changes: Vec<u8>,
    /// By the look's JSON.
    places: HashMap<String, usize>,
    items: Vec<(u64, Item)>,
    previous: HashMap<u64, Item>,
    look: Look,
}

fn body_style(body: Body) -> &'static str {
    match body.kind() {
        _ if !body.is_enabled() => "disabled",
        BodyKind::Static => "static",
        BodyKind::Kinematic => "kinematic",
        BodyKind::Dynamic if body.is_awake() => "awake",
        BodyKind::Dynamic => "asleep",
    }
}

fn write_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

impl Motion {
    /// Appends the changes that lead to `world`.
    pub(super) fn push(&mut self, world: &World) {
        let chunks = world.terrain().into_iter().flat_map(|terrain| terrain.chunks());
        let ground = HashSet::<_>::from_iter(chunks.filter_map(|chunk| chunk.body()).map(|body| body.id()));
        for body in world.bodies() {
            self.look.style = if ground.contains(&body.id()) { "terrain" } else { body_style(body) };
            self.add(0, body.id().index(), body.position(), body.rotation());
        }
        world.shapes().for_each(|shape| self.add_shape(shape));
        for joint in world.joints() {
            self.look.style = "joint";
            self.look.bodies.extend([joint.body_a().id().index(), joint.body_b().id().index()]);
            self.look.points.extend([joint.local_anchor_a(), joint.local_anchor_b()]);
            self.add(2, joint.id().index(), Position::ZERO, Rot::IDENTITY);
        }
        let radius = world.def().particles.radius;
        for particle in world.particles() {
            (self.look.style, self.look.radius) = ("particle", radius);
            self.add(3, particle.id().index(), particle.position(), Rot::IDENTITY);
        }
        for water in world.water_volumes() {
            // It hangs from the left end of its surface, which may move on every frame.
            let bounds = water.def().bounds;
            let top = water.surface().clamp(bounds.min.y, bounds.max.y);
            let (width, depth) =
                ((bounds.max.x - bounds.min.x) as f32, ((top - bounds.min.y) * 100.0).floor() as f32 / 100.0);
            self.look.style = "water";
            self.look.points.extend([[0.0, 0.0], [0.0, -depth], [width, -depth], [width, 0.0]].map(Vec2::from));
            self.add(4, water.id().index(), Position::new(bounds.min.x, top), Rot::IDENTITY);
        }
        self.write_changes();
    }

    fn add_shape(&mut self, shape: Shape) {
        let mut outline = |points: &[Vec2], radius| {
            self.look.points.extend(points);
            self.look.radius = radius;
        };
        match shape.geometry() {
            Geometry::Circle(circle) => outline(&[circle.center], circle.radius),
            Geometry::Capsule(capsule) => outline(&capsule.ends, capsule.radius),
            Geometry::Polygon(polygon) => outline(polygon.vertices(), polygon.radius()),
            Geometry::Segment(segment) => outline(&segment.ends, 0.0),
            Geometry::ChainSegment(link) => outline(&link.ends, 0.0),
            _ => {}
        }
        self.look.style = if shape.is_sensor() { "sensor" } else { "solid" };
        self.look.bodies.push(shape.body().id().index());
        self.add(1, shape.id().index(), Position::ZERO, Rot::IDENTITY);
    }

    /// Adds an item with the look that has just been filled in, and clears that.
    fn add(&mut self, kind: u64, index: u32, position: Position, rotation: Rot) {
        let key = u64::from(index) * KINDS + kind;
        let unchanged =
            self.previous.get(&key).map(|item| item[0]).filter(|&look| self.looks[look as usize - 1] == self.look);
        let look = unchanged.unwrap_or_else(|| {
            let place = *self.places.entry(serde_json::json!(self.look).to_string()).or_insert(self.looks.len());
            self.looks.extend((place == self.looks.len()).then(|| self.look.clone()));
            place as i64 + 1
        });
        let units = |value: f64| (value * UNITS_PER_METRE + 0.5).clamp(-MAX_UNITS, MAX_UNITS).floor() as i64;
        self.items.push((key, [look, units(position.x), units(position.y), units(rotation.angle().into())]));
        self.look.bodies.clear();
        self.look.points.clear();
        self.look.radius = 0.0;
    }

    fn write_changes(&mut self) {
        let mut gone = std::mem::take(&mut self.previous);
        let mut changed = Vec::new();
        self.previous.reserve(self.items.len());
        for (key, item) in self.items.drain(..) {
            self.previous.insert(key, item);
            changed.extend(
                Some(gone.remove(&key).unwrap_or_default()).filter(|old| *old != item).map(|old| (key, old, item)),
            );
        }
        changed.extend(gone.into_iter().map(|(key, old)| (key, old, Item::default())));
        changed.sort_unstable();
        write_varint(&mut self.changes, changed.len() as u64);
        let mut last_key = 0;
        for (key, old, new) in changed {
            write_varint(&mut self.changes, key - std::mem::replace(&mut last_key, key));
            // The sign goes in the lowest bit.
            (0..4)
                .map(|field| new[field] - old[field])
                .for_each(|step| write_varint(&mut self.changes, ((step << 1) ^ (step >> 63)) as u64));
        }
    }
}
