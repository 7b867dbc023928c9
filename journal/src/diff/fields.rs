//! Fills a difference in with the first field that differs: of a world, a game or the inputs.

use std::collections::BTreeMap;

use maul_core::Fields;

use crate::{Difference, Error, FrameRecord, Keyframe, MatchInfo, StatePart};

/// `None` if the snapshots are of equal worlds. Pixels come first, since their colliders follow from them.
pub(super) fn world(bare: &Difference, snapshots: [&[u8]; 2]) -> Result<Option<Difference>, Error> {
    let sides = [Fields::new(snapshots[0])?, Fields::new(snapshots[1])?];
    let differences = || sides[0].differences(&sides[1]);
    Ok(differences().min_by_key(|(field, _)| !field.is_pixel()).map(|(field, values)| Difference {
        part: StatePart::World(field.part()),
        object: Some(field.object()),
        field: Some(field.name()),
        values: Some(values.map(|value| value.to_string())),
        ulps: values[0].ulps_from(values[1]),
        other_fields: differences().count() as u64 - 1,
        ..bare.clone()
    }))
}

pub(super) fn game(bare: Difference, keyframes: [&Keyframe; 2]) -> Difference {
    const ABSENT: &str = "(absent)";
    let [ours, theirs] = keyframes.map(|keyframe| keyframe.game_fields().collect::<BTreeMap<_, _>>());
    if ours.is_empty() || theirs.is_empty() {
        return bare;
    }
    let changed = keyframes[0].game_fields().map(|(path, value)| (path, [value, theirs.get(path).unwrap_or(&ABSENT)]));
    let added = keyframes[1].game_fields().filter(|(path, _)| !ours.contains_key(path));
    let all = changed.filter(|(_, [a, b])| a != b).chain(added.map(|(path, value)| (path, [ABSENT, value])));
    let mut differences: Vec<_> = all.map(|(path, values)| (path.to_owned(), values.map(str::to_owned))).collect();
    if differences.is_empty() {
        // The same entries in another order, which is the mark of a hash map.
        let mut pairs = keyframes[0].game_fields().zip(keyframes[1].game_fields());
        let moved = pairs.find(|(a, b)| a.0 != b.0);
        differences.extend(moved.map(|((a, _), (b, _))| ("(order of entries)".into(), [a, b].map(str::to_owned))));
    }
    with_first(bare, differences)
}

pub(super) fn inputs(bare: Difference, info: Option<&MatchInfo>, records: &[FrameRecord; 2]) -> Difference {
    let width = info.map_or(0, |info| usize::from(info.input_bytes));
    let player_fields = (0..info.map_or(0, |info| info.players)).map(|player| {
        let show = |record: &FrameRecord| match record.inputs.get(usize::from(player) * width..) {
            Some(bytes) if record.present.unbounded_shr(player.into()) & 1 == 1 => {
                bytes.iter().take(width).map(|byte| format!("{byte:02x}")).collect()
            }
            _ => "absent".to_owned(),
        };
        (format!("inputs[{player}]"), records.each_ref().map(show))
    });
    with_first(bare, player_fields.filter(|(_, [a, b])| a != b).collect())
}

fn with_first(bare: Difference, differences: Vec<(String, [String; 2])>) -> Difference {
    let other_fields = differences.len().saturating_sub(1) as u64;
    let (field, values) = differences.into_iter().next().unzip();
    Difference { field, values, other_fields, ..bare }
}
