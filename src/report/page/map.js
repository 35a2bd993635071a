// The sections of each side as a column in address order, with bands that join their two places.

const MOST_BLOCKS = 300;
const LABEL_HEIGHT = 20;
const SVG = "http://www.w3.org/2000/svg";

// Sizes span six orders of magnitude, so heights follow their logarithm.
const blockHeight = section => Math.round(clamp(2 * Math.log2(section.size + 1) - 2, 18, 38));

function inMapOrder(a, b) {
  return (a.slice ?? "").localeCompare(b.slice ?? "") || isLoaded(b) - isLoaded(a) ||
         Number(a.base - b.base) || a.offset - b.offset;
}

// Of too many sections, the changed and the large are drawn.
function mappedPairs() {
  if (pairs.sections.length <= MOST_BLOCKS) return pairs.sections;
  byId("map-note").textContent =
    `${MOST_BLOCKS} of ${numberWords(pairs.sections.length)} sections are drawn; the table has all.`;
  return [...pairs.sections]
    .sort((a, b) => Boolean(b.changes) - Boolean(a.changes) || b.item.size - a.item.size)
    .slice(0, MOST_BLOCKS);
}

function blockState(section) {
  if (isPadded(section)) return "break";
  if (isDiff) return stateOf(section.pair);
  if (section.permissions.includes("x")) return "changed";
  if (section.permissions.includes("w")) return "added";
  return isLoaded(section) ? "moved" : "same";
}

// The segment that maps a section, as the phrases that head its group in the column.
function groupOf(section) {
  if (!isLoaded(section)) return ["in the file only"];
  const { format, segments } = sides[section.side];
  const segment = segments.find(({ name, slice, address, memory_size }) =>
    (name === "LOAD" || format !== "ELF") && slice === section.slice &&
    section.base >= BigInt(address) && section.base < BigInt(address) + BigInt(memory_size));
  return segment && [`${fullName(segment)} ${segment.permissions} `, segment.address];
}

function growthWords(section) {
  const [old] = section.pair.items;
  return old && old.size !== section.size ? deltaWords(section.size - old.size) : "";
}

function sectionBlock(section) {
  const facts = [fullName(section), `${section.address}, ${counted(section.size, "byte")}`,
                 `${section.permissions}, aligned to ${section.align}`, changeWords(section.pair)];
  return element("button",
    { className: `block ${blockState(section)}`, title: facts.join("\n").trim(),
      onclick: () => { selectSection(section); revealZoom(); } },
    element("span", { className: "extra address" }, isLoaded(section) ? section.address : ""),
    elided(fullName(section), "name"),
    element("span", { className: "extra growth" }, growthWords(section)),
    element("span", { className: "extra" }, sizeWords(section.size)));
}

// Records each section's node and extent in `places`.
function drawColumn(sections, side, places) {
  const column = element("div", { className: "column" });
  let bottom = 0;
  const stack = (node, height) => {
    Object.assign(node.style, { top: `${bottom}px`, height: `${height}px` });
    column.append(node);
    bottom += height + 2;
    return { node, top: bottom - height - 2, bottom: bottom - 2 };
  };
  if (isDiff) stack(element("b", {}, sideLabels[side]), LABEL_HEIGHT - 2);
  let group;
  for (const section of sections.sort(inMapOrder)) {
    const own = groupOf(section) ?? group ?? ["in memory"];
    if (own.join("") !== group?.join("")) {
      stack(element("span", { className: "group", title: own.join("") },
                    ...own.map(phrase => element("span", {}, phrase))), LABEL_HEIGHT - 2);
    }
    group = own;
    places.set(section, stack(sectionBlock(section), blockHeight(section)));
  }
  column.style.height = `${bottom}px`;
  return column;
}

function svgPath(className, outline) {
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("class", className);
  path.setAttribute("d", outline);
  return path;
}

// The sections, other than its own successor, that a section's globals moved to.
function destinations(section) {
  const found = new Set(section.globals.map(global => global.pair.items[1]?.section));
  found.delete(section.pair.items[1]);
  return found;
}

function drawBands(shown, places, height) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `0 0 100 ${height}`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("height", height);
  const curve = (from, to, x) => `C50 ${from} 50 ${to} ${x} ${to}`;
  const middle = place => (place.top + place.bottom) / 2;
  for (const pair of shown) {
    const [from, to] = pair.items.map(section => places.get(section));
    if (!from) continue;
    if (to) {
      from.band = svg.appendChild(svgPath(blockState(pair.item),
        `M0 ${from.top}${curve(from.top, to.top, 100)}V${to.bottom}${curve(to.bottom, from.bottom, 0)}Z`));
    }
    for (const target of destinations(pair.items[0])) {
      if (places.has(target))
        svg.append(svgPath("flow", `M0 ${middle(from)}${curve(middle(from), middle(places.get(target)), 100)}`));
    }
  }
  return svg;
}

function showMapLegend() {
  const entries = isDiff
    ? { same: "same", moved: "moved", content: "new content", changed: "reshaped", added: "added",
        removed: "removed", break: "padded", flow: "globals moved" }
    : { moved: "read-only", changed: "code", added: "writable", same: "not loaded", break: "padded" };
  for (const [className, label] of Object.entries(entries)) {
    if (byId("map").querySelector(`.${className}`))
      byId("map-legend").append(element("li", { className }, label));
  }
}

function showMap() {
  const shown = mappedPairs();
  const places = new Map();
  const columns = sides.map((_, side) =>
    drawColumn(shown.map(pair => pair.items[side]).filter(Boolean), side, places));
  if (isDiff) {
    const height = Math.max(...columns.map(column => parseInt(column.style.height)));
    columns.splice(1, 0, drawBands(shown, places, height));
  }
  byId("map").classList.toggle("paired", isDiff);
  byId("map").append(...columns);
  showMapLegend();
  selectionListeners.push(selected => {
    for (const [section, { node, band }] of places) {
      node.classList.toggle("selected", selected.includes(section));
      band?.classList.toggle("selected", section.pair.items.every(item => selected.includes(item)));
    }
  });
}
