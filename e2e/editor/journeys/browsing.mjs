import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../support/wait.mjs";

export function browsing(suite) {
  test("read resources and prompts, and find them in the traffic", async (t) => {
    const ui = await suite.open(t, { server: { url: suite.everything.url } });
    const { page, press, sees, pick, tab } = ui;
    await tab("Resources");
    await pick("architecture.md");
    await sees("# Everything Server");
    await pick("Dynamic Text Resource");
    await page.getByLabel("resourceId").fill("7");
    await press("Read");
    await sees("Resource 7:");

    await tab("Prompts");
    await pick("completable-prompt");
    await page.getByLabel("department").fill("Eng");
    await page.locator('datalist option[value="Engineering"]').waitFor({ state: "attached" });
    await pick("args-prompt");
    await page.getByLabel("city").fill("Lima");
    await press("Read");
    await sees(/weather in Lima/);

    await tab("Traffic");
    await pick("← prompts/get");
    await sees(/weather in Lima/);
    await sees(/^[\d.]+ m?s$/, page.getByRole("option", { name: "← prompts/get" }));
    await press("Copy the log");
    const copied = await until(() => page.evaluate(() => navigator.clipboard.readText()));
    assert.ok(copied.split("\n").some((line) => JSON.parse(line).method === "resources/read"));
  });
}
