import { once } from "node:events";

/** Connects to the Worker's isolate over the DevTools protocol. It must have been started with `inspectorPort`. */
export async function inspect({ runtime }) {
  const socket = new WebSocket(new URL("/core:user:mcpwasm", await runtime.getInspectorURL()));
  const waiting = new Map();
  let lastId = 0;
  socket.onmessage = ({ data }) => {
    const { id, result, error } = JSON.parse(data);
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else waiting.get(id)?.resolve(result);
    waiting.delete(id);
  };
  await once(socket, "open");
  return {
    send: (method, params) =>
      new Promise((resolve, reject) => {
        waiting.set(++lastId, { resolve, reject });
        socket.send(JSON.stringify({ id: lastId, method, params }));
      }),
    close: () => socket.close(),
  };
}
