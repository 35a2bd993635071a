// The zoom: which part of each side's section is in view, and the controls that change it.

const NARROWEST_SPAN = 16;
const ZOOM_HINT = "Click a global to close in on it. Drag or ← → to pan; + − or Ctrl+scroll to zoom.";

// `leader` is the lane that zooming and panning act on.
const zoom = { canvas: byId("lanes"), lanes: [], leader: null, marked: null, pending: false };

function paintZoom() {
  paintLanes(zoom.canvas, zoom.lanes, zoom.marked);
}

function repaintSoon() {
  if (zoom.pending) return;
  zoom.pending = true;
  requestAnimationFrame(() => {
    zoom.pending = false;
    paintZoom();
  });
}

// Only a window too low for the zoom to stay in view has to scroll.
function revealZoom() {
  if (getComputedStyle(byId("zoom")).position !== "sticky") byId("zoom").scrollIntoView({ block: "nearest" });
}

const sizeOf = lane => lane.section?.size ?? 0;
const fittedSpan = span => Math.min(Math.max(span, NARROWEST_SPAN), Math.max(1, ...zoom.lanes.map(sizeOf)));

// Both lanes have one scale, so that equal sizes look equal.
function placeLane(lane, start, span) {
  lane.span = span;
  lane.start = clamp(start, 0, Math.max(sizeOf(lane) - span, 0));
  repaintSoon();
}

// The other lane follows the global nearest to `anchor`, so that the same globals stay in view.
function moveLanes(start, span, anchor) {
  const { leader } = zoom;
  const follower = zoom.lanes.find(lane => lane !== leader);
  placeLane(leader, start, span);
  if (!follower) return;
  const focus = leader.start + anchor * span;
  let shift = 0, nearest = Infinity;
  for (const cell of leader.cells) {
    const partner = cell.pair?.items[1 - cell.section.side];
    const distance = Math.max(cell.offset - focus, focus - cell.offset - cell.size);
    if (partner && partner.section === follower.section && distance < nearest)
      [shift, nearest] = [partner.offset - cell.offset, distance];
  }
  placeLane(follower, leader.start + shift, span);
}

const fitLanes = () => zoom.lanes.forEach(lane => placeLane(lane, 0, fittedSpan(Infinity)));

function panLanes(fraction) {
  const { start, span } = zoom.leader;
  moveLanes(start + fraction * span, span, 0.5);
}

// The byte at `anchor`, a fraction of the width, stays where it is.
function scaleLanes(factor, anchor) {
  const { start, span } = zoom.leader;
  const scaled = fittedSpan(span * factor);
  moveLanes(start + anchor * (span - scaled), scaled, anchor);
}

// Puts the middle of each lane at `point` bytes into its side's global, or at the global's middle.
// A global that is wider than the view fills it.
function centreLanes(pair, span, point) {
  zoom.lanes.forEach((lane, side) => {
    const { offset, size } = pair.items[side] ?? pair.item;
    const middle = size > span ? clamp(point ?? size / 2, span / 2, size - span / 2) : size / 2;
    placeLane(lane, offset + middle - span / 2, span);
  });
}

// Near a section's edge the selection cannot be in the middle of the view, so zooming follows it and
// not the middle, until it has been panned out of view.
function zoomLanes(factor) {
  const markIn = lane => zoom.marked?.items[zoom.lanes.indexOf(lane)];
  const showsMark = lane => markIn(lane) && markIn(lane).offset < lane.start + lane.span &&
                            markIn(lane).offset + markIn(lane).size > lane.start;
  const lane = [zoom.leader, ...zoom.lanes].find(showsMark);
  if (!lane) return scaleLanes(factor, 0.5);
  centreLanes(zoom.marked, fittedSpan(lane.span * factor), lane.start + lane.span / 2 - markIn(lane).offset);
}

function frameMark(pair) {
  const extents = pair.items.filter(Boolean).map(global => cellEnd(global) - cellStart(global));
  centreLanes(pair, fittedSpan(Math.max(64, 3 * Math.max(...extents))));
}

function describeCell(cell) {
  const pair = cell.pair ?? { items: [cell], changes: 0 };
  const fact = (label, describe) => {
    const words = transition(pair, describe);
    return words && `${label} ${words}`;
  };
  const facts = [
    cell.file, changeWords(pair),
    fact("at", item => addressIn(item.section, item.offset)),
    fact("size", item => numberWords(item.size)),
    fact("redzone", item => (item.by ? `${redzoneWords(item)} by ${item.by}` : "")),
    fact("placement", item => item.placement || ""),
    fact("bounds", item => item.bounds || ""),
    fact("padding", item => (item.padding ? numberWords(item.padding) : "")),
  ];
  return [Object.assign(elided(cell.name), { title: cell.name }), "\n", facts.filter(Boolean).join(" · ")];
}

function showReadout(cell = zoom.marked?.item) {
  byId("readout").replaceChildren(...(cell ? describeCell(cell) : [ZOOM_HINT]));
}

function contentWords({ globals, records }) {
  if (globals.length) return ` · ${counted(globals.length, "global")}`;
  return records ? ` · ${counted(records.count, "record")}` : "";
}

function openLanes(sections, marked) {
  zoom.marked = marked;
  zoom.lanes = sections.map((section, side) => {
    const facts = section && ` ${sizeWords(section.size)}${contentWords(section)}`;
    byId(`lane-${side}`).replaceChildren(
      note(`${sideLabels[side]} `), section ? code(elided(fullName(section))) : "no such section", note(facts ?? ""));
    return { section, cells: cellsOf(section), top: AXIS_HEIGHT + side * (LANE_HEIGHT + LINK_HEIGHT) };
  });
  zoom.leader = zoom.lanes.reduce((a, b) => (sizeOf(b) >= sizeOf(a) ? b : a));
  if (marked) frameMark(marked);
  else fitLanes();
  showReadout();
  paintZoom();
}

const laneUnder = ({ offsetY }) =>
  zoom.lanes.find(({ section, top }) => section && offsetY >= top && offsetY < top + LANE_HEIGHT);

function cellUnder(event) {
  const lane = laneUnder(event);
  if (!lane) return undefined;
  const offset = lane.start + event.offsetX / zoom.canvas.clientWidth * lane.span;
  return lane.cells.findLast(cell => cellStart(cell) <= offset && offset < cellEnd(cell));
}

function listenToPointer(canvas) {
  let dragged = 0, lastX = null;
  canvas.onpointerdown = event => {
    [dragged, lastX] = [0, event.clientX];
    zoom.leader = laneUnder(event) ?? zoom.leader;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onlostpointercapture = () => { lastX = null; };
  canvas.onpointerleave = () => showReadout();
  canvas.onpointermove = event => {
    if (lastX === null) return showReadout(cellUnder(event));
    dragged += Math.abs(lastX - event.clientX);
    panLanes((lastX - event.clientX) / canvas.clientWidth);
    lastX = event.clientX;
  };
  canvas.onclick = event => {
    const cell = dragged < 4 && cellUnder(event);
    if (cell?.pair) selectGlobal(cell.pair);
    else if (cell) showReadout(cell);
  };
  // A plain wheel is left to scroll the page. Browsers report a touchpad pinch as Ctrl+wheel.
  canvas.onwheel = event => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom.leader = laneUnder(event) ?? zoom.leader;
    scaleLanes(2 ** clamp(event.deltaY / 100, -1, 1), event.offsetX / canvas.clientWidth);
  };
}

function showZoom() {
  const zoomIn = () => zoomLanes(0.5), zoomOut = () => zoomLanes(2);
  Object.assign(shortcuts, { "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fitLanes,
                             ArrowLeft: () => panLanes(-0.25), ArrowRight: () => panLanes(0.25) });
  byId("zoom-in").onclick = zoomIn;
  byId("zoom-out").onclick = zoomOut;
  byId("zoom-fit").onclick = fitLanes;
  for (const by of ["compiler", "postsan"])
    byId("zoom").querySelector(`li.${by}`).hidden = !sides.some(side => side.globals.some(g => g.by === by));
  listenToPointer(zoom.canvas);
  selectionListeners.push(openLanes);
  addEventListener("resize", repaintSoon);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaintSoon);
}
