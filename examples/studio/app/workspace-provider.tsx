import type { Workspace } from "mcpwasm";
import { McpProvider } from "mcpwasm/react";
import { type ReactNode, useEffect, useState } from "react";

/** Keeps a workspace open while it is mounted. A new `open` function opens another. */
export function WorkspaceProvider({ open, children }: { open(): Promise<Workspace>; children: ReactNode }): ReactNode {
  const [state, setState] = useState<{ workspace?: Workspace; error?: Error }>({});

  useEffect(() => {
    let wanted = true;
    const opening = open();
    opening.then(
      (workspace) => wanted && setState({ workspace }),
      (error: Error) => wanted && setState({ error }),
    );
    return () => {
      wanted = false;
      setState({});
      opening.then((workspace) => workspace.close()).catch(() => {});
    };
  }, [open]);

  if (state.error) return <p role="alert">{state.error.message}</p>;
  return <McpProvider workspace={state.workspace}>{children}</McpProvider>;
}
