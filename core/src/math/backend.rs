//! The choice of instruction set for the 8-lane kernels.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

use crate::error::Error;

/// An instruction set for the kernels. All give the same bits, so peers need not agree on one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Plain Rust, for any processor.
    Scalar,
    /// Any x86-64 processor.
    Sse2,
    /// x86-64 from about 2013 on.
    Avx2,
    /// Any 64-bit ARM processor.
    Neon,
    /// WebAssembly built with the `simd128` target feature.
    Simd128,
}

impl Backend {
    const SLOWEST_FIRST: [Self; 5] = [Self::Scalar, Self::Sse2, Self::Avx2, Self::Neon, Self::Simd128];

    /// The backends that this machine can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::SLOWEST_FIRST.into_iter().filter(|backend| backend.is_supported())
    }

    /// The fastest backend that this machine can run. New worlds use it.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }

    /// Whether this machine can run the backend.
    #[doc(alias = "m2IsCpuBackendSupported")]
    pub fn is_supported(self) -> bool {
        Kernels::new(self).is_ok()
    }

    /// The name in lower case, as [`str::parse`] reads it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Sse2 => "sse2",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Simd128 => "simd128",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::SLOWEST_FIRST;
        known.into_iter().find(|backend| backend.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = known.map(Self::name).join(", ");
            Error::invalid("backend", format!("is {name:?}, but must be one of {names}"))
        })
    }
}

/// A backend with the proof that it can run here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernels {
    pub backend: Backend,
    pub level: Level,
}

impl Kernels {
    pub(crate) fn new(backend: Backend) -> Result<Self, Error> {
        let level = match backend {
            Backend::Scalar => Some(Level::fallback()),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Backend::Sse2 => Level::new().as_sse2().map(fearless_simd::Simd::level),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Backend::Avx2 => Level::new().as_avx2().map(fearless_simd::Simd::level),
            #[cfg(target_arch = "aarch64")]
            Backend::Neon => Level::new().as_neon().map(fearless_simd::Simd::level),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Backend::Simd128 => Level::new().as_wasm_simd128().map(fearless_simd::Simd::level),
            _ => None,
        };
        level.map(|level| Self { backend, level }).ok_or(Error::Unsupported { backend: backend.name() })
    }

    pub(crate) fn best() -> Self {
        Self::new(Backend::best()).unwrap_or(Self { backend: Backend::Scalar, level: Level::fallback() })
    }
}

/// Evaluates `$work` with `$simd` bound to the token of the chosen backend.
///
/// Every function that takes the token must be `#[inline(always)]`: one that is compiled on its
/// own loses the instruction set, and runs ten times slower without a warning. fearless_simd's own
/// `dispatch!` would also compile SSE4.2 and AVX-512 copies, which Maul never runs.
macro_rules! with_lanes {
    ($kernels:expr, $simd:ident => $work:expr) => {{
        match $kernels.level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => with_lanes!(@enter $simd, $work),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Sse2($simd) => with_lanes!(@enter $simd, $work),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon($simd) => with_lanes!(@enter $simd, $work),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            fearless_simd::Level::WasmSimd128($simd) => with_lanes!(@enter $simd, $work),
            _ => {
                let $simd = fearless_simd::Fallback::new();
                with_lanes!(@enter $simd, $work)
            }
        }
    }};
    (@enter $simd:ident, $work:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
    };
}
pub(crate) use with_lanes;
