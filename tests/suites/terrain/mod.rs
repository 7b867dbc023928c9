//! Destructible terrain.

mod adapter;
mod bodies;
mod coverage;
mod islands;
mod pixels;

use maul_core::glam::IVec2;
use maul_core::*;

use crate::support::*;

const ROCK: u8 = 1;
const STEEL: u8 = 2;

/// A world whose terrain has its top left corner at the origin, at 32 pixels a metre.
fn terrain_world(settings: TerrainSettings) -> World {
    let mut world = World::new(WorldDef::default().shape_capacity(8192).terrain(settings)).unwrap();
    world
        .terrain_mut()
        .unwrap()
        .set_material(STEEL, TerrainMaterial::default().destructible(false).density(8.0))
        .unwrap();
    world
}

fn sized(width: u32, height: u32) -> TerrainSettings {
    TerrainSettings::default().width(width).height(height)
}

/// The pixels from `min` up to but not including `max`.
fn block(min: [i32; 2], max: [i32; 2]) -> Brush {
    Brush::polygon([min, [max[0], min[1]], max, [min[0], max[1]]].map(|corner| IVec2::from(corner).as_vec2()))
}

fn deposit(world: &mut World, brush: Brush, material: u8) -> TerrainEdit {
    world.terrain_mut().unwrap().deposit(brush, material).unwrap()
}

fn carve(world: &mut World, brush: Brush) -> TerrainEdit {
    world.terrain_mut().unwrap().carve(brush).unwrap()
}

fn all_pixels(world: &World) -> impl Iterator<Item = IVec2> + use<> {
    let TerrainSettings { width, height, .. } = world.def().terrain;
    (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| IVec2::new(x, y)))
}

fn solid_count(world: &World) -> u32 {
    all_pixels(world).filter(|&pixel| world.terrain().unwrap().is_solid(pixel)).count() as u32
}

/// A body's polygons, with their vertices in pixels.
fn polygons_of(world: &World, body: Body) -> Vec<Vec<Vec2>> {
    let polygon = |shape: Shape| match shape.geometry() {
        Geometry::Polygon(polygon) => polygon
            .vertices()
            .iter()
            .map(|&vertex| world.terrain().unwrap().to_pixels(body.world_point(vertex)))
            .collect(),
        other => panic!("terrain has a {other:?}"),
    };
    body.shapes().map(polygon).collect()
}

fn ground_polygons(world: &World) -> Vec<Vec<Vec2>> {
    world
        .terrain()
        .unwrap()
        .chunks()
        .filter_map(|chunk| chunk.body())
        .flat_map(|body| polygons_of(world, body))
        .collect()
}

fn edges(polygon: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// Positive if counter-clockwise where y runs up.
fn area(polygon: &[Vec2]) -> f32 {
    edges(polygon).map(|(a, b)| 0.5 * (a - polygon[0]).perp_dot(b - polygon[0])).sum()
}

/// From a point to a convex polygon in pixels; zero inside it.
fn distance(polygon: &[Vec2], point: Vec2) -> f32 {
    if edges(polygon).all(|(a, b)| (b - a).perp_dot(point - a) <= 0.0) {
        return 0.0;
    }
    let to_edge = |(a, b): (Vec2, Vec2)| {
        (a + (b - a) * ((point - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0)).distance(point)
    };
    edges(polygon).map(to_edge).min_by(f32::total_cmp).unwrap()
}
