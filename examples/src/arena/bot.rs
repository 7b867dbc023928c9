//! A player who is not there. Like a person, it sees only its own peer's guess of the match and
//! acts only through a pad, so nothing here has to be deterministic or to roll back.

use maul_rollback::Player;
use maul_rollback::physics::{Error, Position, Random, World};

use crate::fighter::REACH;
use crate::game::Arena;
use crate::pad::{Button, Pad};
use crate::stage::{LEDGES, POOL};

/// It goes no further from the middle (m).
const SAFE: f64 = 7.5;

/// Where it is heading. It takes these in turn.
#[derive(Clone, Copy)]
enum Errand {
    Fight,
    RideTheLift,
    Swim,
    TakeALedge,
}

const ERRANDS: [(Errand, u32); 6] = [
    (Errand::Fight, 500),
    (Errand::RideTheLift, 150),
    (Errand::Fight, 500),
    (Errand::Swim, 120),
    (Errand::Fight, 500),
    (Errand::TakeALedge, 100),
];

pub(crate) struct Bot {
    player: Player,
    random: Random,
    pad: Pad,
    errand: usize,
    /// The frames until its next errand, and until it reacts again.
    errand_frames: u32,
    reaction_frames: u32,
}

impl Bot {
    pub(crate) fn new(player: Player, seed: u64) -> Self {
        let (random, errand) = (Random::new(seed), 2 * player.index() % ERRANDS.len());
        Self { player, random, pad: Pad::default(), errand, errand_frames: 0, reaction_frames: 0 }
    }

    pub(crate) fn play(&mut self, arena: &Arena, world: &World) -> Result<Pad, Error> {
        if self.errand_frames == 0 {
            self.errand = (self.errand + 1) % ERRANDS.len();
            self.errand_frames = ERRANDS[self.errand].1;
        }
        if self.reaction_frames == 0 {
            (self.pad, self.reaction_frames) = (self.decide(arena, world)?, 3 + self.random.below(6));
        }
        (self.errand_frames, self.reaction_frames) = (self.errand_frames - 1, self.reaction_frames - 1);
        Ok(self.pad)
    }

    fn decide(&mut self, arena: &Arena, world: &World) -> Result<Pad, Error> {
        let me = &arena.fighters[self.player.index()];
        let rivals = arena.fighters.iter().filter(|rival| rival.sword != me.sword && rival.stocks > 0);
        let (here, rivals) = (me.chest(world)?, rivals.map(|rival| rival.chest(world)).collect::<Result<Vec<_>, _>>()?);
        let rival = rivals.into_iter().min_by(|a, b| a.distance(here).total_cmp(&b.distance(here))).unwrap_or(here);
        let goal = match ERRANDS[self.errand].0 {
            Errand::Fight => rival,
            Errand::RideTheLift => world.body(arena.stage.lift)?.position() + Position::Y,
            Errand::Swim => Position::new(0.0, POOL[0].y),
            Errand::TakeALedge => LEDGES[usize::from(here.x > 0.0)] + Position::Y,
        };
        let (way, to_rival) = (Position::new(goal.x.clamp(-SAFE, SAFE), goal.y) - here, (rival - here).as_vec2());
        let is_facing = to_rival.x * me.facing > 0.0;
        let runs = way.x.abs() > 0.9 || !is_facing;
        let is_rising = me.character.velocity().y > 2.0;
        let must_climb =
            (way.y > 1.2 && way.x.abs() < 4.0) || here.y < -0.5 && way.y > 0.0 || me.character.wall().is_some();
        let wishes = [
            (Button::Left, runs && way.x < 0.0, 0.95),
            (Button::Right, runs && way.x > 0.0, 0.95),
            (Button::Down, way.y < -1.2 && way.x.abs() < 3.0, 0.7),
            (Button::Jump, !is_rising && !self.pad.holds(Button::Jump), if must_climb { 0.9 } else { 0.03 }),
            (Button::Sword, is_facing && to_rival.length() < REACH + 1.0 && !self.pad.holds(Button::Sword), 0.7),
            (Button::Bomb, is_facing && to_rival.length() > 3.5, 0.15),
        ];
        Ok(wishes
            .into_iter()
            .fold(Pad::default(), |pad, (button, wants, chance)| pad.with(button, wants && self.random.chance(chance))))
    }
}
