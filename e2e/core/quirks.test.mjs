// Faults that real servers have. The ones that only a browser meets are in cors.test.mjs, OAuth's in ../agents.
import { describe } from "node:test";
import { fixtures } from "../support/fixtures.mjs";
import { chromiumSession, pageOpener } from "../support/in-page.mjs";
import { openInNode } from "../support/local.mjs";
import { answers } from "./quirks/answers.mjs";
import { handshakes } from "./quirks/handshakes.mjs";
import { streams } from "./quirks/streams.mjs";

function quirks(open) {
  for (const register of [streams, handshakes, answers])
    describe(register.name, { concurrency: 6 }, () => register(fixtures(open)));
}

describe("in Node", () => quirks(openInNode));

describe("in Chromium, across two origins", () => quirks(pageOpener(chromiumSession())));
