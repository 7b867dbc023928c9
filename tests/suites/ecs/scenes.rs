//! Scene files, as people type them.

use maul_journal::{load_scene, open_scene};

use super::*;

const CLEAN: &str = r#"{"gravity": {"x": 0.0, "y": -10.0}, "tick_rate": 60, "substeps": 4, "entities": [
  {"id": 2, "transform_2d": {"position": {"x": 0.0, "y": 2.0}},
   "physics_body_2d": {"body_type": "dynamic", "shapes": [{"shape_type": "convex_polygon", "vertices": [{"x": 1.0}, {"y": 1.0}, {"x": -1.0}]}]}},
  {"id": 1,
   "physics_body_2d": {"body_type": "static", "shapes": [{"shape_type": "box", "half_extents": {"x": 5.0, "y": 0.5}}]}}]}
"#;

fn outcome(bytes: &[u8]) -> Outcome<(maul_core::Hash, Vec<SceneEntity>, usize)> {
    let mut scene = load_scene(bytes)?;
    let events = (0..60).map(|_| scene.tick().map(|tick| tick.events.len())).sum::<Result<_, _>>()?;
    Ok((scene.world.hash(), scene.entities, events))
}

#[test]
fn every_way_of_typing_a_scene_gives_the_same_run() -> Outcome {
    let clean = outcome(CLEAN.as_bytes())?;
    let shape = &clean.1[0].physics_body_2d.as_ref().ok_or("no body")?.shapes[0];
    assert_eq!(
        (shape.density, shape.friction, shape.category_bits, shape.mask_bits, clean.2),
        (1.0, 0.6, 1, u64::MAX, 1)
    );
    assert_near(clean.1[1].transform_2d.position.y, 0.5, 0.01);

    let windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let variants = [
        windows.clone().into_bytes(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(CLEAN, u16::to_le_bytes),
        // With its keys in alphabetical order.
        serde_json::from_str::<serde_json::Value>(CLEAN)?.to_string().into_bytes(),
        CLEAN.replace(".0", "").into_bytes(),
        CLEAN.replace("60,", "60.0,").replace("4,", "4.0,").replace("2,", "2e0,").into_bytes(),
        CLEAN
            .replace("dynamic", "DYNAMIC")
            .replace("convex_polygon", "ConvexPolygon")
            .replace("box", "Box")
            .into_bytes(),
        CLEAN.replace("\"dynamic\"", "2").replace("\"box\"", "2.0").into_bytes(),
        // What serde_json makes of `2.0` when another crate has turned on its feature `arbitrary_precision`.
        CLEAN.replace("\"dynamic\"", r#"{"$serde_json::private::Number": "2.0"}"#).into_bytes(),
        CLEAN.replace("\"tick_rate\": 60, \"substeps\": 4,", "\"substeps\": -1,").into_bytes(),
    ];
    for (place, variant) in variants.iter().enumerate() {
        assert!(outcome(variant)? == clean, "variant {place}");
    }
    Ok(())
}

#[test]
fn a_slip_is_refused_with_its_place_and_cause() {
    for (right, wrong, message) in [
        (
            "\"position\"",
            "\"positoin\"",
            "at line 2, column 39, entities[0].transform_2d.positoin: unknown field `positoin`, expected `position` or `rotation`",
        ),
        ("\"substeps\"", "\"substep\"", "unknown field `substep`"),
        ("\"id\": 1", "\"id\": 2", "at line 4, entities[1]: entity 2: id: is a duplicate of that of entities[0]"),
        ("\"id\": 1", "\"id\": 1.5", "entities[1].id: invalid value: floating point `1.5`, expected a whole number"),
        ("\"id\": 1", "\"id\": 1, \"id\": 1", "duplicate field `id`"),
        ("\"id\": 1,", "", "entities[1]: missing field `id`"),
        (
            "\"static\"",
            "\"fixed\"",
            "body_type: invalid value: string \"fixed\", expected a number from 1 to 4 or one of static, dynamic",
        ),
        ("\"static\"", "0", "body_type: invalid value: integer `0`"),
        (
            "\"y\": 0.5",
            "\"y\": -0.5",
            "at line 4, entities[1]: entity 1: physics_body_2d.shapes[0].half_extents: must be above zero",
        ),
        ("\"y\": 0.5", "\"y\": \"0.5\"", "half_extents.y: invalid type: string"),
        ("\"y\": 0.5", "\"y\": 1e999", "number out of range"),
        ("\"box\",", "\"box\", \"radius\": 1,", "shapes[0].radius: has no meaning for the shape type box"),
        ("\"vertices\"", "\"vertex_count\": 2, \"vertices\"", "`vertex_count` is 2, but there are 3 `vertices`"),
        ("\"id\": 1,", "\"id\": 1, \"active_contacts\": {},", "active_contacts: belong on the entity with"),
        ("\"substeps\": 4", "\"substeps\": 400", "at the settings: substeps: must be at most 64"),
        ("60,", "1e-9,", "tick_rate: must be from"),
        ("-10.0", "-1e30", "at the settings: gravity"),
        ("]}\n", "]} {}", "trailing characters"),
        ("]}\n", "],}", "trailing comma"),
        (CLEAN, "\n// The first level\n{}", "at line 2, column 1: this is a comment"),
        ("\"id\": 1,", "\"id\": 1, /* the floor */", "this is a comment"),
        ("]}\n", "]} # the end", "this is a comment"),
        (CLEAN, "[]", "a scene is a JSON object"),
    ] {
        let refusal = load_scene(CLEAN.replace(right, wrong).as_bytes()).map(drop).unwrap_err().to_string();
        assert!(refusal.contains(message), "{wrong}: {refusal}");
    }
    assert_eq!(
        load_scene(b"{\n\"\xff\"}").map(drop).unwrap_err().to_string(),
        "at line 2: this is not valid UTF-8 text"
    );
}

#[test]
fn a_scene_that_is_written_out_goes_on_without_repeating_its_events() -> Outcome {
    let with_singleton = CLEAN.replace("\"entities\": [", "\"entities\": [{\"id\": 9, \"physics_singleton_tag\": {}},");
    let (_, entities, events) = outcome(with_singleton.as_bytes())?;
    let (_, later, more_events) =
        outcome(serde_json::json!({"gravity": {"y": -10}, "entities": entities}).to_string().as_bytes())?;
    assert_eq!((events, more_events, &later[2]), (1, 0, &entities[2]));
    Ok(())
}

#[test]
fn the_example_scenes_play_out_as_they_are_meant_to() -> Outcome {
    let played = |name: &str, steps| {
        let (mut scene, mut events) =
            (open_scene(format!("{}/../examples/scenes/{name}.json", env!("CARGO_MANIFEST_DIR")))?, Vec::new());
        (0..steps).try_for_each(|_| scene.tick().map(|tick| events.extend(tick.events)))?;
        Outcome::Ok((scene.entities, events))
    };
    // The first bounce keeps 0.8² of the height, and so on, until it rests on the floor.
    let (entities, events) = played("bounce", 900)?;
    assert!(events.len() > 10 && (entities[1].transform_2d.position.y - 0.5).abs() < 0.01);
    let (entities, events) = played("dominoes", 900)?;
    assert!(entities.iter().filter(|entity| entity.id.0 >= 10).all(|domino| domino.transform_2d.rotation < -1.0));
    assert!(events.iter().any(|event| event.kind == TriggerBegin));
    let (entities, _) = played("bowl", 600)?;
    assert!(entities.iter().all(|entity| entity.transform_2d.position.length() < 6.0));
    Ok(())
}

#[test]
fn vertices_beyond_the_count_are_unused() -> Outcome {
    let text = r#"{"shape_type": 3, "vertex_count": 3, "vertices": [{"x": 1}, {"y": 1}, {"x": -1}, {"x": 9, "y": 9}]}"#;
    assert_eq!(serde_json::from_str::<ColliderShape>(text)?.vertices, [DVec2::X, DVec2::Y, -DVec2::X]);
    Ok(())
}

#[test]
fn the_singleton_follows_a_filter_that_changes_while_a_pair_touches() -> Outcome {
    let with_singleton = CLEAN.replace("\"entities\": [", "\"entities\": [{\"id\": 9, \"physics_singleton_tag\": {}},");
    for (category, resets) in [(3, false), (5, true)] {
        let mut scene = load_scene(with_singleton.as_bytes())?;
        (0..240).try_for_each(|_| scene.tick().map(drop))?;
        scene.entities[0].physics_body_2d.as_mut().ok_or("no body")?.shapes[0].category_bits = category;
        if resets {
            scene.reconciler.reset(&mut scene.world);
            scene.tick()?;
        }
        assert_eq!(scene.tick()?.events, []);
        assert_eq!(scene.entities[2].active_contacts.as_ref().ok_or("no contacts")?.pairs[0].category_a, category);
    }
    Ok(())
}
