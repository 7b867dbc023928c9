//! Sandboxes that start from a session's present.

use super::{Session, vacant_world};
use crate::game::all_present;
use crate::live::LiveGame;
use crate::sandbox::Terms;
use crate::stage::Stage;
use crate::{Error, GameContext, Sandbox};

impl<G: LiveGame> Session<G> {
    /// Runs `trial` on a copy of the match as it is predicted to be now, as a bot does to choose its input. Nothing that
    /// it does reaches the match, its effects or its recordings.
    ///
    /// The game is another instance, and the world is this session's own, which is rolled back afterwards. So the cost is
    /// that of the frames played and of what they change, however large the world is. A match that is waiting for its
    /// next world counts as over.
    ///
    /// # Errors
    /// Those of [`Sandbox::look_ahead`]. If `trial` replaces the world, or panics, the session cannot go on.
    pub fn look_ahead<T>(&mut self, trial: impl FnOnce(&mut Sandbox<G>) -> Result<T, Error>) -> Result<T, Error> {
        let typed = &self.stage.simulation.game;
        let terms = terms_of(&*self.stage, &typed.context);
        let mut sandbox = match self.spare_sandbox.take() {
            Some(spare) => spare,
            None => Box::new(Sandbox::new(typed.present.duplicate(), vacant_world()?, terms.clone())?),
        };
        sandbox.game.load(typed.state())?;
        sandbox.terms = terms;
        let stage: &mut Stage = &mut *self.stage;
        stage.simulation.save_present()?;
        stage.simulation.swap_world(&mut sandbox.world, &mut sandbox.history);
        let outcome = sandbox.look_ahead(trial);
        stage.simulation.swap_world(&mut sandbox.world, &mut sandbox.history);
        self.spare_sandbox = Some(sandbox);
        stage.simulation.restore_present()?;
        outcome
    }

    /// A copy of the match as it is predicted to be now, to keep or to give to another thread. Making it costs time in
    /// proportion to the world.
    ///
    /// # Errors
    /// Those of [`LiveGame::load`].
    pub fn sandbox(&self) -> Result<Sandbox<G>, Error> {
        let typed = &self.stage.simulation.game;
        Sandbox::new(typed.duplicate()?, self.world().clone(), terms_of(&*self.stage, &typed.context))
    }
}

fn terms_of(stage: &Stage, context: &GameContext) -> Terms {
    let (simulation, players) = (&stage.simulation, stage.info.players);
    let is_over = simulation.is_at_end() || simulation.awaits_world();
    Terms {
        frame: simulation.frame,
        limit: if is_over { simulation.frame } else { simulation.limit },
        dt: simulation.dt,
        players,
        present: all_present(players) & !simulation.absent,
        context: context.clone(),
    }
}
