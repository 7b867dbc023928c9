use std::time::Duration;

use macroquad::prelude::*;
use maul_rollback::physics::{Position, ShapeKind};
use maul_rollback::{Event, Session};

pub(crate) fn play_and_draw(session: &mut Session<crate::game::Football>) -> Result<(), String> {
    let [left, right, up] = [KeyCode::Left, KeyCode::Right, KeyCode::Up].map(|key| i8::from(is_key_down(key)));
    let events = session.update(Duration::from_secs_f32(get_frame_time()), |_| [right - left, up]);
    for event in events.map_err(|error| error.to_string())? {
        if let Event::Desync(desync) = event {
            eprintln!("{desync}");
        }
    }
    let scale = screen_width() / 20.0;
    let on_screen = |at: Position| vec2(10.0 + at.x as f32, 11.0 - at.y as f32) * scale;
    for (body, pose) in session.poses() {
        let (bounds, shift) = (body.aabb(), pose.transform.position - body.position());
        let [low, high] = [bounds.min, bounds.max].map(|corner| on_screen(corner + shift));
        match body.shapes().next().map(|shape| shape.kind()) {
            Some(ShapeKind::Circle) => draw_circle(low.midpoint(high).x, low.midpoint(high).y, 0.5 * scale, WHITE),
            Some(ShapeKind::Capsule) => draw_rectangle(low.x, high.y, high.x - low.x, low.y - high.y, ORANGE),
            _ => draw_rectangle(low.x, high.y, high.x - low.x, low.y - high.y, DARKGREEN),
        }
    }
    draw_text(format!("{:?}   {:?}", session.game().goals, session.status()), 20.0, 40.0, 40.0, WHITE);
    Ok(())
}
