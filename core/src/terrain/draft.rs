//! The pixels as an edit would leave them, before it is applied.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};

use crate::math::{clamp, max, min, sort};
use crate::state::{Strip, TILE, Terrain, TerrainLayout, Tile};
use crate::types::{Brush, Grid, Stroke};

/// Pixels of one row, from `start` up to but not including `end`, within one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run {
    pub y: i32,
    pub start: i32,
    pub end: i32,
}

impl Run {
    pub(super) fn first(self) -> IVec2 {
        IVec2::new(self.start, self.y)
    }

    /// Its columns within its strip.
    pub(super) fn columns(self) -> std::ops::Range<usize> {
        (self.start % TILE) as usize..(self.start % TILE + self.end - self.start) as usize
    }

    /// The runs of the set bits of the strip that starts at `left`.
    pub(super) fn all_in(mut bits: u32, left: i32, y: i32) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let skipped = (bits != 0).then(|| bits.trailing_zeros())?;
            let len = (bits >> skipped).trailing_ones();
            bits &= u32::MAX.unbounded_shl(skipped + len);
            Some(Self { y, start: left + skipped as i32, end: left + (skipped + len) as i32 })
        })
    }
}

/// A bit for each solid pixel.
pub(super) fn solid_bits(strip: &Strip) -> u32 {
    strip.iter().enumerate().fold(0, |bits, (column, &material)| bits | u32::from(material != 0) << column)
}

pub(super) struct Draft<'a> {
    pub terrain: &'a Terrain,
    pub layout: &'a TerrainLayout,
    /// The tiles that have changed.
    pub tiles: BTreeMap<u32, Box<Tile>>,
    pub pixels_changed: u32,
    /// The pixels that a brush has turned to air.
    pub carved: Vec<Run>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(terrain: &'a Terrain) -> Self {
        Self { terrain, layout: &terrain.layout[()], tiles: BTreeMap::new(), pixels_changed: 0, carved: Vec::new() }
    }

    /// The strip that holds a pixel. Outside the bitmap is air.
    pub(super) fn strip(&self, pixel: IVec2) -> &Strip {
        if !self.layout.contains(pixel) {
            return &[0; _];
        }
        self.tiles
            .get(&self.layout.tile_of(pixel))
            .map_or_else(|| self.terrain.strip(pixel), |tile| &tile[(pixel.y % TILE) as usize])
    }

    pub(super) fn strip_mut(&mut self, pixel: IVec2) -> &mut Strip {
        let tile = self.layout.tile_of(pixel);
        &mut self.tiles.entry(tile).or_insert_with(|| Box::new(self.terrain.tile(tile)))[(pixel.y % TILE) as usize]
    }

    /// Replaces each pixel of part of a row by what `paint` makes of its column and its material.
    fn paint_row(&mut self, y: i32, [start, end]: [i32; 2], paint: impl Fn(i32, u8) -> u8) {
        for left in (start - start % TILE..end).step_by(TILE as usize) {
            let before = *self.strip(IVec2::new(left, y));
            let mut after = before;
            (start.max(left)..end.min(left + TILE))
                .for_each(|x| after[(x - left) as usize] = paint(x, before[(x - left) as usize]));
            if after != before {
                self.pixels_changed += before.iter().zip(&after).filter(|(old, new)| old != new).count() as u32;
                self.carved.extend(Run::all_in(solid_bits(&before) & !solid_bits(&after), left, y));
                *self.strip_mut(IVec2::new(left, y)) = after;
            }
        }
    }

    /// Along one axis, the pixels of the bitmap whose centres lie from `low` to `high`.
    fn between(&self, axis: usize, low: f64, high: f64) -> [i32; 2] {
        [(low - 0.5).ceil(), (high - 0.5).floor() + 1.0]
            .map(|bound| clamp(bound, 0.0, self.layout.size()[axis].into()) as i32)
    }

    fn paint_grid(&mut self, grid: &Grid, paint: impl Fn(u8, u8) -> u8) {
        let [columns, [top, bottom]] =
            [0, 1].map(|axis| self.between(axis, grid.corner[axis].into(), grid.end()[axis] as f64));
        (top..bottom).for_each(|y| self.paint_row(y, columns, |x, old| paint(grid.at(IVec2::new(x, y)), old)));
    }

    /// Writes the grid's cells as materials, over whatever is there.
    pub(super) fn fill(&mut self, grid: &Grid) {
        self.paint_grid(grid, |cell, _| cell);
    }

    /// Writes `material` over all that the brush covers and that can be destroyed.
    pub(super) fn paint(&mut self, brush: &Brush, material: u8) {
        let materials = &self.terrain.materials;
        let paint = |old: u8| if old != 0 && materials[old.into()].indestructible.get() { old } else { material };
        match &brush.0 {
            Stroke::Mask { grid, threshold } => {
                self.paint_grid(grid, |cell, old| if cell >= *threshold { paint(old) } else { old })
            }
            &Stroke::Circle { center, radius } => {
                let (center, radius) = (center.as_dvec2(), f64::from(radius));
                let [top, bottom] =
                    if radius > 0.0 { self.between(1, center.y - radius, center.y + radius) } else { [0; 2] };
                for y in top..bottom {
                    let rise = f64::from(y) + 0.5 - center.y;
                    let reach = max(radius * radius - rise * rise, 0.0).sqrt();
                    self.paint_row(y, self.between(0, center.x - reach, center.x + reach), |_, old| paint(old));
                }
            }
            Stroke::Polygon(points) => {
                let points = Vec::from_iter(points.iter().map(|point| point.as_dvec2()));
                let heights = || points.iter().map(|point| point.y);
                let [top, bottom] = self.between(1, heights().fold(f64::MAX, min), heights().fold(f64::MIN, max));
                for y in (top..bottom).filter(|_| points.len() >= 3) {
                    for pair in crossings(&points, f64::from(y) + 0.5).chunks_exact(2) {
                        self.paint_row(y, self.between(0, pair[0], pair[1].next_down()), |_, old| paint(old));
                    }
                }
            }
        }
    }
}

/// Where an outline crosses a horizontal line, from left to right.
fn crossings(outline: &[DVec2], y: f64) -> Vec<f64> {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1)).filter(|(a, b)| (a.y <= y) != (b.y <= y));
    let mut crossings = Vec::from_iter(edges.map(|(a, b)| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y))));
    sort::in_place(&mut crossings, f64::total_cmp);
    crossings
}
