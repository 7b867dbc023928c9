//! Anchors, and the ground that comes loose.

use super::*;

/// A ring of 60 by 40 pixels with a hole of 20 by 10, on a post that stands on the bottom row.
fn ring_on_a_post(settings: TerrainSettings) -> World {
    let mut world = terrain_world(settings);
    deposit(&mut world, block([60, 60], [66, 128]), ROCK);
    deposit(&mut world, block([30, 20], [90, 60]), 5);
    carve(&mut world, block([40, 30], [60, 40]));
    world
}

#[test]
fn a_severed_ring_becomes_debris_with_its_hole_material_and_centroid() -> Outcome {
    let mut world = ring_on_a_post(sized(128, 128));
    world.terrain_mut()?.set_material(5, TerrainMaterial::default().density(3.0).friction(0.2))?;
    let cave = world.terrain()?.to_world([50.0, 35.0]);
    assert!(world.shapes().all(|shape| !shape.contains(cave).unwrap()));
    let edit = carve(&mut world, block([50, 60], [80, 70]));
    let [debris] = &edit.debris[..] else { panic!("{edit:?}") };
    assert_eq!((debris.material, debris.pixel_count, debris.outline.len(), solid_count(&world)), (5, 2200, 4, 6 * 58));
    assert!(
        (1024.0 * area(&debris.outline) - 2400.0).abs() < 0.01
            && (1024.0 * area(&debris.holes[0]) + 200.0).abs() < 0.01
    );

    let body = world.body(debris.body)?;
    let centroid = (2400.0 * Vec2::new(60.0, 40.0) - 200.0 * Vec2::new(50.0, 35.0)) / 2200.0;
    assert!(
        world.terrain()?.to_pixels(body.position()).distance(centroid) < 1e-3 && body.local_center().length() < 1e-5
    );
    assert!((body.mass() - 3.0 * 2200.0 / 1024.0).abs() < 1e-4 && body.linear_velocity() == Vec2::ZERO);
    assert!(body.shapes().all(|shape| shape.friction() == 0.2 && !shape.contains(cave).unwrap()));
    let height = body.position().y;
    world.run(10);
    assert!(world.body(debris.body)?.position().y < height - 0.1);
    Ok(())
}

#[test]
fn an_anchor_point_or_material_holds_until_it_is_carved_away() -> Outcome {
    for by_material in [false, true] {
        let mut world = ring_on_a_post(sized(128, 128));
        if by_material {
            world.terrain_mut()?.set_material(9, TerrainMaterial::default().anchor(true))?;
            deposit(&mut world, block([31, 21], [32, 22]), 9);
        } else {
            world.terrain_mut()?.set_anchors([[31, 21], [0, 0], [-5, 900]])?;
        }
        assert!(carve(&mut world, block([50, 60], [80, 70])).debris.is_empty());
        assert_eq!(carve(&mut world, block([30, 20], [35, 25])).debris[0].pixel_count, 2175);
    }
    Ok(())
}

#[test]
fn pixels_that_meet_at_a_corner_hold_nothing() {
    let mut world = terrain_world(sized(64, 64));
    deposit(&mut world, block([20, 32], [32, 64]), ROCK);
    deposit(&mut world, block([31, 10], [50, 32]), ROCK);
    assert_eq!(carve(&mut world, block([31, 10], [32, 32])).debris[0].pixel_count, 18 * 22);
}

#[test]
fn islands_can_be_left_hanging_listed_and_detached_later() -> Outcome {
    let mut world = ring_on_a_post(sized(128, 128).detach_on_carve(false));
    deposit(&mut world, block([100, 5], [101, 6]), ROCK);
    assert!(carve(&mut world, block([50, 60], [80, 70])).debris.is_empty());
    let islands = world
        .terrain()?
        .islands()
        .into_iter()
        .map(|island| (island.min.to_array(), island.max.to_array(), island.pixel_count));
    assert_eq!(Vec::from_iter(islands), [([100, 5], [100, 5], 1), ([30, 20], [89, 59], 2200)]);
    assert_eq!((world.terrain_mut()?.detach_islands()?.debris.len(), world.terrain()?.islands()), (2, vec![]));
    Ok(())
}

#[test]
fn ground_that_never_had_an_anchor_stays_and_loses_what_is_cut_off() {
    let mut world = terrain_world(sized(256, 64).anchored_bottom(false));
    deposit(&mut world, block([0, 20], [256, 64]), ROCK);
    assert!(carve(&mut world, Brush::circle([100.0, 20.0], 12.0)).debris.is_empty());
    assert_eq!(
        Vec::from_iter(carve(&mut world, block([20, 0], [24, 64])).debris.iter().map(|debris| debris.pixel_count)),
        [20 * 44]
    );
}
