//! Draws the fighters as their boxes, as a training mode does.

use macroquad::prelude::{
    Color, GOLD, GRAY, LIGHTGRAY, Rect, WHITE, clear_background, draw_circle, draw_rectangle, draw_rectangle_lines,
    draw_text, measure_text, screen_height, screen_width,
};
use maul_rollback::physics::{FrameNumber, ShapeId};
use maul_rollback::{Error, Session};

use crate::fighter::{Action, FULL_HEALTH, Fighter};
use crate::game::{Cue, Duel, HALF_STAGE, PLAYERS, Phase, TICK_RATE};

const SKY: Color = Color::from_hex(0x1b1f2a);
const FLOOR: Color = Color::from_hex(0x39404f);
const HITBOX: Color = Color::new(1.0, 0.25, 0.2, 0.8);
const COLOURS: [Color; 2] = [Color::from_hex(0x4aa3ff), Color::from_hex(0x5fd38d)];
/// How long a cue's word stays over its player.
const CUE_FRAMES: u32 = 40;

#[derive(Default)]
pub(super) struct View {
    /// Each player's last cue, and when it came.
    words: [(&'static str, FrameNumber); 2],
}

fn pixels_per_metre() -> f32 {
    screen_width() / (2.0 * HALF_STAGE)
}

fn floor_line() -> f32 {
    screen_height() - 110.0
}

/// Where a shape is drawn. It moves with its body's pose, which lies between two frames.
fn outline(session: &Session<Duel>, shape: ShapeId) -> Result<Rect, Error> {
    let shape = session.world().shape(shape)?;
    let shift = session.pose(shape.body().id())?.transform.position - shape.body().position();
    let [low, high] =
        [shape.aabb().min, shape.aabb().max].map(|corner| (corner + shift).as_vec2() * pixels_per_metre());
    Ok(Rect::new(0.5 * screen_width() + low.x, floor_line() - high.y, high.x - low.x, high.y - low.y))
}

fn centred(text: &str, x: f32, y: f32, size: u16, colour: Color) {
    draw_text(text, x - 0.5 * measure_text(text, None, size, 1.0).width, y, size.into(), colour);
}

fn caption(fighter: &Fighter) -> String {
    match fighter.action {
        Action::Free => String::new(),
        Action::Attacking { name, frame, .. } => format!("{name:?}, frame {frame}"),
        Action::Stunned { frames_left, has_blocked: true } => format!("blockstun {frames_left}"),
        Action::Stunned { frames_left, has_blocked: false } => format!("hitstun {frames_left}"),
    }
}

impl View {
    pub(super) fn draw(
        &mut self,
        session: &Session<Duel>,
        cues: &[Cue],
        status: &str,
        keys: &str,
    ) -> Result<(), Error> {
        let (duel, now, middle) = (session.game(), session.frame(), 0.5 * screen_width());
        for cue in cues {
            let (word, player) = match *cue {
                Cue::Hit(player) => ("hit", player),
                Cue::Blocked(player) => ("block", player),
                Cue::RoundWon(player) => ("wins the round", player),
            };
            self.words[player.index()] = (word, now);
        }
        clear_background(SKY);
        draw_rectangle(0.0, floor_line(), screen_width(), screen_height(), FLOOR);
        for (player, fighter) in PLAYERS.into_iter().zip(&duel.fighters) {
            let (colour, body) = (COLOURS[player.index()], outline(session, fighter.hurtbox)?);
            let pushbox = outline(session, fighter.character.shape())?;
            draw_rectangle(body.x, body.y, body.w, body.h, colour);
            draw_rectangle_lines(pushbox.x, pushbox.y, pushbox.w, pushbox.h, 4.0, WHITE);
            draw_circle(body.center().x + 0.3 * body.w * fighter.facing, body.y + 0.25 * body.w, 0.07 * body.w, SKY);
            let (word, since) = self.words[player.index()];
            if (since..since + CUE_FRAMES).contains(&now) {
                centred(word, body.center().x, body.y - 16.0, 32, GOLD);
            }
            draw_gauges(fighter, if player.0 == 0 { -1.0 } else { 1.0 }, colour);
        }
        for hitbox in duel.fighters.iter().filter_map(|fighter| fighter.hitbox) {
            let Rect { x, y, w, h } = outline(session, hitbox)?;
            draw_rectangle(x, y, w, h, HITBOX);
        }
        if let Phase::Fighting { frames_left } = duel.phase {
            centred(&frames_left.div_ceil(TICK_RATE).to_string(), middle, 62.0, 56, WHITE);
        }
        let time = if session.is_over() {
            "over"
        } else if session.is_paused() {
            "paused"
        } else {
            ""
        };
        centred(format!("frame {now}   {time}   {status}").trim(), middle, 150.0, 28, LIGHTGRAY);
        centred(
            "A D walk   W jump   S crouch   J punch   K kick   hold away to block",
            middle,
            floor_line() + 44.0,
            24,
            LIGHTGRAY,
        );
        centred(keys, middle, floor_line() + 80.0, 24, LIGHTGRAY);
        Ok(())
    }
}

/// Its health, rounds and action, on the left `side` of the clock (-1) or on the right (1).
fn draw_gauges(fighter: &Fighter, side: f32, colour: Color) {
    let (inner, full) = (0.5 * screen_width() + 60.0 * side, (0.5 * screen_width() - 100.0) * side);
    draw_rectangle(inner, 30.0, full, 32.0, GRAY);
    draw_rectangle(inner, 30.0, full * fighter.health as f32 / FULL_HEALTH as f32, 32.0, colour);
    for round in 0..fighter.rounds_won {
        draw_circle(inner + (10.0 + 26.0 * f32::from(round)) * side, 82.0, 9.0, GOLD);
    }
    centred(&caption(fighter), inner + 0.5 * full, 96.0, 28, WHITE);
}
