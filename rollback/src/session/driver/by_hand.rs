//! What the game can do to the course of a match that has no other peers.

use std::ops::RangeInclusive;
use std::time::Duration;

use maul_core::FrameNumber;
use maul_journal::Metadata;

use super::{Driver, Mode};
use crate::session::Flow;
use crate::session::controls::{Controls, ReadInput};
use crate::session::local::Local;
use crate::session::take_over::TakeOver;
use crate::stage::{Simulation, Stage};
use crate::{Error, Event, Player};

/// An update plays at most eight frames.
const SPEEDS: RangeInclusive<f32> = 0.01..=8.0;
/// More time than this in one update is given up at any speed.
const MAX_ELAPSED: Duration = Duration::from_secs(1000);

impl Driver {
    pub(super) fn scaled(&self, elapsed: Duration) -> Duration {
        if self.speed == 1.0 { elapsed } else { elapsed.min(MAX_ELAPSED).mul_f64(self.speed.into()) }
    }

    fn require_own_clock(&self, action: &'static str) -> Result<(), Error> {
        match self.mode {
            Mode::Online(_) => Err(Error::WrongSession { action, allowed: "an offline session or a replay" }),
            Mode::Local(_) | Mode::Replay(_) => Ok(()),
        }
    }

    /// A sync test is refused, since its copy would have to follow.
    pub(in crate::session) fn offline(&mut self, action: &'static str) -> Result<&mut Local, Error> {
        match &mut self.mode {
            Mode::Local(local) if local.distance == 0 => Ok(local),
            _ => Err(Error::WrongSession {
                action,
                allowed: "a plain offline session or a replay that has been taken over",
            }),
        }
    }

    pub(in crate::session) fn is_playing_inputs(&self, player: Player) -> bool {
        matches!(&self.mode, Mode::Local(local) if local.clips.is_playing(player))
    }

    pub(in crate::session) fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub(in crate::session) fn set_paused(&mut self, is_paused: bool) -> Result<(), Error> {
        self.require_own_clock("pause")?;
        if is_paused {
            self.is_moving = false;
            self.controls.forget();
        }
        self.is_paused = is_paused;
        Ok(())
    }

    pub(in crate::session) fn set_speed(&mut self, speed: f32) -> Result<(), Error> {
        self.require_own_clock("change its speed")?;
        Error::unless_within("speed", speed, SPEEDS)?;
        self.speed = speed;
        Ok(())
    }

    pub(in crate::session) fn advance(
        &mut self,
        stage: &mut Stage,
        copy: Option<&mut Simulation>,
        read_input: ReadInput,
    ) -> Result<Vec<Event<()>>, Error> {
        self.require_own_clock("advance by one frame")?;
        self.controls.forget();
        let events = self.update_by(stage, copy, Duration::ZERO, 1, read_input);
        self.is_moving = false;
        events
    }

    /// Goes on from a state that the game has loaded, rewound to or edited. `metadata` is of the state before.
    pub(in crate::session) fn note_jump(&mut self, stage: &mut Stage, metadata: Metadata) {
        stage.note_jump(metadata);
        self.is_moving = false;
    }

    /// Has a session that was over go on.
    pub(in crate::session) fn reopen(&mut self, stage: &mut Stage) {
        stage.events.retain(|event| !matches!(event, Event::Finished));
        self.is_closed = false;
        self.is_moving = false;
        self.error = None;
    }

    pub(in crate::session) fn seek(&mut self, stage: &mut Stage, frame: FrameNumber) -> Result<(), Error> {
        match &mut self.mode {
            Mode::Replay(replay) => replay.wind_back(stage, frame, false)?,
            Mode::Local(Local { take_over, .. }) => {
                let TakeOver { replay, world, .. } = take_over.as_mut().ok_or(Error::NotAReplay)?;
                let has_strayed = *world != stage.simulation.world_id;
                replay.wind_back(stage, frame, has_strayed)?;
                stage.note_jump(Metadata::new());
                self.mode = Mode::Replay(take_over.take().expect("it was there just now").replay);
                self.controls = Controls::new(0..0, stage.info.input_bytes.into());
            }
            Mode::Online(_) => return Err(Error::NotAReplay),
        }
        stage.mute();
        let mut outcome = Ok(Flow::Go);
        while stage.simulation.frame < frame && matches!(outcome, Ok(Flow::Go)) {
            outcome = self.tick(stage, None);
        }
        stage.unmute();
        self.reopen(stage);
        self.conclude(stage, outcome);
        Ok(())
    }

    pub(in crate::session) fn take_over(&mut self, stage: &mut Stage, players: &[Player]) -> Result<(), Error> {
        let Mode::Replay(replay) = &self.mode else {
            return Err(Error::WrongSession { action: "be taken over", allowed: "a replay" });
        };
        let mut taken = 0;
        for player in players {
            Error::unless_within("player", player.0, 0..=stage.info.players - 1)?;
            taken |= 1 << player.0;
        }
        let simulation = &stage.simulation;
        let frame = simulation.frame;
        if simulation.is_at_end() || simulation.awaits_world() || replay.is_over_at(frame) {
            return Err(Error::MatchIsOver);
        }
        let mode = Mode::Local(Local::new(0, stage));
        if let (Mode::Replay(replay), Mode::Local(local)) = (std::mem::replace(&mut self.mode, mode), &mut self.mode) {
            local.take_over = Some(TakeOver::new(replay, stage.simulation.world_id, taken));
        }
        self.controls = Controls::new(0..stage.info.players, stage.info.input_bytes.into());
        stage.unmute();
        self.reopen(stage);
        Ok(())
    }
}
