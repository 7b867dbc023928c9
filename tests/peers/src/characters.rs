//! The cost of advancing 100 characters on a tile level. The peers have no such controller.

use maul_core::{BodyDef, Character, CharacterDef, Error, Random, ShapeDef, World, WorldDef};
use maul_tests::{DT, SUBSTEPS};

use crate::measure::{keep_least, wall_us};

const CHARACTERS: u32 = 100;
const FRAMES: u32 = 600;

/// Half-metre tiles, three deep, with a step of 0.25 m every 4 m and a wall of 1 m every 16 m.
fn level() -> Result<(World, Vec<Character>), Error> {
    let mut world = World::new(WorldDef::default().gravity([0.0, -20.0]).body_capacity(4096).shape_capacity(4096))?;
    for column in 0..=800 {
        let (rows, lift) = (if column % 800 == 0 { 16 } else { 3 + 2 * i32::from(column % 32 == 20) }, column / 8 % 2);
        for row in 0..rows {
            let place = [0.5 * f64::from(column), 0.5 * f64::from(row) + 0.25 * f64::from(lift) - 1.25];
            let tile = world.create_body(BodyDef::fixed().position(place))?;
            world.create_shape(tile, ShapeDef::rectangle(0.25, 0.25))?;
        }
    }
    let defs = (0..CHARACTERS).map(|index| CharacterDef::default().position([1.0 + 4.0 * f64::from(index), 2.0]));
    let characters = defs.map(|def| Character::new(&mut world, def)).collect::<Result<_, _>>()?;
    Ok((world, characters))
}

pub fn run(repeats: u32) -> Result<(), Error> {
    let [mut advancing, mut stepping] = [f64::MAX; 2];
    for _ in 0..repeats {
        let ((mut world, mut characters), mut random) = (level()?, Random::new(1));
        let (mut runs, mut spent) = (vec![0.0; characters.len()], [0.0; 2]);
        for _ in 0..FRAMES {
            for (character, run) in characters.iter_mut().zip(&mut runs) {
                let (turns, speed, jumps) = (random.chance(0.02), random.between(-8.0, 8.0), random.chance(0.02));
                *run = if turns { speed } else { *run };
                let rise = if jumps && character.ground().is_some() { 8.0 } else { character.velocity().y };
                character.set_velocity([*run, rise])?;
            }
            let mut outcomes = [Ok(()), Ok(())];
            spent[0] += wall_us(|| outcomes[0] = world.step(DT, SUBSTEPS).map(drop));
            spent[1] += wall_us(|| {
                outcomes[1] = characters.iter_mut().try_for_each(|character| character.advance(&mut world, DT))
            });
            outcomes.into_iter().collect::<Result<(), _>>()?;
        }
        keep_least(&mut stepping, spent[0] / f64::from(FRAMES));
        keep_least(&mut advancing, spent[1] / f64::from(FRAMES));
    }
    println!("{CHARACTERS} characters: {advancing:.0} µs to advance them, and {stepping:.0} µs to step their world");
    Ok(())
}
