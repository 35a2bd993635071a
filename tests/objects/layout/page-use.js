// Uses the reports that tests/layout-page-use.sh makes, with a real pointer and keyboard.
//
//     node page-use.js CHROMIUM_FLAGS...
/* eslint-env node */
/* global BigInt, zoom, paintZoom */
"use strict";

const { deepStrictEqual: same, match, ok } = require("assert");
const { readFileSync } = require("fs");
const Chromium = require("../../lib/chromium.js");

const page = new Chromium(process.argv.slice(2));

const texts = selector => page.evaluate(
  wanted => [...document.querySelectorAll(wanted)].map(node => node.textContent), selector);
const text = async selector => (await texts(selector))[0];
const names = () => texts("#table td:first-child");
const focused = () => page.evaluate(() =>
  document.activeElement.id || document.activeElement.textContent);
const scrollToEnd = () => page.evaluate(() => scrollTo(0, document.body.scrollHeight));

// The middle of the first such element that has the text. It is scrolled to only if it is hidden.
const pointOf = (selector, label = "") => page.evaluate((wanted, part) => {
  const node = [...document.querySelectorAll(wanted)].find(one => one.textContent.includes(part));
  const middle = () => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  };
  if (!node.contains(document.elementFromPoint(middle().x, middle().y)))
    node.scrollIntoView({ block: "center", inline: "center" });
  return middle();
}, selector, label);
const click = async (selector, label) => page.clickAt(await pointOf(selector, label));

async function search(words) {
  await page.press("Escape", "/");
  await page.call("Input.insertText", { text: words });
}

// For each side: how many bytes are in view, and how many of them are the selected global's.
const view = () => page.evaluate(() => zoom.lanes.map(({ start, span }, side) => {
  const { offset, size } = zoom.marked.items[side];
  return { start, span, own: Math.min(start + span, offset + size) - Math.max(start, offset) };
}));

// Everything that a user could be pointing at, but the rows themselves.
const geometry = () => page.evaluate(() => [scrollY, ...[...document.querySelectorAll(
  ".card, #lanes, .block, #tabs button, #search, #changed, #previous, #next, #table th")]
  .map(node => JSON.stringify(node.getBoundingClientRect()))]);

async function expectStill(action) {
  const before = await geometry();
  await action();
  same(await geometry(), before);
}

// The part of each such element's text that is drawn, by asking where every letter lies.
const visibleTexts = selector => page.evaluate(wanted => {
  const shows = (node, index) => {
    const range = new Range();
    range.setStart(node, index);
    range.setEnd(node, index + 1);
    const letter = range.getBoundingClientRect(), middle = letter.top + letter.height / 2;
    for (let box = node.parentElement; box; box = box.parentElement) {
      const { left, right, top, bottom } = box.getBoundingClientRect();
      if (getComputedStyle(box).overflow === "hidden" &&
          (letter.left < left - 1 || letter.right > right + 1 || middle < top || middle > bottom))
        return false;
    }
    return letter.width > 0;
  };
  return [...document.querySelectorAll(wanted)].map(element => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let shown = "";
    for (let node; (node = walker.nextNode());)
      shown += node.data.split("").filter((_, index) => shows(node, index)).join("");
    return { shown, whole: element.textContent };
  });
}, selector);

// What the zoom writes on its canvas, and where.
const canvasTexts = () => page.evaluate(() => {
  const written = [], pen = zoom.canvas.getContext("2d");
  pen.fillText = (words, x, y) =>
    written.push({ words, x, y, end: x + pen.measureText(words).width });
  paintZoom();
  delete pen.fillText;
  return written;
});

const checks = {
  async zoomStaysOnTheSelection() {
    await page.open("grown.html");
    for (const name of ["edge_first", "edge_last"]) {
      await search(name);
      await click("#table td button");
      for (const steps of ["++++++++", "0++++++++++++", "---+++"]) {
        await page.press(...steps);
        for (const { span, own } of await view()) same([span, own], [16, 16]);
      }
      match(await text("#readout"), new RegExp(`^${name}\n`));
    }
  },

  async uncomparedRowsNameTheirSide() {
    await page.open("brief.html");
    same(new Set(await texts("#table td.state")), new Set(["new side, not compared"]));
    await page.open("stripped.html");
    match(await text("#verdicts"), /Only the globals that both files name were compared/);
    await search("private_count");
    same(await texts("#table td.state.uncompared"), ["old side, not compared"]);
    await click("#table td button");
    match(await text("#readout"), /old side, not compared/);
    await search("table");
    same(await texts("#table td.state"), ["resized"]);
  },

  async backRestoresTheTable() {
    await page.open("grown.html");
    await click("#tabs [value=sections]");
    await search("data");
    await click("#changed");
    await click("#table th button", "Memory");
    const state = async () => [await names(), await text("#count"), await page.evaluate(() =>
      [document.getElementById("search").value, document.getElementById("changed").checked])];
    const before = await state();
    ok(before[0].includes(".data") && !before[0].includes(".text"));
    await page.navigate("Page.navigate", { url: "about:blank" });
    await page.back();
    same(await state(), before);
  },

  async searchFindsAddresses() {
    await page.open("guarded.html");
    const [start] = /^[0-9a-f]{16}(?= . table$)/m.exec(readFileSync("guarded.nm", "utf8"));
    const at = offset => (BigInt(`0x${start}`) + BigInt(offset)).toString(16);
    // The array has 32 bytes, and its redzone 32 more.
    for (const word of [start, at(0), `0x${at(9)}`, `0X${at(32)}`, at(63).padStart(16, "0")]) {
      await search(word);
      same(await names(), ["table"]);
    }
    same(await texts("#elsewhere button"), ["Sections (1)", "Segments (1)"]);
    await search(`0x${at(64)}`);
    ok(!(await names()).includes("table"));
    await search(".eh_frame_hdr");
    same(await text("#count"), "Nothing matches.");
    await click("#elsewhere button", "Sections (1)");
    same(await names(), [".eh_frame_hdr"]);
  },

  async numbersAreWholeOrAbsent() {
    for (const width of [1300, 700, 340]) {
      await page.open("high.html", width);
      await click(".more", "352");
      const numbers = await visibleTexts(
        ".group > :last-child, .slot:nth-last-child(-n + 9) > span, .block .extra, td.number");
      ok(numbers.some(({ shown }) => /^\d{4}$/.test(shown)));
      for (const { shown, whole } of numbers) ok(!shown || shown === whole, `${shown}: ${whole}`);
      await click(".block", ".data");
      const axis = (await canvasTexts()).filter(({ words }) => words.startsWith("0x"));
      ok(axis.length);
      axis.forEach(({ x, y }, i) => ok(!i || y !== axis[i - 1].y || x > axis[i - 1].end + 4));
    }
  },

  async longNamesKeepTheirEnds() {
    for (const width of [1300, 380]) {
      await page.open("grown.html", width);
      await search("registry");
      const shown = await visibleTexts("#table td:first-child");
      ok(shown.every(name => name.shown.length < name.whole.length));
      same(shown.map(name => /\w+$/.exec(name.shown)[0]).sort(), ["evictions", "insertions"]);
      await click("#table td button", "evictions");
      match((await visibleTexts("#readout .elided"))[0].shown, /evictions$/);
      ok((await canvasTexts()).some(({ words }) => /….*ictions$/.test(words)));
    }
  },

  async nothingMovesUnderThePointer() {
    for (const width of [1300, 380]) {
      await page.open("grown.html", width);
      for (const [selector, label] of [[".block", ".comment"], [".block", ".data"],
                                       ["#next"], ["#table th button", "Name"],
                                       ["#table td button", "registry"], ["#lanes"],
                                       ["#changed"]]) {
        const point = await pointOf(selector, label);
        await expectStill(() => page.clickAt(point));
        ok(await page.evaluate(() => zoom.canvas.getBoundingClientRect().top >= 0));
      }
      await page.press("/");
      await scrollToEnd();
      await pointOf("#search");
      for (const key of "eh_") await expectStill(() => page.press(key));
    }
  },

  async keysWorkAfterSortingAndSelecting() {
    await page.open("grown.html");
    await click("#table th button", "Size");
    same(await focused(), "Size");
    const [largest] = await names();
    await page.press("Enter");
    ok((await names())[0] !== largest);
    await page.press("/", ..."table");
    same([await focused(), await names()], ["search", ["table"]]);
    await click("#table td button");
    same(await focused(), "table");
    const [{ span }] = await view();
    await page.press("+", "+");
    const [, closer] = await view();
    same(closer.span, span / 4);
    await page.press("ArrowRight");
    same((await view())[1].start, closer.start + closer.span / 4);
    await page.press("/", "-", "0");
    same((await view())[1].span, closer.span);
    await page.press("Escape", "-");
    same((await view())[1].span, span / 2);
  },

  async verdictsAreNotGreenWhenSomethingIsWrong() {
    for (const file of ["both-padded.html", "same-padded.html"]) {
      await page.open(file);
      match(await text(".verdict.break"), /^Still padded \.hipFatBinSegment stride 64/);
      same(await texts(".verdict.added"), []);
    }
    await page.open("grown.html");
    same(await texts(".verdict"), ["ABI break exported variable table size 32 → 256",
                                   "SONAME changed libsample.so.1 → libsample.so.2"]);
  },
};

async function main() {
  await page.start();
  for (const [name, check] of Object.entries(checks)) {
    try {
      await check();
      same(page.errors.splice(0), []);
    } catch (error) {
      console.error(`${name}: ${error.stack}`);
      process.exitCode = 1;
    }
  }
  await page.stop();
}

// If Chromium dies, node runs out of things to wait for and would exit with 0.
main().then(() => console.log(`${Object.keys(checks).length} checks ran`));
