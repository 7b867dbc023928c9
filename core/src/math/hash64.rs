//! Maul2D's general-purpose hash.

use super::GOLDEN_GAMMA;

const FNV_PRIME: u64 = 0x100_0000_01B3;

/// Folds `bytes` into the running hash `seed`, for a game's own checks. Its results never change.
/// Maul2D starts from 0xCBF29CE484222325. The world's own hash is another function.
#[doc(alias = "m2Hash64")]
pub fn hash64(seed: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let hash = words.iter().fold(seed, |hash, &word| {
        let product = (hash ^ u64::from_le_bytes(word)).wrapping_mul(GOLDEN_GAMMA);
        product ^ (product >> 32)
    });
    rest.iter().fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_input_is_fnv_1a_and_a_word_is_one_multiplication_and_fold() {
        assert_eq!(hash64(0xCBF2_9CE4_8422_2325, b"foobar"), 0x8594_4171_F739_67E8);
        assert_eq!(hash64(0, &1u64.to_le_bytes()), GOLDEN_GAMMA ^ 0x9E37_79B9);
    }
}
