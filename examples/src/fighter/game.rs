//! The rules: the first to win two rounds, by a knock-out or on the clock.

use maul_rollback::journal::Metadata;
use maul_rollback::physics::{self, BodyDef, ShapeDef, World, WorldDef};
use maul_rollback::{Error, Frame, Game, GameContext, Player, Session, SessionBuilder};
use serde::{Deserialize, Serialize};

use crate::fighter::Fighter;
use crate::moves::MoveList;
use crate::pad::Pad;

pub(crate) const PLAYERS: [Player; 2] = [Player(0), Player(1)];
pub(crate) const TICK_RATE: u32 = 60;
pub(crate) const ROUND_FRAMES: u32 = 60 * TICK_RATE;
pub(crate) const PAUSE_FRAMES: u32 = 90;
pub(crate) const HIT_STOP_FRAMES: u32 = 8;
pub(crate) const ROUNDS_TO_WIN: u8 = 2;
/// From the middle to each wall, and to where each fighter starts (m).
pub(crate) const HALF_STAGE: f32 = 4.5;
const HALF_GAP: f64 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Phase {
    Fighting {
        frames_left: u32,
    },
    RoundOver {
        frames_left: u32,
    },
    /// With no clock and no knock-out.
    Training,
}

/// What is shown once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cue {
    Hit(Player),
    Blocked(Player),
    /// In a draw, both players get the round.
    RoundWon(Player),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Duel {
    pub fighters: [Fighter; 2],
    pub phase: Phase,
    /// The frames for which everything stands still, after a hit.
    pub hit_stop: u32,
}

/// The start and the terms, for a match, a replay, a test or a referee.
pub(crate) fn setup(moves: MoveList, phase: Phase) -> Result<SessionBuilder<Duel>, Error> {
    let mut world = World::new(WorldDef::default().gravity([0.0, -26.0]).body_capacity(8).shape_capacity(16))?;
    for ([x, y], [half_width, half_height]) in [
        ([0.0, -0.5], [HALF_STAGE, 0.5]),
        ([-HALF_STAGE - 0.5, 4.0], [0.5, 5.0]),
        ([HALF_STAGE + 0.5, 4.0], [0.5, 5.0]),
    ] {
        let body = world.create_body(BodyDef::fixed().position([x, y].map(f64::from)))?;
        world.create_shape(body, ShapeDef::rectangle(half_width, half_height))?;
    }
    let mut duel = Duel { fighters: [Fighter::new(&mut world)?, Fighter::new(&mut world)?], phase, hit_stop: 0 };
    duel.place_fighters(&mut world, [-HALF_GAP, HALF_GAP])?;
    let build = concat!("fighter ", env!("CARGO_PKG_VERSION"));
    Ok(Session::builder(duel, world).build_name(build).tick_rate(TICK_RATE).context(GameContext::new(moves)?))
}

impl Game for Duel {
    type Input = Pad;
    type Effect = Cue;

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        if self.hit_stop > 0 {
            self.hit_stop -= 1;
            return Ok(());
        }
        let moves = frame.context::<MoveList>()?;
        let gap = self.gap(world)?;
        for (player, to_rival) in PLAYERS.into_iter().zip([gap, -gap]) {
            let pad = if matches!(self.phase, Phase::RoundOver { .. }) { Pad::NEUTRAL } else { frame.input(player) };
            self.fighters[player.index()].act(world, &moves, pad, to_rival, frame.dt())?;
        }
        world.step(frame.dt(), 1)?;
        if !matches!(self.phase, Phase::RoundOver { .. }) {
            self.land_hits(world, &moves, frame)?;
        }
        Ok(self.keep_time(world, frame)?)
    }

    fn end_metadata(&self) -> Metadata {
        let [first, second] = self.fighters.each_ref().map(|fighter| fighter.rounds_won);
        let metadata = Metadata::new().with("rounds", format!("{first} to {second}"));
        match [first, second].map(|rounds| rounds >= ROUNDS_TO_WIN) {
            [true, false] => metadata.with("winner", PLAYERS[0]),
            [false, true] => metadata.with("winner", PLAYERS[1]),
            _ => metadata,
        }
    }
}

impl Phase {
    pub(crate) const NEW_ROUND: Self = Self::Fighting { frames_left: ROUND_FRAMES };
}

impl Duel {
    /// How far player 1 is to the right of player 0 (m).
    pub(crate) fn gap(&self, world: &World) -> Result<f64, physics::Error> {
        Ok(self.fighters[1].feet(world)?.x - self.fighters[0].feet(world)?.x)
    }

    pub(crate) fn place_fighters(&mut self, world: &mut World, places: [f64; 2]) -> Result<(), physics::Error> {
        self.fighters.iter_mut().zip(places).try_for_each(|(fighter, x)| fighter.place(world, x))
    }

    /// Both hits are found before either is dealt, so two in one frame trade.
    fn land_hits(&mut self, world: &World, moves: &MoveList, frame: &mut Frame<Self>) -> Result<(), physics::Error> {
        let [first, second] = &mut self.fighters;
        let received = [second.take_landed_move(world, first.hurtbox)?, first.take_landed_move(world, second.hurtbox)?];
        let sides = [second.facing, first.facing];
        for victim in PLAYERS {
            if let Some(name) = received[victim.index()] {
                let has_blocked = self.fighters[victim.index()].receive(moves.attack(name), sides[victim.index()])?;
                frame.emit(victim.into(), if has_blocked { Cue::Blocked(victim) } else { Cue::Hit(victim) });
                self.hit_stop = HIT_STOP_FRAMES;
            }
        }
        Ok(())
    }

    fn keep_time(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), physics::Error> {
        let health = self.fighters.each_ref().map(|fighter| fighter.health);
        match &mut self.phase {
            Phase::Training => {}
            Phase::Fighting { frames_left } if *frames_left == 1 || health.contains(&0) => {
                for player in PLAYERS.into_iter().filter(|player| health[player.index()] >= health[1 - player.index()])
                {
                    self.fighters[player.index()].rounds_won += 1;
                    frame.emit(player.into(), Cue::RoundWon(player));
                }
                self.phase = Phase::RoundOver { frames_left: PAUSE_FRAMES };
            }
            Phase::RoundOver { frames_left: 1 } => {
                if self.fighters.iter().any(|fighter| fighter.rounds_won >= ROUNDS_TO_WIN) {
                    frame.finish();
                } else {
                    self.phase = Phase::NEW_ROUND;
                    self.place_fighters(world, [-HALF_GAP, HALF_GAP])?;
                }
            }
            Phase::Fighting { frames_left } | Phase::RoundOver { frames_left } => *frames_left -= 1,
        }
        Ok(())
    }
}
