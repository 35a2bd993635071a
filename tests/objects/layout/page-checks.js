// What tests/lib/page.sh runs against a report. Each check works the page through its controls.
"use strict";

let page, view;
const all = selector => [...page.querySelectorAll(selector)];
const one = selector => page.querySelector(selector);
const text = selector => one(selector).textContent;
const rows = () => all("#table tr").slice(1).map(row => [...row.cells].map(cell => cell.textContent));

function expect(actual, wanted) {
  const holds = wanted instanceof RegExp ? wanted.test(actual) : JSON.stringify(actual) === JSON.stringify(wanted);
  if (!holds) throw new Error(`got ${JSON.stringify(actual)}, wanted ${wanted}`);
}

function search(words) {
  one("#search").value = words;
  one("#search").dispatchEvent(new view.Event("input"));
}

// How many of the zoom's pixels have a colour of the style sheet.
function painted(name) {
  view.paintZoom(); // Without waiting for the next frame.
  const canvas = one("#lanes");
  const colour = view.getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4)
    count += (data[i] << 16 | data[i + 1] << 8 | data[i + 2]) === parseInt(colour.slice(1), 16);
  return count;
}

function hover(fraction, y) {
  const { left, top, width } = one("#lanes").getBoundingClientRect();
  one("#lanes").dispatchEvent(new view.PointerEvent("pointermove", { clientX: left + fraction * width, clientY: top + y }));
  return text("#readout");
}

function run(frame, check) {
  const output = document.body.appendChild(document.createElement("output"));
  [page, view] = [frame.contentDocument, frame.contentWindow];
  try {
    expect(page.documentElement.scrollWidth <= view.innerWidth, true);
    expect(view.performance.getEntriesByType("resource").length, 0);
    check();
    output.textContent = "passed";
  } catch (error) {
    output.textContent = error.stack;
  }
}

const isDark = () => parseInt(view.getComputedStyle(page.body).backgroundColor.slice(4)) < 128;

function strideBreak() {
  expect(text(".verdict"), /^ABI break \.hipFatBinSegment stride 24 → 64/);
  const [before, after] = all(".record-section:first-child .strip").map(strip =>
    [...strip.querySelectorAll(".slot > span")].map(box => `${box.className} ${box.textContent}`));
  expect(before, ["record 0", "record 24", "record 48"]);
  expect(after, ["record 0", "gap +40", "misplaced 64", "gap +40", "misplaced 128", "gap +40"]);
  expect(all("#map path.break").length, 1);

  expect(text("#lane-1"), /hipFatBinSegment/);
  expect(painted("compiler") > 1000, true);
  expect(hover(0.4, 120), /^__hip_fatbin_wrapper\n.* redzone 0 → 40 by compiler/);
  all(".block").find(block => block.textContent.includes(".text")).click();
  expect(text("#lane-0"), /\.text/);
  expect(painted("compiler"), 0);

  search("KERNEL2 data.rel");
  expect(rows().map(row => row[0]), ["kernel2"]);
  one("#table td button").click();
  expect(text("#lane-1"), /\.data\.rel\.ro/);
  expect(text("#readout"), /^kernel2\n/);
  search("no such name");
  expect(text("#count"), "Nothing matches.");
  search("");
  one("#tabs [value=devices]").click();
  expect(rows().length, 3);
  one("#changed").click();
  expect(rows().length, 0);
}

function strideBreakInLight() {
  expect(isDark(), false);
  strideBreak();
}

function strideBreakInDark() {
  expect(isDark(), true);
  strideBreak();
}

// The page stays quick because its size does not grow with the number of globals.
function manyGlobals() {
  expect(text("#count"), /^1–15 of 100,000$/);
  expect(all("*").length < 2000, true);
  expect(painted("global") > 10000, true);
  const whole = hover(0.25, 120);
  for (let i = 0; i < 14; i++) one("#zoom-in").click();
  const [old, moved] = [hover(0.5, 40), hover(0.5, 120)];
  expect(old, /^g\d+\nmoved/);
  expect(old, moved);
  one("#zoom-fit").click();
  expect(hover(0.25, 120), whole);
  one("#next").click();
  expect(text("#count"), /^16–30 /);
  search("g99999");
  expect(rows().length, 1);
  search("");
  all("#table th button").find(button => button.textContent === "Size").click();
  expect(rows()[0][0], "g0");
}

function oddNames() {
  const names = rows().map(row => row[0]);
  for (const name of ["</script><script>document.title=1</script>", "<img src=x onerror=alert(1)>",
                      "\\x1b[31mred", "bad\\xff\\xc3", "quo\"te's &amp; <!--", "{{script}}"])
    expect(names.includes(name), true);
  expect(all(".block .name").some(name => name.textContent === "<b>\\x1b]0;x\\x07\\xfe"), true);
  expect(page.title, /<i>odd\.o$/);
  expect([all("script").length, all("img, i:not(.gap i), b:not(.figure b, .column > b)").length], [2, 0]);
}

function rewrite() {
  expect(text(".kept"), /watched.*hooks/);
  expect(all("#map path.flow").length > 0, true);
  search("three");
  one("#table td button").click();
  expect(text("#lane-1"), /\.postsan\./);
  expect(text("#readout"), /^three\nmoved, redzone .* by postsan/);
  expect(painted("postsan") > 100, true);
}
