//! `--play`: the match in a window, with the keyboard as its pad.

mod canvas;
mod overlay;

use std::error::Error;
use std::time::{Duration, Instant};

use canvas::WindowCanvas;
use macroquad::prelude::{
    Conf, KeyCode, get_screen_data, is_key_down, is_key_pressed, is_quit_requested, next_frame, prevent_quit,
};
use maul_rollback::Player;
use overlay::Overlay;

use crate::machines::Machines;
use crate::pad::{Button, Pad};
use crate::scene::Scene;

/// Each button's key, on the left of the keyboard and on the right.
const KEYS: [(Button, [KeyCode; 2]); 6] = [
    (Button::Left, [KeyCode::A, KeyCode::Left]),
    (Button::Right, [KeyCode::D, KeyCode::Right]),
    (Button::Jump, [KeyCode::W, KeyCode::Up]),
    (Button::Down, [KeyCode::S, KeyCode::Down]),
    (Button::Sword, [KeyCode::F, KeyCode::Period]),
    (Button::Bomb, [KeyCode::G, KeyCode::Slash]),
];

/// Two players have a side of the keyboard each, and one has both.
fn read_keys(player: Player, is_shared: bool) -> Pad {
    KEYS.into_iter().fold(Pad::default(), |pad, (button, keys)| {
        let keys = if is_shared { &keys[player.index()..=player.index()] } else { &keys };
        // A tap may begin and end between two drawn frames.
        pad.with(button, keys.iter().any(|&key| is_key_down(key) || is_key_pressed(key)))
    })
}

/// Plays until the match is over or the window is closed. Then `finish` gets the machines.
pub(crate) fn play(machines: Machines, finish: impl FnOnce(Result<Machines, Box<dyn Error>>) + 'static) {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() {
        return finish(Err("--play needs a display, and DISPLAY is not set".into()));
    }
    let window = Conf {
        window_title: "arena".to_owned(),
        window_width: 1280,
        window_height: 720,
        sample_count: 4,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, async { finish(run(machines).await) });
}

async fn run(mut machines: Machines) -> Result<Machines, Box<dyn Error>> {
    prevent_quit();
    let mut canvas = WindowCanvas::default();
    let (mut scene, mut overlay, mut last) = (Scene::default(), Overlay::default(), Instant::now());
    while !machines.is_over() {
        if is_quit_requested() || is_key_pressed(KeyCode::Escape) {
            machines.leave();
        }
        let elapsed: Duration = std::mem::replace(&mut last, Instant::now()).elapsed();
        let is_shared = machines.options.local;
        for line in machines.update(elapsed, &|player| read_keys(player, is_shared))? {
            eprintln!("{line}");
            overlay.tell(line);
        }
        let machine = &mut machines.all[0];
        if let Some(peer) = &mut machine.peer {
            canvas.clear();
            scene.draw(&mut canvas, &peer.session, peer.fresh_cues.drain(..), elapsed)?;
            overlay.draw(&peer.session, elapsed);
        } else if let Some(visit) = &mut machine.visit {
            overlay.draw_lobby(visit.venue.lobby().as_deref());
        }
        if is_key_pressed(KeyCode::F12) {
            let name = match &machine.peer {
                Some(peer) => format!("arena-{}-{}.png", peer.id.0, peer.session.frame()),
                None => "arena-lobby.png".to_owned(),
            };
            let mut image = get_screen_data();
            // Blending has left the water's alpha on the screen.
            image.bytes.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
            image.export_png(&name);
            eprintln!("saved {name}");
        }
        next_frame().await;
    }
    Ok(machines)
}
