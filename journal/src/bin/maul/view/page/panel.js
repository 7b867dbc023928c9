// The side panel. Whatever comes from a tape is only ever set as text.

const MAX_CHIPS = 24;
const MAX_LINES = 500;

const byName = new Intl.Collator("en", { numeric: true }).compare;
const find = (selector) => document.querySelector(selector);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className ? { className } : {});
  made.append(...children);
  return made;
}

/** One value if the sides agree, or else each side's in its colour. */
function row(label, values) {
  const differs = values.some((value) => value !== values[0]);
  const cells = differs ? values.map((value, side) => element("td", `side${side}`, value)) : [element("td", "", values[0])];
  cells[0].colSpan = differs ? 1 : 2;
  return element("tr", differs ? "differs" : "", element("td", "", label), ...cells);
}

function showChips(container, names, select) {
  const chips = names.slice(0, MAX_CHIPS).map((name) => Object.assign(element("button", "", name), { onclick: () => select(name) }));
  const rest = names.length > MAX_CHIPS ? [element("span", "note", `and ${names.length - MAX_CHIPS} more`)] : [];
  container.replaceChildren(...chips, ...rest);
}

function showObject(views, selected, outsideWindow, select) {
  const known = views.filter((view) => view.details);
  const maps = known.map((view) => view.details.objects.get(selected) ?? new Map());
  const absent = selected === "game" ? "(absent)" : "0";
  const rows = [...new Set(maps.flatMap((map) => [...map.keys()]))].sort(byName).map((field) => row(field, maps.map((map) => map.get(field) ?? absent)));
  rows.sort((a, b) => b.className.length - a.className.length);
  const note = known.length === 0 ? outsideWindow : rows.length === 0 ? "It has no fields in this frame." : undefined;
  find("#object h2").textContent = selected;
  find("#object table").replaceChildren(...(note ? [element("caption", "note", note)] : rows.slice(0, MAX_LINES)));

  const figures = views.flatMap((view) => view.figures).filter((figure) => figure.names.includes(selected));
  const wholes = ["world", "game"].filter((name) => known.some((view) => view.details.objects.has(name)));
  const related = new Set([...wholes, ...figures.flatMap((figure) => figure.names)]);
  related.delete(selected);
  showChips(find("#object .chips"), [...related], select);
}

function showInputs(views) {
  const inputs = views.map((view) => view.inputs).filter(Boolean);
  const rows = (inputs[0] ?? []).map((_, player) => row(`player ${player}`, inputs.map((side) => side[player] ?? "absent")));
  find("#inputs").hidden = rows.length === 0;
  find("#inputs table").replaceChildren(...rows);
}

/** Calls that both sides made are listed once. */
function showCalls(views, outsideWindow) {
  const lists = views.filter((view) => view.details).map((view) => view.details.calls.slice(0, MAX_LINES));
  const line = (call, className) => element("li", className, call.text, ...(call.site ? [element("small", "", call.site)] : []));
  const [first = [], second = first] = lists;
  const lines = [];
  for (let [a, b] = [0, 0]; a < first.length || b < second.length; ) {
    if (first[a]?.text === second[b]?.text) {
      lines.push(line(first[a++], ""));
      b++;
    } else if (a < first.length && !second.slice(b).some((call) => call.text === first[a].text)) {
      lines.push(line(first[a++], "differs side0"));
    } else {
      lines.push(line(second[b++], "differs side1"));
    }
  }
  find("#calls ol").replaceChildren(...(lists.length ? lines : [element("li", "note", outsideWindow)]));
}

function showPanel(data, views, differing, selected, select) {
  const outsideWindow = `This page holds fields and ops for frames ${data.window[0]} to ${data.window[1] - 1}. For others, give maul view --frames A..B.`;
  find("#differing").hidden = differing.length === 0;
  showChips(find("#differing .chips"), differing, select);
  showObject(views, selected, outsideWindow, select);
  showInputs(views);
  showCalls(views, outsideWindow);
}

function showHeader({ sides, difference, report }) {
  const describe = ({ name, build, frames, complete }, side) => {
    const facts = [build, `${frames[1] - frames[0]} frames`, complete ? "" : "cut short"];
    return element("span", "", element("b", `side${side}`, name), facts.filter(Boolean).join(" · "));
  };
  find("#tapes").replaceChildren(...sides.map(describe), sides.length > 1 && !difference ? "The tapes agree." : "");
  document.title = `${sides.map((side) => side.name).join(" and ")} · Maul`;
  find("#legend").textContent = `${sides.length > 1 ? "Red: the hashes differ" : "Blue: the hash changes"} · green: exact fields and ops`;
  find("#verdict").hidden = !difference;
  find("#verdict strong").textContent = `Desync in frame ${difference?.frame}`;
  find("#verdict span").textContent = report?.split("\n").filter((line) => !line.startsWith("    ")).map((line) => line.trim()).join("\n");
}
