//! Where the data of the joints' batches is kept.
//!
//! The joints of one body cannot run side by side, so past the colours each constraint runs alone. A whole batch for each
//! would take 2 kB a joint, and a hub with thousands would wait on memory. So eight *lone* constraints keep their data in
//! one batch, and each is copied out for its turn.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::joint_kernels::{Kernel, PointBatch, RowBatch};
use super::schedule::Schedule;
use crate::error::Error;
use crate::math::lanes::{LANES, Lanes};
use crate::store::{ScratchList, scratch};

/// Where a batch of the schedule has its data.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    /// Into [`Batches::points`] or [`Batches::rows`].
    index: u32,
    first_lane: u16,
    is_lone: u16,
}

impl Place {
    /// The index and the lane of the data for a lane of the schedule.
    #[inline(always)]
    pub(super) fn locate(self, lane: usize) -> (usize, usize) {
        (self.index as usize, usize::from(self.first_lane) + lane)
    }

    /// The batch to run a kernel on: the stored one, or for a lone constraint `spare` with its data in every lane.
    #[inline(always)]
    pub(super) fn take_out<'a, B: Pod>(self, stored: &'a mut [B], spare: &'a mut B) -> &'a mut B {
        let (index, lane) = self.locate(0);
        if self.is_lone == 0 {
            return &mut stored[index];
        }
        for (to, from) in fields_mut(spare).iter_mut().zip(fields(&stored[index])) {
            *to = Lanes([from.0[lane % LANES]; LANES]);
        }
        spare
    }

    /// Keeps what a kernel made of the batch from [`Self::take_out`].
    #[inline(always)]
    pub(super) fn put_back<B: Pod>(self, stored: &mut [B], spare: &B) {
        if self.is_lone != 0 {
            let (index, lane) = self.locate(0);
            for (to, from) in fields_mut(&mut stored[index]).iter_mut().zip(fields(spare)) {
                to.0[lane % LANES] = from.0[0];
            }
        }
    }
}

#[inline(always)]
fn fields<B: Pod>(batch: &B) -> &[Lanes] {
    cast_slice(std::slice::from_ref(batch))
}

#[inline(always)]
fn fields_mut<B: Pod>(batch: &mut B) -> &mut [Lanes] {
    cast_slice_mut(std::slice::from_mut(batch))
}

scratch! {
    struct Batches {
        /// By position in the schedule.
        pub(super) places: ScratchList<Place>,
        pub(super) points: ScratchList<PointBatch>,
        pub(super) rows: ScratchList<RowBatch>,
        /// The [`Channel`](crate::state::Channel) of each lane of `rows`.
        pub(super) channels: ScratchList<[u8; LANES]>,
        /// The place of the last lone row, and of the last lone point. Zeros before the first.
        last_lone: ScratchList<Place>,
        /// One each, for [`Place::take_out`].
        pub(super) spare_point: ScratchList<PointBatch>,
        pub(super) spare_row: ScratchList<RowBatch>,
    }
}

impl Batches {
    pub(super) fn new(joints: u32, constraints: u32) -> Result<Self, Error> {
        let batches = Schedule::usual_batches(constraints);
        Ok(Self {
            places: ScratchList::new(batches)?,
            points: ScratchList::new(Schedule::usual_batches(joints))?,
            rows: ScratchList::new(batches)?,
            channels: ScratchList::new(batches)?,
            last_lone: ScratchList::new(2)?,
            spare_point: ScratchList::new(1)?,
            spare_row: ScratchList::new(1)?,
        })
    }

    pub(super) fn clear(&mut self) {
        self.places.clear();
        self.points.clear();
        self.rows.clear();
        self.channels.clear();
        self.last_lone.reset(2, Place::zeroed());
    }

    /// Makes room for the next batch of the schedule.
    #[inline(always)]
    pub(super) fn add(&mut self, kernel: Kernel) -> Place {
        let place = Place { index: self.push_blank(kernel), ..Place::zeroed() };
        self.places.push(place);
        place
    }

    /// The same for one that holds a lone constraint.
    pub(super) fn add_lone(&mut self, kernel: Kernel) -> Place {
        let kind = usize::from(kernel == Kernel::Point);
        let last = self.last_lone[kind];
        let place = if last.is_lone != 0 && usize::from(last.first_lane) + 1 < LANES {
            Place { first_lane: last.first_lane + 1, ..last }
        } else {
            Place { index: self.push_blank(kernel), first_lane: 0, is_lone: 1 }
        };
        self.last_lone[kind] = place;
        self.places.push(place);
        place
    }

    #[inline(always)]
    fn push_blank(&mut self, kernel: Kernel) -> u32 {
        if kernel == Kernel::Point {
            self.points.push(PointBatch::zeroed());
            self.points.len() as u32 - 1
        } else {
            self.rows.push(RowBatch::zeroed());
            self.channels.push([0; LANES]);
            self.rows.len() as u32 - 1
        }
    }
}
