import { html, nothing } from "lit";
import { CircleAlert } from "lucide";
import type { Warning } from "../../types.js";
import type { Failure } from "../failure.js";
import { causeHints, explanations, mayHaveRun, warningSummaries } from "../text/errors.js";
import { codeBlock } from "./code.js";
import type { Locale } from "./language.js";
import { icon, notice, textOf, type View } from "./parts.js";

/** What went wrong and what to do. The workspace's own words, in English, are kept for their particulars. */
export function explanation(locale: Locale, failure: Failure): View {
  const { code, details = {} } = failure;
  const [title, general] = (code && explanations[code]) || [];
  const headers = Array.isArray(details.headers) ? details.headers.join("\n") : "";
  const localized = causeHints.get(textOf(details.cause)) ?? general;
  const own = locale.tag === "en" && !headers ? failure.hint : undefined;
  const hint = own ?? (localized ? locale.text(localized, { origin: textOf(details.origin) }) : failure.hint);
  return html`
    ${title && html`<b>${locale.text(title)}</b>`}
    <p lang=${title ? "en" : nothing}>${failure.message}</p>
    ${failure.mayHaveRun ? html`<p><b>${locale.text(mayHaveRun)}</b></p>` : nothing}
    ${hint && html`<p class="muted prose">${hint}</p>`}
    ${headers && codeBlock(locale, headers)}
  `;
}

export function failureNotice(locale: Locale, failure: Failure | undefined, actions?: View): View {
  if (!failure) return nothing;
  return html`<div class="notice danger" role="alert">
    ${icon(CircleAlert)}
    <div class="stack tight grow">${explanation(locale, failure)}${actions ? html`<div>${actions}</div>` : nothing}</div>
  </div>`;
}

export function warningNotices(locale: Locale, warnings: readonly Warning[] = []): View {
  return warnings.map(({ code, message }) => {
    const summary = locale.tag === "en" ? undefined : warningSummaries.get(code);
    return notice("warning", html`${summary && html`${locale.text(summary)}<br />`}<span lang="en">${message}</span>`);
  });
}
