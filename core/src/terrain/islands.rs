//! Finds the ground that hangs on no anchor.
//!
//! After a carve, a search spreads from every side of the hole at once, downward first. Searches that
//! meet become one, and each stops at an anchor. So the work follows the size of what has come loose,
//! not that of the map.

use std::collections::HashMap;

use glam::IVec2;

use super::draft::{Draft, Run, solid_bits};
use crate::math::sort;
use crate::state::{TILE, Terrain};
use crate::types::Island;

struct Anchors {
    materials: [bool; 256],
    has_materials: bool,
    points: Vec<IVec2>,
    bottom: Option<i32>,
}

impl Anchors {
    fn of(terrain: &Terrain) -> Self {
        let materials = std::array::from_fn(|material| terrain.materials[material as u32].anchor.get());
        let bottom = terrain.layout[()].anchored_bottom.get().then(|| terrain.layout[()].size().y - 1);
        Self { has_materials: materials.contains(&true), materials, points: terrain.anchor_points().collect(), bottom }
    }

    /// `strip` has the run's materials.
    fn hold(&self, run: Run, strip: &[u8]) -> bool {
        self.bottom == Some(run.y)
            || self.points.iter().any(|point| point.y == run.y && (run.start..run.end).contains(&point.x))
            || (self.has_materials
                && strip[run.columns()].iter().any(|&material| self.materials[usize::from(material)]))
    }
}

/// The whole solid runs that share a side with `run`, those below it last.
fn neighbours(draft: &Draft, run: Run) -> impl Iterator<Item = Run> {
    let sides = [
        (run.y - 1, run.start, run.end),
        (run.y, run.start - 1, run.start),
        (run.y, run.end, run.end + 1),
        (run.y + 1, run.start, run.end),
    ];
    sides.into_iter().flat_map(|(y, start, end)| {
        let solid = Run::all_in(solid_bits(draft.strip(IVec2::new(start, y))), start - start.rem_euclid(TILE), y);
        solid.filter(move |other| other.start < end && start < other.end)
    })
}

#[derive(Default)]
struct Search {
    /// The search that this one has become part of, or itself.
    joined: usize,
    found: Vec<Run>,
    /// The runs whose neighbours are still to be looked at.
    frontier: Vec<Run>,
    is_anchored: bool,
}

struct Searches<'a> {
    draft: &'a Draft<'a>,
    anchors: Anchors,
    searches: Vec<Search>,
    /// By its first pixel, the search that found each run. It is only looked up, never walked.
    finders: HashMap<[i32; 2], usize>,
}

impl<'a> Searches<'a> {
    fn new(draft: &'a Draft<'a>) -> Self {
        Self { draft, anchors: Anchors::of(draft.terrain), searches: Vec::new(), finders: HashMap::new() }
    }

    /// Starts a search at a run, unless one has been there.
    fn seed(&mut self, run: Run) -> Option<usize> {
        let search = (!self.finders.contains_key(&[run.start, run.y])).then_some(self.searches.len())?;
        self.searches.push(Search { joined: search, ..Search::default() });
        self.claim(search, run);
        Some(search)
    }

    fn claim(&mut self, search: usize, run: Run) {
        self.finders.insert([run.start, run.y], search);
        let search = &mut self.searches[search];
        search.is_anchored |= self.anchors.hold(run, self.draft.strip(run.first()));
        search.found.push(run);
        search.frontier.push(run);
    }

    fn root(&self, mut search: usize) -> usize {
        while self.searches[search].joined != search {
            search = self.searches[search].joined;
        }
        search
    }

    fn is_open(&self, search: usize) -> bool {
        let Search { joined, frontier, is_anchored, .. } = &self.searches[search];
        *joined == search && !frontier.is_empty() && !is_anchored
    }

    fn spread(&mut self, search: usize) {
        let Some(run) = self.searches[search].frontier.pop() else { return };
        for neighbour in neighbours(self.draft, run) {
            let ours = self.root(search);
            match self.finders.get(&[neighbour.start, neighbour.y]).map(|&finder| self.root(finder)) {
                None => self.claim(ours, neighbour),
                Some(theirs) if theirs != ours => self.join(ours, theirs),
                Some(_) => {}
            }
        }
    }

    /// The smaller joins the larger, which keeps both the copying and the chains short.
    fn join(&mut self, a: usize, b: usize) {
        let (small, large) = if self.searches[a].found.len() < self.searches[b].found.len() { (a, b) } else { (b, a) };
        let small = std::mem::replace(&mut self.searches[small], Search { joined: large, ..Search::default() });
        let large = &mut self.searches[large];
        large.found.extend(small.found);
        large.frontier.extend(small.frontier);
        large.is_anchored |= small.is_anchored;
    }

    /// The runs of each search that has ended without an anchor, all in ascending order.
    fn into_islands(self) -> Vec<Vec<Run>> {
        let loose = self.searches.into_iter().filter(|search| !search.is_anchored && search.frontier.is_empty());
        let mut islands = Vec::from_iter(loose.map(|search| search.found).filter(|runs| !runs.is_empty()));
        islands.iter_mut().for_each(|runs| sort::in_place(runs, Ord::cmp));
        sort::stable(&mut islands, |a, b| a[0].cmp(&b[0]));
        islands
    }
}

/// What the draft's carve has cut loose.
///
/// Unless the carve took an anchor away or some side has reached one, whatever held the ground is in
/// the last search that is still open, which so needs no finishing.
pub(super) fn cut_loose(draft: &Draft) -> Vec<Vec<Run>> {
    let mut all = Searches::new(draft);
    let lost_anchor = draft.carved.iter().any(|&run| all.anchors.hold(run, draft.terrain.strip(run.first())));
    let mut open =
        Vec::from_iter(draft.carved.iter().flat_map(|&run| neighbours(draft, run)).filter_map(|run| all.seed(run)));
    let mut must_finish = lost_anchor;
    loop {
        must_finish |= open.iter().any(|&search| all.searches[search].is_anchored);
        open.retain(|&search| all.is_open(search));
        if open.len() <= usize::from(!must_finish) {
            return all.into_islands();
        }
        open.iter().for_each(|&search| all.spread(search));
    }
}

/// Every island of the bitmap.
pub(super) fn all_loose(draft: &Draft) -> Vec<Vec<Run>> {
    let (mut all, size) = (Searches::new(draft), draft.layout.size());
    // From the bottom up, so that most searches soon meet one that is anchored.
    for (left, y) in (0..size.y).rev().flat_map(|y| (0..size.x).step_by(TILE as usize).map(move |left| (left, y))) {
        for run in Run::all_in(solid_bits(draft.strip(IVec2::new(left, y))), left, y) {
            let Some(search) = all.seed(run) else { continue };
            while all.is_open(all.root(search)) {
                all.spread(all.root(search));
            }
        }
    }
    all.into_islands()
}

/// The runs must be in ascending order.
pub(super) fn describe(runs: &[Run]) -> Island {
    let (left, right) =
        runs.iter().fold((i32::MAX, 0), |(left, right), run| (left.min(run.start), right.max(run.end - 1)));
    let pixel_count = runs.iter().map(|run| (run.end - run.start) as u32).sum();
    Island { min: IVec2::new(left, runs[0].y), max: IVec2::new(right, runs[runs.len() - 1].y), pixel_count }
}

pub(crate) fn unanchored(terrain: &Terrain) -> Vec<Island> {
    all_loose(&Draft::new(terrain)).iter().map(|runs| describe(runs)).collect()
}
