// Painting a window on a section: its globals, redzones and padding, as a lane on the canvas.
// A lane is { section, cells, start, span, top }, where `start` and `span` are in bytes.

const LANE_HEIGHT = 42;
const AXIS_HEIGHT = 18;
const LINK_HEIGHT = 40;
const MOST_LINKS = 400;
const MOST_RECORD_CELLS = 100000;

// A section with no named globals may still have records to show.
function cellsOf(section) {
  if (!section) return [];
  const { globals, records } = section;
  if (globals.length || !records) return globals;
  return Array.from({ length: Math.min(records.count, MOST_RECORD_CELLS) }, (_, index) => {
    const offset = recordOffset(records, index);
    const next = index + 1 < records.count ? recordOffset(records, index + 1) : section.size;
    return { name: `record ${index}`, section, index, offset, size: records.size, before: 0, after: 0,
             padding: next - offset - records.size };
  });
}

const cellStart = cell => cell.offset - cell.before;
const cellEnd = cell => cell.offset + cell.size + cell.after + cell.padding;

function visibleCells({ cells, start, span }) {
  return cells.filter(cell => cellEnd(cell) > start && cellStart(cell) < start + span);
}

// Leaves out the middle, as elided() does.
function shortened(name, room) {
  if (name.length <= room) return name;
  const head = Math.floor((room - 1) / 3);
  return `${name.slice(0, head)}…${name.slice(head + 1 - room)}`;
}

class Painter {
  constructor(canvas, height) {
    this.width = canvas.clientWidth;
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const known = {};
    this.colour = name => (known[name] ??= style.getPropertyValue(`--${name}`));
    this.pen.font = `11px ${this.colour("mono")}`;
    this.pen.textBaseline = "middle";
  }

  // Kept near the canvas, since coordinates far outside it lose precision.
  x(lane, offset) {
    return clamp((offset - lane.start) / lane.span * this.width, -2 * this.width, 3 * this.width);
  }

  // Calls `visit` with the colour, offset and size of each part of a cell.
  static parts(cell, visit) {
    visit(cell.by, cellStart(cell), cell.before);
    visit("global", cell.offset, cell.size);
    visit(cell.by, cell.offset + cell.size, cell.after);
    visit("padding", cell.offset + cell.size + cell.after, cell.padding);
  }

  cell(lane, cell) {
    Painter.parts(cell, (colour, offset, size) => {
      if (!size) return;
      const left = this.x(lane, offset);
      const inset = colour === "global" ? 0 : 7;
      this.pen.fillStyle = this.colour(colour === "global" && cell.index % 2 ? "global-alt" : colour);
      this.pen.fillRect(left, lane.top + inset, Math.max(this.x(lane, offset + size) - left, 0.5),
                        LANE_HEIGHT - 2 * inset);
    });
    this.label(lane, cell);
    this.redzoneLabel(lane, cell);
  }

  redzoneLabel(lane, { offset, size, after }) {
    const left = Math.max(this.x(lane, offset + size), 0);
    const right = Math.min(this.x(lane, offset + size + after), this.width);
    const text = `+${after}`;
    if (right - left < 8 * text.length + 4) return;
    this.pen.fillStyle = this.colour("on-redzone");
    this.pen.fillText(text, (left + right - this.pen.measureText(text).width) / 2, lane.top + LANE_HEIGHT / 2);
  }

  label(lane, cell) {
    const left = Math.max(this.x(lane, cell.offset), 0) + 4;
    const right = Math.min(this.x(lane, cell.offset + cell.size), this.width) - 4;
    if (right <= left) return;
    const room = Math.floor((right - left) / this.pen.measureText("m").width);
    if (room < 4) return;
    this.pen.fillStyle = this.colour("on-global");
    this.pen.fillText(shortened(cell.name, room), left, lane.top + 14);
    const size = sizeWords(cell.size);
    if (size.length <= room) this.pen.fillText(size, left, lane.top + 29);
  }

  // With more cells than pixels, each column shows its share of globals, redzones and padding.
  density(lane, cells) {
    const shares = {};
    for (const cell of cells) {
      Painter.parts(cell, (colour, offset, size) => {
        if (!size) return;
        const share = (shares[colour] ??= new Float32Array(this.width));
        const left = Math.max(this.x(lane, offset), 0);
        const right = Math.min(this.x(lane, offset + size), this.width);
        for (let x = Math.floor(left); x < right; x++)
          share[x] += Math.min(right, x + 1) - Math.max(left, x);
      });
    }
    const filled = new Float32Array(this.width);
    for (const colour of ["global", "compiler", "postsan", "padding"]) {
      this.pen.fillStyle = this.colour(colour);
      shares[colour]?.forEach((share, x) => {
        const height = Math.min(share * LANE_HEIGHT, LANE_HEIGHT - filled[x]);
        filled[x] += height;
        this.pen.fillRect(x, lane.top + LANE_HEIGHT - filled[x], 1, height);
      });
    }
  }

  axis(lane, y) {
    const room = Math.max(100, this.pen.measureText(addressIn(lane.section, lane.section.size)).width + 16);
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(lane.span * room / this.width)));
    const end = Math.min(lane.start + lane.span, lane.section.size);
    this.pen.fillStyle = this.colour("faint");
    for (let at = Math.ceil(Math.max(lane.start, 0) / step) * step; at < end; at += step) {
      const x = this.x(lane, at), address = addressIn(lane.section, at);
      this.pen.fillRect(x, y + 2, 1, AXIS_HEIGHT - 4);
      if (x + 4 + this.pen.measureText(address).width <= this.width)
        this.pen.fillText(address, x + 4, y + AXIS_HEIGHT / 2);
    }
  }

  lane(lane, cells, axisTop) {
    const left = this.x(lane, 0);
    this.pen.fillStyle = this.colour("track");
    this.pen.fillRect(left, lane.top, this.x(lane, lane.section.size) - left, LANE_HEIGHT);
    if (cells.length > this.width) this.density(lane, cells);
    else for (const cell of cells) this.cell(lane, cell);
    this.axis(lane, axisTop);
  }

  link(lanes, pair, opacity) {
    if (!pair.items.every((global, side) => global && global.section === lanes[side].section)) return;
    const [[a, b], [c, d]] = pair.items.map(({ offset, size }, side) => {
      const left = this.x(lanes[side], offset);
      return [left, Math.max(this.x(lanes[side], offset + size) - 1, left + 1)];
    });
    const top = lanes[0].top + LANE_HEIGHT, bottom = lanes[1].top, middle = (top + bottom) / 2;
    const { pen } = this;
    if (Math.max(b, d) < 0 || Math.min(a, c) > this.width) return;
    pen.beginPath();
    pen.moveTo(a, top);
    pen.bezierCurveTo(a, middle, c, middle, c, bottom);
    pen.lineTo(d, bottom);
    pen.bezierCurveTo(d, middle, b, middle, b, top);
    pen.fillStyle = this.colour(stateOf(pair));
    pen.globalAlpha = opacity;
    pen.fill();
    pen.globalAlpha = 1;
  }

  // Joins an even sample of the visible globals to their other places.
  links(lanes, visible) {
    const sample = new Set();
    for (const cells of visible) {
      const step = Math.ceil(2 * cells.length / MOST_LINKS);
      for (let i = 0; i < cells.length; i += step) if (cells[i].pair) sample.add(cells[i].pair);
    }
    for (const pair of sample) this.link(lanes, pair, 0.25);
  }

  outline(lane, cell) {
    const left = this.x(lane, cell.offset);
    this.pen.strokeStyle = this.colour("ink");
    this.pen.lineWidth = 2;
    this.pen.strokeRect(left, lane.top + 1, this.x(lane, cell.offset + cell.size) - left, LANE_HEIGHT - 2);
  }
}

function paintLanes(canvas, lanes, marked) {
  const painter = new Painter(canvas, lanes.at(-1).top + LANE_HEIGHT + (isDiff ? AXIS_HEIGHT : 0));
  if (!painter.width) return;
  const visible = lanes.map(visibleCells);
  if (isDiff) painter.links(lanes, visible);
  if (isDiff && marked) painter.link(lanes, marked, 0.6);
  lanes.forEach((lane, side) => {
    if (!lane.section) return;
    painter.lane(lane, visible[side], side ? lane.top + LANE_HEIGHT : 0);
    if (marked?.items[side]?.section === lane.section) painter.outline(lane, marked.items[side]);
  });
}
