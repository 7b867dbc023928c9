// The text around the game. What other players have sent is only ever set as text.

/** @typedef {import("./arena-web.js").Report} Report */
/** @typedef {import("./arena-web.js").Bout} Bout */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves it alone if it says so already, which keeps a selection and a screen reader's place.
 * @param {HTMLElement} target
 * @param {string} text
 */
function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {string} id
 * @param {string} tag
 * @param {{text: string, colour: string | null}[]} rows
 */
function list(id, tag, rows) {
  const parent = element(id);
  while (parent.children.length > rows.length) parent.lastElementChild?.remove();
  rows.forEach(({ text, colour }, place) => {
    const child = /** @type {HTMLElement} */ (parent.children[place] ?? parent.appendChild(document.createElement(tag)));
    write(child, text);
    child.style.color = colour ?? "";
  });
}

/**
 * @param {Report} report
 * @returns {{headline: string, detail?: string, button?: string} | null} Null while nothing should cover the game.
 */
function news({ code, bout, hasMatch, isHost, isWilling }) {
  if (!code) return { headline: "Connecting" };
  if (bout && hasMatch && bout.status === "Connecting") return { headline: "Joining the match" };
  if (bout && bout.status === "Running") return bout.winner === null ? null : { headline: `Player ${bout.winner} wins the round` };
  if (bout && !isWilling) return { headline: "The match is over", detail: bout.trouble ?? "", button: "Play again" };
  const detail = "Send the link above, or say the code. The match starts when every seat is taken and all are ready.";
  return { headline: "Waiting for your friends", detail, button: isHost ? "Start now, and let them drop in" : undefined };
}

/** @param {Bout} bout */
function showBout({ fighters, secondsLeft, pingMs, rollback, frameMs }) {
  const clock = `${Math.floor(secondsLeft / 60)}:${String(secondsLeft % 60).padStart(2, "0")}`;
  write(element("figures"), `${clock} left · ping ${pingMs} ms · rollback ${rollback} · frame ${frameMs.toFixed(1)} ms`);
  const scores = fighters.map(({ colour, isMine, damage, stocks, wins }, player) => ({
    text: `${damage}%\n${isMine ? "you" : `player ${player}`} · stocks ${stocks} · wins ${wins}`,
    colour,
  }));
  list("scores", "div", scores);
}

/** @param {Report} report */
export function show(report) {
  const panel = news(report);
  element("panel").hidden = !panel;
  write(element("headline"), panel?.headline ?? "");
  write(element("detail"), panel?.detail ?? "");
  write(element("play"), panel?.button ?? "");
  element("play").hidden = !panel?.button;
  element("tape").hidden = !report.bout;
  element("room").hidden = !report.code;
  write(element("code"), report.code ?? "");
  const members = report.members.map(({ name, colour, isMe, pingMs }) => ({
    text: isMe ? "you" : `${name}, ${pingMs ?? "?"} ms away${report.isRelayed ? " by the relay" : ""}`,
    colour,
  }));
  list("members", "li", report.bout?.status === "Running" ? [] : members);
  if (report.bout) showBout(report.bout);
}

/** @param {unknown} error */
export function showFailure(error) {
  const sentence = error instanceof Error ? error.message : String(error);
  write(element("headline"), "That did not work");
  write(element("detail"), `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`);
  list("members", "li", []);
  element("play").hidden = element("room").hidden = true;
  element("panel").hidden = element("new-room").hidden = false;
}
