import { describe } from "node:test";
import { journeys } from "./journeys/index.mjs";
import { dashboardSession } from "./support.mjs";

describe("the editor over a workspace in this browser", () => journeys(dashboardSession("browser")));
