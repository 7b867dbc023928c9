//! A page's canvas, as something to draw the scene on.

use maul_rollback::physics::Vec2;
use wasm_bindgen::{Clamped, JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, ImageData, OffscreenCanvas, OffscreenCanvasRenderingContext2d};

use crate::scene::{Canvas, Colour, SKY, VIEW_MIDDLE, VIEW_SIZE};

pub(crate) struct PageCanvas {
    context: CanvasRenderingContext2d,
    pictures: Vec<Option<OffscreenCanvas>>,
}

pub(crate) fn css(colour: Colour) -> String {
    format!("#{:08x}", u32::from_be_bytes(colour.0))
}

fn make_picture(side: u32, rgba: &[u8]) -> Result<OffscreenCanvas, JsValue> {
    let picture = OffscreenCanvas::new(side, side)?;
    let context: OffscreenCanvasRenderingContext2d = picture.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.put_image_data(&ImageData::new_with_u8_clamped_array(Clamped(rgba), side)?, 0.0, 0.0)?;
    Ok(picture)
}

impl PageCanvas {
    pub(crate) fn new(context: CanvasRenderingContext2d) -> Self {
        Self { context, pictures: Vec::new() }
    }

    pub(crate) fn clear(&mut self) -> Result<(), JsValue> {
        let element = self.context.canvas().ok_or(JsValue::NULL)?;
        let screen = Vec2::new(element.width() as f32, element.height() as f32).as_dvec2();
        self.context.reset_transform()?;
        self.context.set_fill_style_str(&css(SKY));
        self.context.fill_rect(0.0, 0.0, screen.x, screen.y);
        // With whole pixels to a metre and at the origin, no seam shows between the terrain's pictures.
        let scale = (screen / VIEW_SIZE.as_dvec2()).min_element().floor();
        let origin = (screen / 2.0 + scale * (VIEW_MIDDLE * Vec2::new(-1.0, 1.0)).as_dvec2()).floor();
        self.context.set_image_smoothing_enabled(false);
        self.context.set_transform(scale, 0.0, 0.0, -scale, origin.x, origin.y)
    }

    fn trace(&self, points: &[Vec2]) {
        self.context.begin_path();
        points.iter().for_each(|point| self.context.line_to(point.x.into(), point.y.into()));
    }

    fn fill(&self, colour: Colour) {
        self.context.set_fill_style_str(&css(colour));
        self.context.fill();
    }
}

impl Canvas for PageCanvas {
    fn polygon(&mut self, corners: &[Vec2], colour: Colour) {
        self.trace(corners);
        self.fill(colour);
    }

    fn disc(&mut self, center: Vec2, radius: f32, colour: Colour) {
        self.context.begin_path();
        _ = self.context.arc(center.x.into(), center.y.into(), radius.into(), 0.0, std::f64::consts::TAU);
        self.fill(colour);
    }

    fn line(&mut self, ends: [Vec2; 2], width: f32, colour: Colour) {
        self.trace(&ends);
        self.context.set_line_width(width.into());
        self.context.set_stroke_style_str(&css(colour));
        self.context.stroke();
    }

    fn store_picture(&mut self, slot: usize, side: u32, rgba: &[u8]) {
        self.pictures.resize(self.pictures.len().max(slot + 1), None);
        self.pictures[slot] = make_picture(side, rgba).ok();
    }

    fn picture(&mut self, slot: usize, top_left: Vec2, size: f32) {
        let (Some(picture), size) = (&self.pictures[slot], f64::from(size)) else { return };
        self.context.save();
        // Its rows run down.
        _ = self.context.transform(1.0, 0.0, 0.0, -1.0, top_left.x.into(), top_left.y.into());
        _ = self.context.draw_image_with_offscreen_canvas_and_dw_and_dh(picture, 0.0, 0.0, size, size);
        self.context.restore();
    }
}
