// Scrolling and filtering 5,000 tools in the editor and the picker.
import { serveSite } from "../e2e/support/http.mjs";
import { startScripted, tool } from "../e2e/support/scripted.mjs";
import { median, printTable, verdict } from "./measure.mjs";

const count = 5000;
/** Browsers call a longer task a long one. */
const stallMs = 50;

async function show([tag, url]) {
  const [{ openWorkspace }] = await Promise.all([import("/dist/index.js"), import("/dist/elements.js")]);
  const workspace = await openWorkspace({ allowHosts: ["127.0.0.1"] });
  const { id: serverId } = await workspace.addServer({ name: "Many", url });
  const element = Object.assign(document.createElement(tag), { workspace, serverId });
  element.style.height = "700px";
  document.body.append(element);
}

/** The milliseconds from the start of each step's frame until that frame has been drawn. */
async function measure(list, search) {
  const frame = (act) =>
    new Promise((resolve) =>
      requestAnimationFrame(() => {
        const started = performance.now();
        act();
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - started);
        port2.postMessage(0);
      }),
    );
  const expect = (text) => {
    if (!list.textContent.includes(text)) throw new Error(`Wrong result: ${text} is not shown`);
  };
  const samples = { scroll: [], filter: [] };
  for (let step = 1; step <= 200; step++) {
    const scroll = () => {
      list.scrollTop = (list.scrollHeight * step) / 200;
      // The real event would come a frame later, outside the measure.
      list.dispatchEvent(new Event("scroll"));
    };
    samples.scroll.push(await frame(scroll));
  }
  expect("quote_4999");
  for (const name of ["quote_1234", "quote_2500", "quote_4321", "quote_3210", "quote_0777"]) {
    for (let length = 0; length <= name.length; length++) {
      const type = () => Object.assign(search, { value: name.slice(0, length) }).dispatchEvent(new Event("input"));
      samples.filter.push(await frame(type));
    }
    expect(name);
  }
  return samples;
}

export default async function ({ browser }) {
  const description = "Returns the latest bid, ask and traded volume of one instrument on the chosen venue. ".repeat(2);
  const tools = Array.from({ length: count }, (_, at) => tool(`quote_${String(at).padStart(4, "0")}`, { description }));
  const [server, site] = await Promise.all([startScripted({ tools }), serveSite()]);
  const rows = [];
  for (const tag of ["mcp-editor", "mcp-tool-picker"]) {
    const page = await browser.newPage();
    await page.goto(site.origin);
    await page.evaluate(show, [tag, server.url]);
    if (tag === "mcp-editor") await page.getByRole("tab", { name: "Tools" }).click();
    const search = await page.getByRole("searchbox").elementHandle();
    for (const [Step, times] of Object.entries(await page.getByRole("listbox").evaluate(measure, search))) {
      const worst = Math.max(...times);
      rows.push({ Element: tag, Step, "Median ms": median(times), "Worst ms": worst, Target: verdict(worst, stallMs) });
    }
    await page.close();
  }
  await Promise.all([server.close(), site.close()]);
  printTable(`One frame with ${count} tools`, rows);
}
