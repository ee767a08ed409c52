import { randomUUID } from "node:crypto";
import { InvalidGrantError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { closing } from "../support/fixtures.mjs";
import { listen } from "../support/http.mjs";
import { startScripted, tool } from "../support/scripted.mjs";

/**
 * A server behind the official SDK's authorization router, on two origins. Refresh tokens rotate, and reusing one
 * ends the sign-in. With `secretive`, the server hides WWW-Authenticate and sends its 404s without CORS headers.
 */
export async function startProtected(t, { secretive = false, loginHeaders = {} } = {}) {
  const issuer = { resources: [], refreshes: 0, revoked: [], access: undefined, refresh: undefined };
  const app = createMcpExpressApp();
  const { origin } = closing(t, await listen(app));

  const metadataPath = `/.well-known/oauth-protected-resource${secretive ? "" : "/mcp"}`;
  const guard = (exchange) => {
    if (exchange.path === metadataPath)
      return exchange.send(200, { resource: server.origin, authorization_servers: [`${origin}/`] });
    if (exchange.path !== "/mcp") {
      if (secretive) exchange.response.removeHeader("Access-Control-Allow-Origin");
      return exchange.send(404);
    }
    if (issuer.access && exchange.headers.authorization === `Bearer ${issuer.access}`) return exchange.next();
    exchange.send(
      401,
      { error: "invalid_token" },
      { "WWW-Authenticate": `Bearer resource_metadata="${server.origin}${metadataPath}"` },
    );
  };
  const tools = [tool("quote", { annotations: { readOnlyHint: true } })];
  const cors = secretive ? { expose: "Mcp-Session-Id" } : {};
  const server = closing(t, await startScripted({ script: { "*": guard }, tools, cors }));

  const clients = new Map();
  const challenges = new Map();
  const issue = () => {
    [issuer.access, issuer.refresh] = [randomUUID(), randomUUID()];
    return { token_type: "Bearer", access_token: issuer.access, refresh_token: issuer.refresh, expires_in: 3600 };
  };
  const provider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (client) => clients.set(client.client_id, client) && client,
    },
    authorize(_client, { codeChallenge, redirectUri, state }, response) {
      issuer.resources.push(response.req.query.resource);
      const code = randomUUID();
      challenges.set(code, codeChallenge);
      const link = (text, answer) =>
        `<a href="${redirectUri}?${new URLSearchParams({ state, ...answer })}">${text}</a>`;
      response.set(loginHeaders).send(`${link("Allow", { code })} ${link("Refuse", { error: "access_denied" })}`);
    },
    challengeForAuthorizationCode: (_client, code) => challenges.get(code),
    exchangeAuthorizationCode: issue,
    exchangeRefreshToken(_client, token) {
      issuer.refreshes++;
      if (token === issuer.refresh) return issue();
      issuer.access = issuer.refresh = undefined;
      throw new InvalidGrantError("The refresh token was used before.");
    },
    revokeToken: (_client, { token }) => issuer.revoked.push(token),
  };
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(origin) }));
  return { server, issuer };
}

/** An OAuth handler whose person always allows. */
export const allowing = {
  redirectUri: "http://127.0.0.1/callback",
  authorize: async (url) => /href="([^"]+)"/.exec(await (await fetch(url)).text())[1],
};
