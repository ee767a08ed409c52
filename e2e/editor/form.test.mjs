import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { chromiumSession } from "../support/in-page.mjs";
import { picker } from "../support/random.mjs";

const names = ["side", "a b", "constructor", "价格", "0", "toString"];
const leaves = [
  [{ type: "string" }, ["AAPL", " padded ", "two\nlines", "007", "<b>"]],
  [{ type: "number" }, [0, -1.5, 1e21, 1e-7, 0.1]],
  [{ type: ["integer", "null"] }, [0, -3, 2n ** 63n, null]],
  [{ type: "boolean" }, [true, false]],
  [{ enum: ["buy", 1, "1", null] }, ["buy", 1, "1", null]],
  [{ anyOf: [{ type: "string" }, { type: "number" }] }, ["5", 5]],
];

/** A schema and a value, which now and then does not fit it. */
function example(pick, depth, kind = pick(depth < 3 ? ["leaf", "leaf", "array", "object"] : ["leaf"])) {
  if (kind === "object") {
    const parts = names.filter(() => pick([true, false])).map((name) => [name, example(pick, depth + 1)]);
    const given = parts.filter(() => pick([true, true, false]));
    const schema = {
      type: "object",
      properties: Object.fromEntries(parts.map(([name, { schema }]) => [name, schema])),
      required: given.filter(() => pick([true, false])).map(([name]) => name),
    };
    return { schema, value: Object.fromEntries(given.map(([name, { value }]) => [name, value])) };
  }
  if (kind === "array") {
    const { schema, value } = example(pick, depth + 1);
    return { schema: { type: "array", items: schema }, value: [value] };
  }
  const [schema, values] = pick(leaves);
  return { schema, value: pick(pick([values, values, values, pick(leaves)[1]])) };
}

/** Shows each example, has every control report what it shows as if typed, and reads the form. */
async function retype(examples) {
  await import("/dist/elements.js");
  const results = [];
  for (const { schema, value } of examples) {
    const form = Object.assign(document.createElement("mcp-schema-form"), { schema, initial: value });
    await document.body.appendChild(form).updateComplete;
    const controls = form.shadowRoot.querySelectorAll("textarea, select, input:not([type=checkbox])");
    for (const control of controls) {
      control.dispatchEvent(new Event(control.localName === "select" ? "change" : "input"));
      await form.updateComplete;
    }
    results.push({ value: form.read() ?? form.problem, controls: controls.length });
    form.remove();
  }
  return results;
}

const show = (page, schema) =>
  page.evaluate(async (schema) => {
    await import("/dist/elements.js");
    document.body.append(Object.assign(document.createElement("mcp-schema-form"), { schema }));
  }, schema);

describe("the form made from a schema", () => {
  const session = chromiumSession();

  test("sends what it shows, for random schemas and values", async () => {
    const examples = Array.from({ length: 200 }, (_, seed) => example(picker(seed * 7919), 0, "object"));
    const results = await (await session.newPage()).evaluate(retype, examples);
    for (const [seed, { value }] of examples.entries()) assert.deepEqual(results[seed].value, value, `seed ${seed}`);
    assert.ok(results.reduce((sum, { controls }) => sum + controls, 0) > 500);
  });

  test("sends an emptied list, keeps to a maximum, and offers no integer that may be rounded", async () => {
    const page = await session.newPage();
    const properties = {
      flags: { type: "array", items: { enum: ["margin", "short"] }, default: ["margin"] },
      account: { type: "integer", default: 2 ** 60, enum: [2 ** 60] },
      lots: { type: "integer", maximum: 10 },
    };
    await show(page, { type: "object", properties });
    const read = () => page.locator("mcp-schema-form").evaluate((form) => form.read() ?? form.problem);
    await page.getByLabel("margin").uncheck();
    assert.deepEqual(await read(), { flags: [] });
    await page.getByLabel("lots").fill("11");
    assert.equal(await read(), "lots: Enter 10 or less.");
  });

  test("takes numbers as people type them, and never rounds one", async () => {
    const page = await session.newPage();
    await show(page, { type: "object", properties: { price: { type: "number" } } });
    const read = async (typed) => {
      await page.getByLabel("price").fill(typed);
      return page.locator("mcp-schema-form").evaluate((form) => form.read()?.price ?? form.problem);
    };
    const accepted = {
      " +5 ": 5,
      ".5": 0.5,
      "007": 7,
      "1.50": 1.5,
      "0.0": 0,
      "-0.10": -0.1,
      "１２．５": 12.5,
      "1E21": 1e21,
    };
    for (const [typed, number] of Object.entries(accepted)) assert.equal(await read(typed), number, typed);
    for (const typed of ["0.12345678901234567891", "1e400", "1e-400"]) assert.match(await read(typed), /exactly/);
    for (const typed of ["1,5", "1 000", "5%"]) assert.match(await read(typed), /Enter a number/);
  });
});
