//! The tutorial's game, and that the page shows the code that is tested. `tests/window/run` runs its window.

#[path = "../src/tutorial/game.rs"]
mod game;

use std::time::Duration;

use maul_rollback::journal::Tape;
use maul_rollback::physics::World;
use maul_rollback::{Event, PeerId, Session, UdpTransport};

#[test]
fn the_page_holds_the_whole_program_in_under_a_hundred_lines() {
    let page = include_str!("../../docs/tutorial.md").replace("\r\n", "\n");
    let blocks = Vec::from_iter(page.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next()));
    let files = [
        include_str!("../src/tutorial/game.rs"),
        include_str!("../src/tutorial/view.rs"),
        include_str!("../src/tutorial/main.rs"),
        include_str!("../src/tutorial/room.rs"),
    ];
    assert_eq!(blocks.concat().replace('\n', ""), files.concat().replace(['\r', '\n'], ""));
    // The last takes the place of the one before it.
    assert!(files[..3].concat().lines().count() < 100);
}

#[test]
fn a_player_dribbles_the_ball_into_the_goal_over_udp() {
    let mut sockets = [0; 2].map(|_| UdpTransport::bind("127.0.0.1:0").unwrap());
    let host = sockets[0].local_address().unwrap();
    sockets[1].set_peer(PeerId(0), host).unwrap();
    let mut sessions = Vec::from_iter((0..).zip(sockets).map(|(me, socket)| {
        let (football, world) = game::kick_off().unwrap();
        Session::builder(football, world).players(2).frames(900).online(PeerId(me), socket).unwrap()
    }));
    // One runs at the ball once it has settled, and the other hops toward the far goal.
    while sessions.iter().any(|session| !session.is_over()) {
        for (me, session) in sessions.iter_mut().enumerate() {
            let input = if me == 0 { [(session.frame().0 > 240).into(), 0] } else { [-1, 1] };
            session.update(Duration::from_secs(1) / 60, |_| input).unwrap();
        }
    }
    assert_eq!(sessions[0].world().hash(), sessions[1].world().hash());
    assert!(sessions.iter().all(|session| session.agreed_frames().0 == 900 && session.game().goals != [0, 0]));
}

#[test]
fn a_match_recorded_by_the_first_release_replays_to_its_last_frame() -> Result<(), Box<dyn std::error::Error>> {
    let tape = Tape::from_bytes(include_bytes!("../../tests/fixtures/format-1/tutorial.tape").to_vec())?;
    let (mut session, mut events, mut exact) =
        (Session::<game::Football>::replay(tape.clone())?, Vec::new(), Vec::new());
    while !session.is_over() {
        events.extend(session.update(Duration::from_secs(1) / 60, |_| [0, 0])?);
        if session.is_exact() && session.frame().0 > 0 {
            assert_eq!(session.world().hash(), World::from_snapshot(&tape.keyframe(session.frame())?.world)?.hash());
            exact.push(session.frame().0);
        }
    }
    assert!(
        matches!(events[..], [Event::Started, Event::Approximate { revision: 1, .. }, Event::Finished]),
        "{events:?}"
    );
    assert_eq!((session.frame().0, exact), (700, vec![240, 480]));
    Ok(())
}
