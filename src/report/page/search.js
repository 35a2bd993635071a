// Which rows of one of table.js's lists a search finds.
/* global BigInt, changeWords */
/* exported indexTerms, searchPairs */

const INDEX_STEP = 2000;

// With its prefix, or as nm and readelf print one. A word such as "face" is taken for a name.
const ADDRESS = /^(?:0x([0-9a-f]+)|(?=.*\d)([0-9a-f]{4,}))$/;

function termsOf(pair, list) {
  if (!pair.terms) {
    const words = [...pair.items.filter(Boolean).map(list.terms), changeWords(pair)];
    pair.terms = words.join(" ").toLowerCase();
  }
  return pair.terms;
}

// A little at a time, so that neither loading nor the first keystroke has to wait for it.
function indexTerms(rows, list, first = 0) {
  for (const pair of rows.slice(first, first + INDEX_STEP)) termsOf(pair, list);
  if (first + INDEX_STEP < rows.length) setTimeout(indexTerms, 0, rows, list, first + INDEX_STEP);
}

// Arithmetic on whole addresses is slow, so it is done once for each section.
function parseAddress(word) {
  const match = ADDRESS.exec(word);
  if (!match) return null;
  const value = BigInt(`0x${match[1] || match[2]}`), offsets = new Map();
  const offsetIn = section => {
    if (!offsets.has(section)) offsets.set(section, Number(value - section.base));
    return offsets.get(section);
  };
  return { value, offsetIn };
}

// An address that some row holds is not also taken for a part of the other rows' addresses.
function searchWord(rows, list, word) {
  const address = list.holds && parseAddress(word);
  const holds = pair => address && pair.items.some(item => item && list.holds(item, address));
  const isHeld = address && rows.some(holds);
  const mentions = terms =>
    terms.includes(word) && (!isHeld || terms.replace(/ 0x[0-9a-f]+/g, "").includes(word));
  return rows.filter(pair => mentions(termsOf(pair, list)) || (isHeld && holds(pair)));
}

function searchPairs(rows, list, text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return words.reduce((found, word) => searchWord(found, list, word), rows);
}
