import { useMcpServerTest } from "mcpwasm/react";
import type { ReactNode } from "react";

/** A form of the host's own, tested with Studio's hook. */
export function ConnectionCheck(): ReactNode {
  const { testResult, isTestingConnection, testConnection, clearTestResult } = useMcpServerTest();

  return (
    <form
      onChange={clearTestResult}
      onSubmit={(event) => {
        event.preventDefault();
        const url = String(new FormData(event.currentTarget).get("url"));
        void testConnection({ name: "Unsaved", transport: "streamable-http", url, workspaceId: "studio" });
      }}
    >
      <input name="url" aria-label="A URL to check" placeholder="A URL to check" required />
      <button type="submit" disabled={isTestingConnection}>
        Check
      </button>
      <output>{testResult?.success ? `Tools found: ${testResult.toolCount}` : testResult?.message}</output>
    </form>
  );
}
