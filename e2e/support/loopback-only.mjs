// Preloaded into programs that would listen on every interface. It also prints where they listen.
import { Server } from "node:net";

// Node keeps this hook for wrappers. Giving `listen` a host instead would make `address()` late, which breaks callers.
const bind = Server.prototype._listen2;
Server.prototype._listen2 = function (_address, port, _family, ...rest) {
  bind.call(this, "127.0.0.1", port, 4, ...rest);
  console.log(`http://127.0.0.1:${this.address().port}`);
};
