//! Draws room codes.

use maul_webrtc::RoomCode;
use ring::rand::SystemRandom;

/// Without vowels, no code spells a word, and none has an O or an I to be taken for a digit (RFC 8628). Eight of them are
/// one in 25 billion.
pub(crate) const LETTERS: &str = "BCDFGHJKLMNPQRSTVWXZ";

pub(crate) fn parse_letters(given: &str) -> Result<String, String> {
    let letters = given.to_ascii_uppercase();
    let is_sound = !letters.is_empty() && letters.chars().all(|letter| LETTERS.contains(letter));
    if is_sound { Ok(letters) } else { Err(format!("they must be among {LETTERS}")) }
}

/// `None` if the system has no randomness.
pub(crate) fn draw(first_letters: &str) -> Option<RoomCode> {
    // Against 2¹²⁸, the remainders' bias is nothing.
    let mut number = u128::from_le_bytes(ring::rand::generate(&SystemRandom::new()).ok()?.expose());
    let mut code = String::new();
    for place in 0..RoomCode::DRAWN_LENGTH {
        let letters = if place == 0 { first_letters } else { LETTERS }.as_bytes();
        code.push(letters[(number % letters.len() as u128) as usize].into());
        number /= letters.len() as u128;
    }
    code.parse().ok()
}
