import type { Json } from "../types.js";

const namedSchemas: string[] = ["properties", "$defs", "definitions", "dependentSchemas", "dependencies"];
const plainValues: string[] = ["const", "default", "enum", "examples"];
/** Each of these may refuse more when another part of the schema accepts more. So may oneOf. */
const dependent: string[] = ["not", "if", "maxContains", "unevaluatedProperties", "unevaluatedItems"];

/**
 * Removes what is left for the server to check: regular expressions, which can be made to run for ever, and
 * formats, which are mere annotations. The result accepts all that the original did.
 */
export function relaxSchema(root: Json, skipUnique: boolean): void {
  const removed = ["pattern", "patternProperties", "format", ...(skipUnique ? ["uniqueItems"] : [])];
  const schemas = collect(root, []);
  if (!schemas.some((schema) => removed.some((keyword) => keyword in schema))) return;
  for (const schema of schemas) {
    if ("patternProperties" in schema) delete schema.additionalProperties;
    for (const keyword of [...removed, ...dependent]) delete schema[keyword];
    if ("oneOf" in schema) {
      schema.anyOf ??= schema.oneOf;
      delete schema.oneOf;
    }
  }
}

function collect(value: unknown, schemas: Json[]): Json[] {
  if (typeof value !== "object" || value === null) return schemas;
  if (!Array.isArray(value)) schemas.push(value as Json);
  for (const [keyword, member] of Object.entries(value)) {
    if (namedSchemas.includes(keyword)) collect(Object.values(member ?? {}), schemas);
    else if (!plainValues.includes(keyword)) collect(member, schemas);
  }
  return schemas;
}

/** Counts the values in a schema. */
export function sizeOf(value: unknown): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce((sum: number, member) => sum + sizeOf(member), 1);
}
