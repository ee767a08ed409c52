import { describe } from "node:test";
import { workspaceContract } from "../contract/index.mjs";
import { chromiumSession, pageOpener } from "../support/in-page.mjs";
import { openInNode } from "../support/local.mjs";

describe("in Node", () => workspaceContract(openInNode));

describe("in Chromium", () => workspaceContract(pageOpener(chromiumSession())));
