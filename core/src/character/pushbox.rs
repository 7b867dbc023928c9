//! Pushboxes: characters that walk through each other freely, and are then pushed apart sideways.
//!
//! Of each pair, the one that advances last does that for both. By then both have made their own moves, so the
//! result does not depend on which it is.

use glam::DVec2;

use super::scratch::Scratch;
use super::senses::{Axes, Heed, PLAY, Senses};
use super::walker::Walker;
use super::{Build, Character};
use crate::collision::pairs;
use crate::math::{Aabb, Transform, sort};
use crate::op::MoveCharacter;
use crate::state::State;
use crate::types::ShapeSlot;
use crate::{Error, World};

/// Parts a character that has just advanced from the pushboxes that have advanced before it.
pub(super) fn push_apart(character: &mut Character, world: &mut World, scratch: &mut Scratch) -> Result<(), Error> {
    let (own, _) = character.find(world)?;
    let (state, mut neighbours) = (world.state(), std::mem::take(&mut scratch.neighbours));
    state.shapes.near(&state.shapes.fat_boxes[own], world.kernels(), &mut neighbours);
    neighbours.retain(|&other| {
        let row = &state.shapes.rows[other];
        state.bodies.is_pushbox(row.body)
            && state.has_advanced(row.body)
            && !row.sensor.get()
            && pairs::may_pair(state, own, other)
            && state.shapes.fat_boxes[other].overlaps(&state.shapes.fat_boxes[own])
    });
    sort::numbers(&mut neighbours);
    for &other in &neighbours {
        let pair = [own.min(other), own.max(other)];
        for (shape, pose) in pair.into_iter().zip(part(world, pair, character.build, scratch)) {
            let body = world.state().shapes.rows[shape].body;
            if shape == own {
                character.shift(world, pose)?;
            } else {
                let (velocity, row) =
                    (world.state().bodies.motion[body].linear_velocity, world.state().bodies.characters[body]);
                let Transform { position, rotation } = pose;
                let shove = MoveCharacter {
                    position,
                    rotation,
                    velocity,
                    own_velocity: row.own_velocity,
                    pushbox: true,
                    ends_frame: false,
                };
                world.move_character(world.state().bodies.pool.id(body), shove)?;
            }
        }
    }
    scratch.neighbours = neighbours;
    Ok(())
}

/// Where two pushboxes stand once they no longer overlap. Each goes half of the way, unless a wall stops the other.
fn part(world: &World, pair: [ShapeSlot; 2], build: Build, scratch: &mut Scratch) -> [Transform; 2] {
    let state = world.state();
    let mut poses = pair.map(|shape| state.bodies.transform(state.shapes.rows[shape].body));
    let axes = Axes::new(poses[0]);
    let (now, before) = (
        [0, 1].map(|side| axes.place(state, pair[side], poses[side]).bounds()),
        pair.map(|shape| bounds_before(state, axes, shape)),
    );
    let are_level = |[a, b]: [Aabb; 2]| a.min.y < b.max.y && b.min.y < a.max.y;
    if !are_level(now) {
        return poses;
    }
    // Slides one of them along the first one's x, and returns how far it went.
    let mut shove = |side: usize, pose: &mut Transform, distance: f64| {
        let senses = Senses::new(state, world.kernels(), pair[side], *pose, build.slope_cos, &mut scratch.vicinity);
        let mut walker = Walker::new(senses, build, &mut scratch.encounters);
        let wish = walker.senses.axes.to_local(axes.to_world(distance * DVec2::X));
        walker.be_moved(Heed::Firm { carrier: None }, wish);
        pose.position = walker.senses.axes.world_point(walker.feet);
        axes.to_local(walker.senses.axes.to_world(walker.feet)).x.abs()
    };

    // Two that were level cannot have changed sides, however fast they are.
    let offset = |[a, b]: [Aabb; 2]| 0.5 * ((a.min.x + a.max.x) - (b.min.x + b.max.x));
    let apart = offset(if are_level(before) { before } else { now });
    let reach = 0.5 * ((now[0].max.x - now[0].min.x) + (now[1].max.x - now[1].min.x));
    let first_goes = if apart.abs() > 10.0 * PLAY {
        apart.signum()
    } else {
        // One has come down on the other. If that one is in a corner, it keeps it.
        let upper = usize::from(now[1].min.y > now[0].min.y);
        let has_room_on_right = shove(upper, &mut poses[upper].clone(), reach) > 0.5 * reach;
        if has_room_on_right == (upper == 0) { 1.0 } else { -1.0 }
    };
    let mut depth = reach - first_goes * offset(now);
    for (side, share) in [(0, 0.5), (1, 1.0), (0, 1.0)] {
        if depth > PLAY {
            depth -= shove(side, &mut poses[side], [first_goes, -first_goes][side] * share * depth);
        }
    }
    poses
}

fn bounds_before(state: &State, axes: Axes, shape: ShapeSlot) -> Aabb {
    let body = state.shapes.rows[shape].body;
    let pose = state.character_before(body).map_or(state.bodies.transform(body), |character| character.pose);
    axes.place(state, shape, pose).bounds()
}
