import { applyEdits, format, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { type Agent, type Connection, entryFor } from "../web/copilot/agents.js";
import { changesFor, lineEndingOf, valueAt, verify } from "./changes.js";

export function editJson(original: string, agent: Agent, connection: Connection): string {
  const indent = /^[ \t]+(?=")/m.exec(original)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: lineEndingOf(original) };
  const before = read(original);
  const changes = changesFor(agent, connection);
  for (const [path] of changes) checkParents(before, path);

  const entryPath = [agent.section, connection.name];
  let text = original;
  if (valueAt(before, entryPath) === undefined) {
    // Inserted first and formatted apart, since the library would rewrite its neighbour and take over its comment.
    const [edit] = modify(text, entryPath, entryFor(agent, connection), { getInsertionIndex: () => 0 });
    if (edit) {
      edit.content = formattingOptions.eol + edit.content;
      text = applyEdits(text, [edit]);
      const [start, end] = [edit.offset, edit.offset + edit.content.length];
      const layout = format(text, { offset: start - 1, length: end - start + 1 }, formattingOptions);
      text = applyEdits(
        text,
        layout.filter(({ offset }) => offset >= start && offset <= end),
      );
    }
  } else {
    for (const [path, value] of changes) {
      if (valueAt(before, path) !== value) text = applyEdits(text, modify(text, path, value, { formattingOptions }));
    }
  }
  verify(read(text), changes);
  return text;
}

function read(text: string): unknown {
  const errors: ParseError[] = [];
  const document = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return document;
  const line = text.slice(0, first.offset).split("\n").length;
  throw new Error(`It is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}.`);
}

function checkParents(document: unknown, path: string[]): void {
  for (let depth = 0; depth < path.length; depth++) {
    const parent = valueAt(document, path.slice(0, depth));
    if (parent !== undefined && (typeof parent !== "object" || parent === null || Array.isArray(parent))) {
      throw new Error(`${depth === 0 ? "It" : `Its "${path.slice(0, depth).join(".")}"`} is not a JSON object.`);
    }
  }
}
