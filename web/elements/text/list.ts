import type { Message } from "../kit/language.js";

export const list = {
  add: ["Add", "Añadir", "添加"],
  addServer: ["Add server", "Añadir servidor", "添加服务器"],
  alreadyListed: ["Already in the list", "Ya está en la lista", "已在列表中"],
  chooseFile: ["Choose a file", "Elegir un archivo", "选择文件"],
  configuration: ["Configuration", "Configuración", "配置"],
  deleted: ["Deleted {name}", "Se eliminó {name}", "已删除 {name}"],
  enable: ["Enable {name}", "Activar {name}", "启用 {name}"],
  exportHelp: [
    "Anything that could be a key is replaced by a variable.",
    "Todo lo que pueda ser una clave se sustituye por una variable.",
    "所有可能是密钥的内容都已替换为变量。",
  ],
  exportServers: ["Export servers", "Exportar servidores", "导出服务器"],
  import: ["Import", "Importar", "导入"],
  importHelp: [
    "A URL, or the configuration of Claude, Cursor, VS Code, Codex, Gemini CLI or OpenCode.",
    "Una URL, o la configuración de Claude, Cursor, VS Code, Codex, Gemini CLI u OpenCode.",
    "可以是 URL，也可以是 Claude、Cursor、VS Code、Codex、Gemini CLI 或 OpenCode 的配置。",
  ],
  importServers: ["Import servers", "Importar servidores", "导入服务器"],
  newServer: ["New server", "Servidor nuevo", "新服务器"],
  none: ["No servers yet", "Aún no hay servidores", "还没有服务器"],
  noneHelp: [
    "Add one by its URL, or import the configuration of another client.",
    "Añade uno por su URL o importa la configuración de otro cliente.",
    "通过 URL 添加，或导入其他客户端的配置。",
  ],
  rename: ["Rename {name}", "Renombrar {name}", "重命名 {name}"],
  search: ["Search servers", "Buscar servidores", "搜索服务器"],
  servers: ["Servers", "Servidores", "服务器"],
  skipped: ["Skipped: {reason}", "Omitido: {reason}", "已跳过：{reason}"],
  tooLarge: ["The file is larger than {size}.", "El archivo supera {size}.", "文件大于 {size}。"],
  undo: ["Undo", "Deshacer", "撤销"],
} satisfies Record<string, Message>;
