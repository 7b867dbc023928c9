//! A game that runs its own ggrs session, and takes only the world and the ring from Maul.
//!
//! The session here is ggrs's sync test. A `P2PSession`, with or without sparse saving, is served
//! by the same call.

use maul_rollback::Ring;
use maul_rollback::ggrs::{Config, PredictRepeatLast, SessionBuilder};
use maul_rollback::physics::{BodyDef, ShapeDef, World, WorldDef};

const WINDOW: usize = 8;

struct Setup;

impl Config for Setup {
    type Input = i8;
    type InputPredictor = PredictRepeatLast;
    /// The ring holds the states.
    type State = ();
    type Address = std::net::SocketAddr;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new(WorldDef::default().gravity([0.0, 0.0]))?;
    let puck = world.create_body(BodyDef::dynamic())?;
    world.create_shape(puck, ShapeDef::circle(0.5))?;
    // Whatever else the game has to roll back.
    let mut shoves = 0u32;

    let builder = SessionBuilder::<Setup>::new().with_max_prediction_window(WINDOW).with_check_distance(WINDOW - 1);
    let mut session = builder.start_synctest_session()?;
    let mut ring = Ring::new(WINDOW as u32 + 1)?;
    for frame in 0..600 {
        session.add_local_input(0, i8::from(frame % 3 == 0))?;
        session.add_local_input(1, -i8::from(frame % 4 == 0))?;
        ring.serve(session.advance_frame()?, &mut world, &mut shoves, |world, shoves, inputs| {
            for &(shove, _status) in inputs {
                world.body_mut(puck)?.apply_force([f32::from(shove), 0.0])?;
                *shoves += u32::from(shove != 0);
            }
            world.step(1.0 / 60.0, 4)?;
            Ok(())
        })?;
    }
    println!("{shoves} shoves in {} frames, hash {}", world.step_count(), world.hash());
    Ok(())
}
