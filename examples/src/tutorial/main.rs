//! Football for two, online. Its arguments are your player number and both players' addresses.

mod game;

use std::time::Duration;

use macroquad::prelude::*;
use maul_rollback::physics::{Position, ShapeKind};
use maul_rollback::{Event, PeerId, Session, UdpTransport};

#[macroquad::main("football")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [me, first, second] = &arguments[..] else { return Err("give: PLAYER ADDRESS_0 ADDRESS_1".into()) };
    let (me, mine, theirs) = if me == "0" { (0, first, second) } else { (1, second, first) };
    let mut socket = UdpTransport::bind(mine)?;
    socket.set_peer(PeerId(1 - me), theirs)?;
    let (football, world) = game::kick_off()?;
    let mut session = Session::builder(football, world).players(2).online(PeerId(me), socket)?;

    while !session.is_over() {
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
        next_frame().await;
    }
    Ok(())
}
