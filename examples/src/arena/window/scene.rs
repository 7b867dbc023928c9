//! Draws the world. Nothing here feeds back into the game.

use std::collections::HashMap;
use std::time::Duration;

use macroquad::prelude::{
    Camera2D, Color, DrawTextureParams, FilterMode, Texture2D, Vec2, WHITE, clear_background, draw_line, draw_poly,
    draw_rectangle, draw_texture_ex, draw_triangle, screen_height, screen_width, set_camera, vec2,
};
use maul_rollback::Session;
use maul_rollback::physics::{self, ChunkId, Error, Geometry, Position, Rot, Terrain, Transform};

use crate::game::Arena;
use crate::stage::{EARTH, PIXELS_PER_METRE, POOL, STEEL};
use crate::tags::{Cue, CueKind, Look};

pub(super) const PLAYERS: [Color; 8] = [
    Color::from_hex(0xff6b6b),
    Color::from_hex(0x5ab8ff),
    Color::from_hex(0xffd24a),
    Color::from_hex(0x7be08a),
    Color::from_hex(0xc58cff),
    Color::from_hex(0xff9f45),
    Color::from_hex(0x4fe3d8),
    Color::from_hex(0xff9ad5),
];
pub(super) const SKY: Color = Color::from_hex(0x1b2338);
const SOIL: Color = Color::from_hex(0x8a6444);
const WATER: Color = Color::new(0.2, 0.55, 0.95, 0.5);
/// What the camera shows at least: its middle and its size (m).
const VIEW: [Vec2; 2] = [vec2(0.0, 1.0), vec2(25.0, 14.0)];
/// The earth in this many rows of pixels, from the top, is grass.
const TURF_ROWS: u32 = 20;
/// How long a spark lasts (s).
const SPARK_LIFE: f32 = 0.35;

#[derive(Default)]
pub(super) struct Scene {
    /// Each chunk's picture, with the stamp of the pixels that it shows.
    chunks: HashMap<ChunkId, (u64, Texture2D)>,
    /// With their ages (s).
    sparks: Vec<(Cue, f32)>,
}

/// macroquad has its own version of glam.
fn point(position: Position) -> Vec2 {
    position.as_vec2().to_array().into()
}

fn disc(center: Vec2, radius: f32, colour: Color) {
    draw_poly(center.x, center.y, 32, radius, 0.0, colour);
}

fn draw_shape(geometry: Geometry, pose: Transform, colour: Color) {
    let place = |local: physics::Vec2| point(pose.position + pose.rotation.rotate(local).as_dvec2());
    match geometry {
        Geometry::Circle(circle) => disc(place(circle.center), circle.radius, colour),
        Geometry::Capsule(capsule) => {
            let [a, b] = capsule.ends.map(place);
            draw_line(a.x, a.y, b.x, b.y, 2.0 * capsule.radius, colour);
            [a, b].into_iter().for_each(|end| disc(end, capsule.radius, colour));
        }
        Geometry::Polygon(polygon) => {
            let corners = polygon.vertices();
            corners
                .windows(2)
                .for_each(|edge| draw_triangle(place(corners[0]), place(edge[0]), place(edge[1]), colour));
        }
        _ => {}
    }
}

impl Scene {
    pub(super) fn draw(
        &mut self,
        session: &Session<Arena>,
        cues: impl Iterator<Item = Cue>,
        elapsed: Duration,
    ) -> Result<(), Error> {
        let screen = vec2(screen_width(), screen_height());
        let pixels_per_metre = (screen / VIEW[1]).min_element();
        set_camera(&Camera2D {
            target: VIEW[0],
            zoom: vec2(2.0, -2.0) * pixels_per_metre / screen,
            ..Camera2D::default()
        });
        clear_background(SKY);
        self.draw_terrain(session.world().terrain()?);
        draw_bodies(session);
        let [low, high] = POOL.map(point);
        draw_rectangle(low.x, low.y, high.x - low.x, high.y - low.y, WATER);

        self.sparks.extend(cues.map(|cue| (cue, 0.0)));
        for (cue, age) in &mut self.sparks {
            draw_spark(*cue, *age / SPARK_LIFE);
            *age += elapsed.as_secs_f32();
        }
        self.sparks.retain(|&(_, age)| age < SPARK_LIFE);
        Ok(())
    }

    /// A stamp follows the pixels, so this also repaints what a rollback has taken back.
    fn draw_terrain(&mut self, terrain: Terrain) {
        let side = terrain.settings().chunk_size;
        for chunk in terrain.chunks() {
            if self.chunks.get(&chunk.id()).is_none_or(|(stamp, _)| *stamp != chunk.stamp()) {
                let paint = |(index, material): (u32, u8)| match material {
                    EARTH if chunk.corner().y as u32 + index / side < TURF_ROWS => Color::from_hex(0x62a356),
                    EARTH => SOIL,
                    STEEL => Color::from_hex(0x66738c),
                    _ => Color::default(),
                };
                let bytes = Vec::from_iter((0..).zip(chunk.pixels()).map(paint).flat_map(<[u8; 4]>::from));
                let texture = Texture2D::from_rgba8(side as u16, side as u16, &bytes);
                texture.set_filter(FilterMode::Nearest);
                self.chunks.insert(chunk.id(), (chunk.stamp(), texture));
            }
            let (corner, size) = (point(terrain.to_world(chunk.corner().as_vec2())), side as f32 / PIXELS_PER_METRE);
            let params = DrawTextureParams { dest_size: Some(vec2(size, -size)), ..DrawTextureParams::default() };
            draw_texture_ex(&self.chunks[&chunk.id()].1, corner.x, corner.y, WHITE, params);
        }
    }
}

fn draw_bodies(session: &Session<Arena>) {
    let fighters = &session.game().fighters;
    for (body, pose) in session.poses().filter(|(body, _)| body.is_enabled()) {
        let player = fighters.iter().position(|fighter| fighter.character.body() == body.id());
        let colour = match Look::of(body) {
            Look::Earth if body.mass() == 0.0 => continue,
            Look::Earth => SOIL,
            Look::Ledge => Color::from_hex(0x9aa7c0),
            Look::Lift => Color::from_hex(0xb79cff),
            Look::Bridge if body.id().index() % 2 == 0 => Color::from_hex(0xb98d55),
            Look::Bridge | Look::Crate => Color::from_hex(0xd9ad6c),
            Look::Bomb => Color::from_hex(0xff8c2e),
            Look::Sword => WHITE,
            Look::Fighter => player.map_or(WHITE, |player| PLAYERS[player]),
        };
        // A fighter's first shape is its capsule, and the other its hurtbox.
        let shapes = body.shapes().take(if player.is_some() { 1 } else { usize::MAX });
        shapes.for_each(|shape| draw_shape(shape.geometry(), pose.transform, colour));
        if let Some(player) = player {
            let height = body.shapes().next().map_or(0.0, |capsule| (capsule.aabb().max.y - body.position().y) as f32);
            let eye = point(pose.transform.position) + vec2(0.16 * fighters[player].facing, height - 0.35);
            disc(eye, 0.11, WHITE);
            disc(eye + vec2(0.04 * fighters[player].facing, 0.0), 0.05, SKY);
        }
    }
}

/// `age` runs from 0 to 1.
fn draw_spark(Cue { kind, place }: Cue, age: f32) {
    let (radius, colour, place) = match kind {
        CueKind::Hit => (1.1, 0xfff3a0, place),
        CueKind::Blast => (2.0, 0xff9d3c, place),
        CueKind::KnockOut | CueKind::Win => (4.0, 0xffffff, place),
        CueKind::Splash => (1.0, 0xa8dcff, place),
        CueKind::Jump | CueKind::Drop | CueKind::Land(_) => (0.4, 0x8894a8, place - 0.9 * Position::Y),
    };
    for ray in 0..10u8 {
        let direction =
            Vec2::from(Rot::from_angle(0.2 * std::f32::consts::PI * f32::from(ray)).rotate([radius, 0.0]).to_array());
        let [a, b] = [0.2 + 0.8 * age, 0.6 + 0.4 * age].map(|reach| point(place) + reach * direction);
        draw_line(a.x, a.y, b.x, b.y, 0.08 * radius, Color::from_hex(colour).with_alpha(1.0 - age));
    }
}
