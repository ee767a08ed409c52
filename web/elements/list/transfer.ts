// The import and export dialogs.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { CircleCheck, CircleMinus, FileUp } from "lucide";
import type { Server, ServerInput } from "../../types.js";
import { codeBlock, paintJson } from "../kit/code.js";
import { cancel, type Dialog, showDialog } from "../kit/dialog.js";
import { download, field, icon, typed, type View } from "../kit/parts.js";
import { common } from "../text/common.js";
import { list as text } from "../text/list.js";
import { exportServers } from "./export.js";

const maxFileBytes: number = 20_000_000;
const example: string = 'https://example.com/mcp\n\n{ "mcpServers": { … } }\n\n[mcp_servers.name]';

/** Calls `add` for each server that the user confirms. One that is refused stays in the dialog, with the reason. */
export async function importServers(
  origin: Element,
  existing: readonly Server[],
  add: (server: ServerInput) => Promise<unknown>,
): Promise<void> {
  const { parseServers } = await import("../../config/index.js");
  const identity = ({ name, url }: ServerInput): string => JSON.stringify([name, url]);
  const listed = new Set(existing.map(identity));
  let source = "";
  let servers: ServerInput[] = [];
  let skipped: { name: string; reason: string }[] = [];

  const read = async (dialog: Dialog, load: () => string | Promise<string>): Promise<void> => {
    [servers, skipped] = [[], []];
    await dialog.attempt(async () => {
      const loaded = load();
      source = typeof loaded === "string" ? loaded : await loaded;
      if (source.trim()) ({ servers, skipped } = parseServers(source));
    });
    dialog.requestUpdate();
  };
  const readFile = (dialog: Dialog, file: File | undefined): unknown =>
    file &&
    read(dialog, () => {
      if (file.size > maxFileBytes)
        throw new Error(dialog.t(text.tooLarge, { size: dialog.locale.bytes(maxFileBytes) }));
      return file.text();
    });
  const fresh = (): ServerInput[] => servers.filter((server) => !listed.has(identity(server)));

  const entry = (name: string, detail: string | undefined, wanted: boolean): View => html`<li class="row">
    ${wanted ? icon(CircleCheck, "toned success") : icon(CircleMinus, "muted")}
    <div class="grow"><div class="label clip">${name}</div><p class="muted small">${detail}</p></div>
  </li>`;
  const body = (dialog: Dialog): View => {
    const entries = [
      ...servers.map((server) =>
        listed.has(identity(server))
          ? entry(server.name, dialog.t(text.alreadyListed), false)
          : entry(server.name, server.url, true),
      ),
      ...skipped.map(({ name, reason }) => entry(name, dialog.t(text.skipped, { reason }), false)),
    ];
    const drop = (event: DragEvent): void => {
      const file = event.dataTransfer?.files[0];
      if (file) event.preventDefault();
      readFile(dialog, file);
    };
    return html`
      ${field(
        dialog.t(text.configuration),
        html`<textarea class="mono tall" autofocus spellcheck="false" placeholder=${example} .value=${live(source)}
          @input=${(event: Event) => read(dialog, () => typed(event))} @drop=${drop}></textarea>`,
        dialog.t(text.importHelp),
      )}
      <div>
        <button type="button" @click=${() => dialog.find("[type=file]").click()}>${icon(FileUp)}${dialog.t(text.chooseFile)}</button>
        <input type="file" hidden @change=${() => readFile(dialog, dialog.find("[type=file]").files?.[0])} />
      </div>
      ${entries.length > 0 ? html`<ul class="card divided">${entries}</ul>` : nothing}
    `;
  };
  const run = async (): Promise<void> => {
    const refusals: unknown[] = [];
    for (const server of fresh()) {
      await add(server).then(
        () => listed.add(identity(server)),
        (cause: unknown) => refusals.push(cause),
      );
    }
    if (refusals.length > 0) throw refusals[0];
  };
  await showDialog(origin, {
    title: text.importServers,
    body,
    actions: [cancel, { id: "import", label: text.import, look: "primary", disabled: () => fresh().length === 0, run }],
  });
}

export function showExport(origin: Element, servers: readonly Server[]): Promise<string> {
  const exported = exportServers(servers);
  return showDialog(origin, {
    title: text.exportServers,
    body: (dialog) =>
      html`<p class="muted">${dialog.t(text.exportHelp)}</p>${codeBlock(dialog.locale, exported, paintJson)}`,
    actions: [
      { id: "close", label: common.close },
      { id: "download", label: common.download, look: "primary", run: () => download("mcp.json", exported) },
    ],
  });
}
