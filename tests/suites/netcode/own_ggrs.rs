//! The ring alone, serving ggrs sessions that a game runs itself.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use maul_rollback::ggrs::{self, DesyncDetection, GgrsEvent, InputStatus, PlayerType, SessionState};

use super::*;

struct Setup;

impl ggrs::Config for Setup {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

/// Holds each message back for a few polls.
struct Socket {
    me: usize,
    queues: Arc<Mutex<[VecDeque<Vec<ggrs::Message>>; 2]>>,
}

impl ggrs::NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, &to: &usize) {
        self.queues.lock().unwrap()[to].back_mut().unwrap().push(message.clone());
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        let queue = &mut self.queues.lock().unwrap()[self.me];
        queue.push_back(Vec::new());
        queue.pop_front().unwrap().into_iter().map(|message| (1 - self.me, message)).collect()
    }
}

/// The state is the world's hash after each frame.
fn step(world: &mut World, hashes: &mut Vec<Hash>, inputs: &[(u8, InputStatus)]) -> Result<(), Error> {
    let body = world.bodies().last().unwrap().id();
    world.body_mut(body)?.apply_impulse([0.01 * (f32::from(inputs[0].0) - f32::from(inputs[1].0)), 0.1])?;
    world.step(DT, SUBSTEPS)?;
    hashes.push(world.hash());
    Ok(())
}

fn input(player: usize, frame: i32) -> u8 {
    (frame / (2 + player as i32) % 7) as u8
}

#[test]
fn the_ring_serves_a_p2p_session_with_and_without_sparse_saving() -> Outcome {
    let (mut world, mut expected) = (shove(Fault::None).1, Vec::new());
    for frame in 0..200 {
        step(&mut world, &mut expected, &[0, 1].map(|player| (input(player, frame), InputStatus::Confirmed)))?;
    }
    for sparse in [false, true] {
        let queues = Arc::new(Mutex::new([0, 1].map(|_| VecDeque::from(vec![Vec::new(); 5]))));
        let mut peers = Vec::new();
        for me in 0..2 {
            let session = ggrs::SessionBuilder::<Setup>::new()
                .with_max_prediction_window(8)
                .with_sparse_saving_mode(sparse)
                .with_desync_detection_mode(DesyncDetection::On { interval: 1 })
                .with_disconnect_timeout(Duration::from_secs(3600))
                .add_player(PlayerType::Local, me)?
                .add_player(PlayerType::Remote(1 - me), 1 - me)?
                .start_p2p_session(Socket { me, queues: queues.clone() })?;
            peers.push((session, Ring::new(9)?, shove(Fault::None).1, Vec::new()));
        }
        let mut frames_played = 0;
        for _ in 0..500 {
            for (me, (session, ring, world, hashes)) in peers.iter_mut().enumerate() {
                if session.current_state() != SessionState::Running {
                    session.poll_remote_clients();
                    continue;
                }
                session.add_local_input(me, input(me, session.current_frame()))?;
                ring.serve(session.advance_frame()?, world, hashes, |world, hashes, inputs| {
                    frames_played += 1;
                    step(world, hashes, inputs)
                })?;
                assert!(!session.events().any(|event| matches!(event, GgrsEvent::DesyncDetected { .. })));
            }
        }
        assert!(frames_played > 1500 && peers.iter().all(|peer| peer.3.starts_with(&expected)), "sparse: {sparse}");
    }
    Ok(())
}

#[test]
fn the_checksums_let_a_sync_test_session_catch_stray_state() -> Outcome {
    let mut session = ggrs::SessionBuilder::<Setup>::new().with_check_distance(7).start_synctest_session()?;
    let (mut ring, mut world, mut hashes, mut stray) = (Ring::new(9)?, shove(Fault::None).1, Vec::new(), 0);
    let failed_at = (0..100).find(|&frame| {
        (0..2).for_each(|player| session.add_local_input(player, input(player, frame)).unwrap());
        let Ok(requests) = session.advance_frame() else { return true };
        let served = ring.serve(requests, &mut world, &mut hashes, |world, hashes, inputs| {
            stray += u64::from(hashes.len() == 50);
            let body = world.bodies().next().unwrap().id();
            world.body_mut(body)?.set_user_data(if hashes.len() >= 50 { stray } else { 0 })?;
            step(world, hashes, inputs)
        });
        served.is_err()
    });
    assert!(matches!(failed_at, Some(51..=58)), "{failed_at:?}");
    Ok(())
}
