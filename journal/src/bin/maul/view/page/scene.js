// Draws the world, and finds what is under the pointer.

const COLOURS = {
  static: "#64748b", kinematic: "#a78bfa", awake: "#6cb6ff", asleep: "#4f7396", disabled: "#343d4d",
  terrain: "#8a6f4d", sensor: "#e8dc70", joint: "#5eead4", particle: "#38bdf8", water: "#2f7fd0",
  second: "#ffb057", bad: "#ff6680", selected: "#ffffff", grid: "#171e2a", dim: "#8894a8", track: "#1d2532",
};

/** Sizes a canvas to its box, and returns a context that draws in CSS pixels. */
function contextOf(canvas) {
  const scale = window.devicePixelRatio;
  [canvas.width, canvas.height] = [canvas.clientWidth * scale, canvas.clientHeight * scale];
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  return context;
}

function place({ x, y, angle }, [localX, localY]) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x + cos * localX - sin * localY, y + sin * localX + cos * localY];
}

/** Each drawable item as the points of a convex outline grown by a radius, back to front. */
function figuresOf(items) {
  const figures = [];
  for (const [key, item] of items) {
    const { style, bodies, points, radius } = item.look;
    const frames = bodies.map((index) => items.get(keyOf("body", index)));
    const name = nameOf(key);
    if (style === "solid" || style === "sensor") {
      const isOwnStyle = style === "sensor" && frames[0].look.style !== "disabled";
      const outline = points.map((point) => place(frames[0], point));
      const spoke = points.length === 1 && style === "solid" ? frames[0].angle : undefined;
      figures.push({ names: [`body ${bodies[0]}`, name], style: isOwnStyle ? style : frames[0].look.style, outline, radius, spoke });
    } else if (style === "joint") {
      figures.push({ names: [name], style, outline: points.map((point, end) => place(frames[end], point)), radius: 0 });
    } else if (style === "particle" || style === "water") {
      figures.push({ names: [name], style, outline: (points.length ? points : [[0, 0]]).map((point) => place(item, point)), radius });
    }
  }
  const depth = ({ style }) => ["water", "disabled", "terrain", "static", "asleep", "kinematic", "awake", "particle", "sensor", "joint"].indexOf(style);
  return figures.sort((a, b) => depth(a) - depth(b));
}

class Scene {
  constructor(canvas) {
    this.canvas = canvas;
    this.camera = { x: 0, y: 0, pixelsPerMetre: 30 };
    this.layers = [];
  }

  /** Frames all that is enabled, leaving room at the top for the report. */
  fit(headroom) {
    const box = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { outline, radius } of this.layers.flat().filter((figure) => figure.style !== "disabled")) {
      for (const point of outline) {
        for (const axis of [0, 1]) {
          box[axis] = Math.min(box[axis], point[axis] - radius);
          box[axis + 2] = Math.max(box[axis + 2], point[axis] + radius);
        }
      }
    }
    if (box[0] > box[2]) return;
    const [width, height] = [this.canvas.clientWidth, Math.max(this.canvas.clientHeight - headroom, 50)];
    const pixelsPerMetre = 0.88 * Math.min(width / (box[2] - box[0] + 1), height / (box[3] - box[1] + 1));
    this.camera = { x: (box[0] + box[2]) / 2, y: (box[1] + box[3] + headroom / pixelsPerMetre) / 2, pixelsPerMetre };
  }

  toScreen([x, y]) {
    const { camera, canvas } = this;
    return [canvas.clientWidth / 2 + (x - camera.x) * camera.pixelsPerMetre, canvas.clientHeight / 2 - (y - camera.y) * camera.pixelsPerMetre];
  }

  pan(right, down) {
    this.camera.x -= right / this.camera.pixelsPerMetre;
    this.camera.y += down / this.camera.pixelsPerMetre;
  }

  /** The point under the pointer stays put. */
  zoom(factor, x, y) {
    const [right, down] = [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2];
    this.pan(-right, -down);
    this.camera.pixelsPerMetre = Math.min(Math.max(this.camera.pixelsPerMetre * factor, 1e-4), 2e4);
    this.pan(right, down);
  }

  /** The name of the front object at a point of the canvas. */
  pick(x, y) {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.lineWidth = 7;
    const isHit = (path) => context.isPointInPath(path, x, y) || context.isPointInStroke(path, x, y);
    return this.layers.toReversed().flat().findLast((figure) => isHit(this.#path(figure)))?.names[0];
  }

  /** Around each corner goes an arc from one edge's normal to the next's. */
  #path({ outline, radius, style }, margin = 0) {
    const [points, path] = [outline.map((point) => this.toScreen(point)), new Path2D()];
    const size = (style === "joint" ? 1.5 : radius * this.camera.pixelsPerMetre) + margin;
    const isDot = points.every(([x, y]) => Math.hypot(x - points[0][0], y - points[0][1]) < 1);
    const normal = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]) + Math.PI / 2;
    points.forEach((point, index) => {
      if (isDot) path.arc(...point, style === "joint" ? 2 * size : size, 0, 2 * Math.PI);
      else if (size === 0) path.lineTo(...point);
      else path.arc(...point, size, normal(points.at(index - 1), point), normal(point, points[(index + 1) % points.length]), true);
    });
    path.closePath();
    return path;
  }

  draw(differing, selected) {
    const context = contextOf(this.canvas);
    context.lineJoin = "round";
    this.#drawGrid(context);
    const paint = (figure, colour, fill, width, margin) => {
      const path = this.#path(figure, margin);
      Object.assign(context, { fillStyle: colour + fill, strokeStyle: colour, lineWidth: width });
      context.fill(path);
      if (figure.spoke !== undefined && !margin) {
        const [x, y] = figure.outline[0];
        path.moveTo(...this.toScreen([x, y]));
        path.lineTo(...this.toScreen(place({ x, y, angle: figure.spoke }, [figure.radius, 0])));
      }
      context.stroke(path);
    };
    const [first, second = []] = this.layers[0].length ? this.layers : this.layers.toReversed();
    const differs = (figure) => figure.names.some((name) => differing.has(name));
    const [fills, widths] = [{ disabled: "00", terrain: "70" }, { terrain: 0.35 }];
    for (const figure of first) paint(figure, COLOURS[figure.style], fills[figure.style] ?? "38", widths[figure.style] ?? 1.25);
    for (const figure of first.filter(differs)) paint(figure, COLOURS.bad, "22", 1.5, 4);
    context.setLineDash([5, 4]);
    for (const figure of second.filter(differs)) paint(figure, COLOURS.second, "18", 1.5);
    context.setLineDash([]);
    for (const figure of first.filter((figure) => figure.names.includes(selected))) paint(figure, COLOURS.selected, "00", 1, 8);
  }

  /** Lines a power of ten apart, and a bar that says which. */
  #drawGrid(context) {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const metres = 10 ** Math.ceil(Math.log10(18 / this.camera.pixelsPerMetre));
    const [spacing, origin] = [metres * this.camera.pixelsPerMetre, this.toScreen([0, 0])];
    context.fillStyle = COLOURS.grid;
    for (let x = origin[0] % spacing; x < width; x += spacing) context.fillRect(Math.round(x), 0, 1, height);
    for (let y = origin[1] % spacing; y < height; y += spacing) context.fillRect(0, Math.round(y), width, 1);
    Object.assign(context, { fillStyle: COLOURS.dim, font: "11px Inter, system-ui, sans-serif" });
    context.fillRect(12, height - 15, spacing, 2);
    context.fillText(`${Number(metres.toPrecision(1))} m`, 18 + spacing, height - 10);
  }
}
