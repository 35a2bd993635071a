/* Work for V8's compilers and collector, and for the libraries that node builds in. */
/* eslint-env node */
"use strict";
const crypto = require("crypto");
const fs = require("fs");
const zlib = require("zlib");

const text = fs.readFileSync("text", "utf8");
const counts = new Map();
for (let round = 0; round < 20; round++) {
    for (const word of text.toLowerCase().match(/\w+/g))
        counts.set(word, (counts.get(word) || 0) + 1);
}
console.log(process.execPath, [...counts.keys()].sort(new Intl.Collator("de").compare)[900]);

let sum = 0;
for (let i = 0; i < 3e6; i++)
    sum = (sum + [i, i * 3].map((n) => n % 7)[1]) % 1000003;
console.log(sum, JSON.parse(fs.readFileSync("items.json", "utf8")).length);

zlib.brotliCompress(zlib.gzipSync(text), (error, packed) => {
    console.log(error, crypto.createHash("sha256").update(packed).digest("hex"));
});
