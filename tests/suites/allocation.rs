//! A warm world steps, saves, restores and hashes without allocating.
#![expect(unsafe_code, reason = "counting allocations takes a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use maul_core::testing::OpGenerator;
use maul_core::{History, Replayer, World};
use maul_tests::{Scene, Stage};

use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<i64> = const { Cell::new(0) };
    static PEAK_BYTES: Cell<i64> = const { Cell::new(0) };
}

fn count(layout: Layout) {
    ALLOCATIONS.set(ALLOCATIONS.get() + 1);
    LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as i64);
    PEAK_BYTES.set(PEAK_BYTES.get().max(LIVE_BYTES.get()));
}

/// The most that this thread's heap has grown at any moment of `work` (bytes).
pub(crate) fn peak_growth_in(work: impl FnOnce()) -> i64 {
    let before = LIVE_BYTES.get();
    PEAK_BYTES.set(before);
    work();
    PEAK_BYTES.get() - before
}

/// What this thread has allocated and not freed.
pub(crate) fn live_bytes() -> i64 {
    LIVE_BYTES.get()
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged. The default `realloc` calls `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout);
        // SAFETY: as the caller promises.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as i64);
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How often this thread allocates during `work`.
pub(crate) fn allocations_in(work: impl FnOnce() -> Outcome) -> Outcome<u64> {
    let before = ALLOCATIONS.get();
    work()?;
    Ok(ALLOCATIONS.get() - before)
}

#[test]
fn the_counter_sees_an_allocation() -> Outcome {
    let world = empty_world();
    assert!(allocations_in(|| Ok(_ = world.snapshot()))? > 0);
    Ok(())
}

#[test]
fn steps_and_hashes_allocate_nothing_from_the_first_frame_on() -> Outcome {
    let scene = Scene::named("brawl").ok_or("no scene")?;
    let mut stage = Stage::new(&scene)?;
    let frames = || (0..400).try_for_each(|frame| Ok(stage.advance(&scene, frame).map(|()| _ = stage.world.hash())?));
    assert_eq!(allocations_in(frames)?, 0);
    Ok(())
}

#[test]
fn rollback_frames_allocate_nothing_once_the_ring_has_grown() -> Outcome {
    let scene = Scene::named("brawl").ok_or("no scene")?;
    let (mut stage, mut history) = (Stage::new(&scene)?, History::new(10)?);
    history.save(&mut stage.world, 0)?;
    let mut roll_back = |frames: std::ops::Range<u32>| {
        for from in frames {
            history.restore(&mut stage.world, from)?;
            for frame in from..from + 4 {
                stage.advance(&scene, frame)?;
                history.save(&mut stage.world, frame + 1)?;
                stage.world.hash();
            }
        }
        Ok(())
    };
    roll_back(0..360)?;
    assert_eq!(allocations_in(|| roll_back(360..480))?, 0);
    Ok(())
}

#[test]
fn no_feature_makes_a_step_allocate() -> Outcome {
    let (mut world, mut generator) = (World::new(OpGenerator::world_def())?, OpGenerator::new(1, 0.01));
    for _ in 0..3000 {
        let op = generator.any(&world);
        _ = Replayer::default().apply(&mut world, &op);
        assert_eq!(allocations_in(|| Ok(world.step(DT, SUBSTEPS).map(drop)?))?, 0, "after {op}");
    }
    Ok(())
}
