//! The tutorial's game, and that the page shows the code that is tested. `tests/window/run` runs its window.

#[path = "../src/tutorial/game.rs"]
mod game;

use std::time::Duration;

use maul_rollback::{PeerId, Session, UdpTransport};

#[test]
fn the_page_holds_the_whole_program_in_under_a_hundred_lines() {
    let page = include_str!("../../docs/tutorial.md").replace("\r\n", "\n");
    let blocks = Vec::from_iter(page.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next()));
    let files = [include_str!("../src/tutorial/game.rs"), include_str!("../src/tutorial/main.rs")];
    assert_eq!(blocks.concat().replace('\n', ""), files.concat().replace(['\r', '\n'], ""));
    assert!(files.concat().lines().count() < 100);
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
