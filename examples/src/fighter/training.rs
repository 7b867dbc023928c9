//! Training mode: an offline session against a dummy, with time and state in the player's hands.

use std::time::Duration;

use maul_rollback::{Error, Event, Player, SavedState, Session};

use crate::fighter::{Action, FULL_HEALTH};
use crate::game::{Cue, Duel, HALF_STAGE, TICK_RATE};
use crate::pad::Pad;

const DUMMY: Player = Player(1);
const REWIND_FRAMES: u32 = 30 * TICK_RATE;
const SLOW_SPEED: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Command {
    Pause,
    /// Pauses, and plays one frame.
    Step,
    /// Pauses, and takes one back.
    Rewind,
    Slow,
    Save,
    Load,
    /// Puts the dummy in the corner.
    Corner,
    /// Gives the player's pad to the dummy, and the second time has the dummy repeat what it did.
    Record,
    /// Has the dummy stand still again.
    Forget,
}

pub(crate) struct Training {
    pub session: Session<Duel>,
    pub is_recording: bool,
    pub is_slow: bool,
    saved: SavedState<Duel>,
}

impl Training {
    /// `session` is offline.
    pub(crate) fn new(mut session: Session<Duel>) -> Result<Self, Error> {
        session.set_rewind_window(REWIND_FRAMES)?;
        Ok(Self { saved: session.save_state(), session, is_recording: false, is_slow: false })
    }

    pub(crate) fn update(
        &mut self,
        elapsed: Duration,
        pad: Pad,
        commands: &[Command],
    ) -> Result<Vec<Event<Cue>>, Error> {
        commands.iter().try_for_each(|&command| self.obey(command))?;
        let controlled = if self.is_recording { DUMMY } else { Player(0) };
        let read_pad = |player| if player == controlled { pad } else { Pad::NEUTRAL };
        let events = if commands.contains(&Command::Step) {
            self.session.advance(read_pad)?
        } else {
            self.session.update(elapsed, read_pad)?
        };
        self.refill_health()?;
        Ok(events)
    }

    fn obey(&mut self, command: Command) -> Result<(), Error> {
        let session = &mut self.session;
        match command {
            Command::Pause => session.set_paused(!session.is_paused())?,
            Command::Step => session.set_paused(true)?,
            Command::Rewind => {
                session.set_paused(true)?;
                session.rewind(1)?;
            }
            Command::Slow => {
                self.is_slow = !self.is_slow;
                session.set_speed(if self.is_slow { SLOW_SPEED } else { 1.0 })?;
            }
            Command::Save => self.saved = session.save_state(),
            Command::Load => session.load_state(&self.saved)?,
            Command::Corner => {
                let wall = f64::from(HALF_STAGE);
                session.edit(|duel, world| Ok(duel.place_fighters(world, [wall - 1.3, wall - 0.4])?))?;
            }
            Command::Record if self.is_recording => {
                let inputs = session.take_recorded_inputs(DUMMY)?;
                session.loop_inputs(DUMMY, &inputs)?;
                self.is_recording = false;
            }
            Command::Record => {
                session.play_inputs(DUMMY, &[])?;
                session.record_inputs(DUMMY)?;
                self.is_recording = true;
            }
            Command::Forget => session.play_inputs(DUMMY, &[])?,
        }
        Ok(())
    }

    /// Once a combo is over.
    fn refill_health(&mut self) -> Result<(), Error> {
        for index in 0..2 {
            let fighter = &self.session.game().fighters[index];
            if fighter.health < FULL_HEALTH && fighter.action == Action::Free {
                self.session.edit(|duel, _| {
                    duel.fighters[index].health = FULL_HEALTH;
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}
