//! Finds the first difference between two tapes, and narrows it down to a field and a cause.

mod calls;
mod fields;

use maul_core::{Backend, FrameNumber, Hash};

use crate::{Cause, Difference, Error, FrameRecord, Keyframe, Playback, StatePart, Tape};

/// The first frame that ended in different states on two tapes, and why. `None` if they agree on
/// all the frames that both hold.
///
/// # Errors
/// [`Error::NoSuchFrame`] if they share no frame; [`Error::Revision`] if their simulation revisions
/// differ; [`Error::World`] if a keyframe that is needed does not load.
pub fn diff(a: &Tape, b: &Tape) -> Result<Option<Difference>, Error> {
    let tapes = [a, b];
    if a.header().revision != b.header().revision {
        tapes.iter().try_for_each(|tape| tape.require_this_revision())?;
    }
    let first = a.frame_range().start.max(b.frame_range().start);
    let starts = [State::before(a, first)?, State::before(b, first)?];
    if let Some(difference) = starts[0].compare(&starts[1], first, Cause::Start)? {
        return Ok(Some(difference));
    }
    let mut pairs = (first.0..u32::MAX).zip(a.frames_from(first).zip(b.frames_from(first)));
    let Some((frame, records)) = pairs.find(|(_, (a, b))| !a.ends_like(b)) else { return Ok(None) };
    let frame = FrameNumber(frame);
    if changes_world(tapes, frame)
        && let Some(difference) = State::before(a, frame)?.compare(&State::before(b, frame)?, frame, Cause::Start)?
    {
        return Ok(Some(difference));
    }
    explain(tapes, frame, records.into()).map(Some)
}

/// Whether either tape plays `frame` in a new world.
fn changes_world(tapes: [&Tape; 2], frame: FrameNumber) -> bool {
    tapes.iter().flat_map(|tape| tape.world_changes()).any(|change| change == frame)
}

/// The states were equal before `frame`, and are not after it.
fn explain(tapes: [&Tape; 2], frame: FrameNumber, records: [FrameRecord; 2]) -> Result<Difference, Error> {
    let world_part = records[0].parts.first_difference(&records[1].parts);
    let bare = |cause| Difference::new(frame, world_part.map_or(StatePart::Game, StatePart::World), cause);
    if (records[0].present, &records[0].inputs) != (records[1].present, &records[1].inputs) {
        return Ok(fields::inputs(bare(Cause::Inputs), tapes[0].header().match_info.as_ref(), &records));
    }

    let mut cause = Cause::GameState;
    if world_part.is_some() {
        let before = [playback_at(tapes[0], frame)?, playback_at(tapes[1], frame)?];
        // Another revision's frames do not replay exactly, and that is no fault.
        let checkable = tapes[0].require_this_revision().is_ok();
        if let Some(difference) = calls::blame(before, &records, bare(Cause::Calls), checkable)? {
            return Ok(difference);
        }
        cause = Cause::Engine;
    }
    if changes_world(tapes, frame.next()) {
        return Ok(bare(cause));
    }
    let after = [State::before(tapes[0], frame.next())?, State::before(tapes[1], frame.next())?];
    let found = after[0].compare(&after[1], frame, cause)?;
    Ok(found.filter(|found| found.part == bare(cause).part).unwrap_or_else(|| bare(cause)))
}

fn playback_at(tape: &Tape, frame: FrameNumber) -> Result<Playback<'_>, Error> {
    let mut playback = Playback::new(tape, Backend::best())?.tolerant();
    playback.seek(frame)?;
    Ok(playback)
}

/// What a tape can tell about the state before one frame.
struct State {
    /// `None` if the tape neither holds it nor replays to it.
    world: Option<Vec<u8>>,
    game: Hash,
    keyframe: Option<Keyframe>,
}

impl State {
    fn before(tape: &Tape, frame: FrameNumber) -> Result<Self, Error> {
        let mut keyframe = tape.keyframe(frame)?;
        if keyframe.frame == frame {
            let world = Some(std::mem::take(&mut keyframe.world));
            return Ok(Self { world, game: keyframe.game_hash(), keyframe: Some(keyframe) });
        }
        let (playback, previous) = (playback_at(tape, frame)?, tape.frame(frame.0 - 1)?);
        let world = playback.is_exact().then(|| playback.world().snapshot());
        Ok(Self { world, game: previous.game, keyframe: None })
    }

    fn compare(&self, other: &Self, frame: FrameNumber, cause: Cause) -> Result<Option<Difference>, Error> {
        let bare = Difference::new(frame, StatePart::Game, cause);
        if let (Some(ours), Some(theirs)) = (&self.world, &other.world)
            && let Some(difference) = fields::world(&bare, [ours, theirs])?
        {
            return Ok(Some(difference));
        }
        Ok((self.game != other.game).then(|| match (&self.keyframe, &other.keyframe) {
            (Some(ours), Some(theirs)) => fields::game(bare, [ours, theirs]),
            _ => bare,
        }))
    }
}
