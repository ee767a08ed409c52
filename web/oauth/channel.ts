/**
 * Joins the callback page to the page that waits for it. Unlike `window.opener`, a BroadcastChannel survives
 * Cross-Origin-Opener-Policy, and reaches this origin only.
 */
export const CHANNEL = "mcpwasm-oauth";

/** The callback page sends `returned`; the waiting page answers with the same URL as `received`. */
export interface CallbackMessage {
  returned?: string;
  received?: string;
}

export function stateOf(url: string | undefined): string | null {
  return url && URL.canParse(url) ? new URL(url).searchParams.get("state") : null;
}
