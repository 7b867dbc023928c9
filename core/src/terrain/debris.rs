//! Dynamic bodies made of loose terrain, or of a game's own outlines.

use glam::{DVec2, IVec2};

use super::colliders::pieces_of;
use super::contours::trace;
use super::draft::{Draft, Run};
use super::islands;
use crate::error::Error;
use crate::geometry::{Convex, MassSum, Polygon};
use crate::math::{Position, Rot};
use crate::objects::{bodies, mass, shapes};
use crate::state::{State, TILE, TerrainLayout};
use crate::types::{BodyDef, Contours, Debris, ShapeDef};

pub(crate) struct DebrisPlan {
    centroid: Position,
    /// About the centroid.
    pub(super) pieces: Vec<Polygon>,
    /// All but the body.
    report: Debris,
}

impl DebrisPlan {
    /// `None` if the contours enclose nothing.
    pub(crate) fn from_contours(
        layout: &TerrainLayout,
        contours: &Contours,
        material: u8,
    ) -> Result<Option<Self>, Error> {
        let contours = contours.widened();
        let near = contours.iter().flatten().next().copied().unwrap_or_default();
        Self::new(layout, &[contours], near, material)
    }

    /// Takes an island's pixels out of the draft.
    pub(super) fn lift(draft: &mut Draft, runs: &[Run]) -> Result<Option<Self>, Error> {
        let island = islands::describe(runs);
        let size = island.max - island.min + 1;
        let (mut mask, mut counts) = (vec![false; (size.x * size.y) as usize], [0u32; 256]);
        for &run in runs {
            let start = run.first() - island.min;
            mask[(start.y * size.x + start.x) as usize..][..run.columns().len()].fill(true);
            draft.strip_mut(run.first())[run.columns()]
                .iter_mut()
                .for_each(|pixel| counts[usize::from(std::mem::take(pixel))] += 1);
        }
        let material = (1..=u8::MAX).rev().max_by_key(|&material| counts[usize::from(material)]).unwrap_or(1);
        let is_solid = |pixel: IVec2| {
            pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(size).all() && mask[(pixel.y * size.x + pixel.x) as usize]
        };
        let traced = |corner: IVec2, size| {
            let placed = |contour: Vec<DVec2>| {
                contour.into_iter().map(|point| point + (island.min + corner).as_dvec2()).collect()
            };
            Vec::from_iter(trace(size, |pixel| is_solid(corner + pixel)).into_iter().map(placed))
        };
        // Tile by tile, which bounds the work on each whatever the island's size.
        let corners = (0..size.y)
            .step_by(TILE as usize)
            .flat_map(|y| (0..size.x).step_by(TILE as usize).map(move |x| IVec2::new(x, y)));
        let tiles = Vec::from_iter(corners.map(|corner| traced(corner, IVec2::splat(TILE))));
        let Some(mut plan) = Self::new(draft.layout, &tiles, island.min.as_dvec2(), material)? else { return Ok(None) };

        // The first contour traced is the outer one. Turning y up makes it clockwise, so all are reversed.
        let (layout, centroid) = (draft.layout, plan.centroid);
        let local = |contour: Vec<DVec2>| {
            contour.iter().rev().map(|&point| (layout.origin + layout.metres(point) - centroid).as_vec2()).collect()
        };
        let mut contours = traced(IVec2::ZERO, size).into_iter().map(local);
        (plan.report.outline, plan.report.pixel_count) = (contours.next().unwrap_or_default(), island.pixel_count);
        plan.report.holes = contours.collect();
        Ok(Some(plan))
    }

    /// `near` is any point close to the regions, in pixels as they are.
    fn new(
        layout: &TerrainLayout,
        regions: &[Vec<Vec<DVec2>>],
        near: DVec2,
        material: u8,
    ) -> Result<Option<Self>, Error> {
        let mut pieces = Vec::new();
        for region in regions {
            pieces.extend(pieces_of(layout, region, near)?);
        }
        let mut sum = MassSum::default();
        pieces.iter().for_each(|&piece| sum.add(&Convex::new(&piece.into()), 1.0));
        let center = sum.finish().center;
        // Moving a piece rounds it, and one at the very limit may then be no polygon. That one is split afresh.
        let centred =
            |piece: Polygon| Some(piece.transformed(-center, Rot::IDENTITY)).filter(|moved| moved.check().is_ok());
        let mut moved = Vec::new();
        for piece in pieces {
            match centred(piece) {
                Some(piece) => moved.push(piece),
                None => {
                    let pixels = |point: &glam::Vec2| {
                        (*point - center).as_dvec2() * DVec2::new(1.0, -1.0) * f64::from(layout.pixels_per_metre)
                    };
                    moved.extend(pieces_of(layout, &[piece.vertices().iter().map(pixels).collect()], DVec2::ZERO)?);
                }
            }
        }
        let report =
            Debris { body: Default::default(), material, pixel_count: 0, outline: Vec::new(), holes: Vec::new() };
        let centroid = layout.origin + layout.metres(near) + center.as_dvec2();
        Ok((!moved.is_empty()).then_some(Self { centroid, pieces: moved, report }))
    }

    /// There must be room.
    pub(super) fn create(self, state: &mut State) -> Debris {
        let (material, filter) =
            (state.terrain.materials[self.report.material.into()].get(), state.terrain.layout[()].filter());
        let def = ShapeDef::default()
            .density(material.density)
            .friction(material.friction)
            .restitution(material.restitution)
            .filter(filter);
        let body = bodies::create(state, &BodyDef::dynamic().position(self.centroid));
        self.pieces.iter().for_each(|&piece| _ = shapes::add(state, body, &def.clone().geometry(piece)));
        mass::mass_changed(state, body);
        Debris { body: state.bodies.pool.id(body), ..self.report }
    }
}
