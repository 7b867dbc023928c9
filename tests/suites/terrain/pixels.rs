//! The bitmap: brushes, materials, queries and stamps.

use super::*;

#[test]
fn each_brush_takes_exactly_its_pixels_and_is_clipped() {
    type Covers = fn(Vec2) -> bool;
    let star = [[10.0, 10.0], [50.0, 10.0], [10.0, 50.0], [50.0, 50.0]];
    let brushes: [(Brush, Covers); 7] = [
        (Brush::circle([3.25, 60.0], 24.0), |at| at.distance_squared(Vec2::new(3.25, 60.0)) <= 576.0),
        (Brush::circle([30.5, 30.5], 5.0), |at| at.distance_squared(Vec2::splat(30.5)) <= 25.0),
        (Brush::circle([30.5, 30.5], 0.0), |_| false),
        (Brush::polygon([[-900.0, 0.0], [900.0, 70.0]]), |_| false),
        (block([-5, 31], [33, 33]), |at| at.x < 33.0 && (31.0..33.0).contains(&at.y)),
        // An hourglass. A centre on its left side is inside, and one on its right is not.
        (Brush::polygon(star), |at| {
            (at.y - 30.0).abs() < 20.0 && (-(at.y - 30.0).abs()..(at.y - 30.0).abs()).contains(&(at.x - 30.0))
        }),
        (Brush::mask([-1, 62], 3, [255, 128, 127, 0, 9, 200, 255, 255, 255], 128), |at| {
            [[0.5, 62.5], [1.5, 63.5]].contains(&at.to_array())
        }),
    ];
    for (brush, covers) in brushes {
        let (mut world, mut full) = (terrain_world(sized(64, 64)), terrain_world(sized(64, 64).detach_on_carve(false)));
        deposit(&mut full, block([0, 0], [64, 64]), ROCK);
        let (added, removed) =
            (deposit(&mut world, brush.clone(), 7).pixels_changed, carve(&mut full, brush.clone()).pixels_changed);
        for pixel in all_pixels(&world) {
            let found = [&world, &full].map(|world| world.terrain().unwrap().material_at(pixel));
            assert_eq!(found, if covers(pixel.as_vec2() + 0.5) { [7, 0] } else { [0, ROCK] }, "{brush:?} at {pixel}");
        }
        assert_eq!([added, removed], [solid_count(&world); 2]);
    }
}

#[test]
fn a_tile_grid_fills_exactly_and_only_a_fill_changes_steel() -> Outcome {
    let mut world = terrain_world(sized(128, 64));
    world.terrain_mut()?.fill([3, 16], 3, 24, [0, STEEL, 0, ROCK, ROCK, ROCK])?;
    assert_eq!(solid_count(&world), 4 * 24 * 24);
    // Straight walls keep their corners, wherever the tiles of the colliders fall.
    assert_eq!(ground_polygons(&world).iter().map(|polygon| -area(polygon)).sum::<f32>(), 4.0 * 24.0 * 24.0);
    assert_eq!(deposit(&mut world, block([27, 10], [51, 45]), 9).pixels_changed, 24 * 11);
    assert_eq!(carve(&mut world, block([27, 16], [51, 40])).pixels_changed, 0);
    world.terrain_mut()?.fill([0, 0], 1, 128, [0])?;
    assert_eq!((solid_count(&world), world.bodies().count()), (0, 0));
    Ok(())
}

#[test]
fn the_queries_find_the_first_solid_pixel() -> Outcome {
    let mut world = terrain_world(sized(128, 64).origin([10.0, 5.0]).pixels_per_metre(16.0));
    deposit(&mut world, block([40, 20], [50, 25]), ROCK);
    deposit(&mut world, block([0, 60], [128, 64]), ROCK);
    let terrain = world.terrain()?;
    assert_eq!(
        (terrain.to_world([32.0, 48.0]), terrain.to_pixels([12.0, 2.0])),
        (Position::new(12.0, 2.0), Vec2::new(32.0, 48.0))
    );
    assert_eq!([45, 39, -1, 128].map(|column| terrain.surface_height(column)), [Some(20), Some(60), None, None]);
    assert_eq!(
        [(25, 35), (25, 34), (22, 0), (-9000, u32::MAX)].map(|(y, most)| terrain.ground_below([45, y], most)),
        [Some(60), None, Some(22), Some(20)]
    );
    let rays = [
        ([0, 0], [80, 40]),
        ([i32::MAX, 22], [i32::MIN, 22]),
        ([45, 59], [45, 25]),
        ([45, 59], [45, 24]),
        ([i32::MIN; 2], [i32::MAX; 2]),
    ];
    let found = rays.map(|(from, to)| terrain.cast_ray(from, to).map(|pixel| pixel.to_array()));
    assert_eq!(found, [Some([40, 20]), Some([49, 22]), None, Some([45, 24]), Some([60, 60])]);
    Ok(())
}

#[test]
fn a_stamp_follows_its_chunks_pixels_through_edits_and_restores() -> Outcome {
    let (mut world, mut history) = (terrain_world(sized(192, 64)), History::new(2)?);
    let stamps = |world: &World| Vec::from_iter(world.terrain().unwrap().chunks().map(|chunk| chunk.stamp()));
    deposit(&mut world, block([0, 32], [128, 64]), ROCK);
    let before = stamps(&world);
    history.save(&mut world, 0)?;
    carve(&mut world, Brush::circle([80.0, 32.0], 5.0));
    let guessed = stamps(&world);
    history.restore(&mut world, 0)?;
    assert_eq!((stamps(&world), before[2]), (before.clone(), 0));
    // A counter of edits would now repeat the guess's.
    deposit(&mut world, block([70, 40], [71, 41]), 3);
    let changed = |other: &[u64]| Vec::from_iter(stamps(&world).iter().zip(other).map(|(a, b)| a != b));
    assert_eq!([changed(&before), changed(&guessed)], [[false, true, false]; 2]);
    assert_eq!(world.terrain()?.chunk([1, 0])?.pixels().position(|material| material == 3), Some(40 * 64 + 6));
    deposit(&mut world, block([70, 40], [71, 41]), ROCK);
    assert_eq!(stamps(&world), before);
    Ok(())
}

#[test]
fn bad_settings_and_arguments_are_refused_by_name() -> Outcome {
    for (settings, name) in [
        (sized(100, 64), "width"),
        (sized(64, 0), "height"),
        (sized(64, 64).chunk_size(16), "chunk_size"),
        (sized(64, 64).pixels_per_metre(0.0), "pixels_per_metre"),
        (sized(16384, 16384), "width"),
    ] {
        let refusal = World::new(WorldDef::default().terrain(settings)).unwrap_err().to_string();
        assert!(refusal.starts_with(&format!("`{name}`")), "{refusal}");
    }
    assert!(empty_world().terrain_mut().unwrap_err().to_string().contains("WorldDef::terrain"));
    let mut world = terrain_world(sized(64, 64));
    let mut terrain = world.terrain_mut()?;
    let refusals = [
        (terrain.carve(Brush::circle([0.0, 0.0], f32::NAN)).map(drop), "`radius`"),
        (terrain.deposit(Brush::circle([0.0, 0.0], 1.0), 0).map(drop), "`material`"),
        (terrain.carve(Brush::mask([0, 0], 2, [0; 3], 1)).map(drop), "`columns`"),
        (terrain.fill([0, 0], 1, 0, [1]).map(drop), "`cell_size`"),
        (terrain.destroy_chunk([1, 0]), "`chunk`"),
    ];
    refusals
        .into_iter()
        .for_each(|(outcome, name)| assert!(outcome.unwrap_err().to_string().starts_with(name), "{name}"));
    assert!(world.restore(&terrain_world(sized(128, 64)).snapshot()).is_err());
    Ok(())
}

#[test]
fn a_full_pool_refuses_the_edit_and_leaves_the_ground_whole() -> Outcome {
    for (def, setting) in [
        (WorldDef::default().shape_capacity(5), "shape_capacity"),
        (WorldDef::default().body_capacity(1), "body_capacity"),
    ] {
        let mut world = World::new(def.terrain(sized(64, 64)))?;
        deposit(&mut world, block([0, 0], [64, 64]), ROCK);
        let before = world.snapshot();
        let refusal = world.terrain_mut()?.carve(Brush::circle([20.0, 20.0], 25.0)).unwrap_err();
        assert!(refusal.to_string().contains(setting) && world.snapshot() == before, "{refusal}");
        // The pieces that an edit replaces make room for its new ones.
        carve(&mut world, block([0, 0], [64, 10]));
    }
    Ok(())
}
