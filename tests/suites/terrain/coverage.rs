//! After any edits, the colliders are where the pixels are.

use super::*;

fn random_brush(random: &mut Random, size: f32) -> Brush {
    let point = |random: &mut Random| Vec2::new(random.between(-8.0, size + 8.0), random.between(-8.0, size + 8.0));
    match random.below(6) {
        0 => Brush::polygon((0..3 + random.below(4)).map(|_| point(random)).collect::<Vec<_>>()),
        // A line one or two pixels thick.
        1 => {
            let (a, b, width) = (point(random), point(random), random.between(0.8, 2.5));
            let side = width * (b - a).normalize().perp();
            Brush::polygon([a, b, b + side, a + side])
        }
        2 => Brush::mask(point(random).as_ivec2(), 12, Vec::from_iter((0..144).map(|_| random.bits() as u8)), 128),
        _ => Brush::circle(point(random), random.between(0.5, 30.0)),
    }
}

/// A contour strays less than a pixel from the pixels' sides, so a centre 1.5 pixels inside is safe.
#[track_caller]
fn assert_covers(polygons: &[Vec<Vec2>], pixels: impl Iterator<Item = IVec2>, is_solid: impl Fn(IVec2) -> bool) {
    let boxes = Vec::from_iter(polygons.iter().map(|polygon| {
        let bound = |axis: usize, sign: f32| {
            sign * polygon.iter().map(|point| sign * point[axis]).max_by(f32::total_cmp).unwrap() + 2.0 * sign
        };
        (bound(0, -1.0)..bound(0, 1.0), bound(1, -1.0)..bound(1, 1.0))
    }));
    for pixel in pixels {
        // A little off the centre, so as not to lie on the line between two pieces.
        let point = pixel.as_vec2() + Vec2::new(0.5031, 0.4973);
        let near = polygons.iter().zip(&boxes).filter(|(_, (xs, ys))| xs.contains(&point.x) && ys.contains(&point.y));
        let distances = Vec::from_iter(near.map(|(polygon, _)| distance(polygon, point)));
        let covering = distances.iter().filter(|&&distance| distance == 0.0).count();
        match (-1..=1)
            .flat_map(|y| (-1..=1).map(move |x| pixel + IVec2::new(x, y)))
            .filter(|&near| is_solid(near))
            .count()
        {
            0 => assert_eq!(covering, 0, "{pixel} is in the open"),
            9 => assert_eq!(covering, 1, "{pixel} is deep inside"),
            _ => assert!(
                !is_solid(pixel) || distances.iter().any(|&distance| distance < 1.0),
                "{pixel} has no collider near"
            ),
        }
    }
}

#[test]
fn colliders_cover_the_solid_pixels_and_no_others_and_debris_takes_the_rest() -> Outcome {
    let mut debris_seen = 0;
    for seed in crate::properties::seeds() {
        let mut random = Random::new(seed);
        let settings = sized(128, 128)
            .chunk_size(32 << (seed % 3))
            .pixels_per_metre([32.0, 64.0, 1.0, 10.0][seed as usize % 4])
            .origin([700.0, -3.0]);
        let mut world = terrain_world(settings.clone());
        deposit(&mut world, block([0, 30], [128, 128]), ROCK);
        for _ in 0..25 {
            let (brush, before) = (random_brush(&mut random, 128.0), world.clone());
            if random.chance(0.4) {
                deposit(&mut world, brush, 1 + random.below(4) as u8);
                continue;
            }
            let mut attached = terrain_world(settings.clone().detach_on_carve(false));
            attached.terrain_mut()?.fill(
                [0, 0],
                128,
                1,
                Vec::from_iter(all_pixels(&before).map(|pixel| before.terrain().unwrap().material_at(pixel))),
            )?;
            let (edit, _) = (carve(&mut world, brush.clone()), carve(&mut attached, brush));
            let fallen: u32 = edit.debris.iter().map(|debris| debris.pixel_count).sum();
            assert_eq!(solid_count(&before), solid_count(&world) + edit.pixels_changed + fallen, "seed {seed}");
            // The search around the hole finds what a flood of the whole bitmap does.
            if before.terrain()?.islands().is_empty() {
                let islands = attached.terrain()?.islands();
                assert!(
                    islands
                        .iter()
                        .map(|island| island.pixel_count)
                        .eq(edit.debris.iter().map(|debris| debris.pixel_count)),
                    "seed {seed}"
                );
            }
            let pieces = Vec::from_iter(
                edit.debris.iter().flat_map(|debris| polygons_of(&world, world.body(debris.body).unwrap())),
            );
            let (now, without_fall) = (world.terrain()?, attached.terrain()?);
            assert_covers(&pieces, all_pixels(&world).filter(|_| fallen > 0), |pixel| {
                without_fall.is_solid(pixel) && !now.is_solid(pixel)
            });
            debris_seen += edit.debris.len();
            edit.debris.iter().try_for_each(|debris| world.destroy_body(debris.body))?;
        }
        let (terrain, mut polygons) = (world.terrain()?, ground_polygons(&world));
        assert_covers(&polygons, all_pixels(&world), |pixel| terrain.is_solid(pixel));
        world.validate()?;

        // The pieces depend on the pixels alone, so no edit has missed a tile.
        let mut fresh = terrain_world(settings);
        fresh.terrain_mut()?.fill(
            [0, 0],
            128,
            1,
            Vec::from_iter(all_pixels(&world).map(|pixel| terrain.material_at(pixel))),
        )?;
        let mut expected = ground_polygons(&fresh);
        [&mut polygons, &mut expected].into_iter().for_each(|list| list.sort_by_key(|polygon| format!("{polygon:?}")));
        assert_eq!(polygons, expected, "seed {seed}");
    }
    assert!(debris_seen > 50, "{debris_seen}");
    Ok(())
}

#[test]
fn a_slope_has_no_step_at_any_border() -> Outcome {
    for rise in [0.0, 17.0, 100.0, 250.0] {
        let mut world = terrain_world(sized(256, 320));
        deposit(&mut world, Brush::polygon([[0.0, 300.0], [256.0, 300.0 - rise], [256.0, 320.0], [0.0, 320.0]]), ROCK);
        let height = |x: f32| {
            Outcome::Ok(
                world
                    .cast_ray(world.terrain()?.to_world([x, 0.0]), [0.0, -10.0], QueryFilter::default())?
                    .ok_or("a gap")?
                    .point
                    .y
                    * 32.0,
            )
        };
        for border in (32..256).step_by(32).map(|x| x as f32) {
            let step = height(border + 0.01)? - height(border - 0.01)?;
            assert!(step.abs() < 0.05, "{step} px at x = {border} on a rise of {rise}");
        }
    }
    Ok(())
}
