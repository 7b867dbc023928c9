//! The game in a window, with the keyboard as its pad.

mod view;

use std::error::Error;
use std::time::Duration;

use macroquad::prelude::{
    Conf, KeyCode, get_frame_time, get_screen_data, is_key_down, is_key_pressed, is_quit_requested, next_frame,
    prevent_quit,
};
use maul_rollback::{Event, Player, Session};
use view::View;

use crate::cpu::Cpu;
use crate::game::{Cue, Duel, TICK_RATE};
use crate::pad::Pad;
use crate::training::{Command, Training};
use crate::{Mode, cues, report};

const BUTTONS: [(KeyCode, Pad); 6] = [
    (KeyCode::A, Pad::LEFT),
    (KeyCode::D, Pad::RIGHT),
    (KeyCode::W, Pad::UP),
    (KeyCode::S, Pad::DOWN),
    (KeyCode::J, Pad::PUNCH),
    (KeyCode::K, Pad::KICK),
];
const COMMANDS: [(KeyCode, Command); 8] = [
    (KeyCode::Space, Command::Pause),
    (KeyCode::Period, Command::Step),
    (KeyCode::Key1, Command::Slow),
    (KeyCode::Key2, Command::Save),
    (KeyCode::Key3, Command::Load),
    (KeyCode::Key4, Command::Corner),
    (KeyCode::Key5, Command::Record),
    (KeyCode::Key6, Command::Forget),
];
const TRAINING_KEYS: &str =
    "space pause   . step   , rewind   1 slow   2 save   3 load   4 corner   5 record dummy   6 forget";
const REPLAY_KEYS: &str = "space pause   , back a second   enter take over player 0   backspace return to the replay";

enum Scene {
    Versus(Session<Duel>, Cpu),
    Training(Box<Training>),
    /// With the frame at which it was last taken over.
    Replay(Session<Duel>, u32),
}

/// A tap may begin and end between two drawn frames.
fn is_held(key: KeyCode) -> bool {
    is_key_down(key) || is_key_pressed(key)
}

impl Scene {
    fn update(&mut self, elapsed: Duration) -> Result<Vec<Event<Cue>>, maul_rollback::Error> {
        let pad =
            BUTTONS.into_iter().filter(|&(key, _)| is_held(key)).fold(Pad::NEUTRAL, |pad, (_, button)| pad | button);
        match self {
            Self::Versus(session, cpu) => {
                let pads = [pad, cpu.play(session)?];
                session.update(elapsed, |player| pads[player.index()])
            }
            Self::Training(training) => {
                let pressed = COMMANDS.into_iter().filter(|&(key, _)| is_key_pressed(key));
                let mut commands = Vec::from_iter(pressed.map(|(_, command)| command));
                if is_held(KeyCode::Comma) {
                    commands.push(Command::Rewind);
                }
                training.update(elapsed, pad, &commands)
            }
            Self::Replay(session, taken_at) => {
                let is_watching = session.local_players().next().is_none();
                if is_key_pressed(KeyCode::Space) {
                    session.set_paused(!session.is_paused())?;
                } else if is_key_pressed(KeyCode::Comma) && is_watching {
                    session.seek(session.frame() - TICK_RATE)?;
                } else if is_key_pressed(KeyCode::Enter) && is_watching && !session.is_over() {
                    *taken_at = session.frame().0;
                    session.take_over(&[Player(0)])?;
                } else if is_key_pressed(KeyCode::Backspace) && !is_watching {
                    session.seek(*taken_at)?;
                }
                session.update(elapsed, |player| if player == Player(0) { pad } else { Pad::NEUTRAL })
            }
        }
    }

    /// The session, what to say of its state, and the keys of this mode.
    fn show(&self) -> (&Session<Duel>, &'static str, &'static str) {
        match self {
            Self::Versus(session, _) => (session, "", ""),
            Self::Training(training) if training.is_recording => {
                (&training.session, "recording the dummy", TRAINING_KEYS)
            }
            Self::Training(training) => (&training.session, if training.is_slow { "slow" } else { "" }, TRAINING_KEYS),
            Self::Replay(session, _) if session.local_players().next().is_some() => {
                (session, "taken over", REPLAY_KEYS)
            }
            Self::Replay(session, _) => (session, "replay", REPLAY_KEYS),
        }
    }
}

/// Plays until the window is closed, and then exits.
pub(crate) fn open(session: Session<Duel>, mode: Mode, seed: u64) -> Result<(), Box<dyn Error>> {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() {
        return Err("--window needs a display, and DISPLAY is not set".into());
    }
    let scene = match mode {
        Mode::Versus => Scene::Versus(session, Cpu::new(Player(1), seed)),
        Mode::Training => Scene::Training(Training::new(session)?.into()),
        Mode::Replay => Scene::Replay(session, 0),
    };
    let window = Conf { window_title: "fighter".to_owned(), window_width: 1280, window_height: 720, ..Conf::default() };
    macroquad::Window::from_config(window, async { std::process::exit(report(run(scene).await).into()) });
    Ok(())
}

async fn run(mut scene: Scene) -> Result<(), Box<dyn Error>> {
    prevent_quit();
    let mut view = View::default();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        let elapsed = Duration::from_secs_f32(get_frame_time());
        let cues = cues(scene.update(elapsed)?)?;
        let (session, status, keys) = scene.show();
        view.draw(session, &cues, status, keys)?;
        if is_key_pressed(KeyCode::F12) {
            let name = format!("fighter-{}.png", session.frame());
            let mut image = get_screen_data();
            // Blending has left the boxes' alpha on the screen.
            image.bytes.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
            image.export_png(&name);
            eprintln!("saved {name}");
        }
        next_frame().await;
    }
    Ok(())
}
