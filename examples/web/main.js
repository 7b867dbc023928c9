// Runs the arena on this page. Its address may have `room`, or for a new room `players` and `frames`. With `bot`, one plays.

import load, { Visit } from "./arena-web.js";
import { readButtons } from "./keys.js";
import { element, show, showFailure } from "./panels.js";

/** Three minutes. */
const DEFAULT_FRAMES = 10_800;
/** With no animation frame for so long, the tab is hidden, and the worker keeps the match going (ms). */
const HIDDEN_AFTER = 40;

/**
 * The servers are named by the site alone, so that no link can send a player to others.
 * @returns {Promise<import("./arena-web.js").Options>}
 */
async function readOptions() {
  /** @type {{server?: string, ice?: string[]}} */
  const site = await (await fetch("servers.json")).json();
  const room = new URLSearchParams(location.search).get("room");
  // After a reload, the page goes back to its room as it first asked for it, even if it was alone there.
  const firstQuery = sessionStorage.getItem(`room ${room}`);
  const query = new URLSearchParams(firstQuery ?? location.search);
  return {
    server: site.server ?? new URL(".", location.href).href,
    ice: site.ice ?? [],
    room,
    mayCreate: firstQuery !== null,
    bot: query.has("bot"),
    players: Number(query.get("players") ?? 2),
    frames: Number(query.get("frames") ?? DEFAULT_FRAMES),
    seed: crypto.getRandomValues(new Uint32Array(1))[0],
  };
}

/** @param {Visit} visit */
function downloadTape(visit) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([visit.tape()]));
  link.download = "arena.tape";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {Visit} visit
 * @param {HTMLCanvasElement} canvas
 */
function run(visit, canvas) {
  const ticker = new Worker("ticker.js");
  const link = /** @type {HTMLInputElement} */ (element("link"));
  let updatedAt = performance.now();
  let drawnAt = updatedAt;
  let isStopped = false;

  /** @param {boolean} isVisible */
  function tick(isVisible) {
    if (isStopped) return;
    try {
      const now = performance.now();
      visit.update(now - updatedAt, readButtons());
      updatedAt = now;
      /** @type {import("./arena-web.js").Report} */
      const report = JSON.parse(visit.report());
      Object.assign(window, { report });
      if (report.code && !link.value) {
        link.value = new URL(`?room=${report.code}`, location.href).href;
        sessionStorage.setItem(`room ${report.code}`, sessionStorage.getItem(`room ${report.code}`) ?? location.search);
        history.replaceState(null, "", link.value);
      }
      if (!isVisible) return;
      visit.draw(now - drawnAt);
      drawnAt = now;
      show(report);
    } catch (error) {
      isStopped = true;
      ticker.terminate();
      showFailure(error);
    }
  }

  function animate() {
    tick(true);
    if (!isStopped) requestAnimationFrame(animate);
  }

  new ResizeObserver(() => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
  }).observe(canvas);
  ticker.onmessage = () => {
    if (performance.now() - drawnAt > HIDDEN_AFTER) tick(false);
  };
  element("play").onclick = () => visit.play();
  element("tape").onclick = () => downloadTape(visit);
  element("copy").onclick = () => {
    link.select();
    // A page that is not on HTTPS has no clipboard, and is left with the selection.
    navigator.clipboard?.writeText(link.value);
  };
  animate();
}

try {
  const [options] = await Promise.all([readOptions(), load()]);
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  run(new Visit(JSON.stringify(options), /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"))), canvas);
} catch (error) {
  showFailure(error);
}
