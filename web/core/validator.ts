import {
  dereference,
  validate as evaluate,
  type OutputUnit,
  type Schema,
  type SchemaDraft,
} from "@cfworker/json-schema";
import { relaxSchema, sizeOf } from "./relax-schema.js";

interface Compiled {
  schema: Schema;
  draft: SchemaDraft;
  targets: Record<string, Schema | boolean>;
  /** The size of each target of a $ref, by URI, as far as it has been needed. */
  sizes: Map<string, number>;
}

const drafts: Record<string, SchemaDraft> = {
  "draft-04": "4",
  "draft-06": "7",
  "draft-07": "7",
  "2019-09": "2019-09",
  "2020-12": "2020-12",
};
const maxKept: number = 64;
const maxKeptLength: number = 64 * 1024;
const maxProblems: number = 10;
/** Beyond it, uniqueItems is left to the server: the library compares every pair. */
const maxUniqueLength: number = 10_000;
const kept = new Map<string, Compiled>();

/** workspace.Validator in Go: returns the problems as JSON, if any, and throws when the schema cannot be evaluated. */
export function validate(schemaText: string, valueText: string): string | undefined {
  const large = valueText.length > maxUniqueLength && schemaText.includes("uniqueItems");
  const { schema, draft, targets, sizes } = large ? compile(schemaText, true) : compileOnce(schemaText);
  // A few lines of $ref can ask for exponential work, so each one followed is charged its size.
  let budget = 200_000 + 50 * valueText.length;
  const metered = new Proxy(targets, {
    get(_, uri: string) {
      if (!sizes.has(uri)) sizes.set(uri, sizeOf(targets[uri]));
      budget -= sizes.get(uri) ?? 0;
      if (budget < 0) throw new Error("its $ref keywords expand too far.");
      return targets[uri];
    },
  });
  const { valid, errors } = evaluate(
    JSON.parse(valueText, withoutPrototype(schemaText)),
    schema,
    draft,
    metered,
    false,
  );
  return valid ? undefined : JSON.stringify(describe(errors));
}

/** The library tests for members with `in`, so it would find an inherited "constructor" in every object. */
function withoutPrototype(schemaText: string): ((name: string, value: unknown) => unknown) | undefined {
  if (!/"(constructor|toString|valueOf|hasOwnProperty|__proto__)"/.test(schemaText)) return undefined;
  return (_, value) =>
    value && typeof value === "object" && !Array.isArray(value) ? Object.setPrototypeOf(value, null) : value;
}

function compileOnce(schemaText: string): Compiled {
  const compiled = kept.get(schemaText) ?? compile(schemaText, false);
  if (kept.size >= maxKept) kept.clear();
  if (schemaText.length <= maxKeptLength) kept.set(schemaText, compiled);
  return compiled;
}

function compile(schemaText: string, skipUnique: boolean): Compiled {
  const schema: Schema = JSON.parse(schemaText);
  const dialect = schema.$schema ?? "https://json-schema.org/draft/2020-12/schema";
  const draft = Object.entries(drafts).find(([name]) => dialect.includes(`/${name}/`))?.[1];
  if (!draft) throw new Error(`its dialect ${dialect} is not supported.`);
  relaxSchema(schema, skipUnique);
  return { schema, draft, targets: dereference(schema), sizes: new Map() };
}

function describe(errors: OutputUnit[]): { field: string; message: string }[] {
  // These only announce the errors that follow them.
  const headings = /^(properties|items|prefixItems|\$ref|allOf|additionalProperties|unevaluatedProperties|if)$/;
  const specific = errors.filter(({ keyword }) => !headings.test(keyword));
  const problems = new Map<string, { field: string; message: string }>();
  for (const { keyword, instanceLocation, error } of specific.length > 0 ? specific : errors) {
    const path = instanceLocation
      .split("/")
      .slice(1)
      .map((part) => decodeURI(part).replaceAll("~1", "/").replaceAll("~0", "~"));
    const missing = keyword === "required" ? /"(.*)"\.$/s.exec(error)?.[1] : undefined;
    const field = (missing === undefined ? path : [...path, missing]).join(".");
    const message = missing !== undefined ? "it is required." : keyword === "false" ? "it is not allowed." : error;
    if (!problems.has(field) && problems.size < maxProblems) problems.set(field, { field, message });
  }
  return [...problems.values()];
}
