//! One frame of a character. It is worked out by queries alone, and only then written to the world.

use glam::Vec2;

use super::senses::{SKIN, Senses, surface_velocity};
use super::walker::{Gait, UPRIGHT, Walker};
use super::{Character, Footing, Surface};
use crate::collision::crush::{
    PressingContact, {self},
};
use crate::error::require;
use crate::math::domain::STEP;
use crate::math::limits::MAX_FORCE;
use crate::math::tuning::{ONE_WAY_DEPTH, SPEED_CAP};
use crate::math::{Position, Rot, clamp, inverse_or_zero, max, min, offset_between, saturate_axes};
use crate::{Body, BodyId, BodyKind, Crush, Error, MoverPlane, World};

/// A drop starts by this much (m), so that the platform does not catch the character again.
const DROP: f32 = 2.5 * ONE_WAY_DEPTH;
/// A normal that points down by more than this is a ceiling's.
const OVERHEAD: f32 = -std::f32::consts::FRAC_1_SQRT_2;

/// A force (N) on a prop, for the next step.
struct Push {
    body: BodyId,
    force: Vec2,
    point: Position,
}

struct Frame {
    /// The character as it will be.
    after: Character,
    pushes: Vec<Push>,
    has_dropped: bool,
}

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
            let body = world.body(self.body)?;
            require(body.kind() == BodyKind::Dynamic, "the character's body", "must be dynamic")?;
            if body.is_enabled() {
                *self = plan(self, world, dt)?.apply(world)?;
            }
            Ok(())
        })
    }
}

fn plan(character: &Character, world: &World, dt: f32) -> Result<Frame, Error> {
    let body = world.body(character.body)?;
    let drift = offset_between(character.left_at, body.position());
    // A step moves the body with the ground, unless it was frozen. Much more than that is a teleport.
    let ridden = if drift == Vec2::ZERO { drift } else { character.riding * dt };
    let was_teleported = drift.distance(ridden) > character.build.height;
    let footing = character.footing.filter(|_| !was_teleported);
    let senses = Senses {
        world,
        build: character.build,
        body: character.body,
        filter: world.shape(character.shape)?.filter(),
        dt,
        origin: if was_teleported { body.position() } else { character.left_at },
        stood_on: footing.map(|footing| footing.surface.shape),
        is_dropping: false,
        carrier: None,
    };
    let feet = footing.map_or(Ok(body.position()), |footing| ride(senses, body.position(), footing, drift, ridden))?;

    let frame = Frame { after: character.clone(), pushes: Vec::new(), has_dropped: false };
    let mut planner = Planner { walker: Walker::new(senses, feet)?, body, frame, ground: None };
    planner.walker.give_way()?;
    planner.frame.after.crush = planner.crush();
    match footing {
        Some(_) => planner.ground = planner.walker.snap()?,
        None => planner.land()?,
    }
    let heading = planner.frame.after.velocity.x;
    if body.frozen_steps() == 0 {
        planner.propel()?;
    }
    planner.finish(heading)
}

/// Where the character is once it has moved as far as its ground did. The step has moved it by `drift`, of
/// which `ridden` was in anticipation of that.
fn ride(senses: Senses, feet: Position, footing: Footing, drift: Vec2, ridden: Vec2) -> Result<Position, Error> {
    let Footing { surface: Surface { shape, normal, point }, ground: before } = footing;
    let Ok(ground) = senses.world.shape(shape).map(|shape| shape.body()) else { return Ok(feet) };
    let spot = before.local_point(point);
    let owed = offset_between(before.world_point(spot), ground.transform().world_point(spot)) - ridden;
    // Ground that sped up toward it has pushed it part of the way.
    let pushed = clamp(normal.dot(drift - ridden), 0.0, max(normal.dot(owed), 0.0));
    if owed == Vec2::ZERO {
        return Ok(feet);
    }
    let mut walker = Walker::new(Senses { carrier: Some(ground.id()), ..senses }, feet)?;
    walker.slide(owed - pushed * normal, Gait::Fly).map(|()| walker.feet)
}

/// The mass that a push on a dynamic body at `point`, along the unit `direction`, has to move (kg).
fn mass_along(body: Body, point: Position, direction: Vec2) -> f32 {
    let lever = offset_between(body.world_center(), point).perp_dot(direction);
    1.0 / (1.0 / body.mass() + lever * lever * inverse_or_zero(body.inertia()))
}

struct Planner<'a> {
    walker: Walker<'a>,
    body: Body<'a>,
    frame: Frame,
    ground: Option<Surface>,
}

impl<'a> Planner<'a> {
    fn body_of(&self, surface: &Surface) -> Result<Body<'a>, Error> {
        self.walker.senses.world.shape(surface.shape).map(|shape| shape.body())
    }

    fn velocity_of(&self, surface: &Surface) -> Result<Vec2, Error> {
        Ok(surface_velocity(self.body_of(surface)?, surface.point))
    }

    fn gravity(&self) -> Vec2 {
        self.walker.senses.world.gravity() * self.frame.after.gravity_scale
    }

    fn touched(&self) -> Vec<Surface> {
        let surface = |&MoverPlane { shape, normal, point, .. }| Surface { shape, normal, point };
        self.walker.planes.iter().map(surface).collect()
    }

    /// Loose things give way, unless they are being crushed themselves.
    fn crush(&self) -> Option<Crush> {
        let senses = &self.walker.senses;
        let contacts = self.walker.planes.iter().map(|&MoverPlane { shape, normal, separation, .. }| {
            let is_forced = senses.world.shape(shape).is_ok_and(|shape| shape.body().crush().is_some());
            let is_moved = senses.world.shape(shape).is_ok_and(|shape| shape.body().kind() == BodyKind::Kinematic);
            PressingContact { shape, normal, separation, is_driven: is_moved || is_forced }
        });
        let mut contacts = Vec::from_iter(contacts);
        // Between walls alone, as when terrain is put down around it, there is no way out either.
        let driven = crush::deepest(&contacts).or_else(|| {
            contacts.retain(|contact| !senses.is_loose(contact.shape));
            contacts.iter_mut().for_each(|contact| contact.is_driven = true);
            crush::deepest(&contacts)
        });
        driven.map(|([by, against], depth)| Crush { body: senses.body, by, against, depth })
    }

    fn push(&mut self, surface: &Surface, force: impl FnOnce(Body) -> Vec2) -> Result<(), Error> {
        let body = self.body_of(surface)?;
        if body.kind() == BodyKind::Dynamic {
            let force = saturate_axes(force(body), MAX_FORCE);
            self.frame.pushes.extend((force != Vec2::ZERO).then_some(Push {
                body: body.id(),
                force,
                point: surface.point,
            }));
        }
        Ok(())
    }

    /// Comes to stand on the ground that it touches, unless it is leaving that.
    fn land(&mut self) -> Result<(), Error> {
        let Some(ground) = self.walker.ground()? else { return Ok(()) };
        let relative = self.frame.after.velocity - self.velocity_of(&ground)?;
        if relative.y <= 0.0 {
            (self.ground, self.frame.after.velocity) = (Some(ground), Vec2::new(relative.x, 0.0));
            // An inelastic impact: the impulse is the reduced mass times the speed.
            let (mass, dt) = (self.body.mass(), self.walker.senses.dt);
            self.push(&ground, |body| {
                Vec2::Y * relative.y / (dt * (1.0 / mass + 1.0 / mass_along(body, ground.point, Vec2::Y)))
            })?;
        }
        Ok(())
    }

    /// Makes the character's own move.
    fn propel(&mut self) -> Result<(), Error> {
        let stood_on = self.ground;
        if std::mem::take(&mut self.frame.after.is_dropping) {
            self.frame.has_dropped = true;
            self.walker = Walker::new(Senses { is_dropping: true, ..self.walker.senses }, self.walker.feet)?;
            if stood_on.is_some() && self.walker.ground()?.is_none() {
                self.walker.sink(DROP)?;
                self.ground = None;
            }
        }
        let jumps = self.frame.after.velocity.y > 0.0;
        match self.ground.take() {
            Some(ground) if !jumps => self.walk(ground)?,
            _ => self.fly()?,
        }
        // The ground has carried it through this frame, so its motion counts from the next.
        if let Some(left) = stood_on.filter(|_| self.ground.is_none()) {
            let carried = self.velocity_of(&left)?;
            self.frame.after.velocity += Vec2::new(carried.x, if jumps { max(carried.y, 0.0) } else { carried.y });
        }
        Ok(())
    }

    fn walk(&mut self, ground: Surface) -> Result<(), Error> {
        let (speed, along) = (self.frame.after.velocity.x, -ground.normal.perp());
        let belt = self.walker.senses.world.shape(ground.shape)?.tangent_speed();
        let has_climbed = self.walker.walk(along * (speed + belt) * self.walker.senses.dt)?;
        self.ground = self.walker.snap()?;
        let carried = self.velocity_of(&ground)?;
        let allowed = if has_climbed { along * speed } else { self.meet_walls(along * speed, carried, Gait::Walk)? };
        self.frame.after.velocity = match self.ground {
            Some(_) if allowed == along * speed => Vec2::new(speed, 0.0),
            Some(_) => Vec2::new(allowed.dot(along), 0.0),
            None => allowed + belt * along,
        };
        Ok(())
    }

    fn fly(&mut self) -> Result<(), Error> {
        let (dt, before) = (self.walker.senses.dt, self.frame.after.velocity);
        let after = saturate_axes(before + self.gravity() * dt, SPEED_CAP);
        // The mean of the two velocities gives the exact parabola.
        self.walker.slide(0.5 * (before + after) * dt, Gait::Fly)?;
        self.frame.after.velocity = after;
        self.land()?;
        let gait = if self.ground.is_some() { Gait::Walk } else { Gait::Fly };
        self.frame.after.velocity = self.meet_walls(self.frame.after.velocity, Vec2::ZERO, gait)?;
        Ok(())
    }

    /// Pushes the props that `velocity` runs into, and returns what is left of it. It is relative to ground
    /// that moves at `carried`.
    fn meet_walls(&mut self, velocity: Vec2, carried: Vec2, gait: Gait) -> Result<Vec2, Error> {
        let (dt, most) = (self.walker.senses.dt, self.walker.senses.build.strength * self.body.mass());
        let mut planes = Vec::new();
        for wall in self.touched() {
            if self.walker.is_walkable(wall.normal) || self.ground.is_some_and(|ground| ground.point == wall.point) {
                continue;
            }
            let retreat = wall.normal.dot(carried - self.velocity_of(&wall)?);
            let closing = max(-wall.normal.dot(velocity) - retreat, 0.0);
            self.push(&wall, |body| {
                -wall.normal * min(mass_along(body, wall.point, wall.normal) * closing / dt, most)
            })?;
            // Sliding off a slope or a ledge must not fling it sideways.
            let slides_off = wall.normal.y > UPRIGHT && velocity.y <= 0.0;
            let normal = if slides_off { wall.normal.x.signum() * Vec2::X } else { wall.normal };
            planes.push(MoverPlane::new(normal, SKIN + max(retreat, 0.0)));
        }
        Ok(if planes.is_empty() { velocity } else { self.walker.deflect(velocity, &planes, gait) })
    }

    fn finish(mut self, heading: f32) -> Result<Frame, Error> {
        let (mut footing, mut riding) = (None, Vec2::ZERO);
        if let Some(surface) = self.ground {
            let (ground, gravity) = (self.body_of(&surface)?, self.gravity());
            (footing, riding) = (Some(Footing { surface, ground: ground.transform() }), self.velocity_of(&surface)?);
            if ground.kind() == BodyKind::Dynamic {
                // To follow loose ground down faster than it can fall would pump a bridge into swinging.
                riding.y = max(riding.y, self.body.linear_velocity().y + gravity.y * self.walker.senses.dt);
            }
            let weight = self.body.mass() * gravity;
            self.push(&surface, |_| weight)?;
        }
        let is_beside = |surface: &Surface| {
            !self.walker.is_walkable(surface.normal) && self.ground.is_none_or(|ground| ground.point != surface.point)
        };
        let (overhead, walls): (Vec<_>, Vec<_>) =
            self.touched().into_iter().filter(is_beside).partition(|surface| surface.normal.y < OVERHEAD);
        let after = &mut self.frame.after;
        after.wall = walls.into_iter().min_by(|a, b| (a.normal.x * heading).total_cmp(&(b.normal.x * heading)));
        after.ceiling = overhead.first().copied();
        (after.left_at, after.footing) = (self.walker.feet, footing);
        (after.riding, after.velocity) = (saturate_axes(riding, SPEED_CAP), saturate_axes(after.velocity, SPEED_CAP));
        Ok(self.frame)
    }
}

impl Frame {
    /// Calls that would change nothing are left out, so that an idle character can sleep.
    fn apply(self, world: &mut World) -> Result<Character, Error> {
        let mut body = world.body_mut(self.after.body)?;
        if body.view().position() != self.after.left_at {
            body.set_transform(self.after.left_at, Rot::IDENTITY)?;
        }
        if body.view().linear_velocity() != self.after.riding {
            body.set_linear_velocity(self.after.riding)?;
        }
        if self.has_dropped {
            body.drop_through()?;
        }
        for Push { body, force, point } in self.pushes {
            world.body_mut(body)?.apply_force_at(force, point)?;
        }
        Ok(self.after)
    }
}
