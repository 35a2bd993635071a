// The report's data as linked objects, and what every part of the page uses to show it.
// Names from a binary reach the page only as text nodes, attributes or canvas text.

const data = JSON.parse(document.getElementById("data").textContent);
const sides = data.sides; // The layout; or the old one and the new one.
const isDiff = sides.length === 2;
const sideLabels = isDiff ? ["old", "new"] : [""];

// The columns are those that page.c writes.
function readGlobal(side, row) {
  const [name, sectionIndex, offset, size, padding, before, after, file, by, placement, bounds,
         symbol] = row;
  const section = side.sections[sectionIndex];
  const global = { name, section, offset, size, padding, before, after, file, by, placement,
                   bounds, symbol, index: section.globals.length, pair: null };
  section.globals.push(global);
  return global;
}

function linkSide(side, index) {
  for (const section of side.sections) {
    section.side = index;
    section.base = BigInt(section.address);
    section.size = Math.max(section.file_size, section.memory_size);
    section.globals = [];
  }
  side.globals = side.globals.map(row => readGlobal(side, row));
}

// A pair has `items`, one for each side and undefined where it is missing; `item` is the newest.
function readPairs(kind) {
  const pairs = [];
  const add = (items, changes, uncompared = false) => {
    const pair = { items, changes, uncompared, item: items[1] ?? items[0] };
    for (const item of items) if (item) item.pair = pair;
    pairs.push(pair);
  };
  const numbers = data.pairs?.[kind] ?? [];
  for (let i = 0; i < numbers.length; i += 3)
    add([sides[0][kind][numbers[i]], sides[1][kind][numbers[i + 1]]], numbers[i + 2]);
  // What was not compared stands alone.
  sides.forEach((side, index) => {
    for (const item of side[kind])
      if (!item.pair) add(sides.map((_, i) => (i === index ? item : undefined)), 0, isDiff);
  });
  return pairs;
}

sides.forEach(linkSide);
const pairs = Object.fromEntries(
  ["globals", "sections", "segments", "devices"].map(kind => [kind, readPairs(kind)]));

const changeNames = data.change_names ?? [];
const CHANGE = Object.fromEntries(changeNames.map((name, bit) => [name, 1 << bit]));

function changeWords({ changes, uncompared, items }) {
  if (uncompared) return `${items[0] ? "old" : "new"} side, not compared`;
  return changes ? changeNames.filter(name => changes & CHANGE[name]).join(", ") : "";
}

// The CSS class that colours a pair.
function stateOf({ changes, uncompared }) {
  if (uncompared) return "uncompared";
  if (!changes || changes === CHANGE.pointers) return "same";
  if (changes & CHANGE.added) return "added";
  if (changes & CHANGE.removed) return "removed";
  if (changes & (CHANGE.stride | CHANGE.resized | CHANGE.realigned | CHANGE.permissions)) return "changed";
  return changes & CHANGE.content ? "content" : "moved";
}

const byId = id => document.getElementById(id);

// `children` are nodes or strings; a string becomes text, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const LONGEST_TAIL = 28;
const SHORTEST_ELIDED = 8;

// A name that loses its middle where it does not fit, since C++ names often differ only at the end.
function elided(name, className = "") {
  const letters = [...name];
  const tail = letters.length < SHORTEST_ELIDED ? 0 : Math.min(letters.length >> 1, LONGEST_TAIL);
  const part = (kind, ...range) => element("span", { className: kind }, letters.slice(...range).join(""));
  return element("span", { className: `elided ${className}` },
                 part(tail ? "head" : "", 0, letters.length - tail), tail ? part("tail", -tail) : "");
}

const note = text => element("span", { className: "note" }, text);
const code = text => element("code", {}, text);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const numberFormat = new Intl.NumberFormat("en-US");
const numberWords = number => (number < 1000 ? String(number) : numberFormat.format(number));
const counted = (count, noun) => `${numberWords(count)} ${noun}${count === 1 ? "" : "s"}`;
const fullName = item => (item.slice ? `${item.name} (${item.slice})` : item.name);
const addressIn = (section, offset) => "0x" + (section.base + BigInt(offset)).toString(16);
const isLoaded = range => range.permissions !== "---";
const isPadded = section => section?.records?.packed === false;
const strideWords = records => (records ? String(records.stride ?? "irregular") : "none");
const recordOffset = (records, index) => records.offsets?.[index] ?? index * records.size;

function sizeWords(bytes) {
  const units = ["KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), units.length);
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${units[power - 1]}` : `${bytes} B`;
}

const deltaWords = delta => (delta ? (delta > 0 ? "+" : "−") + sizeWords(Math.abs(delta)) : "0");

// "a → b" when `describe` gives different words for the two sides.
function transition(pair, describe, absent = "0") {
  const words = pair.items.filter(Boolean).map(describe);
  return words.length === 2 && words[0] !== words[1]
    ? words.map(word => word || absent).join(" → ") : words[0];
}

function redzoneWords({ before, after, by }) {
  return by ? (before ? `${before}+${after}` : `${after}`) : "";
}

// What each key does, wherever the focus is but in the search box.
const shortcuts = {};

// The parts of the page follow one selection: a section on each side, and perhaps a global.
const selectionListeners = [];

// Where most of a section's globals are on the other side; after a rewrite, that is a new section.
function counterpart(section) {
  const other = 1 - section.side;
  const votes = new Map();
  let best = section.pair.items[other];
  for (const global of section.globals) {
    const target = global.pair.items[other]?.section;
    if (!target) continue;
    votes.set(target, (votes.get(target) ?? 0) + 1);
    if (votes.get(target) > (votes.get(best) ?? 0)) best = target;
  }
  return best;
}

function selectSection(section) {
  const sections = sides.map((_, side) => (side === section.side ? section : counterpart(section)));
  for (const listener of selectionListeners) listener(sections, null);
}

function selectGlobal(pair) {
  const sections = pair.items.map(
    (global, side) => global?.section ?? pair.item.section.pair.items[side]);
  for (const listener of selectionListeners) listener(sections, pair);
}
