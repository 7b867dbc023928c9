//! The suites that cross crates, in one binary so that they link once.

mod allocation;
mod closed_forms;
mod contacts;
mod history;
mod locality;
mod properties;
mod restoring;
mod sessions;
mod sleep;
mod snapshots;
mod support;
mod tapes;
