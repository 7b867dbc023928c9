//! The API as a whole: its names, its refusals, its readers and its diagnostics.

use std::collections::BTreeSet;
use std::path::Path;

use maul_core::testing::{OpGenerator, Spoil};
use maul_core::*;

use crate::support::*;

fn sources(folder: &Path, text: &mut String) -> Outcome {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { sources(&path, text)? } else { *text += &std::fs::read_to_string(path)? }
    }
    Ok(())
}

#[test]
fn each_maul2d_function_is_an_alias_or_stands_in_the_table() -> Outcome {
    let (root, mut code) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), String::new());
    ["core/src", "journal/src"].iter().try_for_each(|folder| sources(&root.join(folder), &mut code))?;
    // Such a name is in quotes only where it becomes a `doc(alias)`.
    let aliases: BTreeSet<_> = code.split('"').filter(|text| text.starts_with("m2") && !text.contains(' ')).collect();
    let page = std::fs::read_to_string(root.join("docs/maul2d.md"))?;
    let tabled: BTreeSet<_> = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .filter(|name| name.starts_with("m2"))
        .collect();
    let functions: BTreeSet<_> = include_str!("maul2d_functions.txt").lines().collect();
    assert_eq!(functions.len(), 291);
    assert!(tabled.len() <= 10 && tabled.is_disjoint(&aliases));
    assert_eq!(Vec::from_iter(functions.symmetric_difference(&(&aliases | &tabled))), [""; 0].each_ref());
    Ok(())
}

#[test]
fn every_argument_of_every_op_refuses_bad_values_and_changes_nothing() -> Outcome {
    let (mut world, mut generator) = (World::new(OpGenerator::world_def())?, OpGenerator::new(1, 0.0));
    let (mut replayer, mut tried, mut full_pools) = (Replayer::default(), BTreeSet::new(), BTreeSet::new());
    for _ in 0..6000 {
        let (twin, before) = (generator.clone(), world.hash_parts());
        let op = generator.any(&world);
        for spoil in [Spoil::NotANumber, Spoil::Infinite, Spoil::PastLimit] {
            for spoilt in Vec::from_iter((0..).map_while(|nth| twin.clone().any_spoilt(&world, nth, spoil))) {
                match replayer.apply(&mut world, &spoilt) {
                    Err(Error::Invalid { argument, .. } | Error::Limit { argument, .. }) => {
                        assert!(!argument.is_empty())
                    }
                    Err(Error::Stale { .. }) => {}
                    other => panic!("{spoilt} gave {other:?}"),
                }
                assert_eq!(world.hash_parts(), before, "{spoilt}");
                tried.insert(spoilt.name());
            }
        }
        if let Err(Error::Capacity { setting, .. }) = replayer.apply(&mut world, &op) {
            assert_eq!(world.hash_parts(), before, "{op}");
            full_pools.insert(setting);
        }
    }
    // These take no id and no real number that could be spoilt.
    let untried: Vec<_> = OpGenerator::names().filter(|name| !tried.contains(name)).collect();
    assert_eq!(
        untried,
        [
            "restore_snapshot",
            "set_world_sleep_enabled",
            "fill_terrain",
            "detach_terrain_islands",
            "set_terrain_anchors"
        ]
    );
    assert_eq!(
        Vec::from_iter(full_pools),
        ["body_capacity", "joint_capacity", "particle_capacity", "shape_capacity", "water_volume_capacity"]
    );
    Ok(())
}

#[test]
fn a_bad_world_def_is_refused_by_name() {
    let particles = |settings| WorldDef::default().particle_capacity(1).particles(settings);
    for (def, name) in [
        (WorldDef::default().gravity([0.0, f32::INFINITY]), "gravity"),
        (WorldDef::default().body_capacity(0), "body_capacity"),
        (WorldDef::default().particle_capacity(u32::MAX), "particle_capacity"),
        (particles(ParticleSettings::default().radius(0.01)), "radius"),
        (particles(ParticleSettings::default().cohesion(f32::NAN)), "cohesion"),
        (particles(ParticleSettings::default().density(1e-9)), "mass of one particle"),
    ] {
        assert!(World::new(def).unwrap_err().to_string().starts_with(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn extreme_legal_values_never_put_a_nan_into_the_state() -> Outcome {
    for seed in 0..40 {
        let (mut world, mut generator) = (World::new(OpGenerator::world_def())?, OpGenerator::new(seed, 0.2));
        for _ in 0..1500 {
            let op = generator.any(&world);
            if Replayer::default().apply(&mut world, &op).is_ok() && op.name() == "step" {
                testing::check_fields(&world).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            }
        }
        world.validate().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
    Ok(())
}

#[test]
fn misuse_counts_the_callers_bugs_and_is_no_part_of_the_state() -> Outcome {
    let (mut world, mut history) = (World::new(WorldDef::default().body_capacity(1))?, History::new(1)?);
    let lift = world.spawn(BodyDef::kinematic(), ShapeDef::circle(1.0));
    history.save(&mut world, 0)?;
    assert!(
        world.create_body(BodyDef::fixed()).is_err()
            && world.restore(b"junk").is_err()
            && world.body(BodyId::default()).is_err()
    );
    assert!(world.body_mut(lift)?.set_target_transform([1e9, 0.0], Rot::IDENTITY, DT).is_err());
    assert_eq!(world.counters().misuse, 0);
    assert!(
        world.step(0.0, 1).is_err()
            && world.body_mut(BodyId::default()).is_err()
            && world.destroy_joint(JointId::default()).is_err()
    );
    history.restore(&mut world, 0)?;
    assert_eq!(world.counters().misuse, 3);
    Ok(())
}

#[test]
fn a_target_transform_is_reached_in_one_step() -> Outcome {
    let mut world = empty_world();
    let lift = world.create_body(BodyDef::kinematic().rotation(Rot::from_angle(3.0)))?;
    world.body_mut(lift)?.set_target_transform([20.0, -1.0], Rot::from_angle(-1.0), DT)?;
    world.run(1);
    assert_near(world.body(lift)?.position().distance([20.0, -1.0].into()), 0.0, 1e-5);
    assert_near(world.body(lift)?.rotation().angle(), -1.0, 1e-5);
    Ok(())
}

#[test]
fn counters_and_drawing_show_what_is_there() -> Outcome {
    #[derive(Default)]
    struct Tally(Vec<&'static str>, f64);
    impl DebugDraw for Tally {
        fn polygon(&mut self, _: Transform, _: &[Vec2], _: f32, _: Rgb) {
            self.0.push("polygon");
        }
        fn circle(&mut self, _: Transform, _: f32, _: Rgb) {
            self.0.push("circle");
        }
        fn segment(&mut self, [from, to]: [Position; 2], _: Rgb) {
            self.1 += from.distance(to);
        }
    }
    let mut world = floored_world();
    world.spawn(BodyDef::dynamic().position([0.0, 1.0]).sleep_enabled(false), ShapeDef::circle(1.0));
    world.run(60);
    let counters = world.counters();
    assert_eq!([counters.bodies, counters.awake_bodies, counters.shapes, counters.touching_pairs], [2, 1, 2, 1]);
    assert_eq!(
        (counters.steps, counters.last_step.constraints, counters.last_step.colours, world.profile()),
        (60, 1, 1, Profile::default())
    );
    let mut tally = Tally::default();
    world.draw(DrawOptions::default().contact_forces(true).force_scale(0.1), &mut tally);
    assert_eq!(tally.0, ["polygon", "circle"]);
    assert_near(tally.1, 0.1 * std::f64::consts::PI * G, 1e-3);
    Ok(())
}
