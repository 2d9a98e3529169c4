import { RoteError, unlessMissing } from "../../../base/errors.ts";
import { absolutePath } from "../../../base/home.ts";
import { storeError } from "../../../base/store/file.ts";
import { command } from "../command.ts";
import type { Repair } from "./stores.ts";

export default command({
  takes: "[STORE]",
  summary: "Go on with a store that has lost its last changes; by default, with all in the home",
  examples: ["rote repair"],
  async run([store], _flags, { home }) {
    const { repairStore, storesIn } = await import("./stores.ts");
    const repaired: Repair[] = [];
    const failures: RoteError[] = [];
    for (const path of store === undefined ? storesIn(home) : [existingStore(store)]) {
      try {
        const repair = repairStore(path);
        if (repair) repaired.push(repair);
      } catch (error) {
        failures.push(storeError(path, error));
      }
    }
    const lines = repaired.map(({ path, reason, advice }) =>
      `${path} can be used again; ${reason}\n  ${advice}`
    );
    const message = failures.map((failure) => failure.message).join("\n  ");
    const error = failures[0] && new RoteError("store_failed", message, { hint: failures[0].hint });
    const text = lines.join("\n") || (error ? undefined : "no store has lost a change");
    return { data: { repaired }, text, error };
  },
});

function existingStore(typed: string): string {
  const path = absolutePath(typed).replace(/-(wal|shm|count)$/, "");
  const real = path.endsWith(".db") && unlessMissing(() => Deno.realPathSync(path));
  if (real) return real;
  throw new RoteError("not_found", `there is no store at ${path}`, {
    hint: "give the .db file that the error named; rote repair alone looks at all in the home",
  });
}
