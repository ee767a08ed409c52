import { setImmediate as yieldToOthers } from "node:timers/promises";
import { tool } from "../support/scripted.mjs";

/** Each level refers to the next twice, so that validating takes 2^40 steps. */
function explodingSchema(keyword) {
  const level = (index) => ({ [keyword]: [{ $ref: `#/$defs/${index + 1}` }, { $ref: `#/$defs/${index + 1}` }] });
  const $defs = { ...Array.from({ length: 40 }, (_, index) => level(index)), 40: { type: "number" } };
  return { type: "object", properties: { value: { $ref: "#/$defs/0" } }, $defs };
}

const withSchema = (inputSchema) => ({
  "tools/list": (exchange) => exchange.result({ tools: [tool("echo", { inputSchema })] }),
});

/** Scripts for a hostile server, with the error or warning that calling its tool "echo" must end in. */
export const abuses = {
  "an endless line": {
    error: "limit_exceeded",
    script: {
      async "tools/call"(exchange) {
        const piece = "x".repeat(1 << 20);
        exchange.write("data: ");
        for (let sent = 0; sent < 200 && !exchange.closed; sent++) {
          await new Promise((resolve) => exchange.response.write(piece, resolve));
          await yieldToOthers();
        }
      },
    },
  },
  "endless pages": {
    error: "limit_exceeded",
    script: { "tools/list": (exchange) => exchange.result({ tools: [], nextCursor: `${exchange.message.id}` }) },
  },
  "deep nesting": {
    error: "limit_exceeded",
    script: {
      "tools/call": (exchange) => exchange.write(`data: {"id":${exchange.message.id},"result":${"[".repeat(5e6)}\n\n`),
    },
  },
  "a schema that explodes through $ref and allOf": {
    warning: "schema_unchecked",
    script: withSchema(explodingSchema("allOf")),
  },
  "a schema that explodes through $ref and anyOf": {
    warning: "schema_unchecked",
    script: withSchema(explodingSchema("anyOf")),
  },
  "a schema that refers to itself": { warning: "schema_unchecked", script: withSchema({ $ref: "#" }) },
  "a pattern that backtracks": { script: withSchema({ properties: { value: { pattern: "^(a+)+$" } } }) },
};

export const abusedArguments = { value: `${"a".repeat(60)}!` };
