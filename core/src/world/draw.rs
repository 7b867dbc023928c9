//! Debug drawing, through the game's own renderer.

use glam::Vec2;

use super::{Joint, Shape, World};
use crate::geometry::{ChainSegment, Geometry, Segment};
use crate::joint_kinds;
use crate::math::{Position, Transform, inverse_or_zero, with_default_float_mode};
use crate::types::BodyKind;

/// A suggested colour, as 0xRRGGBB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rgb(pub u32);

const STATIC: Rgb = Rgb(0x7f9f7f);
const KINEMATIC: Rgb = Rgb(0x6f8fdf);
const AWAKE: Rgb = Rgb(0xf0a860);
const ASLEEP: Rgb = Rgb(0x909090);
const DISABLED: Rgb = Rgb(0x484848);
const SENSOR: Rgb = Rgb(0xe8e070);
const JOINT: Rgb = Rgb(0x60d0d0);
const CONTACT: Rgb = Rgb(0xf05050);
const BOX: Rgb = Rgb(0xc060c0);
const PARTICLE: Rgb = Rgb(0x50a0f0);

/// Receives what [`World::draw`] draws, in metres. Implement the methods that you need. They run in
/// the thread's own floating-point mode.
#[expect(unused_variables, reason = "the names document the defaults, which draw nothing")]
pub trait DebugDraw {
    /// A convex polygon in the frame `transform`, grown by `radius`.
    fn polygon(&mut self, transform: Transform, vertices: &[Vec2], radius: f32, colour: Rgb) {}
    /// A disc about the origin of `transform`, whose rotation shows its spin.
    fn circle(&mut self, transform: Transform, radius: f32, colour: Rgb) {}
    /// Everything within `radius` of the line between two points.
    fn capsule(&mut self, ends: [Position; 2], radius: f32, colour: Rgb) {}
    /// A line.
    fn segment(&mut self, ends: [Position; 2], colour: Rgb) {}
    /// A dot.
    fn point(&mut self, position: Position, colour: Rgb) {}
}

/// What [`World::draw`] draws. By default: shapes, particles and joints.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct DrawOptions {
    /// Shapes, coloured by their bodies' states, and particles.
    pub shapes: bool,
    /// Joints, as lines between their anchors.
    pub joints: bool,
    /// The points of solid contacts.
    pub contacts: bool,
    /// The normal force at each of those, as a line.
    pub contact_forces: bool,
    /// The fat boxes of the broad phase.
    pub boxes: bool,
    /// The length of a newton (m). The default, and anything not above zero, means 1.
    pub force_scale: f32,
}

impl Default for DrawOptions {
    fn default() -> Self {
        Self { shapes: true, joints: true, contacts: false, contact_forces: false, boxes: false, force_scale: 1.0 }
    }
}

macro_rules! setters {
    ($($field:ident: $type:ty),*) => {
        impl DrawOptions {$(
            #[doc = concat!("Sets the field `", stringify!($field), "`.")]
            pub fn $field(self, $field: $type) -> Self {
                Self { $field, ..self }
            }
        )*}
    };
}
setters!(shapes: bool, joints: bool, contacts: bool, contact_forces: bool, boxes: bool, force_scale: f32);

impl World {
    /// Draws the world on `canvas`, in ascending order of index.
    #[doc(alias = "m2World_Draw")]
    pub fn draw(&self, options: DrawOptions, canvas: &mut impl DebugDraw) {
        self.draw_on(options, canvas);
    }

    fn draw_on(&self, options: DrawOptions, canvas: &mut dyn DebugDraw) {
        let state = self.state();
        if options.shapes {
            self.shapes().for_each(|shape| draw_shape(shape, canvas));
            self.particles().for_each(|particle| {
                canvas.circle(Transform::at(particle.position()), state.particles.model[()].radius, PARTICLE)
            });
        }
        for shape in self.shapes().filter(|shape| options.boxes && shape.body().is_enabled()) {
            let crate::math::Aabb { min, max } = state.shapes.fat_boxes[shape.slot];
            let corners = [min, Position::new(max.x, min.y), max, Position::new(min.x, max.y)];
            (0..4).for_each(|side| canvas.segment([corners[side], corners[(side + 1) % 4]], BOX));
        }
        self.joints().filter(|_| options.joints).for_each(|joint| draw_joint(joint, canvas));
        for contact in (options.contacts || options.contact_forces).then(|| self.contacts()).into_iter().flatten() {
            for point in contact.points() {
                if options.contacts {
                    canvas.point(point.position, CONTACT);
                }
                if options.contact_forces {
                    let tip = with_default_float_mode(|| {
                        let scale = if options.force_scale > 0.0 { options.force_scale } else { 1.0 };
                        point.position
                            + (scale * point.normal_impulse * inverse_or_zero(state.clock[()].substep) * contact.normal)
                                .as_dvec2()
                    });
                    canvas.segment([point.position, tip], CONTACT);
                }
            }
        }
    }
}

fn draw_shape(shape: Shape, canvas: &mut dyn DebugDraw) {
    let body = shape.body();
    let colour = match body.kind() {
        _ if !body.is_enabled() => DISABLED,
        _ if shape.is_sensor() => SENSOR,
        BodyKind::Static => STATIC,
        BodyKind::Kinematic => KINEMATIC,
        BodyKind::Dynamic if body.is_awake() => AWAKE,
        BodyKind::Dynamic => ASLEEP,
    };
    let in_world = |ends: [Vec2; 2]| ends.map(|end| body.world_point(end));
    match shape.geometry() {
        Geometry::Circle(circle) => {
            canvas.circle(Transform::new(body.world_point(circle.center), body.rotation()), circle.radius, colour)
        }
        Geometry::Capsule(capsule) => canvas.capsule(in_world(capsule.ends), capsule.radius, colour),
        Geometry::Polygon(polygon) => canvas.polygon(body.transform(), polygon.vertices(), polygon.radius(), colour),
        Geometry::Segment(Segment { ends }) | Geometry::ChainSegment(ChainSegment { ends, .. }) => {
            canvas.segment(in_world(ends), colour)
        }
    }
}

fn draw_joint(joint: Joint, canvas: &mut dyn DebugDraw) {
    let path = with_default_float_mode(|| joint_kinds::path(joint.rows()));
    path.windows(2).for_each(|pair| canvas.segment([pair[0], pair[1]], JOINT));
    path.iter().for_each(|&point| canvas.point(point, JOINT));
}
