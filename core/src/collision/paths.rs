//! The paths of a step's fast shapes, and a search for those that cross a box.
//!
//! The shapes' own trees have them only where they started.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::error::Error;
use crate::math::Aabb;
use crate::state::Capacities;
use crate::store::{ScratchList, scratch};
use crate::types::{BodySlot, ShapeSlot};

/// So few paths are searched one by one.
const LEAF_LEN: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Path {
    /// Around everywhere that the shape goes.
    pub bounds: Aabb,
    pub shape: ShapeSlot,
    pub body: BodySlot,
}

scratch! {
    /// Once indexed, it is a tree without links: each range of the list is halved along its longer side.
    struct Paths {
        pub(super) list: ScratchList<Path>,
        /// At the middle of each range that is halved, the box around its paths.
        boxes: ScratchList<Aabb>,
    }
}

impl Paths {
    pub(super) fn new(sizes: Capacities) -> Result<Self, Error> {
        Ok(Self { list: ScratchList::new(sizes.shapes + 1)?, boxes: ScratchList::new(sizes.shapes + 1)? })
    }

    /// Reorders the list, so that it can be searched.
    pub(super) fn index(&mut self) {
        let boxes = self.boxes.reach(self.list.len());
        halve(&mut self.list, boxes);
    }

    /// Adds the shapes whose paths overlap `bounds` to `found`, in no particular order.
    pub(super) fn crossing(&self, bounds: &Aabb, found: &mut Vec<ShapeSlot>) {
        self.search(0..self.list.len(), bounds, found);
    }

    fn search(&self, range: Range<usize>, bounds: &Aabb, found: &mut Vec<ShapeSlot>) {
        let middle = range.start + range.len() / 2;
        if range.len() <= LEAF_LEN {
            found.extend(self.list[range].iter().filter(|path| path.bounds.overlaps(bounds)).map(|path| path.shape));
        } else if self.boxes[middle].overlaps(bounds) {
            self.search(range.start..middle, bounds, found);
            self.search(middle..range.end, bounds, found);
        }
    }
}

fn halve(paths: &mut [Path], boxes: &mut [Aabb]) {
    if paths.len() <= LEAF_LEN {
        return;
    }
    // The side is chosen by the paths' corners, so that one long path does not decide it.
    let corner = |path: &Path| Aabb { min: path.bounds.min, max: path.bounds.min };
    let corners = paths.iter().map(corner).fold(corner(&paths[0]), Aabb::union);
    let (size, middle) = (corners.max - corners.min, paths.len() / 2);
    let axis = usize::from(size.y > size.x);
    paths.select_nth_unstable_by(middle, |a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));
    boxes[middle] = paths.iter().map(|path| path.bounds).fold(paths[0].bounds, Aabb::union);
    halve(&mut paths[..middle], &mut boxes[..middle]);
    halve(&mut paths[middle..], &mut boxes[middle..]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Position, Random};

    #[test]
    fn a_search_finds_what_a_scan_finds() {
        let mut random = Random::new(1);
        for count in [0, 8, 9, 17, 500] {
            let mut paths = Paths { list: ScratchList::new(count).unwrap(), boxes: ScratchList::new(count).unwrap() };
            for shape in (0..count).map(ShapeSlot) {
                let [x, y, width, height] = [30.0, 30.0, 9.0, 1.0].map(|most| f64::from(random.between(0.0, most)));
                let bounds = Aabb::new([x, y], Position::new(x + width, y + height));
                paths.list.push(Path { bounds, shape, body: BodySlot(0) });
            }
            let all = paths.list.to_vec();
            paths.index();
            for probe in &all {
                let mut found = Vec::new();
                paths.crossing(&probe.bounds, &mut found);
                found.sort();
                let scanned = all.iter().filter(|path| path.bounds.overlaps(&probe.bounds)).map(|path| path.shape);
                assert_eq!(found, Vec::from_iter(scanned));
            }
        }
    }
}
