//! What a builder can do with a tape or a compact replay.

use bytemuck::Zeroable;
use maul_journal::{Ending, MatchFile, MatchInfo, Replay, Tape};

use super::SessionBuilder;
use super::shared_bytes::SharedBytes;
use crate::live::LiveGame;
use crate::session::driver::Driver;
use crate::session::referee::{self, Findings};
use crate::stage::Simulation;
use crate::{Error, Event, Ruling, Session};

impl<G: LiveGame> SessionBuilder<G> {
    /// Plays a tape or a compact replay with the game's effects and poses, and can [seek](Session::seek) in it. The
    /// players, the tick rate, the length and the metadata are the file's. A game that does not do what the file says gets
    /// an [`Event::Desync`].
    ///
    /// A compact replay plays from this builder's game and world, so build those from its [metadata](Self::metadata). A
    /// tape brings its own start. If its build name, context or simulation revision differ from this game's, it plays from
    /// keyframe to keyframe, as [`Session::replay`] describes.
    ///
    /// # Errors
    /// [`Error::OtherBuild`] for a compact replay whose build name, context, simulation revision or start differ.
    /// [`Error::Setting`] or [`Error::Game`] for a file of another game, or a recording that cannot be made of it.
    pub fn replay(self, file: impl Into<MatchFile>) -> Result<Session<G>, Error> {
        let input_bytes = u16::try_from(size_of::<G::Input>()).unwrap_or(u16::MAX);
        let info = MatchInfo::new(&self.settings.build, 1, input_bytes, 1);
        let (mut stage, _, sinks) = self.into_parts(info)?;
        Ok(Session::new(Driver::replay(file.into(), &mut *stage, sinks)?, stage))
    }

    /// Plays a compact replay to its end, and returns the tape that a peer of the match would have recorded, for the
    /// `maul` command and its viewer. To write a long one as it is made, [record](Self::record) a [replay](Self::replay).
    ///
    /// # Errors
    /// Those of [`Self::replay`]; [`Error::Desync`]; [`Error::Step`], unless the recorded match ended with it.
    pub fn expand(self, replay: Replay) -> Result<Tape, Error> {
        self.sinks.refuse("`expand` returns its tape")?;
        let (tape, end) = (SharedBytes::default(), replay.frame_range().end);
        let may_fail = matches!(replay.summary().ended, Some(Ending::Error | Ending::CutShort));
        let mut session = self.record(tape.clone()).replay(replay)?;
        while !session.is_over() {
            let events = match session.advance(|_| Zeroable::zeroed()) {
                Err(Error::Step { frame, .. }) if may_fail && frame.next() == end => break,
                events => events?,
            };
            for event in events {
                match event {
                    Event::Desync(desync) => return Err(Error::Desync(desync)),
                    Event::RecordingFailed(error) => return Err(Error::game(error)),
                    _ => {}
                }
            }
        }
        Ok(Tape::from_bytes(tape.take())?)
    }

    /// Plays the inputs of a file that is not trusted, from this builder's start and on its terms, and compares all else
    /// in the file with what they give. The file must have each entry of this builder's [metadata](Self::metadata).
    /// `docs/replays.md` says what that proves.
    ///
    /// # Errors
    /// Only for a fault of this builder's: those of [`Self::offline`], and [`Error::Setting`] if it is to record. Whatever
    /// is wrong with the file is the ruling's [`foul`](Ruling::foul).
    pub fn referee(self, file: &MatchFile) -> Result<Ruling<G>, Error> {
        self.sinks.refuse("a referee records nothing")?;
        let (mut stage, _) = self.set_stage()?;
        let Findings { foul, ended, frames_absent } = referee::judge(&mut *stage, file)?;
        let Simulation { game, mut world, frame, .. } = stage.simulation;
        world.stop_recording()?;
        let frames = foul.as_ref().map_or(frame, |foul| foul.frame).0;
        Ok(Ruling { foul, ended, frames, frames_absent, game: game.present, world })
    }
}
