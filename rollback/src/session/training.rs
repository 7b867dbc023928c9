//! The tools of a training mode and a replay viewer.

use std::fmt;

use bytemuck::{bytes_of, cast_slice, pod_read_unaligned};
use maul_core::{FrameNumber, World, with_default_float_mode};

use super::Session;
use super::input_clips::InputClips;
use crate::game::Sequel;
use crate::live::LiveGame;
use crate::stage::{Simulation, Source, Stage, WorldId, WorldSource};
use crate::{Error, Event, Player};

/// Ten minutes at 60 Hz.
const MAX_REWIND_WINDOW: u32 = 36_000;

/// One moment of a match, from [`Session::save_state`].
pub struct SavedState<G: LiveGame> {
    game: G::State,
    moment: Moment,
}

#[derive(Clone)]
struct Moment {
    frame: FrameNumber,
    snapshot: Vec<u8>,
    world_id: WorldId,
    world_since: FrameNumber,
    players: u8,
    absent: u8,
    /// What the last frame asked for, if that has not been done yet.
    sequel: Sequel,
}

impl<G: LiveGame> SavedState<G> {
    /// The frame that is played next.
    pub fn frame(&self) -> FrameNumber {
        self.moment.frame
    }
}

impl<G: LiveGame> Clone for SavedState<G> {
    fn clone(&self) -> Self {
        Self { game: self.game.clone(), moment: self.moment.clone() }
    }
}

impl<G: LiveGame> fmt::Debug for SavedState<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedState").field("frame", &self.frame()).finish_non_exhaustive()
    }
}

/// Time can be controlled offline and in a replay. The state and the inputs can be changed only in a plain
/// [offline](crate::SessionBuilder::offline) session, or a replay that has been [taken over](Self::take_over). Any other
/// session answers [`Error::WrongSession`].
///
/// A recording cannot follow a load, a rewind or an edit. It is completed at the first, as a match that was left.
impl<G: LiveGame> Session<G> {
    /// Stops the game's time, or lets it run again. While it is stopped, updates play no frame and read no input.
    ///
    /// # Errors
    /// [`Error::WrongSession`].
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), Error> {
        self.driver.set_paused(is_paused)
    }

    /// Whether the game's time is stopped.
    pub fn is_paused(&self) -> bool {
        self.driver.is_paused()
    }

    /// Has the game's time run at this share of the real one, from 0.01 to 8. The frames themselves stay the same.
    ///
    /// # Errors
    /// [`Error::Setting`]; [`Error::WrongSession`].
    pub fn set_speed(&mut self, speed: f32) -> Result<(), Error> {
        self.driver.set_speed(speed)
    }

    /// Plays exactly one frame now, paused or not, with one reading of each input.
    ///
    /// # Errors
    /// Those of [`Self::update`]; [`Error::WrongSession`].
    pub fn advance(&mut self, mut read_input: impl FnMut(Player) -> G::Input) -> Result<Vec<Event<G::Effect>>, Error> {
        let mut read_bytes = |player, _, bytes: &mut [u8]| bytes.copy_from_slice(bytes_of(&read_input(player)));
        let copy = self.copy.as_deref_mut().map(|copy| copy as &mut Simulation);
        let events = self.driver.advance(&mut *self.stage, copy, &mut read_bytes)?;
        Ok(self.with_effects(events))
    }

    /// The present moment, of any kind of session. It costs time in proportion to the world.
    pub fn save_state(&self) -> SavedState<G> {
        let stage: &Stage = &*self.stage;
        let simulation = &stage.simulation;
        let moment = Moment {
            frame: simulation.frame,
            snapshot: simulation.world.snapshot(),
            world_id: simulation.world_id,
            world_since: simulation.world_since,
            players: stage.info.players,
            absent: simulation.absent,
            sequel: match (simulation.is_at_end(), simulation.awaits_world()) {
                (true, _) => Sequel::Nothing,
                (false, true) => Sequel::NextWorld,
                (false, false) => Sequel::NextFrame,
            },
        };
        SavedState { game: self.stage.simulation.game.state().clone(), moment }
    }

    /// Goes on from a saved moment, also after the end of the match. It may be of another session, or in another world.
    /// Inputs that are [played back](Self::play_inputs) start again, and no [rewind](Self::rewind) reaches back beyond it.
    ///
    /// # Errors
    /// [`Error::WrongSession`]; [`Error::Setting`] for a state with other players or from after this match's last frame;
    /// those of [`LiveGame::load`]. Nothing has then changed. [`Error::Step`] if the state was waiting for a world that
    /// cannot be built.
    pub fn load_state(&mut self, state: &SavedState<G>) -> Result<(), Error> {
        self.driver.offline("load a state")?;
        self.stage.simulation.game.remember(state.game.clone());
        let stage: &mut Stage = &mut *self.stage;
        let metadata = stage.end_metadata();
        load(stage, &state.moment)?;
        self.driver.offline("load a state")?.clips.restart();
        self.driver.note_jump(stage, metadata);
        self.driver.reopen(stage);
        if state.moment.sequel == Sequel::NextWorld { stage.change_world() } else { Ok(()) }
    }

    /// Keeps so many of the frames from here on for [`Self::rewind`], up to 36,000. Each takes the memory of what it
    /// changed in the world, and one state of the game. Default 0.
    ///
    /// # Errors
    /// [`Error::Setting`]; [`Error::WrongSession`].
    pub fn set_rewind_window(&mut self, frames: u32) -> Result<(), Error> {
        let local = self.driver.offline("rewind")?;
        Error::unless_within("rewind window", frames, 0..=MAX_REWIND_WINDOW)?;
        local.rewind_window = frames;
        Ok(())
    }

    /// Takes back up to so many frames, also after the end of the match, and returns how many it could. It reaches back
    /// as far as the [window](Self::set_rewind_window), the last load or the last change of world. Effects are not taken
    /// back, and the frames emit them again.
    ///
    /// # Errors
    /// [`Error::Setting`] while the window is 0; [`Error::WrongSession`].
    pub fn rewind(&mut self, frames: u32) -> Result<u32, Error> {
        let (local, stage): (_, &mut Stage) = (self.driver.offline("rewind")?, &mut *self.stage);
        Error::unless_within("rewind window", local.rewind_window, 1..=MAX_REWIND_WINDOW)?;
        let Simulation { frame, agreed, .. } = stage.simulation;
        let frames = frames.min(frame - agreed).min(local.rewind_window);
        if frames > 0 {
            let metadata = stage.end_metadata();
            stage.simulation.rewind(frame - frames)?;
            local.clips.rewind(frames);
            self.driver.note_jump(stage, metadata);
            self.driver.reopen(stage);
        }
        Ok(frames)
    }

    /// Changes the game and its world between two frames, as to refill a health bar or to place the fighters. If `change`
    /// fails, all that it did is taken back. Like a step, it must not replace the world.
    ///
    /// # Errors
    /// Those of `change`; [`Error::WrongSession`].
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut G, &mut World) -> Result<T, Error>) -> Result<T, Error> {
        self.driver.offline("be edited")?;
        let stage: &mut Stage = &mut *self.stage;
        let metadata = stage.end_metadata();
        stage.simulation.save_present()?;
        let Simulation { game, world, .. } = &mut self.stage.simulation;
        match with_default_float_mode(|| change(&mut game.present, world)) {
            Ok(value) => {
                game.save_again();
                Simulation::accept_changes(&mut self.stage.simulation)?;
                self.driver.note_jump(&mut *self.stage, metadata);
                Ok(value)
            }
            Err(error) => {
                Simulation::restore_present(&mut self.stage.simulation)?;
                self.stage.simulation.game.take_back(error)
            }
        }
    }

    /// Starts to record a player's inputs afresh, from the next frame on. A rewind takes them back too.
    ///
    /// # Errors
    /// [`Error::Setting`] for a player that the match does not have; [`Error::WrongSession`].
    pub fn record_inputs(&mut self, player: Player) -> Result<(), Error> {
        self.clips_of(player).map(|clips| clips.record(player))
    }

    /// Stops that, and returns an input for each frame. There are none if the player was not being recorded.
    ///
    /// # Errors
    /// Those of [`Self::record_inputs`].
    pub fn take_recorded_inputs(&mut self, player: Player) -> Result<Vec<G::Input>, Error> {
        let recorded = self.clips_of(player)?.take_recorded(player);
        Ok(recorded.chunks(size_of::<G::Input>()).map(pod_read_unaligned).collect())
    }

    /// Gives a player these inputs in place of a pad's, one in each frame from the next on. An empty list ends that.
    ///
    /// # Errors
    /// Those of [`Self::record_inputs`].
    pub fn play_inputs(&mut self, player: Player, inputs: &[G::Input]) -> Result<(), Error> {
        self.clips_of(player).map(|clips| clips.play(player, cast_slice(inputs), false))
    }

    /// The same, over and over.
    ///
    /// # Errors
    /// Those of [`Self::record_inputs`].
    pub fn loop_inputs(&mut self, player: Player, inputs: &[G::Input]) -> Result<(), Error> {
        self.clips_of(player).map(|clips| clips.play(player, cast_slice(inputs), true))
    }

    /// Whether the player's next input is one that is played back.
    pub fn is_playing_inputs(&self, player: Player) -> bool {
        self.driver.is_playing_inputs(player)
    }

    fn clips_of(&mut self, player: Player) -> Result<&mut InputClips, Error> {
        let local = self.driver.offline("record or play back inputs")?;
        Error::unless_within("player", player.0, 0..=self.stage.info.players - 1)?;
        Ok(&mut local.clips)
    }

    /// Makes a [replay](crate::SessionBuilder::replay) an offline session from its present frame on. These players are
    /// read from their pads. The others do what they did in the recording, and are read from their pads once that runs out.
    /// A [seek](Self::seek) returns to the replay.
    ///
    /// # Errors
    /// [`Error::WrongSession`]; [`Error::Setting`] for a player that the match does not have; [`Error::MatchIsOver`].
    pub fn take_over(&mut self, players: &[Player]) -> Result<(), Error> {
        self.driver.take_over(&mut *self.stage, players)
    }
}

/// The game's state has been remembered.
fn load(stage: &mut Stage, moment: &Moment) -> Result<(), Error> {
    let limit = FrameNumber(stage.preface.frame_limit.unwrap_or(u32::MAX));
    Error::unless_within("the state's players", moment.players, stage.info.players..=stage.info.players)?;
    Error::unless_within("the state's frame", moment.frame.0, 0..=limit.0)?;
    let world = if moment.world_id == stage.simulation.world_id {
        WorldSource::Snapshot(&moment.snapshot)
    } else {
        WorldSource::Other { world: World::from_snapshot(&moment.snapshot)?.into(), since: moment.world_since }
    };
    let old_limit = std::mem::replace(
        &mut stage.simulation.limit,
        if moment.sequel == Sequel::Nothing { moment.frame } else { limit },
    );
    if let Err(error) = stage.simulation.load(moment.frame, world, Source::Remembered) {
        stage.simulation.limit = old_limit;
        return Err(error);
    }
    stage.simulation.world_id = moment.world_id;
    stage.simulation.absent = moment.absent;
    Ok(())
}
