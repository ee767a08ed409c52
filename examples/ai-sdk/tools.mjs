// @ts-check
import { dynamicTool, jsonSchema } from "ai";

/**
 * Turns the result of `workspace.agentTools()` into the `tools` of generateText or streamText.
 * @param {import("mcpwasm").AgentTool[]} agentTools
 * @returns {import("ai").ToolSet}
 */
export function toToolSet(agentTools) {
  const entries = agentTools.map(({ name, description, inputSchema, execute }) => [
    name,
    dynamicTool({
      description,
      inputSchema: jsonSchema(inputSchema),
      execute: (args, { abortSignal }) => execute(/** @type {object} */ (args), { signal: abortSignal }),
      toModelOutput: ({ output }) => toModelOutput(/** @type {import("mcpwasm").AgentResult} */ (output)),
    }),
  ]);
  return Object.fromEntries(entries);
}

/**
 * @param {import("mcpwasm").AgentResult} result
 * @returns {import("ai").ToolResultPart["output"]}
 */
function toModelOutput({ content, isError }) {
  if (isError) {
    return { type: "error-text", value: content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") };
  }
  const value = content.map((part) =>
    part.type === "text"
      ? part
      : /** @type {const} */ ({ type: "file", mediaType: part.mediaType, data: { type: "data", data: part.data } }),
  );
  return { type: "content", value };
}
