//! Each effect is delivered once, and then confirmed or cancelled.

use super::*;

const STRIKE: u8 = 1;
const BLOCK: u8 = 2;

/// A strike hits, unless the other player blocks. Every input changes the state.
#[derive(Clone, Serialize, Deserialize)]
struct Duel(u64);

impl Game for Duel {
    type Input = u8;
    type Effect = Player;

    fn step(&mut self, _: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        for player in [Player(0), Player(1)] {
            self.0 += u64::from(frame.input(player));
            if frame.input(player) == STRIKE && frame.input(Player(1 - player.0)) != BLOCK {
                frame.emit(7, player);
            }
        }
        Ok(())
    }
}

/// What peer 0 is told, with the effect's frame and the one that the session had reached.
fn told(script: Script<Duel>) -> (Vec<(&'static str, u32, u32)>, Stats) {
    let set_up = |_| Session::builder(Duel(0), empty_world()).frames(150).input_delay(0).prediction_window(12);
    let mut room = Room::new([0, 1].map(set_up), script, LinkFaults::default().latency(millis(100)), 1);
    let mut told = Vec::new();
    while !room[0].session.is_over() {
        room.tick();
        let now = room[0].session.frame().0;
        told.extend(room[0].events.drain(..).filter_map(|event| match event {
            Event::Effect(id, _) => Some(("shown", id.frame().0, now)),
            Event::EffectConfirmed(id, _) => Some(("confirmed", id.frame().0, now)),
            Event::EffectCancelled(id) => Some(("cancelled", id.frame().0, now)),
            _ => None,
        }));
    }
    (told, room[0].session.stats())
}

#[test]
fn a_hit_that_is_played_many_times_is_shown_and_confirmed_once() {
    let (told, stats) = told(|player, frame| match (player.0, frame) {
        (0, 100) => STRIKE,
        (1, 96..=100) => frame as u8,
        _ => 0,
    });
    assert!(matches!(told[..], [("shown", 100, 101), ("confirmed", 100, 105..)]), "{told:?}");
    assert!(stats.rollbacks >= 5 && stats.deepest_rollback >= 5, "{stats:?}");
}

#[test]
fn a_late_block_cancels_the_hit_once() {
    let (told, _) = told(|player, frame| if frame == 100 { [STRIKE, BLOCK][player.index()] } else { 0 });
    assert!(matches!(told[..], [("shown", 100, 101), ("cancelled", 100, 105..)]), "{told:?}");
}

#[test]
fn a_late_strike_is_shown_once_and_late() {
    let (told, _) = told(|player, frame| if (player.0, frame) == (1, 98) { STRIKE } else { 0 });
    assert!(matches!(told[..2], [("shown", 98, 103..), ("confirmed", 98, _)]), "{told:?}");
    // The strike is then guessed to be held, until the next input comes.
    assert!(told[2..].iter().all(|&(what, frame, _)| frame > 98 && what != "confirmed"), "{told:?}");
}

#[test]
fn a_hit_that_one_correction_removes_and_the_next_brings_back_is_shown_once() {
    let (told, _) = told(|player, frame| match (player.0, frame) {
        (0, 100) => STRIKE,
        (1, 97..=99) => BLOCK,
        _ => 0,
    });
    assert!(matches!(told[..], [("shown", 100, 101), ("confirmed", 100, _)]), "{told:?}");
}

#[test]
fn on_a_bad_link_every_effect_gets_one_verdict_even_if_the_match_is_left() {
    let script = |player: Player, frame: u32| (hash64(player.0.into(), &(frame / 3).to_le_bytes()) % 3) as u8;
    let set_up = |_| Session::builder(Duel(0), empty_world()).input_delay(0);
    let mut room = Room::new([0, 1].map(set_up), script, bad_link(0.3), 1);
    room.run_to(0, 1000);
    room[0].session.leave();
    room.run_until(|room| room[0].session.is_over());

    let (mut open, mut seen, mut hits) = (Vec::new(), Vec::new(), Vec::new());
    for event in &room[0].events {
        match *event {
            Event::Effect(id, _) => {
                assert!(!seen.contains(&id));
                open.push(id);
                seen.push(id);
            }
            Event::EffectConfirmed(id, _) | Event::EffectCancelled(id) => {
                _ = open.remove(open.iter().position(|&open| open == id).unwrap())
            }
            _ => {}
        }
        if let Event::EffectConfirmed(id, player) = *event {
            hits.push((id.frame().0, player));
        }
    }
    let all = (0..990).flat_map(|frame| [(frame, Player(0)), (frame, Player(1))]);
    let true_hits =
        all.filter(|&(frame, player)| script(player, frame) == STRIKE && script(Player(1 - player.0), frame) != BLOCK);
    assert!(open.is_empty() && seen.len() > hits.len() && hits.starts_with(&Vec::from_iter(true_hits)));
}

/// A bell rings in frame 100, or as many frames from it as player 1's input for frame 97 says.
#[derive(Clone, Serialize, Deserialize)]
struct Bell(i32);

impl Game for Bell {
    type Input = i8;
    type Effect = u32;

    fn step(&mut self, _: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        let now = frame.number().0;
        if now == 97 {
            self.0 += i32::from(frame.input(Player(1)));
        }
        if now as i32 == self.0 {
            frame.emit(7, now);
        }
        Ok(())
    }
}

#[test]
fn an_effect_that_moves_within_the_slack_is_shown_once() {
    let scripts: [(Script<Bell>, &[&str]); 3] = [
        (|_, frame| if frame == 97 { -2 } else { 0 }, &["shown 100", "confirmed 100 as 98"]),
        (|_, frame| if frame == 97 { 3 } else { 0 }, &["shown 100", "confirmed 100 as 103"]),
        (
            |_, frame| if frame == 97 { 4 } else { 0 },
            &["shown 100", "shown 104", "cancelled 100", "confirmed 104 as 104"],
        ),
    ];
    for (script, expected) in scripts {
        let set_up = |_| Session::builder(Bell(100), empty_world()).frames(150).input_delay(0).prediction_window(12);
        let mut room = Room::new([0, 1].map(set_up), script, LinkFaults::default().latency(millis(100)), 1);
        room[0].session.set_effect_slack(3);
        room.play_out();
        let told = room[0].events.iter().filter_map(|event| match event {
            Event::Effect(id, _) => Some(format!("shown {}", id.frame())),
            Event::EffectConfirmed(id, frame) => Some(format!("confirmed {} as {frame}", id.frame())),
            Event::EffectCancelled(id) => Some(format!("cancelled {}", id.frame())),
            _ => None,
        });
        assert_eq!(Vec::from_iter(told), expected);
    }
}
