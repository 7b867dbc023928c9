// A row for each hash part: where two tapes differ in it, or where a single tape's changes.

const [LABEL_WIDTH, ROW_HEIGHT, RULER_HEIGHT] = [70, 13, 18];

class Timeline {
  constructor(canvas, data) {
    Object.assign(this, { canvas, data });
    const marked = data.marks.reduce((all, mark) => all | mark, 0);
    const isWorthARow = (part, bit) => marked >> bit & 1 || ["world", "bodies", "contacts", "joints", "game"].includes(part);
    this.rows = data.parts.map((part, bit) => ({ part, bit })).filter(({ part, bit }) => isWorthARow(part, bit));
    canvas.style.height = `${RULER_HEIGHT + this.rows.length * ROW_HEIGHT}px`;
  }

  #x(state) {
    const [start, end] = this.data.frames;
    return LABEL_WIDTH + ((state - start) / Math.max(end - start, 1)) * (this.canvas.clientWidth - LABEL_WIDTH - 2);
  }

  /** The state that ends the frame under `x`. */
  stateAt(x) {
    const [start, end] = this.data.frames;
    return start + Math.ceil(((x - LABEL_WIDTH) / (this.#x(end) - LABEL_WIDTH || 1)) * (end - start));
  }

  draw(state) {
    const context = contextOf(this.canvas);
    const { frames: [start, end], window: exact, marks, difference, sides } = this.data;
    const span = (from, to, top, height, colour) => {
      context.fillStyle = colour;
      context.fillRect(this.#x(from), top, Math.max(this.#x(to) - this.#x(from), 1.5), height);
    };
    context.font = "10.5px Inter, system-ui, sans-serif";
    this.rows.forEach(({ part, bit }, row) => {
      const top = RULER_HEIGHT + row * ROW_HEIGHT;
      context.fillStyle = COLOURS.dim;
      context.fillText(part, 0, top + 9);
      span(start, end, top, ROW_HEIGHT - 3, COLOURS.track);
      for (let at = 0, from = -1; at <= marks.length; at++) {
        const isMarked = marks[at] >> bit & 1;
        if (!isMarked && from >= 0) span(start + from, start + at, top, ROW_HEIGHT - 3, sides.length > 1 ? "#c9506a" : "#35597f");
        if (!isMarked || from < 0) from = isMarked ? at : -1;
      }
    });
    span(exact[0], exact[1], RULER_HEIGHT - 5, 3, COLOURS.joint);
    this.#drawRuler(context);
    const pin = (at, colour) => span(at, at, RULER_HEIGHT - 6, this.canvas.clientHeight, colour);
    if (difference) {
      const x = this.#x(difference.frame + 0.5);
      pin(difference.frame + 0.5, COLOURS.bad);
      context.fill(new Path2D(`M${x - 5} 3h11.5l-5.75 10z`));
    }
    pin(Math.max(state - 0.5, start), COLOURS.selected);
  }

  #drawRuler(context) {
    const { frames: [start, end], difference } = this.data;
    const least = (90 * (end - start)) / this.canvas.clientWidth;
    const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(Math.max(least, 1)))).find((step) => step >= least);
    Object.assign(context, { fillStyle: COLOURS.dim, textAlign: "center" });
    for (let frame = Math.ceil(start / step) * step; frame < end; frame += step) {
      const x = this.#x(frame + 0.5);
      const isCrowded = x > this.canvas.clientWidth - 20 || (difference && Math.abs(x - this.#x(difference.frame + 0.5)) < 24);
      if (!isCrowded) context.fillText(frame, x, 9);
    }
  }
}
