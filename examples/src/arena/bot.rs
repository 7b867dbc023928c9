//! A player who is not there. Like a person, it sees only its own peer's guess of the match and
//! acts only through a pad, so nothing here has to be deterministic or to roll back.

use maul_rollback::Player;
use maul_rollback::physics::{Position, Random, World};

use crate::fighter::REACH;
use crate::game::{Arena, STAGE_HALF_WIDTH};
use crate::pad::{Button, Pad};

pub(crate) struct Bot {
    player: Player,
    random: Random,
    pad: Pad,
    /// Frames until it reacts again.
    patience: u32,
}

impl Bot {
    pub(crate) fn new(player: Player, seed: u64) -> Self {
        Self { player, random: Random::new(seed), pad: Pad::default(), patience: 0 }
    }

    pub(crate) fn play(&mut self, arena: &Arena, world: &World) -> Pad {
        if self.patience == 0 {
            let places = arena.fighters.iter().filter_map(|fighter| world.body(fighter.body).ok());
            let mut places: Vec<_> = places.map(|body| body.position()).collect();
            let here = places.remove(self.player.index());
            let rival = places.into_iter().min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
            self.pad = self.decide(here, rival.unwrap_or(here));
            self.patience = 3 + self.random.below(8);
        }
        self.patience -= 1;
        self.pad
    }

    /// Chases the rival, but not over the edge, and now and then feints.
    fn decide(&mut self, here: Position, rival: Position) -> Pad {
        let safe = f64::from(STAGE_HALF_WIDTH) - 2.0;
        let toward = if rival.x.clamp(-safe, safe) > here.x { 1 } else { -1 };
        let mut pad = Pad::default();
        pad.run = if here.x.abs() < safe && self.random.chance(0.15) { -toward } else { toward };
        let jump = self.random.chance(if rival.y > here.y + 1.0 { 0.4 } else { 0.06 });
        let punch = self.random.chance(if here.distance(rival) < 3.0 * REACH { 0.7 } else { 0.1 });
        pad.with(Button::Jump, jump).with(Button::Punch, punch)
    }
}
