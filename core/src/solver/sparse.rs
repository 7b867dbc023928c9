//! Solves A · y = b by Cholesky's method, where A is made of 3 × 3 blocks and has the pattern of a figure: a node for
//! each body, and a coupling for each joint.
//!
//! Nodes are numbered by a depth-first search and eliminated from the last. A node is then only ever coupled to its
//! ancestors, so a tree takes linear time, and a loop adds one coupling to each node that it runs through.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3};

use crate::error::Error;
use crate::math::max;
use crate::store::{ScratchList, scratch};

/// The most ancestors that a node is coupled to.
const MAX_COUPLINGS: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// Its parent is the first, unless it is a root.
    ancestors: [u32; MAX_COUPLINGS],
    count: u64,
    /// Once it is eliminated, the inverse of its Cholesky factor.
    diagonal: DMat3,
    /// b, and then y.
    value: DVec3,
    couplings: [DMat3; MAX_COUPLINGS],
}

impl Node {
    #[inline]
    fn ancestors(&self) -> &[u32] {
        &self.ancestors[..self.count as usize]
    }

    #[inline]
    fn place_of(&self, ancestor: usize) -> Option<usize> {
        self.ancestors().iter().position(|&other| other as usize == ancestor)
    }

    #[inline]
    fn coupling_to(&mut self, ancestor: usize) -> &mut DMat3 {
        &mut self.couplings[self.place_of(ancestor).expect("the nodes are coupled")]
    }
}

scratch! {
    struct SparseSystem {
        nodes: ScratchList<Node>,
    }
}

#[inline]
fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The inverse of the lower triangle L for which L · Lᵀ = `a`. No pivot is below 1, since A is the identity and more.
fn inverse_factor(a: DMat3) -> DMat3 {
    let pivot = |square: f64| 1.0 / max(square, 1.0).sqrt();
    let i0 = pivot(a.x_axis.x);
    let (l10, l20) = (a.x_axis.y * i0, a.x_axis.z * i0);
    let i1 = pivot(a.y_axis.y - l10 * l10);
    let l21 = (a.y_axis.z - l20 * l10) * i1;
    let i2 = pivot(a.z_axis.z - l20 * l20 - l21 * l21);
    let i10 = -l10 * i0 * i1;
    DMat3::from_cols_array(&[i0, i10, -(l20 * i0 + l21 * i10) * i2, 0.0, i1, -l21 * i1 * i2, 0.0, 0.0, i2])
}

impl SparseSystem {
    pub(super) fn new(nodes: u32) -> Result<Self, Error> {
        Ok(Self { nodes: ScratchList::new(nodes)? })
    }

    pub(super) fn clear(&mut self) {
        self.nodes.clear();
    }

    /// Adds the next node of the search.
    pub(super) fn add_node(&mut self, parent: Option<usize>) {
        let mut node = Node::zeroed();
        node.ancestors[0] = parent.unwrap_or(0) as u32;
        node.count = parent.is_some().into();
        self.nodes.push(node);
    }

    pub(super) fn parent_of(&self, node: usize) -> Option<usize> {
        self.nodes[node].ancestors().first().map(|&parent| parent as usize)
    }

    /// Couples two nodes of which one is an ancestor of the other. Returns false if there is no room for that.
    pub(super) fn couple(&mut self, a: usize, b: usize) -> bool {
        let (ancestor, descendant) = (a.min(b), a.max(b));
        let mut end = descendant;
        while self.nodes[end].place_of(ancestor).is_none() {
            if self.nodes[end].ancestors().len() == MAX_COUPLINGS {
                return false;
            }
            end = self.nodes[end].ancestors[0] as usize;
        }
        let mut next = descendant;
        while next != end {
            let node = &mut self.nodes[next];
            node.ancestors[node.count as usize] = ancestor as u32;
            node.count += 1;
            next = node.ancestors[0] as usize;
        }
        true
    }

    /// Makes A the identity and b zero, on the nodes of one figure.
    pub(super) fn reset(&mut self, figure: Range<usize>) {
        for node in &mut self.nodes[figure] {
            node.diagonal = DMat3::IDENTITY;
            node.value = DVec3::ZERO;
            node.couplings[..node.count as usize].fill(DMat3::ZERO);
        }
    }

    /// Adds `weight` · J · Jᵀ to A, and `load` · J to b. A side of J without a node is left out.
    #[inline]
    pub(super) fn add_row(&mut self, nodes: [Option<usize>; 2], jacobian: [DVec3; 2], weight: f64, load: f64) {
        for side in 0..2 {
            let Some(index) = nodes[side] else { continue };
            let node = &mut self.nodes[index];
            node.diagonal += outer(weight * jacobian[side], jacobian[side]);
            node.value += load * jacobian[side];
            if let Some(other) = nodes[1 - side]
                && other < index
            {
                *node.coupling_to(other) += outer(weight * jacobian[side], jacobian[1 - side]);
            }
        }
    }

    /// Replaces b by y, and uses A up.
    pub(super) fn solve(&mut self, figure: Range<usize>) {
        for index in figure.clone().rev() {
            let (earlier, [node, ..]) = self.nodes.split_at_mut(index) else { return };
            let count = node.count as usize;
            node.diagonal = inverse_factor(node.diagonal);
            node.value = node.diagonal * node.value;
            node.couplings[..count].iter_mut().for_each(|coupling| *coupling = node.diagonal * *coupling);
            for (&own, coupling) in node.ancestors().iter().zip(&node.couplings) {
                let (ancestor, transposed) = (&mut earlier[own as usize], coupling.transpose());
                ancestor.value -= transposed * node.value;
                ancestor.diagonal -= transposed * *coupling;
                for (&other, &coupling) in
                    node.ancestors().iter().zip(&node.couplings).filter(|(other, _)| **other < own)
                {
                    *ancestor.coupling_to(other as usize) -= transposed * coupling;
                }
            }
        }
        for index in figure {
            let (node, mut value) = (&self.nodes[index], self.nodes[index].value);
            for (&ancestor, &coupling) in node.ancestors().iter().zip(&node.couplings) {
                value -= coupling * self.nodes[ancestor as usize].value;
            }
            self.nodes[index].value = node.diagonal.transpose() * value;
        }
    }

    #[inline]
    pub(super) fn solution(&self, node: usize) -> DVec3 {
        self.nodes[node].value
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn the_solution_of_a_figure_with_loops_satisfies_its_equations() {
        let (mut system, mut random) = (SparseSystem::new(6).unwrap(), Random::new(1));
        [None, Some(0), Some(1), Some(2), Some(1), Some(4)].into_iter().for_each(|parent| system.add_node(parent));
        let joints = [[0, 1], [1, 2], [3, 2], [1, 4], [4, 5], [0, 3], [5, 0], [5, 1]];
        assert!(joints.iter().all(|&[a, b]| system.couple(a, b)));
        system.reset(0..6);
        let mut vector = || DVec3::from([(); 3].map(|()| random.between(-1.0, 1.0).into()));
        let rows = joints.map(|nodes| (nodes, [vector(), vector()], vector().x));
        rows.iter().for_each(|&(nodes, jacobian, load)| system.add_row(nodes.map(Some), jacobian, 50.0, load));
        system.solve(0..6);

        let mut residuals = [0, 1, 2, 3, 4, 5].map(|node| system.solution(node));
        for ([a, b], jacobian, load) in rows {
            let excess = 50.0 * (jacobian[0].dot(system.solution(a)) + jacobian[1].dot(system.solution(b))) - load;
            residuals[a] += excess * jacobian[0];
            residuals[b] += excess * jacobian[1];
        }
        assert!(residuals.iter().all(|residual| residual.length() < 1e-12), "{residuals:?}");
    }
}
