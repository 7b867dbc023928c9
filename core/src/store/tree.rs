//! A balanced tree of boxes with eight children to a node, after Guttman's R-tree (1984).
//!
//! One SIMD comparison tests a whole node, and a move rewrites only a few rows, which keeps saves
//! small. The boxes are f32, rounded outward: the tree only proposes candidates.

use bytemuck::{Pod, Zeroable};

use super::tree_node::{Bounds, Entry, Node, Place};
use super::{Derived, Key, tables};
use crate::error::Error;
use crate::math::lanes::{LANES, Simd};
use crate::math::sort;

/// Every node but the root has at least this many children, which bounds the node count.
const MIN_CHILDREN: u32 = 3;
/// Enough for 2²⁰ items at three to a node, with seven siblings waiting on each level.
const STACK_DEPTH: usize = 7 * 14 + 1;
/// An item stays in its leaf while it makes its siblings' box at most this much dearer to visit.
const MAX_STRETCH: f32 = 1.2;

/// Nodes are written one at a time, so each is a page.
#[derive(Clone, Copy)]
struct NodeKey(u32);

impl Key for NodeKey {
    const MAX_PAGE_ROWS: usize = 1;
    fn from_index(index: usize) -> Self {
        Self(index as u32)
    }
    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    root: u32,
    touched: u32,
    first_free: u32,
}

tables! {
    struct Tree<K: Key> {
        header: Derived<(), Header>,
        nodes: Derived<NodeKey, Node>,
        places: Derived<K, Place>,
    }
}

impl<K: Key> Tree<K> {
    pub(crate) fn new(items: usize) -> Result<Self, Error> {
        // n/3 + n/9 + … = n/2, and a few for the root and for nodes being dissolved.
        Ok(Self { header: Derived::new(1)?, nodes: Derived::new(items / 2 + 32)?, places: Derived::new(items)? })
    }

    pub(crate) fn contains(&self, item: K) -> bool {
        self.places[item] != Place::NOWHERE
    }

    /// Appends the items whose boxes overlap `bounds`, in no particular order.
    #[inline(always)]
    pub(crate) fn overlaps<S: Simd>(&self, simd: S, bounds: Bounds, found: &mut Vec<K>) {
        self.search_leaves(
            #[inline(always)]
            |node| node.overlapping(simd, bounds),
            #[inline(always)]
            |leaf, lanes| {
                let len = found.len();
                if found.capacity() - len < LANES {
                    return found.extend(leaf.items::<K>(lanes));
                }
                found.extend([K::from_index(0); LANES]);
                let count = leaf.pick(lanes, &mut found[len..], |child| K::from_index(child as usize));
                found.truncate(len + count);
            },
        );
    }

    /// Visits the items that `descend` leads to. It returns a bit for each lane worth entering.
    #[inline(always)]
    pub(crate) fn search(&self, descend: impl FnMut(&Node) -> u64, mut visit: impl FnMut(K)) {
        self.search_leaves(
            descend,
            #[inline(always)]
            |leaf, lanes| {
                for item in leaf.items(lanes) {
                    visit(item);
                }
            },
        );
    }

    #[inline(always)]
    fn search_leaves(&self, mut descend: impl FnMut(&Node) -> u64, mut visit: impl FnMut(&Node, u64)) {
        let root = self.header[()].root;
        if root == 0 {
            return;
        }
        let (mut stack, mut depth) = ([root; STACK_DEPTH + LANES], 1);
        while depth > 0 {
            depth -= 1;
            let node = &self.nodes[NodeKey(stack[depth])];
            let lanes = descend(node) & u64::from(node.used);
            if node.height == 0 {
                visit(node, lanes);
            } else {
                depth += node.pick(lanes, &mut stack[depth..], |child| child);
            }
        }
    }

    pub(crate) fn insert(&mut self, item: K, bounds: Bounds) {
        if self.header[()].root == 0 {
            self.header[()].root = self.allocate(0);
        }
        self.insert_at(0, (item.index() as u32, bounds));
    }

    /// Does nothing if the item is not in the tree.
    pub(crate) fn remove(&mut self, item: K) {
        if self.contains(item) {
            let place = std::mem::replace(&mut self.places[item], Place::NOWHERE);
            self.remove_at(place);
        }
    }

    /// Gives an item in the tree a new box.
    pub(crate) fn update(&mut self, item: K, bounds: Bounds) {
        let (leaf, lane) = self.places[item].split();
        let (parent, leaf_lane) = self.nodes[NodeKey(leaf)].parent.split();
        let outer = self.nodes[NodeKey(parent)].bounds(leaf_lane);
        if parent == 0 || outer.union(bounds) == outer {
            return self.nodes[NodeKey(leaf)].set_bounds(lane, bounds);
        }
        // An item that is still among its siblings takes their box along, which costs far less than a new home.
        let node = &mut self.nodes[NodeKey(leaf)];
        node.set_bounds(lane, Bounds::EMPTY);
        let siblings = node.union();
        if siblings.union(bounds).cost(bounds.size()) <= MAX_STRETCH * siblings.cost(bounds.size()) {
            node.set_bounds(lane, bounds);
            self.tighten(leaf);
        } else {
            self.remove(item);
            self.insert(item, bounds);
        }
    }

    fn insert_at(&mut self, height: u16, entry: Entry) {
        let mut node = self.header[()].root;
        while self.nodes[NodeKey(node)].height > height {
            let row = &self.nodes[NodeKey(node)];
            let lane = row.best_lane(entry.1) % LANES;
            let (child, old) = (row.children[lane], row.bounds(lane));
            if old.union(entry.1) != old {
                self.nodes[NodeKey(node)].set_bounds(lane, old.union(entry.1));
            }
            node = child;
        }
        self.add_child(node, entry);
    }

    /// Adds to a node whose ancestors already cover the entry, and splits it if it is full.
    fn add_child(&mut self, node: u32, entry: Entry) {
        let row = &mut self.nodes[NodeKey(node)];
        let lane = row.used.trailing_ones() as usize;
        if lane >= LANES {
            return self.split(node, entry);
        }
        row.used |= 1 << lane;
        row.children[lane] = entry.0;
        row.set_bounds(lane, entry.1);
        match row.height {
            0 => self.places[K::from_index(entry.0 as usize)] = Place::new(node, lane),
            _ => self.nodes[NodeKey(entry.0)].parent = Place::new(node, lane),
        }
    }

    fn split(&mut self, node: u32, extra: Entry) {
        let full = self.nodes[NodeKey(node)];
        let mut entries = [extra; LANES + 1];
        entries.iter_mut().zip(full.entries()).for_each(|(slot, entry)| *slot = entry);
        let (entries, cut) = best_split(entries);

        self.nodes[NodeKey(node)] = Node { parent: full.parent, ..Node::empty(full.height) };
        let sibling = self.allocate(full.height);
        for (index, entry) in entries.into_iter().enumerate() {
            self.add_child(if index < cut { node } else { sibling }, entry);
        }
        let [kept, moved] = [node, sibling].map(|half| (half, self.nodes[NodeKey(half)].union()));
        let (mut parent, lane) = full.parent.split();
        if parent == 0 {
            parent = self.allocate(full.height + 1);
            self.header[()].root = parent;
            self.add_child(parent, kept);
        } else {
            self.nodes[NodeKey(parent)].set_bounds(lane, kept.1);
        }
        self.add_child(parent, moved);
    }

    fn remove_at(&mut self, place: Place) {
        let (node, lane) = place.split();
        let row = &mut self.nodes[NodeKey(node)];
        row.used &= !(1 << lane);
        row.set_bounds(lane, Bounds::EMPTY);
        let (children, parent) = (row.used.count_ones(), row.parent);
        if parent == Place::NOWHERE {
            if children == 1 && row.height > 0 {
                let heir = row.children[row.used.trailing_zeros() as usize];
                self.nodes[NodeKey(heir)].parent = Place::NOWHERE;
                self.header[()].root = heir;
                self.release(node);
            }
        } else if children < MIN_CHILDREN {
            // Each orphan looks for its best home, which also mends what motion has spoilt.
            let dissolved = *row;
            self.release(node);
            self.remove_at(parent);
            dissolved.entries().for_each(|entry| self.insert_at(dissolved.height, entry));
        } else {
            self.tighten(node);
        }
    }

    /// Makes the boxes above `node` fit.
    fn tighten(&mut self, mut node: u32) {
        loop {
            let row = &self.nodes[NodeKey(node)];
            let ((parent, lane), bounds) = (row.parent.split(), row.union());
            if parent == 0 || self.nodes[NodeKey(parent)].bounds(lane) == bounds {
                return;
            }
            self.nodes[NodeKey(parent)].set_bounds(lane, bounds);
            node = parent;
        }
    }

    fn allocate(&mut self, height: u16) -> u32 {
        let header = &mut self.header[()];
        let mut node = header.first_free;
        if node == 0 {
            header.touched += 1;
            node = header.touched;
        } else {
            header.first_free = self.nodes[NodeKey(node)].parent.0;
        }
        self.nodes[NodeKey(node)] = Node::empty(height);
        node
    }

    fn release(&mut self, node: u32) {
        self.nodes[NodeKey(node)].parent = Place(std::mem::replace(&mut self.header[()].first_free, node));
    }
}

/// Sorts the entries along the axis that parts them best, and says where to cut.
fn best_split(mut entries: [Entry; LANES + 1]) -> ([Entry; LANES + 1], usize) {
    let union = |part: &[Entry]| part.iter().fold(Bounds::EMPTY, |union, entry| union.union(entry.1));
    let probe = entries[LANES].1.size();
    let mut best = (f32::INFINITY, entries, LANES / 2);
    for axis in 0..2 {
        let middle = |entry: &Entry| entry.1.min[axis] + entry.1.max[axis];
        sort::in_place(&mut entries, |a, b| middle(a).total_cmp(&middle(b)));
        for cut in MIN_CHILDREN as usize..=entries.len() - MIN_CHILDREN as usize {
            let cost = union(&entries[..cut]).cost(probe) + union(&entries[cut..]).cost(probe);
            if cost < best.0 {
                best = (cost, entries, cut);
            }
        }
    }
    (best.1, best.2)
}

#[cfg(test)]
mod tests {
    use fearless_simd::Fallback;
    use glam::DVec2;

    use super::*;
    use crate::math::{Aabb, Random};

    #[test]
    fn overlaps_match_brute_force_as_boxes_come_move_and_go() {
        const ITEMS: u32 = 600;
        let mut random = Random::new(7);
        let random_box = |random: &mut Random| {
            let mut whole = |count| f64::from(random.below(count));
            let corner = DVec2::new(whole(100), whole(100));
            Aabb::new(corner, corner + DVec2::new(whole(12), whole(12)))
        };
        let mut tree = Tree::<u32>::new(ITEMS as usize).unwrap();
        let mut model = vec![None; ITEMS as usize];
        for round in 0..20_000 {
            let (item, aabb) = (random.below(ITEMS), random_box(&mut random));
            // The tree fills and drains by turns, so that the root both splits and collapses.
            let keep = round / 5000 % 2 == 0 && random.chance(0.9);
            match (keep, tree.contains(item)) {
                (true, true) => tree.update(item, Bounds::around(&aabb)),
                (true, false) => tree.insert(item, Bounds::around(&aabb)),
                (false, _) => tree.remove(item),
            }
            model[item as usize] = keep.then_some(aabb);

            let (query, mut found) = (random_box(&mut random), Vec::new());
            tree.overlaps(Fallback::new(), Bounds::around(&query), &mut found);
            found.sort_unstable();
            let expected = (0..ITEMS).filter(|&item| model[item as usize].is_some_and(|aabb| aabb.overlaps(&query)));
            assert!(found.into_iter().eq(expected), "round {round}");
        }
    }
}
