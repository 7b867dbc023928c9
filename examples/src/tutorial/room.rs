//! Football for two, anywhere. Its arguments are the room server, the relay, and your friend's code if you have one.

mod game;
mod view;

use std::time::Duration;

use macroquad::prelude::*;
use maul_rollback::{LobbyBuilder, LobbyEvent, Session};
use maul_webrtc::{RoomBuilder, RoomLobby};

#[macroquad::main("football")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [server, relay, code @ ..] = &arguments[..] else { return Err("give: SERVER RELAY [CODE]".into()) };
    let servers = RoomBuilder::new(server).ice(format!("stun:{relay}")).ice(format!("turn:{relay}"));
    let room = if let [code] = code { servers.join(code) } else { servers.create() };
    let room = room.map_err(|error| error.to_string())?;
    // This game has no profiles, settings or chat.
    let mut table = RoomLobby::<(), (), ()>::new(room, LobbyBuilder::new("football 1", ()), ());
    let mut session = None;

    loop {
        let events = table.update(Duration::from_secs_f32(get_frame_time())).map_err(|error| error.to_string())?;
        let code = table.room().code().map(|code| format!("room {code}")).unwrap_or_default();
        for event in events {
            match (event, table.lobby_mut()) {
                // The host starts alone, and the friend drops in.
                (LobbyEvent::Entered, Some(lobby)) if lobby.is_host() => {
                    println!("{code}");
                    lobby.start()?;
                }
                (LobbyEvent::MatchStarted, Some(lobby)) => {
                    let (football, world) = game::kick_off()?;
                    session = Some(lobby.play(Session::builder(football, world))?);
                }
                _ => {}
            }
        }
        if let Some(session) = &mut session {
            view::play_and_draw(session)?;
            draw_text(code, 20.0, 80.0, 40.0, WHITE);
        }
        next_frame().await;
    }
}
