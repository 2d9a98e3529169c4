import { RoteError, unlessMissing } from "../../../base/errors.ts";
import { absolutePath, type Home } from "../../../base/home.ts";
import { storeError } from "../../../base/store/file.ts";
import { repairStore } from "../../../base/store/lost_changes.ts";
import { workspaceNames } from "../../../workspace/locate.ts";
import { WORKSPACES } from "../../../workspace/workspace.ts";
import { command } from "../command.ts";

export default command({
  takes: "[STORE]",
  summary: "Make a store that has lost its last changes usable again; by default, every store",
  examples: ["rote repair"],
  run([store], _flags, { home }) {
    const repaired = [];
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

function storesIn(home: Home): string[] {
  const folders = workspaceNames(home).map((name) => `${WORKSPACES}/${name}/.rote`);
  return ["adapters", "rote", ...folders].flatMap((folder) =>
    home.list(folder).filter((name) => name.endsWith(".db"))
      .map((name) => home.path(`${folder}/${name}`))
  );
}

function existingStore(typed: string): string {
  const path = absolutePath(typed).replace(/-(wal|shm|count)$/, "");
  const real = path.endsWith(".db") && unlessMissing(() => Deno.realPathSync(path));
  if (real) return real;
  throw new RoteError("not_found", `there is no store at ${path}`, {
    hint: "give the .db file that the error named; rote repair alone looks at all in the home",
  });
}
