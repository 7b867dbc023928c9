//! Figures about a world.

use std::time::Duration;

use super::World;
use crate::math::with_default_float_mode;
use crate::types::{Counters, Profile, ReuseStats, StepReport};

impl World {
    /// Counts of what it holds and of what has gone wrong. It reads every contact.
    #[doc(alias = "m2World_GetCounters")]
    pub fn counters(&self) -> Counters {
        let state = self.state();
        let awake = state.bodies.awake.members().iter().filter(|&body| state.bodies.rows[body].is_dynamic());
        Counters {
            bodies: state.bodies.pool.len(),
            awake_bodies: awake.count() as u32,
            shapes: state.shapes.pool.len(),
            joints: state.joints.pool.len(),
            pairs: state.contacts.iter().count() as u32,
            touching_pairs: state.contacts.iter().filter(|&contact| state.contacts.rows[contact].is_touching()).count()
                as u32,
            steps: self.step_count(),
            last_step: self.simulation.last_step,
            particle_creates_refused: self.particle_creates_refused,
            misuse: self.misuse,
        }
    }

    /// The report of the last step that this value took. It is not state, so a restore does not rewind it.
    pub fn last_step(&self) -> StepReport {
        self.simulation.last_step
    }

    /// How much this value's steps have [reused](Self::set_reuse_enabled). It is not state, so a restore does not rewind it.
    pub fn reuse_stats(&self) -> ReuseStats {
        self.simulation.reuse.stats
    }

    /// Has each step timed by `clock`, which gives the time since any fixed moment, or with `None`
    /// no longer. The caller supplies it because wasm32 has none. It never affects a result.
    ///
    /// ```
    /// # let mut world = maul_core::World::new(Default::default())?;
    /// static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    /// world.set_profile_clock(Some(|| START.elapsed()));
    /// world.step(1.0 / 60.0, 4)?;
    /// assert!(world.profile().solve <= world.profile().step);
    /// # Ok::<(), maul_core::Error>(())
    /// ```
    pub fn set_profile_clock(&mut self, clock: Option<fn() -> Duration>) {
        self.simulation.profiler = crate::step::Profiler::new(clock);
    }

    /// Where the last step's time went. All zero without a [clock](Self::set_profile_clock).
    #[doc(alias = "m2World_GetProfile")]
    pub fn profile(&self) -> Profile {
        self.simulation.profiler.profile
    }

    /// The kinetic energy of the awake dynamic bodies (J), with the same bits on every target.
    #[doc(alias = "m2World_GetKineticEnergy")]
    pub fn kinetic_energy(&self) -> f64 {
        let bodies = &self.state().bodies;
        let energy_of = |body| {
            let (row, motion) = (&bodies.rows[body], &bodies.motion[body]);
            let spin = f64::from(motion.angular_velocity);
            0.5 * (f64::from(row.mass) * motion.linear_velocity.as_dvec2().length_squared()
                + f64::from(row.inertia) * spin * spin)
        };
        with_default_float_mode(|| bodies.awake.members().iter().map(energy_of).fold(0.0, |sum, energy| sum + energy))
    }
}
