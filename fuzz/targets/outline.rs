//! Any points make valid hulls, pieces, chains, contours and brushes, or are refused.
#![no_main]

use maul_core::*;
use maul_fuzz::step;

/// Points on a coarse grid often coincide and line up, which is where geometry goes wrong. The last form is raw.
fn points(form: u8, bytes: &[u8]) -> Vec<Vec2> {
    match [1.0, 0.1, 0.004, 0.011, 0.37, 3.0, 800.0].get(usize::from(form % 8)) {
        Some(&scale) => {
            let on_grid = |point: &[u8; 2]| scale * Vec2::from(point.map(|byte| f32::from(byte as i8)));
            bytes.as_chunks().0.iter().map(on_grid).collect()
        }
        None => {
            let numbers = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
            numbers.chunks_exact(2).map(Vec2::from_slice).collect()
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [form, rest @ ..] = bytes else { return };
    let points = points(*form, rest);
    let terrain = TerrainSettings::default().width(64).height(64).chunk_size(32);
    let mut pieces = Polygon::decompose(&points).unwrap_or_default();
    pieces.extend(Polygon::hull(&points, 0.0));
    // A long sliver is covered by hundreds of strips.
    let shapes = 256 + pieces.len() as u32;
    let mut world = World::new(WorldDef::default().body_capacity(64).shape_capacity(shapes).terrain(terrain)).unwrap();
    let body = world.create_body(BodyDef::fixed()).unwrap();
    for piece in pieces {
        world.create_shape(body, ShapeDef::new(piece)).expect("a piece is a valid polygon");
    }
    _ = world.create_chain(body, ChainDef::closed(points.clone()));

    let contours = Vec::from_iter(points.chunks(points.len().div_ceil(1 + usize::from(form >> 6)).max(1)));
    let mut terrain = world.terrain_mut().unwrap();
    match form >> 3 & 3 {
        0 => _ = terrain.create_debris(&contours, 1),
        1 => _ = terrain.rebuild_chunk([0, 0], &contours),
        2 => _ = terrain.deposit(Brush::polygon(points.clone()), 1),
        _ => _ = terrain.fill([0, 0], 1, 64, [1]).and_then(|_| terrain.carve(Brush::polygon(points.clone()))),
    }
    step(&mut world);
    world.validate().unwrap();
});
