//! What is in each scene.

use maul_core::Vec2;

use crate::{BodyPlan, HingePlan, Outline, Scene};

const BRAWL_PLATFORMS: [[f32; 2]; 3] = [[-12.0, 3.0], [12.0, 3.0], [0.0, 9.0]];

fn slab(half_width: f32, half_height: f32) -> Outline {
    Outline::Box { half: Vec2::new(half_width, half_height), offset: Vec2::ZERO }
}

/// Each (row, column) of a grid, row by row.
fn grid(rows: u32, columns: u32) -> impl Iterator<Item = (f32, f32)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row as f32, column as f32)))
}

impl Scene {
    /// The scene of this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        let builders: [fn(&mut Self); Self::NAMES.len()] = [
            Self::duel,
            Self::brawl,
            Self::level,
            Self::tiles,
            Self::ragdolls,
            Self::sprawl,
            Self::pyramid,
            Self::tumbler,
            Self::joints,
        ];
        let (_, build) = Self::NAMES.into_iter().zip(builders).find(|(known, _)| *known == name)?;
        let mut scene = Self::empty(name);
        build(&mut scene);
        Some(scene)
    }

    /// With no bodies, which may sleep and collide.
    pub fn empty(name: &str) -> Self {
        let congruential =
            std::iter::successors(Some(12345u32), |z| Some(z.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
        Self {
            name: name.to_owned(),
            sleeping: true,
            colliding: true,
            bodies: Vec::new(),
            hinges: Vec::new(),
            fighters: Vec::new(),
            props: Vec::new(),
            random_table: congruential.skip(1).take(4093).map(|z| (z / 256) as f32 / (1 << 24) as f32).collect(),
        }
    }

    /// The scene `copies` times over, each copy `spacing` from the last (m).
    pub fn tiled(&self, copies: u32, spacing: Vec2) -> Self {
        let mut tiled = self.clone();
        for copy in 1..copies {
            let shift = tiled.append(&self.bodies, copy as f32 * spacing);
            let moved = |hinge: &HingePlan| HingePlan { bodies: hinge.bodies.map(|body| body + shift), ..*hinge };
            tiled.hinges.extend(self.hinges.iter().map(moved));
            tiled.fighters.extend(self.fighters.iter().map(|body| body + shift));
            tiled.props.extend(self.props.iter().map(|body| body + shift));
        }
        tiled
    }

    /// The same, but the copies have only the bodies that `keep` picks by their places, and no joints.
    pub fn partly_tiled(&self, copies: u32, spacing: Vec2, keep: impl Fn(Vec2) -> bool) -> Self {
        let mut tiled = self.clone();
        for copy in 1..copies {
            for (index, body) in self.bodies.iter().enumerate().filter(|(_, body)| keep(body.position)) {
                let added = tiled.append(std::slice::from_ref(body), copy as f32 * spacing);
                tiled.props.extend(self.props.contains(&index).then_some(added));
            }
        }
        tiled
    }

    /// Returns the index of the first.
    fn append(&mut self, bodies: &[BodyPlan], offset: Vec2) -> usize {
        self.bodies.extend(bodies.iter().map(|body| BodyPlan { position: body.position + offset, ..body.clone() }));
        self.bodies.len() - bodies.len()
    }

    fn add(&mut self, dynamic: bool, position: [f32; 2], outlines: &[Outline]) -> usize {
        self.bodies.push(BodyPlan { position: position.into(), dynamic, upright: false, outlines: outlines.to_vec() });
        self.bodies.len() - 1
    }

    /// Joins two of its bodies at a point of the world.
    pub fn hinge(&mut self, bodies: [usize; 2], at: [f32; 2], motor: Option<(f32, f32)>) {
        let anchors = bodies.map(|body| Vec2::from(at) - self.bodies[body].position);
        self.hinges.push(HingePlan { bodies, anchors, motor });
    }

    fn fighter(&mut self, x: f32) {
        let body = self.add(true, [x, 1.0], &[Outline::Capsule { half_length: 0.5, radius: 0.4 }]);
        self.bodies[body].upright = true;
        self.fighters.push(body);
    }

    /// Props take the first `kinds` outlines in turn.
    fn prop(&mut self, kinds: usize, position: [f32; 2]) {
        let outlines =
            [slab(0.3, 0.3), Outline::Circle { radius: 0.3 }, Outline::Capsule { half_length: 0.2, radius: 0.2 }];
        let body = self.add(true, position, &[outlines[self.props.len() % kinds]]);
        self.props.push(body);
    }

    /// The floor is body 0.
    fn room(&mut self, half_width: f32, platforms: [[f32; 2]; 3]) {
        for y in [-0.5, 24.5] {
            self.add(false, [0.0, y], &[slab(half_width + 1.0, 0.5)]);
        }
        for side in [-1.0, 1.0] {
            self.add(false, [side * (half_width + 0.5), 12.0], &[slab(0.5, 12.0)]);
        }
        for position in platforms {
            self.add(false, position, &[slab(2.0, 0.15)]);
        }
    }

    fn duel(&mut self) {
        self.room(12.0, [[-6.0, 3.0], [6.0, 3.0], [0.0, 6.0]]);
        self.fighter(-3.0);
        self.fighter(3.0);
        grid(2, 15).for_each(|(row, column)| self.prop(2, [-9.8 + 1.4 * column, 8.0 + 1.2 * row]));
    }

    fn brawl(&mut self) {
        self.room(20.0, BRAWL_PLATFORMS);
        (0..4).for_each(|k| self.fighter(-9.0 + 6.0 * k as f32));
        let mut previous = 0;
        for (_, i) in grid(1, 20) {
            let plank = self.add(true, [-7.6 + 0.8 * i, 5.0], &[slab(0.4, 0.1)]);
            self.hinge([previous, plank], [-8.0 + 0.8 * i, 5.0], None);
            previous = plank;
        }
        self.hinge([previous, 0], [8.0, 5.0], None);
        grid(10, 25).for_each(|(row, column)| self.prop(3, [-18.0 + 1.5 * column + 0.1 * (row % 2.0), 10.5 + row]));
    }

    fn level(&mut self) {
        for (row, column) in grid(10, 500) {
            self.add(false, [column + 0.5, 8.0 * row - 0.5], &[slab(0.5, 0.5)]);
        }
        for x in [0.5, 17.5] {
            self.add(false, [x, 3.5], &[slab(0.5, 3.5)]);
        }
        for (row, stack) in grid(10, 50) {
            for (_, height) in grid(1, 4) {
                self.add(true, [30.5 + 9.0 * stack, 8.0 * row + 0.4 + 0.8 * height], &[slab(0.4, 0.4)]);
            }
        }
        grid(2, 16).for_each(|(row, column)| self.prop(2, [2.0 + 0.9 * column, 1.0 + row]));
    }

    fn tiles(&mut self) {
        for (row, column) in grid(3, 160) {
            self.add(false, [0.25 + 0.5 * column, -0.25 - 0.5 * row], &[slab(0.25, 0.25)]);
        }
        for (wall, height) in grid(2, 60) {
            self.add(false, [-0.25 + 80.5 * wall, 0.25 + 0.5 * height], &[slab(0.25, 0.25)]);
        }
        (0..4).for_each(|k| self.fighter(10.0 + 15.0 * k as f32));
        grid(2, 60).for_each(|(row, column)| self.prop(3, [2.0 + 1.25 * column, 3.0 + row]));
    }

    fn ragdolls(&mut self) {
        self.room(30.0, BRAWL_PLATFORMS);
        let capsule = |half_length, radius| [Outline::Capsule { half_length, radius }];
        for (row, column) in grid(2, 20) {
            let (x, y) = (-27.0 + 2.8 * column, 12.0 + 4.0 * row);
            let torso = self.add(true, [x, y], &capsule(0.3, 0.18));
            self.props.push(torso);
            let head = self.add(true, [x, y + 0.7], &[Outline::Circle { radius: 0.2 }]);
            self.hinge([torso, head], [x, y + 0.5], None);
            for (across, up) in [(-0.32, 0.35), (0.32, 0.35), (-0.12, -0.45), (0.12, -0.45)] {
                let (x, y) = (x + across, y + up);
                let upper = self.add(true, [x, y - 0.22], &capsule(0.14, 0.08));
                self.hinge([torso, upper], [x, y], None);
                let lower = self.add(true, [x, y - 0.66], &capsule(0.14, 0.07));
                self.hinge([upper, lower], [x, y - 0.44], None);
            }
        }
    }

    fn sprawl(&mut self) {
        self.brawl();
        *self = self.tiled(10, Vec2::new(50.0, 0.0));
    }

    fn pyramid(&mut self) {
        self.sleeping = false;
        self.add(false, [0.0, -1.0], &[slab(100.0, 1.0)]);
        for (row, column) in grid(100, 100).filter(|(row, column)| row + column < 100.0) {
            self.add(true, [column - (99.0 - row) / 2.0, row + 0.5], &[slab(0.5, 0.5)]);
        }
    }

    fn tumbler(&mut self) {
        self.sleeping = false;
        let axle = self.add(false, [0.0, 10.0], &[]);
        let walls = [
            ([0.5, 10.0], [10.0, 0.0]),
            ([0.5, 10.0], [-10.0, 0.0]),
            ([10.0, 0.5], [0.0, 10.0]),
            ([10.0, 0.5], [0.0, -10.0]),
        ];
        let drum = self.add(
            true,
            [0.0, 10.0],
            &walls.map(|(half, offset)| Outline::Box { half: half.into(), offset: offset.into() }),
        );
        self.hinge([axle, drum], [0.0, 10.0], Some((0.4, 1e8)));
        for (row, column) in grid(40, 50) {
            self.add(true, [-7.35 + 0.3 * column, 4.0 + 0.3 * row], &[slab(0.125, 0.125)]);
        }
    }

    fn joints(&mut self) {
        (self.sleeping, self.colliding) = (false, false);
        for (row, column) in grid(50, 50) {
            let pinned = row == 0.0 && (22.0..=27.0).contains(&column);
            let body = self.add(!pinned, [column, -row], &[Outline::Circle { radius: 0.4 }]);
            if row > 0.0 {
                self.hinge([body - 50, body], [column, 0.5 - row], None);
            }
            if column > 0.0 && (!pinned || self.bodies[body - 1].dynamic) {
                self.hinge([body - 1, body], [column - 0.5, -row], None);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scenes_have_their_documented_sizes() {
        let sizes = Scene::NAMES.map(|name| Scene::named(name).map(|scene| (scene.bodies.len(), scene.hinges.len())));
        assert_eq!(
            sizes,
            [(39, 0), (281, 21), (7034, 0), (724, 0), (407, 360), (2810, 210), (5051, 0), (2002, 1), (2500, 4895)]
                .map(Some)
        );
    }
}
