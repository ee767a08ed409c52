import assert from "node:assert/strict";
import { after, before } from "node:test";
import { launchChromium } from "../support/browser.mjs";
import { closing } from "../support/fixtures.mjs";
import { until } from "../support/wait.mjs";

/** Gives a suite Chromium. `open` makes a page that keeps what it and its workers log, and what goes wrong. */
export function withChromium() {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser?.close());

  async function open(t, url) {
    const page = closing(t, await browser.newPage());
    page.setDefaultTimeout(120_000);
    const logs = [];
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error") errors.push(`${message.text()} ${message.location().url}`);
      if (message.type() === "log") logs.push(Promise.all(message.args().map((value) => value.jsonValue())));
    });
    await page.goto(url);
    return { page, errors, logged: async () => JSON.stringify(await Promise.all(logs)) };
  }

  /** What the page logs before "finished". */
  async function outputOf(t, url) {
    const { errors, logged } = await open(t, url);
    await until(async () => errors.length > 0 || (await logged()).includes('"finished"'), 120_000);
    assert.deepEqual(errors, []);
    return logged();
  }

  return { open, outputOf };
}
