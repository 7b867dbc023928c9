// The viewer, as a person uses it. What it shows is compared with `maul dump` and `maul diff`.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Browser } from "./browser.mjs";

const folder = mkdtempSync(join(tmpdir(), "maul-viewer-"));

function run(program, ...words) {
  const { stdout, stderr, status } = spawnSync(join(process.env.BIN, program), [...words, "--json"], { cwd: folder, maxBuffer: 1 << 28 });
  assert.ok(status < 2, String(stderr));
  return JSON.parse(stdout);
}

const fieldsOf = (tape, frame, object) => run("maul", "dump", tape, "--frame", frame, "--object", object).state[0].fields;

test("the viewer", { timeout: 600_000 }, async (suite) => {
  const browser = await Browser.start(join(folder, "profile"));
  const frame = async () => Number(await browser.evaluate("document.querySelector('#frame').value"));
  const goTo = (number) => browser.evaluate(`{ const box = document.querySelector('#frame'); box.value = ${number}; box.onchange({ target: box }) }`);
  const table = async () => Object.fromEntries((await browser.texts("#object tr")).map((row) => row.split("\t")));
  const view = async (...words) => browser.open(join(folder, run("maul", "view", ...words, "-o", "page.html").file));
  const check = (name, steps) =>
    suite.test(name, async () => {
      await steps();
      assert.deepEqual(browser.faults, []);
    });
  const screenshot = async (name) => {
    if (!process.env.SCREENSHOTS) return;
    mkdirSync(process.env.SCREENSHOTS, { recursive: true });
    await browser.screenshot(join(process.env.SCREENSHOTS, `${name}.png`));
  };
  /** Where a body's first shape is drawn, in the world and on the page. */
  const figureOf = (body) =>
    browser.evaluate(`{
      const { outline } = viewer.scene.layers[0].find((figure) => figure.names[0] === "${body}");
      const middle = [0, 1].map((axis) => outline.reduce((sum, point) => sum + point[axis], 0) / outline.length);
      const [x, y] = viewer.scene.toScreen(middle);
      ({ middle, point: [x, y + viewer.scene.canvas.getBoundingClientRect().y] })
    }`);

  const { desync } = run("arena", "--players", "3", "--inject-desync", "503", "--record", "bad");
  const lift = desync.object;
  run("arena", "--frames", "36000", "--record", "long");

  await check("opens two tapes at their difference", async () => {
    await view("bad/desync-0.tape", "bad/desync-1.tape");
    await screenshot("desync");
    assert.equal(await frame(), 503);
    assert.match((await browser.texts("#verdict"))[0], new RegExp(`frame 503[^]*${lift} > linear_velocity.y[^]*${desync.site}`));
    assert.ok((await browser.texts("#differing button")).includes(lift));
    const values = [0, 1].map((peer) => fieldsOf(`bad/desync-${peer}.tape`, "503", lift)["linear_velocity.y"]);
    assert.ok((await browser.texts("#object .differs")).includes(["linear_velocity.y", ...values].join("\t")));
    assert.deepEqual(await browser.texts("#calls .differs"), desync.calls.map((call) => `${call}\n${desync.site}`));
    await browser.click("#back");
    assert.deepEqual(await browser.evaluate("[...viewer.shown.differing]"), []);
  });

  await check("marks the bad frame on the timeline of two whole matches", async () => {
    await view("bad/player-0.tape", "bad/player-1.tape");
    await screenshot("matches");
    await browser.press("Home");
    const isRed = (across) => `{
      const canvas = document.querySelector("#timeline");
      const [red, , blue] = canvas.getContext("2d").getImageData(70 + ${across} * (canvas.width - 72), 36, 1, 1).data;
      red > blue
    }`;
    const end = Math.max(...[0, 1].map((peer) => run("maul", "info", `bad/player-${peer}.tape`).frames));
    assert.deepEqual([await browser.evaluate(isRed(495 / end)), await browser.evaluate(isRed(504 / end))], [false, true]);
    await browser.click("#verdict");
    assert.equal(await frame(), 503);
  });

  await check("plays, steps and scrubs ten minutes", async () => {
    await view("long/player-0.tape", "--frames", "20000..20050");
    suite.diagnostic(`${statSync(join(folder, "page.html")).size} bytes opened in ${await browser.evaluate("Math.round(performance.now())")} ms`);
    assert.ok(statSync(join(folder, "long/player-0.tape")).size < 10e6 && statSync(join(folder, "page.html")).size < 30e6);
    await browser.drag(await browser.pointOf("#timeline", 0.2), await browser.pointOf("#timeline", 0.75));
    const scrubbed = await frame();
    assert.ok(scrubbed > 26_000 && scrubbed < 27_000, `frame ${scrubbed}`);
    assert.match((await browser.texts("#calls"))[0], /--frames/);
    await browser.click("#play");
    await browser.until(`viewer.shown.state > ${scrubbed + 20}`);
    await browser.click("#forward");
    const paused = await frame();
    await browser.press("ArrowLeft");
    assert.deepEqual([await frame(), await browser.evaluate("viewer.shown.isPlaying")], [paused - 1, false]);
  });

  await check("draws bodies where they were, in any order of frames", async () => {
    const { object } = run("arena", "--inject-desync", "1", "--frames", "60").desync;
    for (const number of [35_999, 7, 20_010, 241]) {
      await goTo(number);
      const [fields, { middle }] = [fieldsOf("long/player-0.tape", `${number}`, object), await figureOf(object)];
      assert.ok(Math.hypot(middle[0] - (fields["position.x"] ?? 0), middle[1] - fields["position.y"]) < 1e-3, `frame ${number}`);
    }
  });

  await check("pans, zooms, and shows the exact fields of what is clicked", async () => {
    const { object } = run("arena", "--inject-desync", "1", "--frames", "60").desync;
    await goTo(20_030);
    await browser.press("f");
    const before = (await figureOf(object)).point;
    await browser.drag([300, 200], [340, 170]);
    const panned = (await figureOf(object)).point;
    assert.ok(Math.hypot(panned[0] - before[0] - 40, panned[1] - before[1] + 30) < 0.01);
    const scale = await browser.evaluate("viewer.scene.camera.pixelsPerMetre");
    await browser.mouse("mouseWheel", panned, { deltaX: 0, deltaY: -300 });
    await browser.until(`viewer.scene.camera.pixelsPerMetre > ${1.2 * scale}`);
    const zoomed = (await figureOf(object)).point;
    assert.ok(Math.hypot(zoomed[0] - panned[0], zoomed[1] - panned[1]) < 1);

    await browser.drag(zoomed);
    await screenshot("single");
    for (const number of ["20030", "20049", "20000"]) {
      await goTo(number);
      const dump = run("maul", "dump", "long/player-0.tape", "--frame", number, "--object", object);
      assert.deepEqual(await table(), dump.state[0].fields);
      assert.deepEqual(await browser.texts("#calls li"), dump.ops.map((op) => op.text));
      assert.deepEqual(await browser.texts("#inputs td:last-child"), dump.inputs);
    }
  });

  await check("keeps text as text, and fits a narrow window", async () => {
    const name = "<img src=x onerror=alert(1)>.tape";
    copyFileSync(join(folder, "bad/desync-0.tape"), join(folder, name));
    await browser.resize(600, 900);
    await view(name, "bad/player-1.tape");
    await screenshot("narrow");
    assert.deepEqual([(await browser.texts("#tapes b"))[0], await browser.texts("img")], [name, []]);
    assert.equal(await browser.evaluate("document.documentElement.scrollWidth"), 600);
  });

  await browser.stop();
  rmSync(folder, { recursive: true, maxRetries: 5 });
});
