import "../browse/audit.js";
import "../browse/prompts.js";
import "../browse/resources.js";
import "../browse/traffic.js";
import "../tools/tools-pane.js";
import "./settings.js";
import { type CSSResultGroup, html, nothing, type PropertyDeclarations, type PropertyValues } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { literal, type StaticValue, html as staticHtml } from "lit/static-html.js";
import { LogIn, LogOut, PowerOff, Server as ServerIcon } from "lucide";
import type { Failure } from "../failure.js";
import { confirmLoss } from "../kit/dialog.js";
import { failureNotice } from "../kit/explain.js";
import { badge, empty, icon, notice, options, skeleton, typed, type View } from "../kit/parts.js";
import { statusOf } from "../kit/status.js";
import { sharedStyles } from "../kit/styles.js";
import { isEnabled, type Model } from "../model.js";
import { RecordElement } from "../records.js";
import { withKeysOf } from "../secrets.js";
import { audit, prompts, resources, traffic } from "../text/browse.js";
import { common } from "../text/common.js";
import { editor as text } from "../text/editor.js";
import { tools } from "../text/tools.js";
import type { Fields } from "./draft.js";
import { type Action, identity, isAvailable, type Tab, tabList, times, toolbar } from "./header.js";
import { Session } from "./session.js";
import { checkFields, type Settings } from "./settings.js";
import { editorStyles } from "./styles.js";
import { testReport, testReportStyles } from "./test-report.js";

/** The panes that need a connection. */
const offerings: ReadonlyMap<string, StaticValue> = new Map([
  ["tools", literal`mcp-tools-pane`],
  ["resources", literal`mcp-resources-pane`],
  ["prompts", literal`mcp-prompts-pane`],
]);

export class Editor extends RecordElement {
  static override properties: PropertyDeclarations = { panelId: { attribute: "panel-id" }, tab: { state: true } };
  static override styles: CSSResultGroup = [sharedStyles, editorStyles, testReportStyles];

  panelId: string | undefined;
  tab: string = "connection";
  #session: Session | undefined;
  #asking: Promise<boolean> | undefined;
  #listening: AbortController | undefined;

  get dirty(): boolean {
    return this.#session?.draft.dirty ?? false;
  }

  async confirmDiscard(): Promise<boolean> {
    const draft = this.#session?.draft;
    if (!draft?.dirty) return true;
    this.#asking ??= confirmLoss(this, [text.discardTitle, text.discardText, text.discard], {
      name: draft.server.name,
    });
    const agreed = await this.#asking;
    this.#asking = undefined;
    if (!agreed) return false;
    draft.reset();
    this.requestUpdate();
    return true;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    window.addEventListener("beforeunload", (event) => this.dirty && event.preventDefault(), { signal });
    const obey = (event: Event): void => {
      const { action, panelId } = (event as CustomEvent<{ action?: Action; panelId?: string } | null>).detail ?? {};
      if (action && (panelId ?? "") === (this.panelId ?? "")) void this.#act(action);
    };
    window.addEventListener("mcp-editor:action", obey, { signal });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening?.abort();
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    const session = this.#session?.workspace === this.workspace ? this.#session : undefined;
    const live = this.model?.server(session?.id);
    if (live) session?.draft.follow(live);
    if (session && session.id === this.serverId && (live || session.draft.dirty)) return;
    if (session?.draft.dirty) void this.#askToLeave(session);
    else this.#open();
  }

  /** The host has already moved on, so staying means selecting the edited server again. */
  async #askToLeave(session: Session): Promise<void> {
    if (!this.#asking && !(await this.confirmDiscard())) this.select(session.id);
  }

  #open(): void {
    const { workspace } = this;
    const server = this.model?.server(this.serverId);
    this.#session?.end();
    this.#session = workspace && server && new Session(workspace, server, () => this.requestUpdate());
    this.failure = undefined;
    if (!server || server.url) return;
    this.tab = "connection";
    void this.updateComplete.then(() => this.renderRoot.querySelector<Settings>("mcp-settings")?.focusUrl());
  }

  protected override render(): View {
    const { model, locale, canWrite, tab } = this;
    const session = this.#session;
    if (!model || !session) return this.#noSelection(model);
    const choose = (id: string): void => {
      this.tab = id;
    };
    return html`
      <div class="top stack">
        <div class="row wrap headline">
          ${identity(locale, model, session, canWrite)}${toolbar(locale, session, canWrite, (action) => this.#act(action))}
        </div>
        ${times(locale, session)}${tabList(locale, this.#tabs(model, session), tab, choose)}
      </div>
      <div class="alerts stack tight">${this.#alerts(model, session)}</div>
      <div id="panel" role="tabpanel" aria-labelledby="tab-${tab}">
        ${keyed(session, this.#panel(model, session))}
        <mcp-traffic-pane class="pane" ?hidden=${tab !== "traffic"} ?shown=${tab === "traffic"}
          .workspace=${this.workspace} .serverId=${session.id}></mcp-traffic-pane>
      </div>
    `;
  }

  #noSelection(model: Model | undefined): View {
    if (model?.failure) return html`<div class="page">${failureNotice(this.locale, model.failure)}</div>`;
    if (!model?.servers) return skeleton(this.locale);
    const choices = model.servers.map(({ id, name }) => [id, name] as const);
    const picker = html`<select aria-label=${this.t(text.chooseServer)} @change=${(event: Event) => this.select(typed(event))}>
      ${options([["", this.t(text.chooseServer)], ...choices], "")}
    </select>`;
    return empty(ServerIcon, this.t(text.noSelection), "", choices.length > 0 ? picker : nothing);
  }

  #tabs(model: Model, { draft: { server } }: Session): Tab[] {
    const { toolCount } = statusOf(model, server);
    const tone = model.catalog(server.id)?.changed.size ? "warning" : "neutral";
    return [
      { id: "connection", label: text.connection },
      {
        id: "tools",
        label: tools.tools,
        badge: toolCount === undefined ? nothing : badge(tone, this.locale.number(toolCount)),
      },
      { id: "resources", label: resources.title },
      { id: "prompts", label: prompts.title },
      { id: "traffic", label: traffic.title },
      { id: "audit", label: audit.title },
    ];
  }

  #alerts(model: Model, { draft, id }: Session): View {
    const overwrite = (): void => {
      draft.acceptConflict();
      void this.#act("save");
    };
    const choices = html`<button class="small" @click=${overwrite}>${this.t(text.keepMine)}</button>
      <button class="small" @click=${() => this.#act("reset")}>${this.t(text.discard)}</button>`;
    return [
      failureNotice(this.locale, this.failure),
      model.server(id) ? nothing : notice("warning", this.t(text.deleted)),
      draft.conflicted ? notice("warning", this.t(text.conflict), choices) : nothing,
    ];
  }

  #panel(model: Model, session: Session): View {
    const { workspace, tab } = this;
    if (tab === "connection") return this.#connection(model, session);
    if (tab === "audit") return html`<mcp-audit-pane .workspace=${workspace} .serverId=${session.id}></mcp-audit-pane>`;
    const tag = offerings.get(tab);
    if (!tag) return nothing;
    if (!isEnabled(session.draft.server)) return empty(PowerOff, this.t(common.disabled), this.t(text.enableFirst));
    const { failure, lastTools } = model.catalog(session.id) ?? {};
    const shown = !failure || (tab === "tools" && lastTools?.length);
    return [
      failure ? html`<div class="page">${this.#lastError(failure, session)}</div>` : nothing,
      shown
        ? staticHtml`<${tag} class="pane" .workspace=${workspace} .serverId=${session.id} ?readonly=${this.readonly}></${tag}>`
        : nothing,
    ];
  }

  #connection(model: Model, session: Session): View {
    const { draft, test } = session;
    const { lastError, lastErrorCode: code, url = "" } = draft.server;
    const failure = model.catalog(session.id)?.failure ?? (lastError ? { code, message: lastError } : undefined);
    const edit = (edits: Partial<Fields>): void => {
      draft.edit(edits);
      this.requestUpdate();
    };
    const report = test && {
      result: test.result,
      outdated: test.connection !== draft.connection,
      dismiss: () => session.dismissTest(),
      useUrl: (suggested: string) => {
        edit({ url: withKeysOf(draft.fields.url, suggested) });
        void this.#act("test");
      },
    };
    return html`<div class="page stack">
      ${report ? testReport(this.locale, report) : failureNotice(this.locale, failure)}${this.#signing(session)}
      <mcp-settings .workspace=${this.workspace} ?readonly=${this.readonly} .fields=${draft.fields} .savedUrl=${url}
        @edit=${(event: CustomEvent<Partial<Fields>>) => edit(event.detail)} @enter=${() => this.#act("save")}></mcp-settings>
    </div>`;
  }

  #lastError(failure: Failure, session: Session): View {
    return html`<div class="stack">${failureNotice(this.locale, failure)}${this.#signing(session)}</div>`;
  }

  #signing(session: Session): View {
    const { server } = session.draft;
    if (!server.oauth || !isEnabled(server) || this.readonly) return nothing;
    const { signedIn } = server.oauth;
    const signIn = html`<button class="primary" @click=${() => this.attempt(() => session.signIn())}>
      ${icon(LogIn)}${this.t(text.signIn)}
    </button>`;
    const signOut = html`<button @click=${() => this.attempt(() => session.signOut())}>${icon(LogOut)}${this.t(text.signOut)}</button>`;
    return html`<div class="row wrap card padded">
      <div class="row grow"><b>OAuth</b>${signedIn ? badge("success", this.t(text.signedIn)) : nothing}</div>
      ${signedIn && server.lastErrorCode !== "unauthorized" ? nothing : signIn}${signedIn ? signOut : nothing}
    </div>`;
  }

  async #act(action: Action): Promise<void> {
    const session = this.#session;
    if (!session || !isAvailable(action, session, this.canWrite)) return;
    if (action === "test" || action === "save") this.#showConnection();
    await this.attempt(async () => {
      if (action === "test" || action === "save") checkFields(this.locale, session.draft.fields);
      if (action === "test") await session.runTest();
      else if (action === "refresh") await session.refresh();
      else if (action === "reset") session.draft.reset();
      else if (action === "close" && (await this.confirmDiscard())) this.select(undefined);
      else if (action === "save" && !session.draft.conflicted) {
        await session.save((edit, ifRevision) => this.write(session.workspace, edit, ifRevision));
      }
    });
    this.requestUpdate();
  }

  /** The report is at its top. */
  #showConnection(): void {
    this.tab = "connection";
    this.renderRoot.querySelector("#panel")?.scrollTo(0, 0);
  }
}
