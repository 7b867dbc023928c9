//! A sum whose bits do not depend on the order of its terms.

use bytemuck::{Pod, Zeroable};

const DIGIT: f64 = (1u64 << 40) as f64;
const GREATEST: f64 = (1u64 << 60) as f64;
/// The value of one unit of each limb: from 2⁶⁰ down to 2⁻¹⁰⁰.
const UNITS: [f64; 5] = {
    let (mut units, mut limb) = ([GREATEST; 5], 1);
    while limb < units.len() {
        units[limb] = units[limb - 1] / DIGIT;
        limb += 1;
    }
    units
};

/// Fixed point, in limbs of 40 bits that never carry. It has room for 2²³ terms below 2¹⁰⁰.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct ExactSum([i64; UNITS.len()]);

impl ExactSum {
    /// What is below the least unit is cut off toward zero, so adding the opposite undoes it.
    pub(crate) fn add(&mut self, mut term: f64) {
        for (limb, unit) in self.0.iter_mut().zip(UNITS) {
            let digit = (term / unit) as i64;
            *limb += digit;
            term -= digit as f64 * unit;
        }
    }

    pub(crate) fn total(self) -> f64 {
        self.0.into_iter().zip(UNITS).fold(0.0, |total, (limb, unit)| total + limb as f64 * unit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_term_that_is_taken_out_again_leaves_no_trace() {
        let mut sum = ExactSum::zeroed();
        for term in [1e27, 3e-13, -0.1, -1e27, 0.1] {
            sum.add(term);
        }
        assert_eq!(sum.total(), 3e-13);
    }
}
