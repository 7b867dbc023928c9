//! Defs as data, through serde.

use std::fmt::Debug;

use maul_core::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::*;

fn from_bincode<T: DeserializeOwned>(bytes: &[u8]) -> Outcome<T> {
    Ok(bincode::serde::decode_from_slice(bytes, bincode::config::standard())?.0)
}

fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) -> Outcome {
    assert_eq!(serde_json::from_str::<T>(&serde_json::to_string(&value)?)?, value);
    assert_eq!(from_bincode::<T>(&bincode::serde::encode_to_vec(&value, bincode::config::standard())?)?, value);
    Ok(())
}

#[test]
fn every_def_comes_back_as_it_was() -> Outcome {
    let mut world = empty_world();
    let [a, b] = [world.create_body(BodyDef::fixed())?, world.create_body(BodyDef::dynamic())?];
    let filter = Filter { category: 1 << 63, mask: 6, group: -2 };
    let geometries: [Geometry; 4] = [
        Circle::new([1.0, 2.0], 0.3).into(),
        Capsule::upright(0.4, 0.1).into(),
        Polygon::rectangle(1.0, 0.1).rounded(0.05).into(),
        Segment::new([0.0, 0.0], [0.1, 0.7]).into(),
    ];
    assert_round_trip((geometries, geometries.map(|geometry| ShapeDef::new(geometry).filter(filter)), filter))?;
    assert_round_trip(BodyDef::kinematic().position([0.5, 1e9]).locks(MotionLocks::ROTATION).dominance(-3))?;
    assert_round_trip(ChainDef::polyline([[1.0, 0.0], [0.0, 0.0]]).user_data(u64::MAX))?;
    assert_round_trip(JointDef::from(WheelJointDef::new(a, b).motor_speed(3.0)))?;
    assert_round_trip(WorldDef::default().particles(ParticleSettings::default().radius(0.1)))?;
    assert_round_trip(ParticleDef::default().flags(ParticleFlags::POWDER | ParticleFlags::SPRING))?;
    assert_round_trip(CharacterDef::default().shape(CharacterShape::Box))?;
    assert_round_trip((WaterVolumeDef::default(), ExplosionDef::default(), TerrainMaterial::default()))
}

#[test]
fn a_stored_def_that_lacks_later_fields_takes_their_defaults() -> Outcome {
    // Five bytes: a count of one field, and then the radius.
    let stored = [&[5, 1], &0.25f32.to_le_bytes()[..]].concat();
    assert_eq!(from_bincode::<ParticleSettings>(&stored)?, ParticleSettings::default().radius(0.25));
    assert_eq!(serde_json::from_str::<BodyDef>(r#"{"kind": "Dynamic"}"#)?, BodyDef::dynamic());
    Ok(())
}

#[test]
fn a_slip_in_a_def_is_refused_with_its_cause() {
    let nonagon = format!(r#"{{"geometry": {{"Polygon": {{"vertices": {:?}}}}}}}"#, [[0, 0]; 9]);
    for (text, cause) in [(r#"{"fricton": 1}"#, "unknown field `fricton`"), (&nonagon, "vertices.len()")] {
        let refusal = serde_json::from_str::<ShapeDef>(text).map(drop).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(serde_json::from_str::<ParticleDef>(r#"{"flags": 32}"#).is_err());
}
