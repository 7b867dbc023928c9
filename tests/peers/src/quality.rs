//! How well an engine held a scene together during the warm-up (m).

use std::collections::BTreeMap;

use maul_core::glam::DVec2;
use maul_tests::Scene;

use crate::engines::Engine;

#[derive(Default)]
pub struct Quality {
    /// Of every tenth step.
    gaps: Vec<f64>,
}

fn greatest(values: impl Iterator<Item = f64>) -> f64 {
    values.max_by(f64::total_cmp).unwrap_or(0.0)
}

/// The largest distance between the two anchors of any joint.
fn gap(engine: &impl Engine, scene: &Scene) -> f64 {
    greatest(scene.hinges.iter().map(|hinge| {
        let [a, b] = [0, 1].map(|side| {
            let body = engine.body(hinge.bodies[side]);
            body.position + body.rotation.rotate(hinge.anchors[side]).as_dvec2()
        });
        a.distance(b)
    }))
}

impl Quality {
    pub fn observe(&mut self, engine: &impl Engine, scene: &Scene, steps_taken: u32) {
        if steps_taken.is_multiple_of(10) {
            self.gaps.push(gap(engine, scene));
        }
    }

    pub fn figures(&self, engine: &impl Engine, scene: &Scene) -> BTreeMap<&'static str, f64> {
        let bodies = || {
            scene.bodies.iter().enumerate().map(|(index, plan)| (plan.position.as_dvec2(), engine.body(index).position))
        };
        match scene.name.as_str() {
            "brawl" | "joints" => {
                let (peak, mean) =
                    (greatest(self.gaps.iter().copied()), self.gaps.iter().sum::<f64>() / self.gaps.len() as f64);
                [("gap", gap(engine, scene)), ("peak", peak), ("mean", mean)].into()
            }
            "pyramid" => {
                let sink = bodies().next_back().map_or(0.0, |(start, top)| start.y - top.y);
                [("sink", sink), ("drift", greatest(bodies().map(|(start, now)| (now.x - start.x).abs())))].into()
            }
            "tumbler" => {
                let escaped = bodies().filter(|(_, now)| now.distance(DVec2::new(0.0, 10.0)) > 15.0);
                [("escaped", escaped.count() as f64)].into()
            }
            _ => BTreeMap::new(),
        }
    }
}
