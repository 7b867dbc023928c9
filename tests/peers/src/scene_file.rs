//! A scene from a JSON file. `docs/performance.md` gives its form.

use std::path::Path;

use maul_core::Vec2;
use maul_tests::{BodyPlan, Outline, Scene, Stage};
use serde::Deserialize;

use crate::measure::Outcome;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneFile {
    sleeping: Option<bool>,
    #[serde(default)]
    fighters: Vec<usize>,
    #[serde(default)]
    props: Vec<usize>,
    #[serde(default)]
    hinges: Vec<Hinge>,
    bodies: Vec<Body>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hinge {
    bodies: [usize; 2],
    at: [f32; 2],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    position: Vec2,
    dynamic: bool,
    #[serde(default)]
    upright: bool,
    outlines: Vec<Form>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
enum Form {
    Circle {
        radius: f32,
    },
    Capsule {
        half_length: f32,
        radius: f32,
    },
    Box {
        half: Vec2,
        #[serde(default)]
        offset: Vec2,
    },
}

impl From<Form> for Outline {
    fn from(form: Form) -> Self {
        match form {
            Form::Circle { radius } => Self::Circle { radius },
            Form::Capsule { half_length, radius } => Self::Capsule { half_length, radius },
            Form::Box { half, offset } => Self::Box { half, offset },
        }
    }
}

/// It is named after the file.
pub fn open(path: &Path) -> Outcome<Scene> {
    read(path).map_err(|cause| format!("{}: {cause}", path.display()).into())
}

fn read(path: &Path) -> Outcome<Scene> {
    let bytes = std::fs::read(path)?;
    let file: SceneFile = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?;
    let mut scene = Scene::empty(&path.file_stem().unwrap_or_default().to_string_lossy());
    scene.sleeping = file.sleeping.unwrap_or(true);
    for Body { position, dynamic, upright, outlines } in file.bodies {
        scene.bodies.push(BodyPlan {
            position,
            dynamic,
            upright,
            outlines: outlines.into_iter().map(Outline::from).collect(),
        });
    }
    (scene.fighters, scene.props) = (file.fighters, file.props);
    let count = scene.bodies.len();
    if count == 0 {
        return Err("it has no bodies".into());
    }
    let mut named = scene.fighters.iter().chain(&scene.props).chain(file.hinges.iter().flat_map(|hinge| &hinge.bodies));
    if let Some(body) = named.find(|&&body| body >= count) {
        return Err(format!("it names body {body}, but its bodies are 0 to {}", count - 1).into());
    }
    if let Some(body) =
        scene.fighters.iter().chain(&scene.props).chain([&scene.guess(0).0]).find(|&&body| !scene.bodies[body].dynamic)
    {
        return Err(format!("body {body} is to be kicked, but is not dynamic").into());
    }
    file.hinges.iter().for_each(|hinge| scene.hinge(hinge.bodies, hinge.at, None));
    // Maul names a bad size, where a peer might abort.
    Stage::new(&scene)?;
    Ok(scene)
}
