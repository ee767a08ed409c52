import { type CSSResultGroup, css, html } from "lit";
import { Fetched } from "../elements/browse/fetched.js";
import { jsonBlock } from "../elements/kit/code.js";
import { define, WorkspaceElement } from "../elements/kit/element.js";
import type { View } from "../elements/kit/parts.js";
import { sharedStyles } from "../elements/kit/styles.js";
import type { McpChangeEvent } from "../elements/types.js";
import { dashboard as text } from "./text.js";

/** The tool picker, beside what `agentTools` makes of its choice. */
class AgentPreview extends WorkspaceElement {
  static override styles: CSSResultGroup = [
    sharedStyles,
    css`
      :host { container-type: inline-size; }
      .page { max-width: 1100px; gap: 24px; }
      .sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); gap: 24px; }
      mcp-tool-picker { height: 520px; }
      .code pre { max-height: 490px; }
    `,
  ];

  readonly #given: Fetched<object[]> = new Fetched(this);

  protected override firstUpdated(): void {
    this.#show([]);
  }

  protected override render(): View {
    return html`<div class="page stack">
      <div><h2>${this.t(text.agentTools)}</h2><p class="muted">${this.t(text.agentToolsIntro)}</p></div>
      <div class="sides">
        <mcp-tool-picker .workspace=${this.workspace} @mcp-change=${({ detail }: McpChangeEvent) => this.#show(detail.value)}></mcp-tool-picker>
        <section class="stack tight">
          <h3>${this.t(text.given)}</h3>
          ${this.#given.view(this.locale, (tools) => jsonBlock(this.locale, tools))}
        </section>
      </div>
    </div>`;
  }

  #show(ids: string[]): void {
    void this.#given.load(async (options) => {
      const tools = (await this.workspace?.agentTools(ids, options)) ?? [];
      return tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    });
  }
}
define("mcp-agent-preview", AgentPreview);
