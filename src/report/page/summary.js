// The top of the page: the files, the verdict and the totals. Also the list of sizes.

const MOST_VERDICTS = 20;
const MOST_SIZES = 10;

const moreWords = count => (count > 0 ? `and ${numberWords(count)} more` : "");

function showFiles() {
  const title = isDiff ? "Layout diff" : "Layout";
  document.title = `${title}: ${sides.map(side => side.path).join(" → ")}`;
  byId("title").textContent = title;
  sides.forEach((side, index) => {
    const facts = ` ${side.format} ${side.architecture} · ${sizeWords(side.file_size)}`;
    byId("files").append(element("dt", {}, sideLabels[index] || "file"),
                         element("dd", {}, code(side.path), note(facts)));
  });
}

function verdict(state, headline, ...detail) {
  return element("p", { className: `verdict ${state}` }, element("strong", {}, headline), " ", ...detail);
}

function strideVerdict(change) {
  return verdict(
    change.abi_break ? "break" : "added", change.abi_break ? "ABI break" : "ABI restored",
    code(fullName({ name: change.section, slice: change.slice })),
    ` stride ${strideWords(change.old)} → ${strideWords(change.new)}`,
    note(change.new.packed ? "" : `A reader that steps by ${change.new.size} bytes lands in padding.`));
}

function exportVerdict(change) {
  const { name, demangled, version, size } = change.old;
  return verdict("break", "ABI break", "exported variable ",
                 code((demangled ?? name) + (version ? `@${version}` : "")),
                 change.new ? ` size ${size} → ${change.new.size}` : " removed");
}

function paddedVerdict(headline, section) {
  return verdict("break", headline, code(fullName(section)),
                 ` stride ${strideWords(section.records)}, record size ${section.records.size}`);
}

// Green is kept for a diff with nothing wrong in it.
function diffVerdicts() {
  const [old, fresh] = sides.map(side => code(side.soname ?? "none"));
  const verdicts = [
    ...data.strides.map(strideVerdict),
    ...sides[1].sections.filter(section => isPadded(section) && !(section.pair.changes & CHANGE.stride))
      .map(section => paddedVerdict("Still padded", section)),
    ...(data.exports ?? []).filter(change => change.old).map(exportVerdict),
  ];
  const state = verdicts.length ? "same" : "added";
  if (data.equal) verdicts.push(verdict(state, "No differences", "The files are equal."));
  else if (!verdicts.length) verdicts.push(verdict(state, "No record stride changed"));
  if (data.soname_changed) verdicts.unshift(verdict("changed", "SONAME changed", old, " → ", fresh));
  const isBreak = node => node.classList.contains("break");
  return verdicts.sort((a, b) => isBreak(b) - isBreak(a));
}

function layoutVerdicts() {
  return sides[0].sections.filter(isPadded).map(section => paddedVerdict("Padded records", section));
}

// What a reader might otherwise take for granted.
function diffRemarks() {
  const remarks = [];
  const from = sides.map(side => side.globals_from);
  if (from[0] !== from[1]) {
    remarks.push(element("p", {}, note(data.only_shared_globals
      ? `Only the globals that both files name were compared: the old file has ${from[0]}, and the new has ${from[1]}.`
      : "Globals were not compared: one side has none. Save a baseline with --globals.")));
  }
  if (data.kept.length && !data.equal) {
    const chips = data.kept.slice(0, MOST_VERDICTS).map(({ section, pointers_changed }) =>
      element("code", { className: "chip" }, section, note(pointers_changed ? " pointers aside" : "")));
    remarks.push(element("p", { className: "kept" }, note("Kept sections, unchanged"), ...chips,
                         note(moreWords(data.kept.length - MOST_VERDICTS))));
  }
  return remarks;
}

const guardedCount = side => side.globals.filter(global => global.by).length;

function diffFigures() {
  const guarded = sides.map(guardedCount);
  const differing = kind => `${numberWords(pairs[kind].filter(pair => pair.changes).length)} of ` +
                            numberWords(pairs[kind].filter(pair => !pair.uncompared).length);
  return [
    ["file size", deltaWords(data.total.file)],
    ["memory size", deltaWords(data.total.memory)],
    ["sections differ", differing("sections")],
    data.pairs.globals.length && ["globals differ", differing("globals")],
    sides.every(side => side.globals_from) && guarded.some(Boolean) &&
      ["with a redzone", guarded.map(numberWords).join(" → ")],
    pairs.devices.length && ["device images differ", differing("devices")],
  ];
}

function layoutFigures() {
  const [layout] = sides;
  return [
    ["file size", sizeWords(layout.file_size)],
    ["memory size", sizeWords(layout.memory_size)],
    ["sections", numberWords(layout.sections.length)],
    layout.globals_from && ["globals", numberWords(layout.globals.length)],
    layout.globals_from && ["with a redzone", numberWords(guardedCount(layout))],
    layout.devices.length && ["device images", numberWords(layout.devices.length)],
  ];
}

function sizeRows() {
  if (isDiff) {
    return data.sizes.map(({ section, slice, file, memory }) =>
      ({ name: fullName({ name: section ?? "(headers and gaps)", slice }), file, memory }));
  }
  return [...sides[0].sections].sort((a, b) => b.size - a.size).map(section =>
    ({ name: fullName(section), file: section.file_size, memory: section.memory_size }));
}

function showSizes() {
  const rows = sizeRows().slice(0, MOST_SIZES);
  const words = isDiff ? deltaWords : sizeWords;
  const weight = ({ file, memory }) => (Math.abs(file) > Math.abs(memory) ? file : memory);
  const number = (tag, text) => element(tag, { className: "number" }, text);
  const table = byId("sizes").querySelector("table");
  byId("sizes").hidden = !rows.length;
  byId("sizes").querySelector("h2").textContent = isDiff ? "Largest changes in size" : "Largest sections";
  table.append(element("tr", {}, element("th", {}, "Section"), number("th", "File"),
                       number("th", "Memory"), element("th", {})));
  for (const row of rows) {
    const state = isDiff ? (weight(row) > 0 ? "changed" : "added") : "moved";
    const bar = element("div", { className: `bar ${state}` });
    bar.style.width = `${Math.abs(100 * weight(row) / weight(rows[0]))}%`;
    table.append(element("tr", {}, element("td", { title: row.name }, elided(row.name)),
                         number("td", words(row.file)), number("td", words(row.memory)),
                         element("td", {}, bar)));
  }
}

function showSummary() {
  showFiles();
  const verdicts = isDiff ? diffVerdicts() : layoutVerdicts();
  byId("verdicts").append(...verdicts.slice(0, MOST_VERDICTS));
  if (verdicts.length > MOST_VERDICTS)
    byId("verdicts").append(note(moreWords(verdicts.length - MOST_VERDICTS)));
  if (isDiff) byId("verdicts").append(...diffRemarks());
  byId("verdicts").hidden = !verdicts.length;
  for (const [label, value] of (isDiff ? diffFigures() : layoutFigures()).filter(Boolean))
    byId("figures").append(element("div", { className: "figure" }, element("b", {}, value), note(label)));
  showSizes();
}
