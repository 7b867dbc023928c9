//! A computer opponent that knows none of the rules. It tries each of a few plans on a copy of the match.

use maul_rollback::physics::{FrameNumber, Random};
use maul_rollback::{Error, Player, Sandbox, Session};

use crate::game::Duel;
use crate::pad::Pad;

/// How far it looks ahead, and how long it keeps to a plan. That is also how long it can take to react.
const HORIZON_FRAMES: u32 = 36;
const PLAN_FRAMES: u32 = 10;
/// In points of health: what a metre between the fighters costs, and how far a whim can outweigh the facts.
const COST_OF_DISTANCE: f32 = 3.0;
const WHIM: f32 = 5.0;

pub(crate) struct Cpu {
    player: Player,
    random: Random,
    plan: Pad,
    plan_ends: FrameNumber,
}

impl Cpu {
    pub(crate) fn new(player: Player, seed: u64) -> Self {
        Self { player, random: Random::new(seed), plan: Pad::NEUTRAL, plan_ends: FrameNumber(0) }
    }

    /// Its input for the next frame.
    pub(crate) fn play(&mut self, session: &mut Session<Duel>) -> Result<Pad, Error> {
        if session.frame() >= self.plan_ends {
            self.plan = self.best_plan(session)?;
            self.plan_ends = session.frame() + PLAN_FRAMES;
        }
        Ok(self.plan)
    }

    fn best_plan(&mut self, session: &mut Session<Duel>) -> Result<Pad, Error> {
        let facing = session.game().fighters[self.player.index()].facing;
        let [forward, back] = [facing, -facing].map(Pad::toward);
        let mut best = (Pad::NEUTRAL, f32::MIN);
        for plan in [forward, back, back | Pad::DOWN, forward | Pad::UP, Pad::PUNCH, Pad::KICK, Pad::DOWN | Pad::KICK] {
            let score = session.look_ahead(|copy| self.try_out(plan, copy))? + self.random.between(0.0, WHIM);
            if score > best.1 {
                best = (plan, score);
            }
        }
        Ok(best.0)
    }

    /// How well off it would be, if it held these buttons and its rival went on holding theirs.
    fn try_out(&self, plan: Pad, copy: &mut Sandbox<Duel>) -> Result<f32, Error> {
        let (me, mut pads) = (self.player.index(), copy.game().fighters.each_ref().map(|fighter| fighter.pad));
        pads[me] = plan;
        for _ in 0..HORIZON_FRAMES {
            if !copy.is_over() {
                copy.step(&pads)?;
            }
        }
        let health = copy.game().fighters.each_ref().map(|fighter| fighter.health as f32);
        Ok(health[me] - health[1 - me] - COST_OF_DISTANCE * copy.game().gap(copy.world())?.abs() as f32)
    }
}
