// Builds the page, and opens the zoom on the section that says the most.

function interest(section) {
  const count = test => section.globals.reduce((sum, global) => sum + Boolean(test(global)), 0);
  return 1e12 * isNotable(section.pair) +
         1e6 * count(global => (isDiff ? global.pair.changes & ~CHANGE.carried : global.by)) +
         section.globals.length + 0.5 * Boolean(section.records);
}

function mostInteresting(sections) {
  const scores = sections.map(interest);
  return sections[scores.indexOf(scores.reduce((a, b) => Math.max(a, b)))];
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inSearch = event.target === byId("search");
  const action = inSearch ? event.key === "Escape" && leaveSearch : shortcuts[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

showSummary();
showRecords();
showMap();
showTable();
byId("explorer").hidden = byId("zoom").hidden = !pairs.sections.length;
if (pairs.sections.length) {
  showZoom();
  selectSection(mostInteresting(pairs.sections.map(pair => pair.item)));
}
addEventListener("keydown", onKey);
