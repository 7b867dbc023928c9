//! Draws the world, in a window or on a web page. Nothing here feeds back into the game.

use std::time::Duration;

use maul_rollback::Session;
use maul_rollback::physics::{Error, Geometry, Position, Rot, Terrain, Transform, Vec2};

use crate::game::Arena;
use crate::stage::{EARTH, PIXELS_PER_METRE, POOL, STEEL};
use crate::tags::{Cue, CueKind, Look};

pub(crate) const PLAYERS: [Colour; 8] = [
    Colour::hex(0xff6b6b),
    Colour::hex(0x5ab8ff),
    Colour::hex(0xffd24a),
    Colour::hex(0x7be08a),
    Colour::hex(0xc58cff),
    Colour::hex(0xff9f45),
    Colour::hex(0x4fe3d8),
    Colour::hex(0xff9ad5),
];
pub(crate) const SKY: Colour = Colour::hex(0x1b2338);
const WHITE: Colour = Colour::hex(0xffffff);
const SOIL: Colour = Colour::hex(0x8a6444);
const WATER: Colour = Colour::hex(0x338cf2).faded(0.5);
/// What the camera shows at least (m).
pub(crate) const VIEW_MIDDLE: Vec2 = Vec2::new(0.0, 1.0);
pub(crate) const VIEW_SIZE: Vec2 = Vec2::new(25.0, 14.0);
/// The earth in this many rows of pixels, from the top, is grass.
const TURF_ROWS: u32 = 20;
/// How long a spark lasts (s).
const SPARK_LIFE: f32 = 0.35;

/// Red, green, blue and opacity.
#[derive(Clone, Copy)]
pub(crate) struct Colour(pub [u8; 4]);

impl Colour {
    const fn hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xff).to_be_bytes())
    }

    const fn faded(mut self, opacity: f32) -> Self {
        self.0[3] = (255.0 * opacity) as u8;
        self
    }
}

/// Something to draw on, in metres with y up.
pub(crate) trait Canvas {
    /// It is convex.
    fn polygon(&mut self, corners: &[Vec2], colour: Colour);
    fn disc(&mut self, center: Vec2, radius: f32, colour: Colour);
    fn line(&mut self, ends: [Vec2; 2], width: f32, colour: Colour);
    /// Keeps a square picture, in rows from the top. `slot` is one that has a picture, or the first that has none.
    fn store_picture(&mut self, slot: usize, side: u32, rgba: &[u8]);
    fn picture(&mut self, slot: usize, top_left: Vec2, size: f32);
}

#[derive(Default)]
pub(crate) struct Scene {
    /// Of the pixels that each chunk's picture shows.
    stamps: Vec<u64>,
    /// With their ages (s).
    sparks: Vec<(Cue, f32)>,
}

fn draw_shape(canvas: &mut dyn Canvas, geometry: Geometry, pose: Transform, colour: Colour) {
    let place = |local: Vec2| pose.position.as_vec2() + pose.rotation.rotate(local);
    match geometry {
        Geometry::Circle(circle) => canvas.disc(place(circle.center), circle.radius, colour),
        Geometry::Capsule(capsule) => {
            let ends = capsule.ends.map(place);
            canvas.line(ends, 2.0 * capsule.radius, colour);
            ends.into_iter().for_each(|end| canvas.disc(end, capsule.radius, colour));
        }
        Geometry::Polygon(polygon) => {
            canvas.polygon(&Vec::from_iter(polygon.vertices().iter().copied().map(place)), colour)
        }
        _ => {}
    }
}

impl Scene {
    /// The canvas must be filled with the [`SKY`].
    pub(crate) fn draw(
        &mut self,
        canvas: &mut dyn Canvas,
        session: &Session<Arena>,
        cues: impl Iterator<Item = Cue>,
        elapsed: Duration,
    ) -> Result<(), Error> {
        self.draw_terrain(canvas, session.world().terrain()?);
        draw_bodies(canvas, session);
        let [low, high] = POOL.map(|corner| corner.as_vec2());
        canvas.polygon(&[low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)], WATER);

        self.sparks.extend(cues.map(|cue| (cue, 0.0)));
        for (cue, age) in &mut self.sparks {
            draw_spark(canvas, *cue, *age / SPARK_LIFE);
            *age += elapsed.as_secs_f32();
        }
        self.sparks.retain(|&(_, age)| age < SPARK_LIFE);
        Ok(())
    }

    /// A stamp follows the pixels, so this also repaints what a rollback has taken back.
    fn draw_terrain(&mut self, canvas: &mut dyn Canvas, terrain: Terrain) {
        let side = terrain.settings().chunk_size;
        for (slot, chunk) in terrain.chunks().enumerate() {
            if self.stamps.get(slot) != Some(&chunk.stamp()) {
                let paint = |(index, material): (u32, u8)| match material {
                    EARTH if chunk.corner().y as u32 + index / side < TURF_ROWS => Colour::hex(0x62a356),
                    EARTH => SOIL,
                    STEEL => Colour::hex(0x66738c),
                    _ => Colour::hex(0).faded(0.0),
                };
                let bytes = Vec::from_iter((0..).zip(chunk.pixels()).map(paint).flat_map(|colour| colour.0));
                canvas.store_picture(slot, side, &bytes);
                self.stamps.resize(self.stamps.len().max(slot + 1), 0);
                self.stamps[slot] = chunk.stamp();
            }
            canvas.picture(slot, terrain.to_world(chunk.corner().as_vec2()).as_vec2(), side as f32 / PIXELS_PER_METRE);
        }
    }
}

fn draw_bodies(canvas: &mut dyn Canvas, session: &Session<Arena>) {
    let fighters = &session.game().fighters;
    for (body, pose) in session.poses().filter(|(body, _)| body.is_enabled()) {
        let player = fighters.iter().position(|fighter| fighter.character.body() == body.id());
        let colour = match Look::of(body) {
            Look::Earth if body.mass() == 0.0 => continue,
            Look::Earth => SOIL,
            Look::Ledge => Colour::hex(0x9aa7c0),
            Look::Lift => Colour::hex(0xb79cff),
            Look::Bridge if body.id().index() % 2 == 0 => Colour::hex(0xb98d55),
            Look::Bridge | Look::Crate => Colour::hex(0xd9ad6c),
            Look::Bomb => Colour::hex(0xff8c2e),
            Look::Sword => WHITE,
            Look::Fighter => player.map_or(WHITE, |player| PLAYERS[player]),
        };
        // A fighter's first shape is its capsule, and the other its hurtbox.
        let shapes = body.shapes().take(if player.is_some() { 1 } else { usize::MAX });
        shapes.for_each(|shape| draw_shape(canvas, shape.geometry(), pose.transform, colour));
        if let Some(player) = player {
            let height = body.shapes().next().map_or(0.0, |capsule| (capsule.aabb().max.y - body.position().y) as f32);
            let eye = pose.transform.position.as_vec2() + Vec2::new(0.16 * fighters[player].facing, height - 0.35);
            canvas.disc(eye, 0.11, WHITE);
            canvas.disc(eye + Vec2::new(0.04 * fighters[player].facing, 0.0), 0.05, SKY);
        }
    }
}

/// `age` runs from 0 to 1.
fn draw_spark(canvas: &mut dyn Canvas, Cue { kind, place }: Cue, age: f32) {
    let (radius, colour, place) = match kind {
        CueKind::Hit => (1.1, 0xfff3a0, place),
        CueKind::Blast => (2.0, 0xff9d3c, place),
        CueKind::KnockOut | CueKind::Win => (4.0, 0xffffff, place),
        CueKind::Splash => (1.0, 0xa8dcff, place),
        CueKind::Jump | CueKind::Drop | CueKind::Land(_) => (0.4, 0x8894a8, place - 0.9 * Position::Y),
    };
    for ray in 0..10u8 {
        let direction = Rot::from_angle(0.2 * std::f32::consts::PI * f32::from(ray)).rotate([radius, 0.0]);
        let ends = [0.2 + 0.8 * age, 0.6 + 0.4 * age].map(|reach| place.as_vec2() + reach * direction);
        canvas.line(ends, 0.08 * radius, Colour::hex(colour).faded(1.0 - age));
    }
}
