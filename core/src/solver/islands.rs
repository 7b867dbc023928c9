//! Finds the islands that may sleep. An island is a set of dynamic bodies joined by contacts and joints.
//!
//! Islands are not stored. They are found afresh, and only on steps when some body has rested long
//! enough, so they are never out of date and no island waits on another to be split.

use super::SolverBodies;
use super::bodies::BodyIndex;
use super::schedule::BatchIndices;
use crate::error::Error;
use crate::math::lanes::LANES;
use crate::math::tuning::SLEEP_DELAY;
use crate::state::{Capacities, State};
use crate::store::{ScratchList, scratch};
use crate::waking::put_to_sleep;

scratch! {
    /// Union-find over the solver's rows.
    struct IslandFinder {
        parents: ScratchList<u32>,
    }
}

impl IslandFinder {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self { parents: ScratchList::new(SolverBodies::row_capacity(sizes))? })
    }

    /// Puts to sleep every island all of whose bodies have rested long enough.
    pub(super) fn sleep_rested(
        &mut self,
        state: &mut State,
        bodies: &SolverBodies,
        contacts: &[BatchIndices],
        joints: &[[BodyIndex; 2]],
    ) {
        // Every restless body starts in set 0, and the lower root wins each union. So an island may
        // sleep exactly if its root is not 0.
        self.parents.reset(bodies.row_count(), 0);
        for (row, body) in bodies.iter() {
            if state.bodies.motion[body].rest_time >= SLEEP_DELAY {
                self.parents[row] = row as u32;
            }
        }
        for indices in contacts {
            for lane in 0..LANES {
                let link = [indices.read[0][lane], indices.read[1][lane]];
                if self.is_news(link) && link == [indices.write[0][lane], indices.write[1][lane]] {
                    self.join(link);
                }
            }
        }
        joints.iter().filter(|link| !link.contains(&BodyIndex::NOWHERE)).for_each(|&link| self.join(link));
        for (row, body) in bodies.iter() {
            if self.root(row) != 0 {
                put_to_sleep(&mut state.bodies, body);
            }
        }
    }

    /// Two restless bodies, the usual case, are in one set already.
    #[inline(always)]
    fn is_news(&self, [a, b]: [BodyIndex; 2]) -> bool {
        self.parents[a.get()] | self.parents[b.get()] != 0
    }

    #[inline]
    fn join(&mut self, [a, b]: [BodyIndex; 2]) {
        let (a, b) = (self.root(a.get()), self.root(b.get()));
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    #[inline]
    fn root(&mut self, mut row: usize) -> usize {
        while self.parents[row] as usize != row {
            self.parents[row] = self.parents[self.parents[row] as usize];
            row = self.parents[row] as usize;
        }
        row
    }
}
