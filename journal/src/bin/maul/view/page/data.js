// Unpacks what `maul view` wrote. A state is numbered by the frame that comes after it.

/** In the order of their codes in an item's key. */
const KINDS = ["body", "shape", "joint", "particle", "volume"];
const KEY_STRIDE = 8;
const UNITS_PER_METRE = 1000;
/** The items are remembered at intervals, with at most this many over all the stops. */
const MAX_REMEMBERED_ITEMS = 1e7;

const keyOf = (kind, index) => index * KEY_STRIDE + KINDS.indexOf(kind);
const nameOf = (key) => `${KINDS[key % KEY_STRIDE]} ${Math.floor(key / KEY_STRIDE)}`;

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** One tape. */
class Side {
  constructor(stored, motion) {
    Object.assign(this, stored, { motion });
    this.cursor = { state: this.frames[0] - 1, at: 0, items: new Map() };
    this.stops = [];
    for (let due = 0; this.cursor.state < this.frames[1]; due--) {
      this.#advance();
      if (due > 0) continue;
      this.stops.push({ ...this.cursor, items: new Map(this.cursor.items) });
      due = Math.max(240, ((this.frames[1] - this.frames[0]) * this.cursor.items.size) / MAX_REMEMBERED_ITEMS);
    }
    this.fields = { count: 0, objects: new Map() };
  }

  holds(state) {
    return this.frames[0] <= state && state <= this.frames[1];
  }

  isApproximate(state) {
    return this.approximate.some(([start, end]) => start <= state && state < end);
  }

  /** By key: `{ look, x, y, angle }`, in metres and radians. */
  itemsAt(state) {
    const items = new Map();
    if (!this.holds(state)) return items;
    const stop = this.stops.findLast((stop) => stop.state <= state);
    if (this.cursor.state > state || this.cursor.state < stop.state) this.cursor = { ...stop, items: new Map(stop.items) };
    while (this.cursor.state < state) this.#advance();
    for (const [key, [look, ...pose]] of this.cursor.items) {
      const [x, y, angle] = pose.map((units) => units / UNITS_PER_METRE);
      items.set(key, { look: this.looks[look - 1], x, y, angle });
    }
    return items;
  }

  inputsAt(state) {
    return this.inputs[state - 1 - this.frames[0]];
  }

  /** `{ calls, objects }`, where each object maps fields to values; or nothing outside the window. */
  detailsAt(state) {
    const { first, names, states } = this.details;
    const entry = first === null ? undefined : states[state - first];
    if (!entry) return undefined;
    if (this.fields.count > state - first + 1) this.fields = { count: 0, objects: new Map() };
    const { objects } = this.fields;
    for (; this.fields.count <= state - first; this.fields.count++) {
      for (const [object, field, value] of states[this.fields.count].changes) {
        const fields = objects.get(names[object]) ?? new Map();
        if (value === null) fields.delete(names[field]);
        else fields.set(names[field], value);
        if (fields.size > 0) objects.set(names[object], fields);
        else objects.delete(names[object]);
      }
    }
    if (entry.game.length > 0) objects.set("game", new Map(entry.game));
    else objects.delete("game");
    return { calls: entry.calls, objects };
  }

  #advance() {
    const { items } = this.cursor;
    for (let count = this.#varint(), key = 0; count > 0; count--) {
      key += this.#varint();
      // A new array, since the stops share the old one.
      const item = (items.get(key) ?? [0, 0, 0, 0]).map((value) => value + this.#signed());
      if (item[0] === 0) items.delete(key);
      else items.set(key, item);
    }
    this.cursor.state++;
  }

  #varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.motion[this.cursor.at++];
      value += (byte & 127) * scale;
      if (!(byte >= 128)) return value;
    }
  }

  #signed() {
    const value = this.#varint();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }
}

async function load() {
  const data = JSON.parse(new TextDecoder().decode(await unpack(document.getElementById("data").textContent)));
  data.sides = await Promise.all(data.sides.map(async (side) => new Side(side, await unpack(side.motion))));
  return data;
}

/** The names of the objects that differ: exactly within the window, and to the millimetre outside it. */
function differingObjects(views) {
  if (views.length < 2 || !views.every((view) => view.isHeld)) return [];
  const unequal = (maps, same) =>
    [...new Set(maps.flatMap((map) => [...map.keys()]))].filter((key) => {
      const [a, b] = maps.map((map) => map.get(key));
      return a === undefined || b === undefined || !same(a, b);
    });
  if (views.every((view) => view.details)) {
    const objects = views.map((view) => view.details.objects);
    const names = unequal(objects, (a, b) => unequal([a, b], (x, y) => x === y).length === 0);
    return names.filter((name) => name !== "game" || objects.every((side) => side.has(name)));
  }
  const samePose = (a, b) => a.x === b.x && a.y === b.y && a.angle === b.angle;
  const items = views.map((view) => view.items);
  return unequal(items, (a, b) => samePose(a, b) && a.look.style === b.look.style).map(nameOf);
}
