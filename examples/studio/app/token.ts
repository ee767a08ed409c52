const keptMs: number = 5 * 60_000;
let kept: { token: string; until: number } | undefined;

/** mcpwasm asks before every request, so a token is kept for half of its life. */
export async function token(): Promise<string> {
  if (!kept || Date.now() > kept.until) {
    const response = await fetch("/api/mcp-token", { method: "POST" });
    if (!response.ok) throw new Error(`No token for the Worker: ${await response.text()}`);
    kept = { token: await response.text(), until: Date.now() + keptMs };
  }
  return kept.token;
}
