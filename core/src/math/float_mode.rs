//! Shields arithmetic from the host thread's rounding mode, flush-to-zero bits and traps.
//!
//! Audio libraries, graphics drivers and some engines change these, and results would then differ
//! from one player's machine to the next.
#![allow(unsafe_code, reason = "the control register is reachable only through assembly")]

use std::hint::black_box;

/// Runs `work` with IEEE defaults (round to nearest, subnormals kept, no traps), and then gives
/// the thread its own floating-point mode back, after a panic too.
///
/// Every Maul call that computes does this itself, and so does a session around the game's step.
/// It is needed only for other game code that must give the same bits everywhere.
///
/// It acts on x86, x86-64 and aarch64. WebAssembly has no modes. On any other target, such as armv7, arm64ec
/// or RISC-V, it only calls `work`, and the thread must already be in the default mode.
#[inline]
pub fn with_default_float_mode<T>(work: impl FnOnce() -> T) -> T {
    let mut work = Some(work);
    let mut result = None;
    run_guarded(&mut || result = work.take().map(|work| work()));
    result.expect("the guard calls its closure once")
}

/// The call is opaque, or the compiler would move arithmetic across the switch.
#[inline(never)]
fn run_guarded(work: &mut dyn FnMut()) {
    let host = register::read();
    let _restore = (host & register::CONTROL != register::DEFAULT).then(|| {
        register::write(register::DEFAULT);
        Restore(host)
    });
    black_box(work)();
}

struct Restore(register::Bits);

impl Drop for Restore {
    fn drop(&mut self) {
        register::write(self.0);
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod register {
    use std::arch::asm;

    pub(super) type Bits = u32;
    /// MXCSR without its six sticky status flags.
    pub(super) const CONTROL: Bits = 0xffc0;
    pub(super) const DEFAULT: Bits = 0x1f80;
    /// Flush to zero, denormals are zero, round toward zero.
    #[cfg(any(test, feature = "testing"))]
    pub(super) const HOSTILE: Bits = DEFAULT | 0x8040 | 0x6000;

    pub(super) fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: stores four bytes to a live local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub(super) fn write(bits: Bits) {
        // SAFETY: loads four bytes from a live local, and no caller sets a reserved bit.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub(super) type Bits = u64;
    pub(super) const CONTROL: Bits = !0;
    pub(super) const DEFAULT: Bits = 0;
    /// Flush to zero, round toward zero.
    #[cfg(any(test, feature = "testing"))]
    pub(super) const HOSTILE: Bits = 1 << 24 | 3 << 22;

    pub(super) fn read() -> Bits {
        let bits;
        // SAFETY: FPCR is readable at every privilege level.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub(super) fn write(bits: Bits) {
        // SAFETY: FPCR is writable at every privilege level, and no caller sets a reserved bit.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// WebAssembly has no modes. Other processors are assumed to be left in their default.
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub(super) type Bits = u32;
    pub(super) const CONTROL: Bits = !0;
    pub(super) const DEFAULT: Bits = 0;
    #[cfg(any(test, feature = "testing"))]
    pub(super) const HOSTILE: Bits = DEFAULT;

    pub(super) fn read() -> Bits {
        DEFAULT
    }

    pub(super) fn write(_: Bits) {}
}

/// Runs `work` as a careless host would: flushing subnormals and rounding toward zero.
#[cfg(any(test, feature = "testing"))]
#[inline(never)]
pub fn with_hostile_float_mode(work: &mut dyn FnMut()) {
    let _restore = Restore(register::read());
    register::write(register::HOSTILE);
    black_box(work)();
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use super::*;

    #[test]
    fn subnormals_survive_inside_the_guard_and_the_host_mode_comes_back() {
        let halve = || (black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits();
        let mut seen = [0; 3];
        with_hostile_float_mode(&mut || {
            seen = [black_box(halve()), with_default_float_mode(halve), black_box(halve())];
        });
        assert_eq!(seen, [0, 1 << 22, 0]);
    }
}
