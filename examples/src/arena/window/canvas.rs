//! The window, as something to draw the scene on.

use macroquad::prelude::{
    Camera2D, Color, DrawTextureParams, FilterMode, Texture2D, WHITE, clear_background, draw_line, draw_poly,
    draw_texture_ex, draw_triangle, screen_height, screen_width, set_camera, vec2,
};
use maul_rollback::physics::Vec2;

use crate::scene::{Canvas, Colour, SKY, VIEW_MIDDLE, VIEW_SIZE};

#[derive(Default)]
pub(super) struct WindowCanvas {
    pictures: Vec<Texture2D>,
}

impl From<Colour> for Color {
    fn from(colour: Colour) -> Self {
        colour.0.into()
    }
}

/// macroquad has its own version of glam.
fn point(point: Vec2) -> macroquad::prelude::Vec2 {
    point.to_array().into()
}

impl WindowCanvas {
    pub(super) fn clear(&mut self) {
        let screen = vec2(screen_width(), screen_height());
        let pixels_per_metre = (screen / point(VIEW_SIZE)).min_element();
        let zoom = vec2(2.0, -2.0) * pixels_per_metre / screen;
        set_camera(&Camera2D { target: point(VIEW_MIDDLE), zoom, ..Camera2D::default() });
        clear_background(SKY.into());
    }
}

impl Canvas for WindowCanvas {
    fn polygon(&mut self, corners: &[Vec2], colour: Colour) {
        for edge in corners[1..].windows(2) {
            draw_triangle(point(corners[0]), point(edge[0]), point(edge[1]), colour.into());
        }
    }

    fn disc(&mut self, center: Vec2, radius: f32, colour: Colour) {
        draw_poly(center.x, center.y, 32, radius, 0.0, colour.into());
    }

    fn line(&mut self, [a, b]: [Vec2; 2], width: f32, colour: Colour) {
        draw_line(a.x, a.y, b.x, b.y, width, colour.into());
    }

    fn store_picture(&mut self, slot: usize, side: u32, rgba: &[u8]) {
        let texture = Texture2D::from_rgba8(side as u16, side as u16, rgba);
        texture.set_filter(FilterMode::Nearest);
        match self.pictures.get_mut(slot) {
            Some(picture) => *picture = texture,
            None => self.pictures.push(texture),
        }
    }

    fn picture(&mut self, slot: usize, top_left: Vec2, size: f32) {
        let params = DrawTextureParams { dest_size: Some(vec2(size, -size)), ..DrawTextureParams::default() };
        draw_texture_ex(&self.pictures[slot], top_left.x, top_left.y, WHITE, params);
    }
}
