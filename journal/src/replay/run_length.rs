//! A block's inputs, as runs. They go column by column, so that each byte of an input lies beside its earlier values.
//!
//! A token under 128 is followed by one byte, which stands token + 1 times. Any other is followed by token - 127 bytes.

const MAX_RUN: usize = 128;
const LITERAL: u8 = 128;

/// `rows` has `width` bytes for each frame.
pub(super) fn pack(rows: &[u8], width: usize, out: &mut Vec<u8>) {
    let columns = Vec::from_iter((0..width).flat_map(|column| rows.iter().skip(column).step_by(width).copied()));
    let mut rest = columns.as_slice();
    while let Some(&first) = rest.first() {
        let window = &rest[..rest.len().min(MAX_RUN)];
        let mut len = window.iter().take_while(|&&byte| byte == first).count();
        if len > 1 {
            out.extend([len as u8 - 1, first]);
        } else {
            // A run of two costs as much as the literals that it would interrupt.
            len = window.windows(3).position(|run| run[0] == run[1] && run[1] == run[2]).unwrap_or(window.len());
            out.push(LITERAL + (len - 1) as u8);
            out.extend(&window[..len]);
        }
        rest = &rest[len..];
    }
}

/// `None` unless `packed` stands for exactly so many rows.
pub(super) fn unpack(mut packed: &[u8], rows: usize, width: usize) -> Option<Vec<u8>> {
    let (size, mut columns) = (rows * width, Vec::new());
    while columns.len() < size {
        match *packed.split_off_first()? {
            token @ LITERAL.. => columns.extend(packed.split_off(..=usize::from(token - LITERAL))?),
            token => columns.extend(std::iter::repeat_n(*packed.split_off_first()?, usize::from(token) + 1)),
        }
    }
    if columns.len() > size || !packed.is_empty() {
        return None;
    }
    Some((0..size).map(|index| columns[index % width * rows + index / width]).collect())
}

#[cfg(test)]
mod tests {
    use maul_core::Random;

    use super::*;

    #[test]
    fn any_inputs_come_back_and_noise_grows_by_little() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let (rows, width) = (1 + random.below(60) as usize, 1 + random.below(20) as usize);
            let (restlessness, values) = (random.between(0.0, 1.0), 1 + random.below(256));
            let mut inputs = vec![0; rows * width];
            for index in width..inputs.len() {
                let changes = random.chance(restlessness);
                inputs[index] = if changes { random.below(values) as u8 } else { inputs[index - width] };
            }
            let mut packed = Vec::new();
            pack(&inputs, width, &mut packed);
            assert!(packed.len() <= inputs.len() + inputs.len().div_ceil(MAX_RUN), "{inputs:?}");
            assert_eq!(unpack(&packed, rows, width), Some(inputs));
            assert_eq!(unpack(&packed, rows + 1, width), None);
            assert_eq!(unpack(&packed[..packed.len() - 1], rows, width), None);
        }
    }
}
