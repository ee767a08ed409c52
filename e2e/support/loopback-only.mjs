// Preloaded into server-everything, which would listen on every interface and cannot report a port that it was given.
import { Server } from "node:net";

const { listen } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), "127.0.0.1", () => console.log(`http://127.0.0.1:${this.address().port}`));
};
