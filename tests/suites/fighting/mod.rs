//! What fighting and platform games need. Every scene also runs with a rollback on every frame.

mod characters;
mod crowds;
mod footing;
mod hit_stop;
mod hitboxes;
mod momentum;
mod one_way;
mod platforms;
mod posture;
mod seams;

use std::fmt::Debug;

use maul_core::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::*;

const UP: [f32; 2] = [0.0, 1.0];
/// How far the twin rolls back.
const ROLLBACK: u32 = 6;

/// Plays `rule` for some frames, and shows `watch` the end of each. Beside it a twin guesses each frame
/// wrongly, rolls back, and now and then goes through bytes. It must end every frame with the same bits.
fn play<State: Clone + Debug + PartialEq + Serialize + DeserializeOwned>(
    world: &mut World,
    state: &mut State,
    frames: u32,
    rule: impl Fn(&mut World, &mut State, u32) -> Outcome,
    mut watch: impl FnMut(&World, &State, u32) -> Outcome,
) -> Outcome {
    let (mut twin, mut history, mut states) = (world.clone(), History::new(ROLLBACK + 2)?, vec![state.clone()]);
    for frame in 0..frames {
        rule(world, state, frame)?;
        watch(world, state, frame)?;

        history.save(&mut twin, frame)?;
        twin.set_gravity([3.0, 7.0])?;
        rule(&mut twin, &mut states[frame as usize].clone(), frame)?;
        let from = frame.saturating_sub(ROLLBACK);
        history.restore(&mut twin, from)?;
        let mut replayed = states[from as usize].clone();
        for again in from..=frame {
            history.save(&mut twin, again)?;
            if again % 37 == 0 && again == from {
                let format = bincode::config::standard();
                twin.restore(&twin.snapshot())?;
                replayed =
                    bincode::serde::decode_from_slice(&bincode::serde::encode_to_vec(replayed, format)?, format)?.0;
            }
            rule(&mut twin, &mut replayed, again)?;
        }
        assert_eq!((twin.hash(), &replayed), (world.hash(), &*state), "frame {frame}");
        states.push(replayed);
    }
    Ok(world.validate()?)
}

/// [`play`] for a scene with no state of its own. `act` comes before each step.
fn simulate(
    world: &mut World,
    frames: u32,
    act: impl Fn(&mut World, u32) -> Outcome,
    mut watch: impl FnMut(&World, u32) -> Outcome,
) -> Outcome {
    let rule = |world: &mut World, (): &mut (), frame| act(world, frame).map(|()| world.run(1));
    play(world, &mut (), frames, rule, |world, (), frame| watch(world, frame))
}

fn leave_alone(_: &mut World, _: u32) -> Outcome {
    Ok(())
}

/// [`play`] for characters. `steer` comes before each step, and they advance after it.
fn steer(
    world: &mut World,
    characters: &mut Vec<Character>,
    frames: u32,
    steer: impl Fn(&mut World, &mut [Character], u32) -> Outcome,
    mut watch: impl FnMut(&World, &[Character], u32) -> Outcome,
) -> Outcome {
    let rule = |world: &mut World, characters: &mut Vec<Character>, frame| {
        steer(world, characters, frame)?;
        world.run(1);
        Ok(characters.iter_mut().try_for_each(|character| character.advance(world, DT))?)
    };
    play(world, characters, frames, rule, |world, characters, frame| watch(world, characters, frame))
}

/// Has the first character keep up a speed.
fn running(speed: f32) -> impl Fn(&mut World, &mut [Character], u32) -> Outcome {
    move |_, characters, _| Ok(characters[0].set_velocity([speed, characters[0].velocity().y])?)
}

fn idle(_: &mut World, _: &mut [Character], _: u32) -> Outcome {
    Ok(())
}

fn unwatched(_: &World, _: &[Character], _: u32) -> Outcome {
    Ok(())
}

fn characters_at(world: &mut World, feet: &[[f64; 2]]) -> Vec<Character> {
    feet.iter().map(|&feet| Character::new(world, CharacterDef::default().position(feet)).unwrap()).collect()
}

fn feet(world: &World, character: &Character) -> Position {
    world.body(character.body()).unwrap().position()
}

/// A static box between two corners.
fn slab(world: &mut World, min: [f32; 2], max: [f32; 2]) -> BodyId {
    let (middle, half) = (0.5 * (Vec2::from(max) + Vec2::from(min)), 0.5 * (Vec2::from(max) - Vec2::from(min)));
    world.spawn(BodyDef::fixed().position(middle.as_dvec2()), ShapeDef::rectangle(half.x, half.y))
}

/// A platform 4 m wide and 0.2 m thick, whose body's origin is in the middle of its top.
fn platform() -> ShapeDef {
    ShapeDef::new(Polygon::rectangle(2.0, 0.1).transformed([0.0, -0.1], Rot::IDENTITY))
}
