/**
 * The frozen traces, by name. Each has the `rows` of its workspace by table, the `flags` that it was
 * compiled with, the `files` of the Play that this gave, and two `fixtures`: the trace's own, and
 * that of the same job on other data and inputs.
 */
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { Workspace } from "../../../runtime/workspace/workspace.ts";
import { ROOT } from "../../support/cli.ts";

const FILE = join(ROOT, "tests/fixtures/traces.json.gz");
const TABLES = ["responses", "payloads", "queries", "bindings", "operations"];

export function readFrozen() {
  return JSON.parse(gunzipSync(Deno.readFileSync(FILE)));
}

export function writeFrozen(frozen) {
  Deno.writeFileSync(FILE, gzipSync(JSON.stringify(frozen), { level: 9 }));
}

export function rowsOf(home, name) {
  using workspace = new Workspace(home, name);
  const all = (table) => workspace.database.all(`SELECT * FROM ${table}`);
  return Object.fromEntries(TABLES.map((table) => [table, all(table)]));
}

export function restoreWorkspace(home, name, rows) {
  using workspace = new Workspace(home, name);
  const { database } = workspace;
  database.write(() => {
    for (const table of TABLES) {
      for (const row of rows[table]) {
        const [columns, values] = [Object.keys(row), Object.values(row)];
        const sql = `INSERT INTO ${table} (${columns}) VALUES (${values.map(() => "?")})`;
        database.run(sql, ...values);
      }
    }
  });
}
