//! Football for two, online. Its arguments are your player number and both players' addresses.

mod game;
mod view;

use maul_rollback::{PeerId, Session, UdpTransport};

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
        view::play_and_draw(&mut session)?;
        macroquad::window::next_frame().await;
    }
    Ok(())
}
