// Drives headless Chromium through its DevTools pipe, so that clicks, keys and history are real.
/* eslint-env node */
"use strict";

const { spawn } = require("child_process");
const { pathToFileURL } = require("url");

const KEY_CODES = { Enter: 13, Escape: 27, ArrowLeft: 37, ArrowRight: 39 };

class Chromium {
  // `flags` come from tests/lib/page.sh.
  constructor(flags) {
    this.child = spawn("chromium", [...flags, "--remote-debugging-pipe"],
                       { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
    this.exited = new Promise(resolve => this.child.on("exit", resolve));
    this.waiting = new Map(); // By a call's number, or an event's name.
    this.calls = 0;
    this.errors = [];
    let unread = "";
    this.child.stdio[4].setEncoding("utf8").on("data", chunk => {
      const messages = (unread + chunk).split("\0");
      unread = messages.pop();
      for (const message of messages) this.receive(JSON.parse(message));
    });
  }

  receive(message) {
    if (message.method === "Runtime.exceptionThrown")
      this.errors.push(message.params.exceptionDetails.exception.description);
    const key = message.id || message.method, resolve = this.waiting.get(key);
    this.waiting.delete(key);
    if (resolve) resolve(message);
  }

  next(key) {
    return new Promise(resolve => this.waiting.set(key, resolve));
  }

  async call(method, params = {}) {
    const id = ++this.calls, { sessionId } = this;
    this.child.stdio[3].write(JSON.stringify({ id, method, params, sessionId }) + "\0");
    const { result, error } = await this.next(id);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async start() {
    const { targetId } = await this.call("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await this.call("Target.attachToTarget", { targetId, flatten: true });
    this.sessionId = sessionId;
    await this.call("Page.enable");
    await this.call("Runtime.enable");
  }

  async stop() {
    this.sessionId = undefined;
    this.call("Browser.close");
    await this.exited;
  }

  // Runs a function in the page. Its arguments and its result travel as JSON.
  async evaluate(work, ...args) {
    const { result, exceptionDetails } = await this.call("Runtime.evaluate", {
      expression: `(${work})(...${JSON.stringify(args)})`, returnByValue: true, awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  // Waits until what the last input asked for is drawn.
  settle() {
    return this.evaluate(() =>
      new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve))));
  }

  async navigate(method, params) {
    await Promise.all([this.next("Page.loadEventFired"), this.call(method, params)]);
    await this.settle();
  }

  async open(path, width = 1300, height = 900) {
    await this.call("Emulation.setDeviceMetricsOverride",
                    { width, height, deviceScaleFactor: 1, mobile: false });
    await this.navigate("Page.navigate", { url: "about:blank" }); // Or it would be a reload.
    await this.navigate("Page.navigate", { url: pathToFileURL(path).href });
  }

  async back() {
    const { currentIndex, entries } = await this.call("Page.getNavigationHistory");
    await this.navigate("Page.navigateToHistoryEntry", { entryId: entries[currentIndex - 1].id });
  }

  async clickAt({ x, y }) {
    for (const type of ["mousePressed", "mouseReleased"])
      await this.call("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
      const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
      await this.call("Input.dispatchKeyEvent", { type: "keyDown", text, ...event });
      await this.call("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    }
    await this.settle();
  }
}

module.exports = Chromium;
