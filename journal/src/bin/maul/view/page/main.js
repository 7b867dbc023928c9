// Ties the controls to the state that is shown.

const data = await load().catch((error) => {
  find("#tapes").textContent = `This browser cannot read the page's data: ${error}`;
  throw error;
});
const scene = new Scene(find("#scene"));
const timeline = new Timeline(find("#timeline"), data);
const [start, end] = data.frames;
const shown = { state: start, selected: "world", differing: new Set(), isPlaying: false, owed: 0 };

function redraw() {
  scene.draw(shown.differing, shown.selected);
  timeline.draw(shown.state);
}

function show(wanted) {
  const state = (shown.state = Math.min(Math.max(wanted, start), end));
  const views = data.sides.map((side) => {
    const items = side.itemsAt(state);
    return { isHeld: side.holds(state), items, figures: figuresOf(items), inputs: side.inputsAt(state), details: side.detailsAt(state) };
  });
  const differing = differingObjects(views);
  [shown.differing, scene.layers] = [new Set(differing), views.map((view) => view.figures)];
  showPanel(data, views, differing, shown.selected, select);
  const notices = data.sides.map((side) =>
    !side.holds(state) ? `${side.name} does not hold this frame.` : side.isApproximate(state) ? `${side.name} does not replay exactly, so this frame is approximate.` : "",
  );
  Object.assign(find("#notice"), { textContent: notices.join(" "), hidden: !notices.some(Boolean) });
  const seconds = state / data.tickRate;
  find("#time").textContent = `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;
  find("#frame").value = state > start ? state - 1 : "";
  redraw();
}

function select(name) {
  shown.selected = name ?? "world";
  show(shown.state);
}

function setPlaying(isPlaying) {
  Object.assign(shown, { isPlaying, owed: 0 });
  find("#play").classList.toggle("playing", isPlaying);
  if (isPlaying && shown.state === end) show(start);
}

function stopAt(state) {
  setPlaying(false);
  show(state);
}

function goToDifference() {
  const { frame, object, part, cause } = data.difference;
  shown.selected = object ?? (part === "game" ? "game" : "world");
  stopAt(cause === "start" ? frame : frame + 1);
  // The page holds a chunk's stamp in place of its pixels.
  if (object?.startsWith("pixel ")) select([...shown.differing].find((name) => name.startsWith("chunk ")));
}

function fit() {
  scene.fit(find("#verdict").offsetHeight);
  redraw();
}

/** Calls `move` while a pointer is held on `canvas`, and `click` if it is let go where it went down. */
function onDrag(canvas, move, click) {
  let held;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    held = { x: event.offsetX, y: event.offsetY, travel: 0 };
    move(event.offsetX, 0, 0);
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    if (!held) return;
    move(x, x - held.x, y - held.y);
    held = { x, y, travel: held.travel + Math.hypot(x - held.x, y - held.y) };
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    if (held?.travel < 4) click?.(held.x, held.y);
    held = undefined;
  };
}

onDrag(timeline.canvas, (x) => stopAt(timeline.stateAt(x)));
onDrag(
  scene.canvas,
  (_, right, down) => {
    scene.pan(right, down);
    redraw();
  },
  (x, y) => select(scene.pick(x, y)),
);
scene.canvas.onwheel = (event) => {
  event.preventDefault();
  scene.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), event.offsetX, event.offsetY);
  redraw();
};
const actions = {
  " ": () => setPlaying(!shown.isPlaying),
  ArrowLeft: (event) => stopAt(shown.state - (event.shiftKey ? 10 : 1)),
  ArrowRight: (event) => stopAt(shown.state + (event.shiftKey ? 10 : 1)),
  Home: () => stopAt(start),
  End: () => stopAt(end),
  d: () => data.difference && goToDifference(),
  f: fit,
};
for (const [id, key] of [["play", " "], ["back", "ArrowLeft"], ["forward", "ArrowRight"], ["verdict", "d"]]) find(`#${id}`).onclick = actions[key];
find("#frame").onchange = ({ target }) => stopAt(target.value === "" ? start : Math.round(target.value) + 1);
document.onkeydown = (event) => {
  const action = actions[event.key] ?? actions[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  event.preventDefault();
  action(event);
};
window.onresize = redraw;

let lastTime = performance.now();
requestAnimationFrame(function animate(now) {
  shown.owed += shown.isPlaying ? (Math.min(now - lastTime, 250) / 1000) * data.tickRate * find("#speed").value : 0;
  lastTime = now;
  if (shown.owed >= 1) {
    show(shown.state + Math.floor(shown.owed));
    shown.owed %= 1;
    if (shown.state === end) setPlaying(false);
  }
  requestAnimationFrame(animate);
});

showHeader(data);
if (data.difference) goToDifference();
else show(data.window[0]);
fit();
// For the browser tests, which must know where to click.
window.viewer = { scene, shown };
