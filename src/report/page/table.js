// The searchable table. It shows one page of rows at a time, however many there are.

// As many rows of 27 pixels as fit in the window below the zoom and the table's controls.
const PAGE_ROWS = clamp(Math.floor((innerHeight - 470) / 27), 10, 25);
const WIDEST_TEXT = 26; // In characters. A longer text is elided; a number never is.
const WIDEST_NAME = 36;

// `words` describes one side of a pair; `key` is what the column sorts by. A column that `isWhole`
// is never elided.
const textColumn = (title, words) => ({ title, words, key: words });
const numberColumn = (title, key, words = item => numberWords(key(item))) =>
  ({ title, words, key, className: "number", isWhole: true });

const RANGE_COLUMNS = [
  numberColumn("Address", range => BigInt(range.address), range => range.address),
  numberColumn("File", range => range.file_size),
  numberColumn("Memory", range => range.memory_size),
  numberColumn("Align", range => range.align),
  textColumn("Permissions", range => range.permissions),
];
const HASH_COLUMN = { ...textColumn("XXH3", item => (item.file_size === 0 ? "" : item.xxh3)), isWhole: true };
const rangeTerms = range => `${fullName(range)} ${range.address}`;
const rangeHolds = (range, { value }) => isLoaded(range) && value >= BigInt(range.address) &&
                                         value < BigInt(range.address) + BigInt(range.memory_size);

function globalHolds({ section, offset, size, before, after }, address) {
  const at = address.offsetIn(section) - offset;
  return isLoaded(section) && at >= -before && at < size + after;
}

// `terms` is the text that a search looks through, and `holds` tells whether an item has an address.
const LISTS = {
  globals: {
    title: "Globals", name: global => global.name, select: selectGlobal, holds: globalHolds,
    terms: global => `${global.name} ${global.symbol ?? ""} ${global.file ?? ""} ` +
      `${global.section.name} ${global.by ?? ""} ${addressIn(global.section, global.offset)}`,
    columns: [
      { ...textColumn("File", global => global.file ?? ""), absent: "none" },
      textColumn("Section", global => global.section.name),
      numberColumn("Address", global => global.section.base + BigInt(global.offset),
                   global => addressIn(global.section, global.offset)),
      numberColumn("Size", global => global.size),
      numberColumn("Padding", global => global.padding,
                   global => (global.padding ? numberWords(global.padding) : "")),
      numberColumn("Redzone", global => global.before + global.after, redzoneWords),
      { ...textColumn("By", global => global.by ?? ""), absent: "none" },
    ],
  },
  sections: {
    title: "Sections", name: fullName, select: pair => selectSection(pair.item), terms: rangeTerms,
    holds: rangeHolds,
    columns: [
      ...RANGE_COLUMNS,
      numberColumn("Records", ({ records }) => records?.count ?? 0, ({ records }) =>
        (records ? `${records.count} at stride ${strideWords(records)}` : "")),
      HASH_COLUMN,
    ],
  },
  segments: {
    title: "Segments", name: fullName, terms: rangeTerms, holds: rangeHolds,
    columns: [...RANGE_COLUMNS, HASH_COLUMN],
  },
  devices: {
    title: "Device images", name: device => fullName({ name: device.target, slice: device.slice }),
    terms: device => `${device.target} ${device.kind} ${device.section ?? ""}`,
    columns: [
      textColumn("Kind", device => device.kind),
      textColumn("Section", device => device.section ?? ""),
      numberColumn("Size", device => device.size),
      HASH_COLUMN,
    ],
  },
};

// `sort` is the index of a column, or null.
const browser = { kind: null, columns: [], rows: [], page: 0, sort: null, descending: false, marked: null };
const listedKinds = Object.keys(LISTS).filter(kind => pairs[kind].length);

// Every column of a list, with `cell` for a pair's text. Their widths suit all of its rows, so that
// no search, sort or page moves them.
function measureColumns(kind) {
  const list = LISTS[kind];
  const columns = [
    { title: "Name", key: pair => list.name(pair.item), cell: pair => list.name(pair.item) },
    ...(isDiff ? [{ title: "Change", key: changeWords, cell: changeWords, isChange: true, isWhole: true }] : []),
    ...list.columns.map(column => ({ ...column, key: pair => column.key(pair.item),
                                     cell: pair => transition(pair, column.words, column.absent) })),
  ];
  columns.forEach((column, index) => {
    const longest = pairs[kind].reduce((most, pair) => Math.max(most, column.cell(pair).length), 0);
    const widest = column.isWhole ? Infinity : index ? WIDEST_TEXT : WIDEST_NAME;
    column.stretches = !index && longest > widest;
    column.width = Math.max(Math.min(longest, widest), column.title.length + 2) + 2.25; // With padding.
  });
  return columns;
}

function sorted(rows, { key }) {
  const sign = browser.descending ? -1 : 1;
  return rows.map(pair => ({ pair, value: key(pair) }))
    .sort((a, b) => sign * ((a.value > b.value) - (a.value < b.value)))
    .map(({ pair }) => pair);
}

function matchingRows(kind) {
  const rows = byId("changed").checked ? pairs[kind].filter(pair => pair.changes) : pairs[kind];
  return searchPairs(rows, LISTS[kind], byId("search").value);
}

function showElsewhere() {
  const others = byId("search").value.trim() ? listedKinds.filter(kind => kind !== browser.kind) : [];
  const links = others.map(kind => [kind, matchingRows(kind).length]).filter(([, count]) => count)
    .map(([kind, count]) => element("button", {
      onclick: () => {
        openList(kind);
        byId("tabs").querySelector(`[value=${kind}]`).focus({ preventScroll: true });
      },
    }, `${LISTS[kind].title} (${numberWords(count)})`));
  byId("elsewhere").replaceChildren(links.length ? "Matches in other tabs:" : "", ...links);
}

function findRows(page = 0) {
  const rows = matchingRows(browser.kind), column = browser.columns[browser.sort];
  browser.rows = column ? sorted(rows, column) : rows;
  byId("table").querySelectorAll("th").forEach((cell, index) => {
    cell.ariaSort = index === browser.sort ? (browser.descending ? "descending" : "ascending") : null;
  });
  showElsewhere();
  showPage(page * PAGE_ROWS < rows.length ? page : 0);
}

function headCell({ title, className = "", width, stretches }, index) {
  const onclick = () => {
    browser.descending = browser.sort === index ? !browser.descending : className === "number";
    browser.sort = index;
    findRows();
  };
  const cell = element("th", { className }, element("button", { onclick }, title));
  if (!stretches) cell.style.width = `${width}ch`;
  return cell;
}

function tableRow(pair) {
  const { select } = LISTS[browser.kind];
  const onclick = () => { select(pair); revealZoom(); };
  return element("tr", { pair }, ...browser.columns.map((column, index) => {
    const text = column.cell(pair), content = column.isWhole ? text : elided(text);
    const className = column.isChange ? `state ${stateOf(pair)}` : column.className ?? "";
    return element("td", { className, title: column.isWhole ? "" : text },
                   select && !index ? element("button", { onclick }, content) : content);
  }));
}

function markRow() {
  for (const row of byId("table").tBodies[0].rows) row.classList.toggle("selected", row.pair === browser.marked);
}

// The page keeps its controls in the history itself. A browser would restore them unannounced, and
// only some of them.
function saveControls() {
  const { kind, sort, descending, page } = browser;
  history.replaceState(
    { kind, sort, descending, page, search: byId("search").value, changed: byId("changed").checked }, "");
}

function showPage(page) {
  const { rows } = browser, focused = document.activeElement;
  const first = page * PAGE_ROWS, end = Math.min(first + PAGE_ROWS, rows.length);
  browser.page = page;
  byId("table").tBodies[0].replaceChildren(...rows.slice(first, end).map(tableRow));
  markRow();
  byId("count").textContent = rows.length
    ? `${numberWords(first + 1)}–${numberWords(end)} of ${numberWords(rows.length)}` : "Nothing matches.";
  byId("previous").disabled = !page;
  byId("next").disabled = end === rows.length;
  if (focused?.disabled) byId(page ? "previous" : "next").focus({ preventScroll: true });
  saveControls();
}

function openList(kind, { sort = null, descending = false, page = 0 } = {}) {
  const columns = (LISTS[kind].measured ??= measureColumns(kind));
  Object.assign(browser, { kind, columns, sort, descending });
  for (const tab of byId("tabs").children) tab.ariaPressed = String(tab.value === kind);
  byId("table").style.setProperty("--characters", columns.reduce((sum, { width }) => sum + width, 0));
  byId("table").tHead.replaceChildren(element("tr", {}, ...columns.map(headCell)));
  findRows(page);
}

const leaveSearch = () => byId("tabs").querySelector("[aria-pressed=true]")?.focus({ preventScroll: true });

function showTable() {
  for (const kind of listedKinds) {
    byId("tabs").append(element("button", { value: kind, onclick: () => openList(kind) },
                                `${LISTS[kind].title} (${numberWords(pairs[kind].length)})`));
  }
  const longest = Math.max(0, ...listedKinds.map(kind => pairs[kind].length));
  byId("browser").style.setProperty("--rows", Math.min(longest, PAGE_ROWS));
  byId("changed-label").hidden = !isDiff;
  byId("search").oninput = byId("changed").onchange = () => findRows();
  byId("previous").onclick = () => showPage(browser.page - 1);
  byId("next").onclick = () => showPage(browser.page + 1);
  shortcuts["/"] = () => {
    byId("search").focus();
    byId("search").select();
  };
  selectionListeners.push((sections, marked) => {
    browser.marked = marked ?? sections.findLast(Boolean).pair;
    markRow();
  });
  const saved = listedKinds.includes(history.state?.kind) ? history.state : {};
  byId("search").value = saved.search ?? "";
  byId("changed").checked = isDiff && Boolean(saved.changed);
  openList(saved.kind ?? listedKinds[0] ?? "sections", saved);
  indexTerms(pairs.globals, LISTS.globals);
}
