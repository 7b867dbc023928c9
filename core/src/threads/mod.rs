//! Sharing a step's long loops among threads.

mod executor;
#[cfg(feature = "parallel")]
mod thread_pool;
mod thresholds;

pub use executor::Executor;
pub(crate) use executor::{MAX_WORKERS, Workers};
#[cfg(feature = "parallel")]
pub use thread_pool::ThreadPool;
pub(crate) use thresholds::Thresholds;
