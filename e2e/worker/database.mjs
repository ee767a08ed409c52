// Looks into what a Worker of support.mjs has stored.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

const filesOf = ({ state }) =>
  readdirSync(state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

export const storedText = (worker) =>
  filesOf(worker)
    .map((file) => readFileSync(file, "latin1"))
    .join();

/** Works on the database of the only object of a class, between a stop and a start. */
export async function withDatabase(worker, work, className = "WorkspaceObject") {
  await worker.stop();
  const database = new DatabaseSync(
    filesOf(worker).find((file) => file.includes(className) && /[0-9a-f]{64}\.sqlite$/.test(file)),
  );
  const result = work(database);
  database.close();
  await worker.start();
  return result;
}
