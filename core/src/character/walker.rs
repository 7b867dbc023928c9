//! Moves a capsule among the shapes: sliding, stepping up, and finding the ground.

use glam::Vec2;

use super::Surface;
use super::senses::{PLAY, SKIN, Senses};
use crate::math::{Position, max, min};
use crate::{Error, MoverPlane, solve_mover};

/// The most surfaces that one move slides along in turn.
const MAX_SLIDES: usize = 5;
/// A normal with less of an upward part is a plain wall's.
pub(super) const UPRIGHT: f32 = 0.01;

/// How a move treats what is in its way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gait {
    /// It follows walkable ground, and stops at anything else.
    Walk,
    /// It slides along anything, but neither down walkable ground nor up a steep slope.
    Fly,
}

#[derive(Clone)]
pub(super) struct Walker<'a> {
    pub senses: Senses<'a>,
    pub feet: Position,
    /// What it touches there.
    pub planes: Vec<MoverPlane>,
}

/// How far a move may go into a plane (m).
fn room(plane: &MoverPlane) -> f32 {
    max(plane.separation, SKIN) - SKIN
}

/// The share of `travel` that the planes allow.
fn free_share<'a>(travel: Vec2, planes: impl Iterator<Item = &'a MoverPlane>) -> f32 {
    let blocking = planes.filter(|plane| plane.normal.dot(travel) + room(plane) < -0.1 * PLAY);
    blocking.map(|plane| room(plane) / -plane.normal.dot(travel)).fold(1.0, min)
}

/// The move nearest `wish` that the planes allow.
fn slid<'a>(wish: Vec2, planes: impl Iterator<Item = &'a MoverPlane>) -> Vec2 {
    solve_mover(wish, &Vec::from_iter(planes.map(|plane| MoverPlane::new(plane.normal, room(plane))))).translation
}

impl<'a> Walker<'a> {
    pub(super) fn new(senses: Senses<'a>, feet: Position) -> Result<Self, Error> {
        Ok(Self { senses, feet, planes: senses.planes(feet)? })
    }

    pub(super) fn is_walkable(&self, normal: Vec2) -> bool {
        normal.y >= self.senses.build.slope_cos
    }

    /// Moves straight, as far as it can. Returns the share of `travel` that it made.
    fn go(&mut self, travel: Vec2) -> Result<f32, Error> {
        let share = free_share(travel, self.planes.iter());
        if (share * travel).length_squared() < 1e-14 {
            return Ok(share);
        }
        let hit = self.senses.cast(self.feet, share * travel)?;
        let share = share * hit.map_or(1.0, |hit| hit.fraction);
        *self = Self::new(self.senses, self.feet + (share * travel).as_dvec2())?;
        // A seam has no plane, but what the cast has hit is in the way all the same.
        let unlisted = hit.filter(|hit| self.planes.iter().all(|plane| plane.shape != hit.shape));
        let planes =
            unlisted.map(|hit| MoverPlane { shape: hit.shape, normal: hit.normal, separation: SKIN, point: hit.point });
        self.planes.extend(planes);
        Ok(share)
    }

    /// What `planes` leave of a move.
    pub(super) fn deflect(&self, mut wish: Vec2, planes: &[MoverPlane], gait: Gait) -> Vec2 {
        let (floors, others) = (
            || planes.iter().filter(|plane| self.is_walkable(plane.normal)),
            || planes.iter().filter(|plane| !self.is_walkable(plane.normal)),
        );
        if gait == Gait::Walk {
            wish = slid(wish, floors());
            return wish * free_share(wish, others());
        }
        // A steep slope changes only the sideways part, so that it neither lifts nor holds up.
        for plane in others().filter(|plane| plane.normal.y > UPRIGHT) {
            let excess = -(plane.normal.dot(wish) + room(plane));
            wish.x += max(excess, 0.0) / plane.normal.x;
        }
        for plane in floors() {
            wish.y = max(wish.y, -(room(plane) + max(plane.normal.x * wish.x, 0.0)) / plane.normal.y);
        }
        slid(wish, planes.iter())
    }

    pub(super) fn slide(&mut self, mut wish: Vec2, gait: Gait) -> Result<(), Error> {
        for _ in 0..MAX_SLIDES {
            wish = self.deflect(wish, &self.planes, gait);
            let share = self.go(wish)?;
            if share == 1.0 {
                break;
            }
            wish *= 1.0 - share;
        }
        Ok(())
    }

    /// Walks, and steps up if that gets it further. Returns whether it did.
    pub(super) fn walk(&mut self, wish: Vec2) -> Result<bool, Error> {
        let start = self.feet.x;
        self.slide(wish, Gait::Walk)?;
        let (left, step_height) = (wish.x - (self.feet.x - start) as f32, self.senses.build.step_height);
        let is_blocked = self.planes.iter().any(|plane| !self.is_walkable(plane.normal) && plane.normal.x * left < 0.0);
        if !is_blocked || left * wish.x <= 0.0 || left.abs() < PLAY || step_height == 0.0 {
            return Ok(false);
        }
        let mut climber = self.clone();
        let rise = climber.go(step_height * Vec2::Y)? * step_height;
        climber.slide(left * Vec2::X, Gait::Walk)?;
        climber.go(-rise * Vec2::Y)?;
        let highest = self.ground()?.map_or(self.feet.y, |ground| ground.point.y) + f64::from(step_height + SKIN);
        let has_climbed = ((climber.feet.x - self.feet.x) as f32).abs() > 0.5 * PLAY
            && climber.ground()?.is_some_and(|ground| ground.point.y <= highest);
        if has_climbed {
            *self = climber;
        }
        Ok(has_climbed)
    }

    /// Sinks by up to `depth` (m).
    pub(super) fn sink(&mut self, depth: f32) -> Result<(), Error> {
        self.go(-depth * Vec2::Y).map(drop)
    }

    /// Its ground, after sinking to any that is within the snap distance.
    pub(super) fn snap(&mut self) -> Result<Option<Surface>, Error> {
        if let Some(ground) = self.ground()? {
            return Ok(Some(ground));
        }
        let mut lower = self.clone();
        lower.sink(self.senses.build.snap_distance)?;
        let ground = lower.ground()?;
        if ground.is_some() {
            *self = lower;
        }
        Ok(ground)
    }

    /// Gets out of what cannot be pushed. The solver parts it from loose things.
    pub(super) fn give_way(&mut self) -> Result<(), Error> {
        for _ in 0..MAX_SLIDES {
            let clear = |plane: &MoverPlane| {
                let room = if self.senses.is_loose(plane.shape) { room(plane) } else { plane.separation - SKIN };
                MoverPlane::new(plane.normal, room)
            };
            let planes = Vec::from_iter(self.planes.iter().map(clear));
            let push = solve_mover(Vec2::ZERO, &planes).translation;
            if push.length() < 0.5 * PLAY {
                break;
            }
            *self = Self::new(self.senses, self.feet + push.as_dvec2())?;
        }
        Ok(())
    }

    /// What it can stand on where it is: the flattest walkable surface, else the edge of a step, else a
    /// notch that it cannot slide out of.
    pub(super) fn ground(&self) -> Result<Option<Surface>, Error> {
        let surface = |plane: &MoverPlane, normal| Surface { shape: plane.shape, normal, point: plane.point };
        let Some(flattest) = self.planes.iter().min_by(|a, b| b.normal.y.total_cmp(&a.normal.y)) else {
            return Ok(None);
        };
        if self.is_walkable(flattest.normal) {
            return Ok(Some(surface(flattest, flattest.normal)));
        }
        for plane in self.planes.iter().filter(|plane| plane.normal.y > UPRIGHT) {
            if let Some(top) = self.top_of_step(plane)? {
                return Ok(Some(surface(plane, top)));
            }
        }
        let downhill = flattest.normal.perp() * -flattest.normal.x.signum();
        let is_wedged =
            flattest.normal.y > UPRIGHT && self.planes.iter().any(|plane| plane.normal.dot(downhill) < -UPRIGHT);
        Ok(is_wedged.then(|| surface(flattest, Vec2::Y)))
    }

    /// The normal of a walkable surface just beyond a point of contact, no higher than a step above what
    /// is under the character. A round foot meets a step's edge at too steep an angle to tell by itself.
    fn top_of_step(&self, plane: &MoverPlane) -> Result<Option<Vec2>, Error> {
        let (senses, reach) = (&self.senses, self.senses.build.step_height + SKIN);
        let below = senses.probe(Position::new(self.feet.x, plane.point.y), reach)?;
        let Some(floor) = below.filter(|hit| hit.normal != Vec2::ZERO) else { return Ok(None) };
        let highest = floor.point.y + f64::from(reach);
        // The second look is for a bevelled edge.
        for beyond in [2.0 * SKIN, 0.5 * senses.build.radius] {
            let start = Position::new(plane.point.x - f64::from(beyond.copysign(plane.normal.x)), highest);
            let top = senses.probe(start, (highest - plane.point.y) as f32 + 2.0 * SKIN)?;
            if let Some(top) = top.filter(|top| self.is_walkable(top.normal)) {
                return Ok(Some(top.normal));
            }
        }
        Ok(None)
    }
}
