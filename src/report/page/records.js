// Sections of records, drawn record by record, with one scale for both sides.

const FIRST_RECORDS = 48;
const MORE_RECORDS = 1000;
const MOST_RECORD_SECTIONS = 40;

function byteBox(className, width, title, ...children) {
  const box = element("span", { className, title }, ...children);
  box.style.width = `${width}px`;
  return box;
}

function gapBox(bytes, scale) {
  const width = Math.min(bytes * scale, 600);
  const label = width >= 30 ? element("i", {}, `+${bytes}`) : "";
  return byteBox("gap", width, `${counted(bytes, "byte")} of padding`, label);
}

// A record is labelled with its offset. It is out of place if a reader that steps by the record's
// size would look for it elsewhere.
function recordSlot(section, index, scale) {
  const { records } = section;
  const offset = recordOffset(records, index);
  const next = index + 1 < records.count ? recordOffset(records, index + 1) : section.size;
  const expected = index * records.size;
  const title = `record ${index} at ${addressIn(section, offset)}, offset ${offset}` +
                (offset === expected ? "" : `; expected at offset ${expected}`);
  const slot = element("div", { className: "slot" });
  if (!index && offset) slot.append(gapBox(offset, scale));
  slot.append(byteBox(offset === expected ? "record" : "misplaced", records.size * scale, title,
                      String(offset)));
  if (next > offset + records.size) slot.append(gapBox(next - offset - records.size, scale));
  return slot;
}

function recordStrip(section, scale) {
  const { records } = section;
  const caption = note(`${records.count} × ${records.size} B, stride ${strideWords(records)}`);
  const more = element("button", { className: "more" });
  const strip = element("div", { className: "strip", tabIndex: -1 }, caption, more);
  let shown = 0;
  const extend = count => {
    for (const end = Math.min(shown + count, records.count); shown < end; shown++)
      caption.before(recordSlot(section, shown, scale));
    more.textContent = `${numberWords(records.count - shown)} more`;
    more.hidden = shown === records.count;
  };
  more.onclick = () => {
    extend(MORE_RECORDS);
    if (more.hidden) strip.focus({ preventScroll: true });
  };
  extend(FIRST_RECORDS);
  return strip;
}

const isNotable = pair =>
  Boolean(pair.changes & CHANGE.stride) || pair.items.some(isPadded);

function recordSection(pair) {
  const present = pair.items.filter(section => section?.records);
  const widest = isNotable(pair) && innerWidth > 860 ? 108 : innerWidth > 520 ? 72 : 36;
  const scale = Math.min(4.5, widest / Math.max(...present.map(({ records }) => records.size)));
  const block = element("div", { className: `record-section ${isNotable(pair) ? "wide" : ""}` },
                        code(fullName(pair.item)), note(` ${present.at(-1).records.kind}`));
  const addRow = (label, section) => block.append(
    element("div", { className: "record-row" }, note(label), recordStrip(section, scale)));
  const [first, second] = present.map(({ records }) => JSON.stringify(records));
  if (first === second) addRow("both", present[0]);
  else for (const section of present) addRow(sideLabels[section.side], section);
  return block;
}

function showRecords() {
  const found = pairs.sections.filter(pair => pair.items.some(section => section?.records));
  found.sort((a, b) => isNotable(b) - isNotable(a));
  byId("records").hidden = !found.length;
  byId("record-sections").append(...found.slice(0, MOST_RECORD_SECTIONS).map(recordSection));
  if (found.length > MOST_RECORD_SECTIONS)
    byId("record-sections").append(note("The table of sections lists the rest."));
}
