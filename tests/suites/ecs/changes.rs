//! The scenario about all that can change after a body exists, and what it costs when nothing does.

use maul_core::{Op, OpLog, World};

use super::*;
use crate::allocation::{allocations_in, live_bytes};

#[test]
fn entities_and_their_geometry_can_change_at_any_time() {
    let mut lab = Lab::new();
    let capsule = || sample(ShapeType::Capsule);
    let mut x = 0.0;
    let [doomed, moved, disc, plank, thick, long, grown, shrunk] =
        [cube(), cube(), ball(0.5), cube(), capsule(), capsule(), cube(), cube()].map(|shape| {
            x += 10.0;
            lab.add([x, 0.0], body(Static, shape))
        });
    lab[shrunk].body.shapes.insert(0, cube().local_offset([0.0, 3.0]));
    let probes = [
        [10.0, 0.0],
        [20.0, 7.0],
        [31.8, 0.0],
        [42.8, 0.0],
        [50.0, 0.9],
        [60.0, 2.0],
        [70.0, 3.0],
        [80.0, 0.0],
        [90.0, 0.0],
    ];
    lab.run_to(30);
    assert_eq!(
        probes.map(|point| lab.probe(point).pop()),
        [Some((doomed, 0)), None, None, None, None, None, None, Some((shrunk, 1)), None]
    );

    lab.things.remove(&doomed);
    lab[moved].transform.position.y = 7.0;
    lab[disc].body.shapes[0].radius = 2.0;
    lab[plank].body.shapes[0].half_extents.x = 3.0;
    lab[thick].body.shapes[0].radius = 1.0;
    lab[long].body.shapes[0].capsule_center2 = DVec2::new(0.0, 2.0);
    lab[grown].body.shapes.push(cube().local_offset([0.0, 3.0]));
    lab[shrunk].body.shapes.remove(0);
    let spawned = lab.add([90.0, 0.0], body(Static, cube()));
    lab.tick();
    let expected =
        [(moved, 0), (disc, 0), (plank, 0), (thick, 0), (long, 0), (grown, 1), (shrunk, 0), (spawned, 0)].map(Some);
    assert_eq!(probes.map(|point| lab.probe(point).pop()), [&[None], &expected[..]].concat()[..]);
    assert_eq!((lab.world.bodies().count(), lab.world.shapes().count()), (8, 9));
}

#[test]
fn types_poses_velocities_filters_and_materials_can_change_at_any_time() {
    let (mut lab, _) = Lab::floored();
    let [released, seized, frozen] = [(-90.0, Static), (-80.0, Dynamic), (-70.0, Dynamic)]
        .map(|(x, kind)| lab.launch([x, 50.0], [1.0, 0.0], body(kind, cube())));
    let [teleported, driven] = [20.0, 30.0].map(|y| lab.add([0.0, y], floating(cube())));
    let slider = lab.launch([20.0, 0.5], [5.0, 0.0], body(Dynamic, cube().friction(0.0)));
    let walled = [10.0, 14.0]
        .map(|y| (lab.launch([0.0, y], [2.0, 0.0], floating(cube())), lab.add([4.0, y], body(Static, cube()))));
    lab.run_to(30);
    let stopped_at = [seized, frozen].map(|entity| lab.at(entity));
    [(released, Dynamic), (seized, Manual), (frozen, Static)]
        .into_iter()
        .for_each(|(entity, kind)| lab[entity].body.body_type = kind);
    lab[teleported].transform.position = LANE + DVec2::new(1.234_567_891, 22.0);
    lab[driven].velocity.linear.x = 3.0;
    lab[slider].body.shapes[0].friction = 0.9;
    lab[walled[0].1].body.shapes[0].mask_bits = 0;
    lab[walled[1].1].body.shapes[0].is_sensor = true;
    lab.run_to(45);
    assert_near(lab.at(teleported).distance(DVec2::new(1.234_567_891, 22.0)), 0.0, 1e-9);
    // It sets off with the velocity that it had kept while it was static.
    assert!(lab.at(released).y < 49.9 && (lab.at(released).x + 89.75).abs() < 1e-3);
    lab.run_to(260);
    assert_eq!(
        [seized, frozen].map(|entity| lab.probe(stopped_at[usize::from(entity == frozen)].into())),
        [vec![(seized, 0)], vec![(frozen, 0)]]
    );
    assert_near(lab.at(driven).x, 3.0 * 230.0 / 60.0, 0.05);
    assert!(lab.speed(slider) < 0.05 && walled.iter().all(|&(runner, _)| lab.at(runner).x > 8.0));
    assert_eq!(walled.map(|(runner, wall)| lab.between(runner, wall).len()), [0, 2]);
}

/// The names of the calls that one reconcile makes. All must be put down to its caller.
fn calls_of(physics: &mut Reconciler, world: &mut World, things: &Things) -> Vec<&'static str> {
    let mut log = OpLog::default();
    world.take_ops(&mut log).unwrap();
    let (errors, line) = (physics.reconcile(world, read(things)), line!());
    world.take_ops(&mut log).unwrap();
    assert!(errors.is_empty() && log.sites().iter().all(|site| (site.file(), site.line()) == (file!(), line)));
    Op::decode(log.as_bytes()).map(|op| op.unwrap().name()).collect()
}

#[test]
fn a_change_of_material_is_made_in_place_and_on_every_link() -> Outcome {
    let mut lab = Lab::new();
    let entity = lab.add([0.0, 0.0], PhysicsBody2D::new(Static, [cube(), sample(ShapeType::StaticChainLoop)]));
    lab.tick();
    let Lab { mut physics, mut world, mut things, .. } = lab;
    world.start_recording()?;
    type Edit = fn(&mut [ColliderShape]);
    let edits: [(Edit, &[&str]); 5] = [
        (|shapes| shapes[0].density = 2.0, &["set_density"]),
        (|shapes| shapes[0].restitution = 0.5, &["set_restitution"]),
        (|shapes| shapes[1].friction = 0.1, &["set_friction"; 4]),
        (|shapes| shapes[1].category_bits = 4, &["set_filter"; 4]),
        (|shapes| shapes[0].local_rotation = 1.0, &["destroy_shape", "destroy_chain", "create_shape", "create_chain"]),
    ];
    for (edit, calls) in edits {
        edit(&mut things.get_mut(&entity).ok_or("gone")?.body.shapes);
        assert_eq!(calls_of(&mut physics, &mut world, &things), calls);
    }
    Ok(())
}

#[test]
fn unchanged_entities_cause_no_call_and_no_allocation_and_a_save_costs_what_changed() -> Outcome {
    let kept_by_a_save = |statics: u32| {
        let mut lab =
            Lab::with(Config::default().gravity([0.0, -10.0]).body_capacity(statics + 10).shape_capacity(statics + 10));
        (0..statics).for_each(|x| _ = lab.add([2.0 * f64::from(x), 0.0], body(Static, cube())));
        (0..5).for_each(|x| _ = lab.launch([2.0 * f64::from(x), 90.0], [0.1, 0.0], body(Dynamic, ball(0.3))));
        let Lab { mut physics, mut world, mut things, .. } = lab;
        world.start_recording()?;
        (0..3).try_for_each(|_| physics.tick(&mut world, write(&mut things)).map(drop))?;
        assert_eq!(calls_of(&mut physics, &mut world, &things), [""; 0]);
        assert_eq!(allocations_in(|| Ok(_ = physics.reconcile(&mut world, read(&things))))?, 0);

        world.stop_recording()?;
        let (before, saved) = (live_bytes(), physics.clone());
        physics.tick(&mut world, write(&mut things))?;
        let kept = live_bytes() - before;
        drop(saved);
        Outcome::Ok(kept)
    };
    // Five pages of about a kilobyte, the directories above them, and a pointer for every 512 slots.
    let [few, many] = [kept_by_a_save(500)?, kept_by_a_save(20_000)?];
    assert!(few < 10_000 && many < 10_000, "{few} and {many} bytes");
    Ok(())
}

#[test]
fn the_game_may_push_a_body_or_even_destroy_it() -> Outcome {
    let mut lab = Lab::new();
    let entity = lab.add([0.0, 0.0], floating(cube()));
    let Lab { mut physics, mut world, mut things, .. } = lab;
    physics.tick(&mut world, write(&mut things))?;
    let (body, size) = (physics.body(entity).ok_or("no body")?, stored(&physics).len());
    world.body_mut(body)?.apply_impulse([2.0, 0.0])?;
    physics.tick(&mut world, write(&mut things))?;
    assert_eq!((things[&entity].velocity.linear.x, world.body(body)?.user_data()), (2.0, entity.0));
    world.destroy_body(body)?;
    (0..2).try_for_each(|_| physics.tick(&mut world, write(&mut things)).map(drop))?;
    assert_eq!(
        (world.bodies().map(|body| body.linear_velocity().x).collect(), stored(&physics).len()),
        (vec![2.0], size)
    );
    Ok(())
}

#[test]
fn a_manual_body_stays_with_its_transform_whatever_velocity_it_is_given() -> Outcome {
    let mut lab = Lab::new();
    let entity = lab.launch([0.0, 0.0], [1.0, 0.0], body(Manual, cube()));
    lab.tick();
    let Lab { mut physics, mut world, mut things, .. } = lab;
    let body = physics.body(entity).ok_or("no body")?;
    world.body_mut(body)?.set_linear_velocity([3.0, 0.0])?;
    world.body_mut(body)?.set_angular_velocity(1.0)?;
    (0..30).try_for_each(|_| physics.tick(&mut world, write(&mut things)).map(drop))?;
    assert_eq!(world.body(body)?.transform(), maul_core::Transform::at(LANE));
    Ok(())
}

#[test]
fn a_stored_reconciler_does_not_grow_with_an_entitys_colliders() {
    let stored_size = |count: u32| {
        let mut lab = Lab::new();
        let mut tiles = Vec::from_iter((0..count).map(|x| cube().local_offset([f64::from(x), 0.0])));
        tiles.insert(3, sample(ShapeType::StaticChainLoop).local_offset([0.0, 9.0]));
        let level = lab.add([0.0, 0.0], PhysicsBody2D::new(Static, tiles));
        lab.run_to(3);
        lab.physics = through_bincode(&lab.physics);
        assert_eq!(lab.probe([f64::from(count - 1), 0.0]), [(level, count)]);
        assert_eq!(lab.ray([0.0, 9.0], [9.0, 9.0]).map(|hit| hit.collider.shape), Some(3));
        stored(&lab.physics).len()
    };
    // The count of the longest run takes two more bytes.
    assert_eq!(stored_size(2000), stored_size(20) + 2);
}

#[test]
fn reconciling_only_some_entities_gives_the_bits_of_reconciling_all() -> Outcome {
    let (mut lab, floor) = Lab::floored();
    let [doomed, thrown] = [0.0, 3.0].map(|x| lab.add([x, 2.0], body(Dynamic, cube())));
    lab.tick();
    let (mut physics, mut world, mut things) = (lab.physics.clone(), lab.world.clone(), lab.things.clone());
    things.remove(&floor);
    for tick in 0..90 {
        if tick == 50 {
            for things in [&mut things, &mut lab.things] {
                things.remove(&doomed);
                things.get_mut(&thrown).ok_or("gone")?.velocity.linear.y = 5.0;
            }
        }
        lab.tick();
        assert_eq!(physics.reconcile_only(&mut world, read(&things), (tick == 50).then_some(doomed)), []);
        physics.step(&mut world)?;
        physics.write_back(&world, write(&mut things));
        assert_eq!((world.hash(), stored(&physics)), (lab.world.hash(), stored(&lab.physics)));
    }
    Ok(())
}
