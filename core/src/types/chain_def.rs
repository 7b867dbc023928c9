//! What a new chain is made from.

use glam::Vec2;

use super::def::def;
use super::{Filter, Mixing};
use crate::math::domain::{COEFFICIENT, LOCAL};
use crate::math::with_default_float_mode;

type Points = Vec<Vec2>;

def! {
    /// A line of one-sided links, over whose seams bodies slide without catching.
    ///
    /// The solid side is to the right of the direction from each point to the next. So a floor runs
    /// from right to left, a counter-clockwise loop keeps things out, and a clockwise one keeps them in.
    #[doc(alias = "m2DefaultChainDef")]
    pub struct ChainDef {
        /// In the body's frame, each at least 0.01 m from the next. An open chain's first and last
        /// points are ghosts, which only tell how the surface goes on, so `n` points make `n - 3` links.
        points: Points [LOCAL] = Vec::new(),
        /// Whether the last point joins the first. A loop of `n` points has `n` links.
        is_loop: bool = false,
        /// The friction of its links. Default 0.6.
        friction: f32 [COEFFICIENT] = 0.6,
        /// The restitution of its links. Default 0.
        restitution: f32 [COEFFICIENT] = 0.0,
        /// Which shapes it can touch.
        filter: Filter = Filter::default(),
        /// Any value that the game likes. Each link starts with it too.
        user_data: u64 = 0,
        /// As for a [shape](crate::ShapeDef::friction_mixing).
        friction_mixing: Mixing = Mixing::Unset,
        /// As for a [shape](crate::ShapeDef::restitution_mixing).
        restitution_mixing: Mixing = Mixing::Unset,
        /// As for a [shape](crate::ShapeDef::rolling_resistance).
        rolling_resistance: f32 [COEFFICIENT] = 0.0,
    }
}

impl ChainDef {
    /// An open chain of four or more points.
    pub fn open(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        Self::default().points(points.into_iter().map(Into::into).collect())
    }

    /// An open chain with a link from each of two or more points to the next. It adds the ghosts, which make
    /// both ends square corners, as a slab has.
    pub fn polyline(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        let mut def = Self::open(points);
        add_ghosts(&mut def.points);
        def
    }

    /// A loop of three or more points.
    pub fn closed(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        Self::open(points).is_loop(true)
    }
}

/// Each ghost lies behind its end link, at a right angle to it.
fn add_ghosts(points: &mut Points) {
    let (Some(&[first, second]), Some(&[before_last, last])) = (points.first_chunk(), points.last_chunk()) else {
        return;
    };
    with_default_float_mode(|| {
        let behind = |from: Vec2, to: Vec2| (to - from).normalize_or_zero().perp();
        points.insert(0, first + behind(first, second));
        points.push(last + behind(before_last, last));
    });
}
