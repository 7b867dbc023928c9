//! Small scenes run in both Maul and Box2D, whose bodies must follow the same paths.
//!
//! Every `unsafe` block is a call into Box2D with ids that it issued and pointers to live values.

use boxdd_sys::ffi::*;
use maul_core::*;
use maul_tests::{DT, Outline, SUBSTEPS};

use crate::engines::box2d::{attach, vector};

const FRAMES: u32 = 180;

/// A joint from the body before (the static ground, for the first) to this one.
#[derive(Clone, Copy)]
enum Tie {
    Hinge { at: Vec2 },
    Motor { speed: f32, torque: f32 },
    Rod,
    Spring { hertz: f32, damping_ratio: f32 },
    Slider { axis: Vec2, stop: f32 },
    Weld,
    Wheel { hertz: f32 },
}

#[derive(Clone, Copy)]
struct Part {
    outline: Outline,
    position: Vec2,
    angle: f32,
    velocity: Vec2,
    restitution: f32,
    bullet: bool,
    tie: Option<Tie>,
}

struct Case {
    name: &'static str,
    /// The most that any body may differ on any frame (m).
    tolerance: f32,
    /// An open chain on the ground body, with its ghosts.
    ground: Vec<Vec2>,
    parts: Vec<Part>,
}

fn ball(x: f32, y: f32) -> Part {
    let outline = Outline::Circle { radius: 0.25 };
    Part {
        outline,
        position: Vec2::new(x, y),
        angle: 0.0,
        velocity: Vec2::ZERO,
        restitution: 0.0,
        bullet: false,
        tie: None,
    }
}

fn block(x: f32, y: f32) -> Part {
    Part { outline: Outline::Box { half: Vec2::splat(0.25), offset: Vec2::ZERO }, ..ball(x, y) }
}

fn tied(part: Part, tie: Tie) -> Part {
    Part { tie: Some(tie), ..part }
}

fn cases() -> Vec<Case> {
    let slope = |angle: f32| {
        (-12..=12).rev().map(|x| Rot::from_angle(-angle).rotate([4.0 * x as f32, 0.0])).collect::<Vec<_>>()
    };
    let on_slope =
        |part: Part, angle: f32| Part { position: Rot::from_angle(-angle).rotate([0.0, 0.25]), angle: -angle, ..part };
    let bowl = (-11..=11).map(|i| Rot::from_angle(-0.12 * i as f32).rotate([0.0, -5.0])).collect();
    let hinge = |x: f32| Tie::Hinge { at: Vec2::new(x, 0.0) };
    let case = |name, tolerance, ground, parts: &[Part]| Case { name, tolerance, ground, parts: parts.to_vec() };
    let shot = Part { velocity: Vec2::new(0.0, -150.0), bullet: true, ..ball(0.5, 9.0) };
    vec![
        case("pendulum", 0.01, vec![], &[tied(ball(2.0, 0.0), hinge(0.0))]),
        case(
            "double pendulum",
            0.02,
            vec![],
            &[tied(block(0.5, -1.0), hinge(0.0)), tied(block(1.0, -2.0), Tie::Hinge { at: Vec2::new(0.5, -1.0) })],
        ),
        case("motor arm", 0.01, vec![], &[tied(block(1.0, 0.0), Tie::Motor { speed: 2.0, torque: 50.0 })]),
        case("rod", 0.01, vec![], &[tied(ball(1.5, -0.5), Tie::Rod)]),
        case("spring", 0.02, vec![], &[tied(ball(0.0, -2.0), Tie::Spring { hertz: 1.0, damping_ratio: 0.2 })]),
        case("slider", 0.01, vec![], &[tied(block(0.0, 0.0), Tie::Slider { axis: Vec2::new(0.8, -0.6), stop: 3.0 })]),
        case("welded arm", 0.02, vec![], &[tied(block(1.0, 0.0), hinge(0.0)), tied(block(2.0, 0.0), Tie::Weld)]),
        case("suspension", 0.01, vec![], &[tied(ball(0.0, 0.0), Tie::Wheel { hertz: 1.5 })]),
        case("box on a slope", 0.05, slope(0.7), &[on_slope(block(0.0, 0.0), 0.7)]),
        case("disc on a slope", 0.05, slope(0.3), &[on_slope(ball(0.0, 0.0), 0.3)]),
        case("bounce", 0.1, slope(0.0), &[Part { restitution: 0.6, ..ball(0.5, 2.0) }]),
        case("stack", 0.01, slope(0.0), &[block(0.5, 0.25), block(0.5, 0.75), block(0.5, 1.25), block(0.5, 1.75)]),
        case("skid over seams", 0.05, slope(0.0), &[Part { velocity: Vec2::new(9.0, 0.0), ..block(0.5, 0.25) }]),
        case("disc in a bowl", 0.1, bowl, &[ball(2.0, -4.25)]),
        case("bullet", 0.02, slope(0.0), &[shot]),
    ]
}

/// The joint's anchor in the frames of the body before and of this one. Tied bodies start unturned.
fn anchors(tie: Tie, before: Vec2, part: &Part) -> [Vec2; 2] {
    match tie {
        Tie::Hinge { at } => [at - before, at - part.position],
        Tie::Rod | Tie::Spring { .. } => [Vec2::ZERO; 2],
        _ => [Vec2::ZERO, before - part.position],
    }
}

fn paths_in_maul(case: &Case) -> Result<Vec<Vec2>, Error> {
    let mut world = World::new(WorldDef::default().sleep_enabled(false))?;
    let (mut bodies, mut before) = (vec![world.create_body(BodyDef::fixed())?], Vec2::ZERO);
    if !case.ground.is_empty() {
        world.create_chain(bodies[0], ChainDef::open(case.ground.iter().copied()))?;
    }
    for part in &case.parts {
        let def = BodyDef::dynamic().position(part.position).rotation(Rot::from_angle(part.angle));
        let (a, b) =
            (bodies[bodies.len() - 1], world.create_body(def.linear_velocity(part.velocity).bullet(part.bullet))?);
        world.create_shape(b, part.outline.def().restitution(part.restitution))?;
        if let Some(tie) = part.tie {
            let [on_a, on_b] = anchors(tie, before, part);
            let hinge = RevoluteJointDef::new(a, b).local_anchor_a(on_a).local_anchor_b(on_b);
            let def: JointDef = match tie {
                Tie::Hinge { .. } => hinge.into(),
                Tie::Motor { speed, torque } => {
                    hinge.motor_enabled(true).motor_speed(speed).max_motor_torque(torque).into()
                }
                Tie::Rod => DistanceJointDef::new(a, b).into(),
                Tie::Spring { hertz, damping_ratio } => DistanceJointDef::new(a, b)
                    .spring_enabled(true)
                    .spring_hertz(hertz)
                    .spring_damping_ratio(damping_ratio)
                    .into(),
                Tie::Slider { axis, stop } => {
                    PrismaticJointDef::new(a, b).local_axis_a(axis).limit_enabled(true).upper_translation(stop).into()
                }
                Tie::Weld => WeldJointDef::new(a, b).local_anchor_b(on_b).into(),
                Tie::Wheel { hertz } => WheelJointDef::new(a, b).spring_hertz(hertz).into(),
            };
            world.create_joint(def)?;
        }
        bodies.push(b);
        before = part.position;
    }
    let mut path = Vec::new();
    for _ in 0..FRAMES {
        world.step(DT, SUBSTEPS)?;
        path.extend(world.bodies().skip(1).map(|body| body.position().as_vec2()));
    }
    Ok(path)
}

fn tie_in_box2d(world: b2WorldId, tie: Tie, bodies: [b2BodyId; 2], anchors: [Vec2; 2], length: f32) {
    let base = |mut base: b2JointDef, axis: Vec2| {
        [base.bodyIdA, base.bodyIdB] = bodies;
        [base.localFrameA, base.localFrameB] =
            anchors.map(|anchor| b2Transform { p: vector(anchor), q: b2Rot { c: axis.x, s: axis.y } });
        base
    };
    unsafe {
        let (hinge, distance, slider) =
            (b2DefaultRevoluteJointDef(), b2DefaultDistanceJointDef(), b2DefaultPrismaticJointDef());
        let (weld, wheel) = (b2DefaultWeldJointDef(), b2DefaultWheelJointDef());
        let hinge = b2RevoluteJointDef { base: base(hinge.base, Vec2::X), ..hinge };
        let distance = b2DistanceJointDef { base: base(distance.base, Vec2::X), length, ..distance };
        match tie {
            Tie::Hinge { .. } => b2CreateRevoluteJoint(world, &hinge),
            Tie::Motor { speed, torque } => b2CreateRevoluteJoint(
                world,
                &b2RevoluteJointDef { enableMotor: true, motorSpeed: speed, maxMotorTorque: torque, ..hinge },
            ),
            Tie::Rod => b2CreateDistanceJoint(world, &distance),
            Tie::Spring { hertz, damping_ratio } => b2CreateDistanceJoint(
                world,
                &b2DistanceJointDef { enableSpring: true, hertz, dampingRatio: damping_ratio, ..distance },
            ),
            Tie::Slider { axis, stop } => b2CreatePrismaticJoint(
                world,
                &b2PrismaticJointDef {
                    base: base(slider.base, axis),
                    enableLimit: true,
                    upperTranslation: stop,
                    ..slider
                },
            ),
            Tie::Weld => b2CreateWeldJoint(world, &b2WeldJointDef { base: base(weld.base, Vec2::X), ..weld }),
            Tie::Wheel { hertz } => b2CreateWheelJoint(
                world,
                &b2WheelJointDef {
                    base: base(wheel.base, Vec2::Y),
                    enableSpring: true,
                    hertz,
                    dampingRatio: 0.7,
                    ..wheel
                },
            ),
        };
    }
}

fn paths_in_box2d(case: &Case) -> Vec<Vec2> {
    unsafe {
        let world = b2CreateWorld(&b2WorldDef { enableSleep: false, ..b2DefaultWorldDef() });
        let (mut bodies, mut before) = (vec![b2CreateBody(world, &b2DefaultBodyDef())], Vec2::ZERO);
        let points: Vec<_> = case.ground.iter().copied().map(vector).collect();
        if !points.is_empty() {
            b2CreateChain(
                bodies[0],
                &b2ChainDef { points: points.as_ptr(), count: points.len() as i32, ..b2DefaultChainDef() },
            );
        }
        for part in &case.parts {
            let (turn, mut def, mut shape) = (Rot::from_angle(part.angle), b2DefaultBodyDef(), b2DefaultShapeDef());
            (def.type_, def.position, def.rotation) =
                (b2BodyType_b2_dynamicBody, vector(part.position), b2Rot { c: turn.cos, s: turn.sin });
            (def.linearVelocity, def.isBullet, shape.material.restitution) =
                (vector(part.velocity), part.bullet, part.restitution);
            let pair = [bodies[bodies.len() - 1], b2CreateBody(world, &def)];
            attach(pair[1], &shape, part.outline);
            if let Some(tie) = part.tie {
                tie_in_box2d(world, tie, pair, anchors(tie, before, part), before.distance(part.position));
            }
            bodies.push(pair[1]);
            before = part.position;
        }
        let mut path = Vec::new();
        for _ in 0..FRAMES {
            b2World_Step(world, DT, SUBSTEPS as i32);
            path.extend(bodies[1..].iter().map(|&body| b2Body_GetPosition(body)).map(|at| Vec2::new(at.x, at.y)));
        }
        b2DestroyWorld(world);
        path
    }
}

/// Prints a line for each case, and returns whether all are within their tolerances.
pub fn run() -> bool {
    println!("The greatest distance between a body's place in Maul and in Box2D over {FRAMES} frames (m).");
    let agreeing = cases().into_iter().map(|case| {
        let ours = paths_in_maul(&case).expect("the case is valid");
        let gaps = ours.into_iter().zip(paths_in_box2d(&case)).map(|(ours, theirs)| ours.distance(theirs));
        let gap = gaps.max_by(f32::total_cmp).unwrap_or(f32::NAN);
        let agrees = gap <= case.tolerance;
        println!(
            "{:<16} {gap:.4}  of {:.2} allowed  {}",
            case.name,
            case.tolerance,
            if agrees { "ok" } else { "DIFFERS" }
        );
        agrees
    });
    agreeing.filter(|agrees| !agrees).count() == 0
}
