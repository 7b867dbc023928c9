//! Makes up arguments for the op generator: mostly everyday values, sometimes the worst ones.

use glam::Vec2;

use crate::geometry::{Capsule, Circle, Geometry, Polygon, Segment};
use crate::math::domain::{Domain, FINITE, LOCAL, RADIUS, Sign};
use crate::math::{Random, Rot, max};
use crate::store::RawId;

/// A way to make a number illegal. An id is made stale by any of them.
#[derive(Clone, Copy, Debug)]
pub enum Spoil {
    /// NaN.
    NotANumber,
    /// Infinity.
    Infinite,
    /// Far beyond the greatest legal value.
    PastLimit,
}

#[derive(Clone)]
pub(crate) struct Sampler {
    /// Spoils the number or id that comes after this many more.
    pub spoil: Option<(u32, Spoil)>,
    pub random: Random,
    /// The chance that a value is extreme or illegal.
    pub wildness: f32,
    /// The live objects, each after the name of its kind.
    pub live: Vec<(&'static str, RawId)>,
    /// An earlier snapshot of the world.
    pub snapshot: Vec<u8>,
}

impl Sampler {
    pub(crate) fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u32) as usize]
    }

    fn is_wild(&mut self) -> bool {
        self.random.chance(self.wildness)
    }

    fn spoil_now(&mut self) -> Option<Spoil> {
        let (countdown, spoil) = self.spoil?;
        self.spoil = countdown.checked_sub(1).map(|countdown| (countdown, spoil));
        (countdown == 0).then_some(spoil)
    }

    pub(crate) fn number(&mut self, domain: Domain) -> f32 {
        let unspoilt = self.unspoilt_number(domain);
        self.spoil_now().map_or(unspoilt, |spoil| match spoil {
            Spoil::NotANumber => f32::NAN,
            _ if domain.max.is_infinite() => f32::NEG_INFINITY,
            Spoil::Infinite => f32::INFINITY,
            Spoil::PastLimit => 16.0 * domain.max,
        })
    }

    fn unspoilt_number(&mut self, domain: Domain) -> f32 {
        let sign = if matches!(domain.sign, Sign::Any | Sign::NonZero) && self.random.chance(0.5) { -1.0 } else { 1.0 };
        if self.is_wild() {
            let least = max(domain.min, f32::MIN_POSITIVE);
            let legal = [domain.max, domain.max, domain.max / 1024.0, least];
            let illegal = [2.0 * domain.max, -1.0, f32::INFINITY, f32::NAN];
            let choices = if self.random.chance(0.7) { legal } else { illegal };
            sign * self.one_of(&choices)
        } else if matches!(domain.sign, Sign::Any | Sign::NonNegative) && self.random.chance(0.1) {
            // The values on which targets are most likely to disagree.
            self.one_of(&[0.0, -0.0, -0.0, sign * 1e-40])
        } else {
            sign * self.random.between(0.05, 1.0) * domain.typical
        }
    }

    pub(crate) fn vector(&mut self, domain: Domain) -> Vec2 {
        Vec2::new(self.number(domain), self.number(domain))
    }

    pub(crate) fn coordinate(&mut self) -> f64 {
        if self.is_wild() {
            self.one_of(&[1e7, -1e15, 1e300, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN])
        } else {
            self.number(Domain { typical: 2.5, ..FINITE }).into()
        }
    }

    pub(crate) fn id(&mut self, kind: &str) -> RawId {
        let of_kind = || self.live.iter().filter(|(live_kind, _)| *live_kind == kind);
        let chosen = of_kind().nth(self.random.below(of_kind().count() as u32) as usize).map(|&(_, id)| id);
        match chosen {
            Some(id) if self.spoil_now().is_some() => RawId { generation: id.generation + 1, ..id },
            Some(id) if !self.is_wild() => id,
            _ => RawId { index: self.one_of(&[0, 1, 2, 1 << 19, u32::MAX]), generation: self.random.below(3) },
        }
    }

    pub(crate) fn polygon(&mut self) -> Polygon {
        let (half_width, half_height) = (0.1 + self.number(RADIUS), 0.1 + self.number(RADIUS));
        let polygon = if self.random.chance(0.5) {
            Polygon::rectangle(half_width, half_height)
        } else {
            let count = 3 + self.random.below(6);
            let corner = |index| Rot::from_angle(std::f32::consts::TAU * index as f32 / count as f32).direction();
            Polygon::unchecked((0..count).map(|index| corner(index) * Vec2::new(half_width, half_height)), 0.0)
        };
        let polygon = if self.random.chance(0.3) { polygon.rounded(0.3 * self.number(RADIUS)) } else { polygon };
        if self.random.chance(0.3) { polygon.transformed(self.vector(LOCAL), Rot::from_angle(1.0)) } else { polygon }
    }

    pub(crate) fn geometry(&mut self) -> Geometry {
        match self.random.below(8) {
            0 => Circle::new(Vec2::ZERO, self.number(RADIUS)).into(),
            1 => Circle::new(self.vector(LOCAL), self.number(RADIUS)).into(),
            2 | 3 => Capsule::new(self.vector(LOCAL), self.vector(LOCAL), self.number(RADIUS)).into(),
            4 => Segment::new(3.0 * self.vector(LOCAL), 3.0 * self.vector(LOCAL)).into(),
            _ => self.polygon().into(),
        }
    }
}
