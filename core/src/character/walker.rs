//! Moves a character among its obstacles: sliding, stepping up, and finding the ground.
//!
//! Every move is a cast, and no slide is longer than the wish that it comes of. So a character can neither pass
//! through anything nor be thrown.

use crate::math::tuning::MAX_PUSH_SPEED;
use glam::DVec2;

use super::build::Build;
use super::props;
use super::senses::{Contact, Heed, PLAY, SKIN, Senses, Sight, Solid};
use crate::math::{clamp, max, min};

/// The most surfaces that one move slides along in turn. A dash up a finely drawn curve meets one for each piece.
const MAX_SLIDES: usize = 48;
/// A move that is stopped this often in a row without getting anywhere is in a corner.
const MAX_STALLS: usize = 3;
/// The most heights at which it tries to get over one step.
const MAX_RISES: usize = 3;
/// The most surfaces that it gets clear of in one frame.
const MAX_ESCAPES: usize = 8;
/// A normal with less of an upward part is a plain wall's.
pub(super) const UPRIGHT: f64 = 0.01;
/// A normal that points down by more than this is a ceiling's.
pub(super) const OVERHEAD: f64 = -std::f64::consts::FRAC_1_SQRT_2;
/// A prop whose top is this level can be walked on, however light it is.
const LEVEL_COS: f64 = 0.95;

/// The direction toward +x along a surface.
pub(super) fn tangent(normal: DVec2) -> DVec2 {
    -normal.perp()
}

/// Working memory, which is written before it is read.
#[derive(Default)]
pub(super) struct Encounters {
    touched: Vec<Contact>,
    stops: Vec<Contact>,
}

pub(super) struct Walker<'a> {
    pub senses: Senses<'a>,
    pub build: Build,
    pub feet: DVec2,
    /// The walls, ceilings and props that its moves have run into.
    pub stops: &'a mut Vec<Contact>,
    touched: &'a mut Vec<Contact>,
    /// What `touched` holds for.
    touched_at: Option<(DVec2, Heed, bool)>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(senses: Senses<'a>, build: Build, Encounters { touched, stops }: &'a mut Encounters) -> Self {
        stops.clear();
        Self { senses, build, feet: DVec2::ZERO, stops, touched, touched_at: None }
    }

    pub(super) fn is_walkable(&self, normal: DVec2) -> bool {
        self.senses.is_walkable(normal)
    }

    /// What it touches where it is.
    pub(super) fn touched(&mut self) -> &[Contact] {
        let now = Some((self.feet, self.senses.heed, self.senses.is_dropping));
        if self.touched_at != now {
            self.senses.touch(self.feet, self.touched);
            self.touched_at = now;
        }
        self.touched
    }

    /// Does `work` while it takes notice only of some things.
    pub(super) fn heeding<T>(&mut self, heed: Heed, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.senses.heed, heed);
        let outcome = work(self);
        self.senses.heed = usual;
        outcome
    }

    /// Moves straight, as far as it can. If it is stopped, returns the share of `travel` that it made, and by what.
    pub(super) fn go(&mut self, travel: DVec2) -> Option<(f64, Contact)> {
        if travel == DVec2::ZERO {
            return None;
        }
        let hit = self.senses.cast(self.feet, travel);
        self.feet += hit.map_or(1.0, |(share, _)| share) * travel;
        hit
    }

    /// Slides along anything, but neither down walkable ground nor up a steep slope.
    pub(super) fn slide(&mut self, wish: DVec2) {
        let (mut left, mut stalls, mut has_landed) = (wish, 0, false);
        for _ in 0..MAX_SLIDES {
            let Some((share, hit)) = self.go(left) else { return };
            stalls = if share > 0.0 { 0 } else { stalls + 1 };
            left *= 1.0 - share;
            let normal = hit.normal;
            if self.is_walkable(normal) {
                // A steep slope may have turned it round, and the floor must not carry that on.
                let run = clamp(left.x, min(wish.x, 0.0), max(wish.x, 0.0));
                let is_uphill = run * normal.x < 0.0;
                left = tangent(normal) * if is_uphill { run } else { run / normal.y };
                has_landed = true;
            } else {
                self.stops.push(hit);
                let excess = -normal.dot(left);
                // A steep slope changes only the sideways part, so that it neither lifts nor holds up.
                let is_steep_slope = normal.y > UPRIGHT && normal.x.abs() >= normal.y;
                left += if is_steep_slope { excess / normal.x * DVec2::X } else { excess * normal };
                if has_landed && left.y > 0.0 {
                    // A slope that runs under an overhang must not send it on up that.
                    return;
                }
            }
            if stalls > MAX_STALLS {
                return;
            }
        }
    }

    /// [`Self::slide`], for a move that is not its own and so runs into nothing.
    pub(super) fn be_moved(&mut self, heed: Heed, by: DVec2) {
        let stops = self.stops.len();
        self.heeding(heed, |walker| walker.slide(by));
        self.stops.truncate(stops);
    }

    /// Walks `distance` toward +x along the ground and up its steps. Returns the normal of the last ground that it
    /// walked along.
    pub(super) fn walk(&mut self, distance: f64, ground: &Contact) -> DVec2 {
        let (heading, mut left, mut stalls) = (distance.signum(), distance.abs(), 0);
        let (mut support, mut floor_height) = (ground.support, ground.point.y);
        let mut obstruction = None;
        for _ in 0..MAX_SLIDES {
            let direction = heading * tangent(support);
            let Some((share, hit)) = self.go(left * direction) else { return support };
            stalls = if share > 0.0 { 0 } else { stalls + 1 };
            left *= 1.0 - share;
            let is_kicked =
                hit.normal.y < LEVEL_COS && hit.body != ground.body && self.gives_way(&hit, heading * DVec2::X);
            if is_kicked {
                // A kick goes through the centre of mass. Otherwise a ball would spin, and stay in the way.
                let center = self.senses.axes.local_point(self.senses.state.bodies.center(hit.body));
                self.stops.push(Contact { normal: -heading * DVec2::X, point: hit.point.with_y(center.y), ..hit });
                return support;
            } else if self.is_walkable(hit.normal) {
                support = hit.normal;
                floor_height = max(floor_height, hit.point.y);
                if let Some(way) = self.way_over_edge(&hit, heading).filter(|&way| way < left) {
                    let stop = self.go(way * heading * tangent(support));
                    left -= way * stop.map_or(1.0, |(share, _)| share);
                    if stop.is_none() {
                        support = hit.support;
                    }
                }
            } else if hit.normal.y < -self.senses.slope_cos && direction.y > PLAY {
                // The slope may end here, and leave room under the ceiling.
                (support, obstruction) = (DVec2::Y, Some(hit));
            } else {
                // What it overlaps may give a point high up its body, which is no floor.
                floor_height = min(floor_height, self.feet.y + self.sole().y + self.senses.half_width());
                let (start, highest) = (self.feet.x, floor_height + f64::from(self.build.step_height) + SKIN);
                let Some(step) = self.climb(&hit, heading * left, highest) else {
                    self.stops.push(hit);
                    return support;
                };
                (support, floor_height, stalls) = (step.support, step.point.y, 0);
                left -= (self.feet.x - start).abs();
                if left < PLAY {
                    return support;
                }
            }
            if stalls > MAX_STALLS {
                self.stops.push(obstruction.unwrap_or(hit));
                break;
            }
        }
        ground.support
    }

    /// How far a round foot goes along its tangent at an edge, until it is level with the face beyond (m).
    fn way_over_edge(&self, edge: &Contact, heading: f64) -> Option<f64> {
        let rise = (self.senses.hull.radius + SKIN) * (1.0 - edge.support.dot(edge.normal));
        let rate = edge.support.dot(heading * tangent(edge.normal));
        (rate > PLAY && edge.normal.y < LEVEL_COS).then(|| rise / rate)
    }

    /// Whether a contact is with a prop that is light enough to be knocked along `direction`.
    pub(super) fn gives_way(&self, contact: &Contact, direction: DVec2) -> bool {
        contact.solid == Solid::Prop && props::light_mass(&self.senses, &self.build, contact.body, direction).is_some()
    }

    /// Gets onto the ledge that `riser` belongs to and goes on by up to `run`, if that ledge is no higher than
    /// `highest`. It rises no further than it must, so that it fits under a lintel. Returns its new ground.
    pub(super) fn climb(&mut self, riser: &Contact, run: f64, highest: f64) -> Option<Contact> {
        let (start, stops, sole) = (self.feet, self.stops.len(), self.feet.y + self.senses.extent.min.y);
        if riser.normal.y < -UPRIGHT && riser.point.y > highest || highest <= sole + PLAY {
            return None;
        }
        let beyond = DVec2::new(riser.point.x + (2.0 * SKIN).copysign(run), highest);
        let mut top = match self.senses.look_down(beyond, highest - sole) {
            _ if riser.top <= highest => riser.top,
            Sight::Buried => return None,
            Sight::Surface { height, .. } => height,
            Sight::Nothing => highest,
        };
        for _ in 0..MAX_RISES {
            self.go(max(top + SKIN - sole, 0.0) * DVec2::Y);
            self.slide(run * DVec2::X);
            let blocker = self.stops.get(stops).copied();
            self.stops.truncate(stops);
            // Each cast may dip into a wall's skin by the play, which is no progress.
            let has_advanced = (self.feet.x - start.x) * run.signum() > min(4.0 * PLAY, 0.5 * run.abs());
            self.go(min(start.y - self.feet.y, 0.0) * DVec2::Y);
            match self.ground() {
                Some(step) if has_advanced && step.point.y <= highest => return Some(step),
                _ => self.feet = start,
            }
            match blocker {
                Some(blocker) if top < highest => {
                    top = if blocker.top > top { min(blocker.top, highest) } else { highest }
                }
                _ => break,
            }
        }
        None
    }

    /// Its ground, after sinking to any that is within the snap distance.
    pub(super) fn snap(&mut self, heading: f64) -> Option<Contact> {
        if let Some(ground) = self.ground() {
            return Some(ground);
        }
        let (start, depth) = (self.feet, f64::from(self.build.snap_distance));
        let (share, hit) = self.go(-depth * DVec2::Y).or_else(|| {
            self.feet = start;
            None
        })?;
        let mut ground = self.ground();
        if ground.is_none() && hit.normal.x * heading < 0.0 {
            // It has run over a dip, and into the steep slope on its far side.
            self.be_moved(self.senses.heed, (share - 1.0) * depth * DVec2::Y);
            // That may undo this frame's stride, and no more: a longer way down is a fall.
            if (self.feet.x - start.x).abs() <= heading.abs() * self.senses.dt + SKIN {
                ground = self.ground();
            }
        }
        match ground {
            // At a ledge it keeps its height, as if its foot were flat, and so leaves level with the top.
            Some(edge)
                if edge.is_edge
                    && edge.point.y < start.y + self.senses.extent.min.y + SKIN + self.senses.half_width()
                    && !self.has_floor_below(start, depth) =>
            {
                self.feet = start;
                let has_face = self.is_walkable(edge.support) && edge.support != edge.normal;
                Some(Contact { support: if has_face { edge.support } else { DVec2::Y }, ..edge })
            }
            Some(_) => ground,
            None => {
                self.feet = start;
                None
            }
        }
    }

    /// Whether the middle of its sole has walkable ground within `depth`, when its feet are at `feet`.
    fn has_floor_below(&mut self, feet: DVec2, depth: f64) -> bool {
        let below = self.senses.look_down(feet + self.sole(), depth + 2.0 * SKIN);
        matches!(below, Sight::Surface { normal, .. } if self.is_walkable(normal))
    }

    fn sole(&self) -> DVec2 {
        DVec2::new(0.5 * (self.senses.extent.min.x + self.senses.extent.max.x), self.senses.extent.min.y)
    }

    /// Gets out of what has come too near. The solver parts it from props.
    pub(super) fn give_way(&mut self, was_crushed: bool) {
        // Two characters that overlap each go half of the way, but one that stands on the other goes all of it.
        let mut apart = DVec2::ZERO;
        for index in 0..self.touched().len() {
            let other = self.touched[index];
            if other.solid == Solid::Character && other.gap < SKIN - PLAY {
                let share =
                    if other.normal.y.abs() < self.senses.slope_cos { 0.5 } else { f64::from(other.normal.y > 0.0) };
                apart += min(share * (SKIN - other.gap), self.push_of(&other)) * other.normal;
            }
        }
        self.be_moved(Heed::Firm { carrier: None }, apart);

        let Some(deepest) = self.deepest() else { return };
        // A wall that is moved by teleports has no velocity to tell how far it has pushed in.
        let is_moving = self.senses.surface_velocity(deepest.body, deepest.point) != DVec2::ZERO;
        let depth = if was_crushed || is_moving { 0.0 } else { min(SKIN - deepest.gap, self.senses.half_width()) };
        self.escape(max(self.push_of(&deepest), depth));
    }

    /// The furthest that something pushes it in a frame (m).
    fn push_of(&self, pusher: &Contact) -> f64 {
        (self.senses.surface_velocity(pusher.body, pusher.point).length() + f64::from(MAX_PUSH_SPEED)) * self.senses.dt
    }

    /// The firm thing that has come furthest into its skin.
    fn deepest(&mut self) -> Option<Contact> {
        let too_near = self.touched().iter().filter(|contact| contact.solid.is_firm() && contact.gap < SKIN - PLAY);
        too_near.min_by(|a, b| a.gap.total_cmp(&b.gap)).copied()
    }

    /// Gets clear of what is firm, by moving no further than `budget` (m).
    pub(super) fn escape(&mut self, mut budget: f64) {
        for _ in 0..MAX_ESCAPES {
            let Some(deepest) = self.deepest() else { return };
            let (start, push) = (self.feet, min(SKIN - deepest.gap, budget));
            self.be_moved(Heed::Firm { carrier: None }, push * deepest.normal);
            if deepest.normal.dot(self.feet - start) <= 0.1 * push {
                // It is wedged, and creeping along the wedge would not end that.
                self.feet = start;
                return;
            }
            budget = max(budget - self.feet.distance(start), 0.0);
        }
    }

    /// What it can stand on where it is: the flattest walkable surface, else the edge of a step, else a
    /// notch that it cannot slide out of.
    pub(super) fn ground(&mut self) -> Option<Contact> {
        let flattest = *self.touched().iter().min_by(|a, b| b.normal.y.total_cmp(&a.normal.y))?;
        if self.is_walkable(flattest.normal) {
            // Where two shapes meet at an edge, only one of them may have a face to walk on.
            let has_face = |other: &&Contact| {
                other.support != other.normal && other.point.distance_squared(flattest.point) < SKIN * SKIN
            };
            let lacks_face = flattest.is_edge && flattest.support == flattest.normal;
            return Some(*self.touched.iter().filter(|_| lacks_face).find(has_face).unwrap_or(&flattest));
        }
        for index in 0..self.touched.len() {
            let contact = self.touched[index];
            if contact.normal.y > UPRIGHT
                && let Some(support) = self.top_of_step(&contact)
            {
                return Some(Contact { support, ..contact });
            }
        }
        // A notch has a side that faces up. Whatever only squeezes it from beside must not carry it off.
        (flattest.normal.y > PLAY && self.is_wedged()).then_some(Contact { support: DVec2::Y, ..flattest })
    }

    /// Whether it is held from both sides, and cannot slide down between them.
    fn is_wedged(&mut self) -> bool {
        let is_held_from = |side: f64| self.touched.iter().any(|contact| contact.normal.x * side > 0.0);
        if !is_held_from(-1.0) || !is_held_from(1.0) {
            return false;
        }
        let start = self.feet;
        self.be_moved(self.senses.heed, -2.0 * SKIN * DVec2::Y);
        start.y - std::mem::replace(&mut self.feet, start).y < 0.5 * SKIN
    }

    /// The normal to stand by, if a contact is with the edge or tip of something no higher than a step above what
    /// is under the character. A round foot meets those at too steep an angle to tell by itself.
    fn top_of_step(&mut self, contact: &Contact) -> Option<DVec2> {
        let reach = f64::from(self.build.step_height) + SKIN;
        let middle = DVec2::new(self.feet.x + self.sole().x, contact.point.y);
        let Sight::Surface { height: floor_height, .. } = self.senses.look_down(middle, reach) else { return None };
        let (highest, toward) = (floor_height + reach, -contact.normal.x.signum());
        let rise = highest - contact.point.y;
        // The second look is for a bevelled edge.
        for beyond in [2.0 * SKIN, 0.5 * self.senses.half_width()] {
            let start = DVec2::new(contact.point.x + toward * beyond, highest);
            if let Sight::Surface { normal, .. } = self.senses.look_down(start, rise + 2.0 * SKIN)
                && self.is_walkable(normal)
            {
                return Some(normal);
            }
        }
        // A slope that is too steep to walk, and goes on, reaches that height within this run.
        let slope_sin = max(1.0 - self.senses.slope_cos * self.senses.slope_cos, PLAY).sqrt();
        let run = min(rise * self.senses.slope_cos / slope_sin, self.senses.height()) + 2.0 * SKIN;
        let across = (contact.point.x + toward * run - middle.x) * DVec2::X;
        let is_tip = self.senses.look(middle.with_y(highest), across) == Sight::Nothing;
        is_tip.then_some(DVec2::Y)
    }
}
