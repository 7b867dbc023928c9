//! The rollback frames as a bar chart, with each scene's slowest engine at full length.

use crate::measure::Row;

const WIDTH: f64 = 720.0;
const BARS_LEFT: f64 = 150.0;
const LONGEST_BAR: f64 = 420.0;
const ROW_HEIGHT: f64 = 20.0;

fn duration(microseconds: f64) -> String {
    match microseconds {
        ..1000.0 => format!("{microseconds:.0} µs"),
        _ => format!("{:.1} ms", microseconds / 1000.0),
    }
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!("<text x=\"{x:.0}\" y=\"{y:.0}\"{attributes}>{words}</text>\n")
}

/// `rows` go scene by scene, with Maul's first.
pub fn draw(rows: &[Row]) -> String {
    const BOLD: &str = r#" font-weight="bold""#;
    let (mut body, mut y) = (text(16.0, 26.0, BOLD, "Time to roll back 8 frames (shorter is better)"), 44.0);
    for scene in rows.chunk_by(|a, b| a.scene == b.scene) {
        let slowest = scene.iter().map(|row| row.frame_us).max_by(f64::total_cmp).unwrap_or(1.0);
        body += &text(16.0, y + 13.0, BOLD, &scene[0].scene.replace('&', "&amp;").replace('<', "&lt;"));
        for row in scene {
            let (name, colour, ratio) = match row.engine {
                "maul" => ("Maul", "#d9480f", String::new()),
                peer => {
                    let ratio = format!(" ({:.1}×)", row.frame_us / scene[0].frame_us);
                    (if peer == "box2d" { "Box2D" } else { "Rapier" }, "#adb5bd", ratio)
                }
            };
            let length = LONGEST_BAR * row.frame_us / slowest;
            body += &text(BARS_LEFT - 8.0, y + 13.0, r#" text-anchor="end""#, name);
            body +=
                &format!("<rect x=\"{BARS_LEFT}\" y=\"{y}\" width=\"{length:.1}\" height=\"16\" fill=\"{colour}\"/>\n");
            body += &text(BARS_LEFT + length + 6.0, y + 13.0, "", &(duration(row.frame_us) + &ratio));
            y += ROW_HEIGHT;
        }
        y += 0.7 * ROW_HEIGHT;
    }
    let style = r##"font-family="sans-serif" font-size="13" fill="#212529""##;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{y}\" {style}>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}
