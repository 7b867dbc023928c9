//! What a first game runs into.

use super::*;

#[test]
fn a_script_plays_the_same_match_however_the_time_is_divided() -> Outcome {
    let play = |slices: [u64; 2], latency| -> Outcome<_> {
        let mut sessions = Vec::new();
        for (me, transport) in (0..).zip(MemoryTransport::mesh(2)) {
            let link = FaultyLink::new(transport, LinkFaults::default().latency(millis(latency)), 1)?;
            let chosen_at_run_time: Box<dyn Transport + Send> = Box::new(link);
            sessions.push(builder().online(PeerId(me), chosen_at_run_time)?);
        }
        while sessions.iter().any(|session| !session.is_over()) {
            for (session, slice) in sessions.iter_mut().zip(slices) {
                session.update_scripted(millis(slice), |player, frame| (frame.0 / 3 + u32::from(player.0)) as u16)?;
            }
        }
        Ok((sessions[0].agreed_frames(), sessions[0].game().total))
    };
    let steady = play([17, 17], 0)?;
    assert_eq!((steady.0, play([70, 5], 90)?), (FrameNumber(300), steady));
    Ok(())
}

/// Pushes its boxes, backwards if it is told to, and emits from within the loop over the inputs.
#[derive(Clone, Serialize, Deserialize)]
struct Pusher {
    boxes: Vec<BodyId>,
    #[serde(skip)]
    backwards: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<u8>,
}

impl Game for Pusher {
    type Input = u16;
    type Effect = Player;

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        for (player, _) in frame.inputs() {
            frame.emit(player.into(), player);
        }
        for turn in 0..4 {
            let index = if self.backwards { 3 - turn } else { turn };
            world.body_mut(self.boxes[index])?.apply_impulse([0.01 * (1 + turn) as f32, 0.0])?;
        }
        Ok(world.step(frame.dt(), 4).map(drop)?)
    }
}

fn pusher(backwards: bool, note: Option<u8>, contacts: u32) -> Outcome<SessionBuilder<Pusher>> {
    let mut world = World::new(WorldDef::default().contact_capacity(contacts))?;
    let boxes = world.stack([0.0, 0.0], 0.5, 4);
    Ok(Session::builder(Pusher { boxes, backwards, note }, world).frames(5))
}

#[test]
fn calls_in_another_order_are_reported_as_that() -> Outcome {
    let mut room =
        Room::new([pusher(false, Some(0), 0)?, pusher(true, Some(0), 0)?], counting, LinkFaults::default(), 1);
    room.play_out();
    assert!(room[0].message().contains("the game called apply_impulse in another order"), "{}", room.describe());
    Ok(())
}

#[test]
fn a_state_that_cannot_be_read_back_is_refused_at_the_start() -> Outcome {
    let refusal = pusher(false, None, 0)?.offline().unwrap_err().to_string();
    assert!(refusal.contains("does not deserialise") && refusal.contains("skip_serializing_if"), "{refusal}");
    Ok(())
}

#[test]
fn a_session_counts_the_contacts_that_found_no_room_and_poses_a_body_by_its_id() -> Outcome {
    // Four boxes make three pairs, in each of five steps.
    for (room, dropped) in [(1, 10), (3, 0)] {
        let session = Peer::new(pusher(false, Some(0), room)?.offline()?, counting).played_out().session;
        assert_eq!(session.stats().contacts_dropped, dropped);
        let top = session.game().boxes[3];
        assert!(session.pose(top)?.transform.position.distance(session.world().body(top)?.position()) < 1e-6);
        assert!(session.pose(BodyId::default()).is_err());
    }
    Ok(())
}

#[test]
fn a_refused_call_in_the_step_is_reported_with_its_frame_and_line() -> Outcome {
    let stale = Pusher { boxes: vec![BodyId::default(); 4], backwards: false, note: Some(0) };
    let mut session = Session::builder(stale, World::new(WorldDef::default())?).offline()?;
    let error = (0..3).find_map(|_| session.update(millis(17), |_| 0).err()).expect("the first frame fails");
    let line = 1 + include_str!("newcomers.rs").lines().position(|line| line.contains(".apply_impulse(")).unwrap();
    let refusal = session.world().body(BodyId::default()).unwrap_err();
    assert_eq!(error.to_string(), format!("the step of frame 0 failed at {}:{line}: {refusal}", file!()));
    Ok(())
}
