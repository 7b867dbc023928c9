//! One frame of a character. It is worked out by queries alone, and only then written to the world.
//!
//! 1. It goes where the step moved its body, and on as far as its ground did.
//! 2. It gets out of what has come too near, and finds its ground.
//! 3. It walks or flies with its own velocity, and pushes what it runs into.
//!
//! While it has a joint, the solver must see its motion. Its body then gets its whole velocity and weight, the next
//! step makes the move, and stage 3 only takes over what the joints have made of that.

use glam::{DVec2, Vec2};

use super::props::{self, Push};
use super::scratch::{Scratch, with_scratch};
use super::senses::{Contact, Senses, Solid};
use super::walker::{OVERHEAD, Walker, tangent};
use super::{Character, Footing, Surface, pushbox};
use crate::error::require;
use crate::math::domain::STEP;
use crate::math::limits::MAX_FORCE;
use crate::math::tuning::SPEED_CAP;
use crate::math::{Transform, max, min, saturate_axes};
use crate::state::Resolve;
use crate::{Error, World};

impl Character {
    /// Plays one frame of `dt` seconds: rides the ground, gives way to what has pushed in, and then walks or
    /// flies with its velocity. Call it once after each [`World::step`], so that it ends the frame where the
    /// platforms do. While its body is frozen it only rides and gives way, and while disabled it does nothing.
    ///
    /// # Errors
    /// [`Error::Stale`] if its body or shape is gone; [`Error::Invalid`] if the body is no longer dynamic,
    /// and for `dt` as in [`World::step`].
    #[track_caller]
    pub fn advance(&mut self, world: &mut World, dt: f32) -> Result<(), Error> {
        world.on_behalf_of_caller(|world| {
            STEP.check("dt", dt)?;
            let body = self.body.resolve(world.state())?;
            let row = world.state().bodies.rows[body];
            require(row.is_dynamic(), "the character's body", "must be dynamic")?;
            if !row.enabled.get() {
                return Ok(());
            }
            with_scratch(|scratch| {
                let frame = Planner::new(self, world, dt, scratch)?.plan();
                *self = frame.apply(world, &scratch.pushes)?;
                if self.extras.is_pushbox { pushbox::push_apart(self, world, scratch) } else { Ok(()) }
            })
        })
    }
}

struct Frame {
    /// The character as it will be.
    after: Character,
    has_dropped: bool,
}

impl Frame {
    fn apply(self, world: &mut World, pushes: &[Push]) -> Result<Character, Error> {
        let character = self.after;
        world.move_character(
            character.body,
            character.motion(Transform::new(character.left_at, character.rotation()), true),
        )?;
        if self.has_dropped {
            world.body_mut(character.body)?.drop_through()?;
        }
        for &push in pushes {
            let (Push::Force { body, .. } | Push::Impulse { body, .. }) = push;
            let mut body = world.body_mut(world.state().bodies.pool.id(body))?;
            match push {
                Push::Force { force, point, .. } => body.apply_force_at(force, point)?,
                Push::Impulse { impulse, point, .. } => body.apply_impulse_at(impulse, point)?,
            }
        }
        Ok(character)
    }
}

/// Its vectors are in the character's own frame.
pub(super) struct Planner<'a> {
    pub walker: Walker<'a>,
    pub pushes: &'a mut Vec<Push>,
    pub character: Character,
    /// The ground that its last frame ended on, unless it has been teleported away.
    pub footing: Option<Footing>,
    /// How far the step has moved its body.
    pub drift: DVec2,
    pub velocity: DVec2,
    pub gravity: DVec2,
    pub mass: f64,
    pub dt: f64,
    pub ground: Option<Contact>,
    pub has_dropped: bool,
}

impl<'a> Planner<'a> {
    fn new(character: &Character, world: &'a World, dt: f32, scratch: &'a mut Scratch) -> Result<Self, Error> {
        let (state, shape) = (world.state(), character.shape.resolve(world.state())?);
        let body = state.shapes.rows[shape].body;
        let pose = Transform::new(state.bodies.motion[body].position, character.rotation());
        let mut senses =
            Senses::new(state, world.kernels(), shape, pose, character.build.slope_cos, &mut scratch.vicinity);
        senses.dt = dt.into();

        let start = senses.axes.local_point(character.left_at);
        let expected = senses.axes.to_local(character.body_velocity().as_dvec2()) * senses.dt;
        let is_near = (start + expected).length() <= senses.height();
        // The body of a character from release 0.1.0 does not know of teleports.
        let was_teleported =
            state.bodies.characters[body].was_teleported.get() || !state.bodies.is_character(body) && !is_near;
        let has_jumped_away =
            was_teleported && !is_near || !start.is_finite() || start.length() > f64::from(crate::limits::MAX_REACH);
        let footing = character.footing.filter(|_| !has_jumped_away);
        if !has_jumped_away {
            senses.start = start;
        }
        senses.stood_on = footing.and_then(|footing| footing.surface.shape.resolve(state).ok());
        let gravity = character.extras.gravity.unwrap_or(state.settings[()].gravity) * character.gravity_scale;
        scratch.pushes.clear();
        let mut planner = Self {
            gravity: senses.axes.to_local(gravity.as_dvec2()),
            drift: -senses.start,
            velocity: character.velocity.as_dvec2(),
            mass: state.bodies.rows[body].mass.into(),
            dt: senses.dt,
            walker: Walker::new(senses, character.build, &mut scratch.encounters),
            pushes: &mut scratch.pushes,
            character: character.clone(),
            footing,
            ground: None,
            has_dropped: false,
        };
        if !was_teleported {
            planner.follow_step(expected);
        }
        Ok(planner)
    }

    fn plan(mut self) -> Frame {
        self.ride();
        self.walker.give_way(self.character.crush.is_some());
        self.character.crush = self.crush();
        let heading = self.velocity.x;
        let (change, lifted_to) = (self.take_up_forces(), self.walker.feet);
        match self.footing {
            Some(_) if self.gravity.y <= 0.0 => self.ground = self.walker.snap(heading),
            Some(_) => {}
            None => self.land(),
        }
        let senses = &self.walker.senses;
        if !senses.state.bodies.is_frozen(senses.body) {
            // The step has played the part of the move that is due to the change, unless the snap has undone that.
            let mut played = if self.drift == DVec2::ZERO { DVec2::ZERO } else { change * self.dt };
            played.y -= min(lifted_to.y - self.walker.feet.y, max(played.y, 0.0));
            self.propel(played);
        }
        self.finish(heading)
    }

    pub(super) fn local(&self, vector: Vec2) -> DVec2 {
        self.walker.senses.axes.to_local(vector.as_dvec2())
    }

    pub(super) fn in_world(&self, vector: DVec2, limit: f32) -> Vec2 {
        saturate_axes(self.walker.senses.axes.to_world(vector).as_vec2(), limit)
    }

    fn finish(mut self, heading: f64) -> Frame {
        let (state, body) = (self.walker.senses.state, self.walker.senses.body);
        let (mut footing, mut riding) = (None, DVec2::ZERO);
        if let Some(ground) = self.ground {
            let surface = Surface::of(&self.walker.senses, &Contact { normal: ground.support, ..ground });
            footing = Some(Footing { surface, ground: self.walker.senses.pose_of(ground.body) });
            riding = self.walker.senses.carrying_velocity(ground.body, ground.point);
            if ground.solid == Solid::Prop {
                // To follow loose ground down faster than it can fall would pump a bridge into swinging.
                riding.y =
                    max(riding.y, self.local(state.bodies.motion[body].linear_velocity).y + self.gravity.y * self.dt);
                self.press(&ground, self.mass * self.gravity);
            }
        }

        let (mut wall, mut ceiling): (Option<Contact>, Option<Contact>) = (None, None);
        let (slope_cos, ground) = (self.walker.senses.slope_cos, self.ground);
        for &contact in self.walker.touched() {
            // The edges of the ground's own seams are no walls, however little slope it can walk.
            let is_underfoot = contact.normal.y >= slope_cos
                || contact.is_edge && contact.normal.y > 0.95
                || ground.is_some_and(|ground| ground.point == contact.point);
            if contact.normal.y < OVERHEAD {
                ceiling = ceiling.filter(|flatter| flatter.normal.y <= contact.normal.y).or(Some(contact));
            } else if !is_underfoot {
                let order = |wall: &Contact| (wall.normal.x * heading, wall.normal.y.abs());
                wall = wall.filter(|wall| order(wall) <= order(&contact)).or(Some(contact));
            }
        }

        if let (None, None, Some(_)) = (wall, ceiling, ground) {
            // It may have sunk to its ground since it was stopped.
            wall = self.walker.stops.last().copied();
        }

        let towed = props::is_jointed(state, body).then(|| match self.ground {
            Some(ground) => self.in_world(self.velocity.x * tangent(ground.support), SPEED_CAP),
            None => self.in_world(self.velocity, SPEED_CAP),
        });
        let feet = self.walker.senses.axes.world_point(self.walker.feet);
        let left_at = if feet.is_finite() { feet } else { state.bodies.motion[body].position };
        if towed.is_some() && self.ground.is_none() {
            self.pushes.push(Push::Force {
                body,
                force: self.in_world(self.mass * self.gravity, MAX_FORCE),
                point: left_at,
            });
        }
        let surface = |contact: Option<Contact>| contact.map(|contact| Surface::of(&self.walker.senses, &contact));
        let mut after = Character {
            velocity: saturate_axes(self.velocity.as_vec2(), SPEED_CAP),
            riding: self.in_world(riding, SPEED_CAP),
            wall: surface(wall),
            ceiling: surface(ceiling),
            left_at,
            footing,
            ..self.character
        };
        after.extras.towed = towed;
        Frame { after, has_dropped: self.has_dropped }
    }
}
