// The keyboard, as the arena's pad.

/** The keys of each button, in the order of its bit: left, right, jump, down, sword and bomb. */
const KEYS = [
  ["KeyA", "ArrowLeft"],
  ["KeyD", "ArrowRight"],
  ["KeyW", "ArrowUp"],
  ["KeyS", "ArrowDown"],
  ["KeyF", "Period"],
  ["KeyG", "Slash"],
];

/** @type {Set<string>} */
const held = new Set();
/** @type {Set<string>} Those that have gone down since the last reading. A tap may be over by the next. */
const tapped = new Set();

addEventListener("keydown", (event) => {
  const isForGame = !(event.target instanceof HTMLInputElement && !event.target.readOnly) && !event.ctrlKey && !event.metaKey;
  if (isForGame && KEYS.flat().includes(event.code)) {
    event.preventDefault();
    held.add(event.code);
    tapped.add(event.code);
  }
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

/** @returns {number} A bit for each button that is down. */
export function readButtons() {
  const buttons = KEYS.reduce((bits, keys, bit) => bits | (Number(keys.some((key) => held.has(key) || tapped.has(key))) << bit), 0);
  tapped.clear();
  return buttons;
}
