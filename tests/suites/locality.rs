//! An island's bits depend only on itself and on what it touches.

use maul_core::{BodyDef, BodyId, Random, RevoluteJointDef, ShapeDef, World};

use crate::support::*;

/// Props that tumble onto a hinged chain. Every heap shares the floor, and hangs from it.
fn heap(world: &mut World, x: f64, seed: u64) -> Vec<BodyId> {
    let (floor, mut random) = (world.bodies().next().unwrap().id(), Random::new(seed));
    let shapes = [ShapeDef::rectangle(0.3, 0.2), ShapeDef::circle(0.25).restitution(0.4), ShapeDef::capsule(0.2, 0.15)];
    // The tray has more contacts than there are colours.
    let mut bodies = vec![world.spawn(BodyDef::dynamic().position([x, 0.2]), ShapeDef::rectangle(14.0, 0.2))];
    for index in 0..70 {
        let def = BodyDef::dynamic().position([x + f64::from(random.between(-12.0, 12.0)), 1.0 + 0.1 * index as f64]);
        bodies.push(world.spawn(def.angular_damping(3.0), shapes[index % 3].clone()));
    }
    let (mut previous, mut anchor) = (floor, [x as f32, 4.0]);
    for index in 0..4 {
        let def = BodyDef::dynamic().position([x + 0.5 + f64::from(index), 3.0]).linear_damping(2.0);
        let link = world.spawn(def, ShapeDef::rectangle(0.5, 0.1));
        world
            .create_joint(RevoluteJointDef::new(previous, link).local_anchor_a(anchor).local_anchor_b([-0.5, 0.0]))
            .unwrap();
        (previous, anchor) = (link, [0.5, 0.0]);
        bodies.push(link);
    }
    bodies
}

#[test]
fn an_unrelated_pile_changes_no_bit_and_no_sleep_frame() -> Outcome {
    let mut busy = floored_world();
    // Piles on both sides in the order of slots, so that they shift its contact slots and lanes.
    let mut others = heap(&mut busy, -60.0, 1);
    let watched = heap(&mut busy, 0.0, 2);
    others.extend(heap(&mut busy, 60.0, 3));
    let mut alone = busy.clone();
    others.iter().try_for_each(|&body| alone.destroy_body(body))?;

    let (mut random, mut slept) = (Random::new(4), false);
    for frame in 0..1200 {
        let victim = others[random.below(others.len() as u32) as usize];
        busy.body_mut(victim)?.set_linear_velocity([0.0, 3.0])?;
        if frame == 100 {
            // One body past the speed cap sends the whole step down its slow path.
            let rocket = BodyDef::dynamic().position([500.0, 0.0]).linear_velocity([1e4, 0.0]);
            busy.spawn(rocket, ShapeDef::circle(1.0));
        }
        for world in [&mut busy, &mut alone] {
            if frame == 1000 {
                slept = watched.iter().all(|&body| !world.body(body).unwrap().is_awake());
                world.body_mut(watched[5])?.set_linear_velocity([2.0, 6.0])?;
            }
            world.run(1);
        }
        assert_eq!(busy.motions(&watched), alone.motions(&watched), "frame {frame}");
    }
    assert!(slept, "the heap never slept, so its sleep frame went untested");
    Ok(())
}
