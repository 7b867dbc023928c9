//! The suites that cross crates, in one binary so that they link once.

mod allocation;
mod closed_forms;
mod contacts;
mod ecs;
mod fighting;
mod fluids;
mod formats;
mod history;
mod imports;
mod joints;
mod locality;
mod manual;
mod netcode;
mod outlines;
mod properties;
mod queries;
mod rebuilding;
mod restoring;
mod sleep;
mod snapshots;
mod support;
mod surface;
mod sweeps;
mod tapes;
mod terrain;
mod threads;
