export {
  McpEditor,
  type McpEditorProps,
  McpServerList,
  type McpServerListProps,
  McpToolPicker,
  type McpToolPickerProps,
  McpVariables,
  type McpVariablesProps,
} from "./components.js";
export { McpProvider } from "./context.js";
export { type McpServerTest, type McpTestConfig, type McpTestResult, useMcpServerTest } from "./use-server-test.js";
export { type McpTool, type McpTools, useMcpTools } from "./use-tools.js";
