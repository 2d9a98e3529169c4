import assert from "node:assert/strict";
import { join } from "node:path";
import { Database } from "../../runtime/base/store/database.ts";
import { repairStore } from "../../runtime/base/store/lost_changes.ts";
import { scratch } from "../support/cli.ts";

const MIGRATIONS = [{
  version: 1,
  sql: "CREATE TABLE notes (text TEXT); CREATE TABLE cards (text TEXT)",
}];
const ENDINGS = ["", "-wal", "-count"];
const NOTES = ["a", "b", "c", "d"];

/** The files of a store as a process that exits or is killed leaves them. */
function filesAfter(work) {
  const path = join(scratch(), "store.db");
  const database = new Database(path, MIGRATIONS);
  for (const text of NOTES) database.run("INSERT INTO notes VALUES (?)", text);
  work?.(database);
  const files = Object.fromEntries(ENDINGS.map((end) => [end, Deno.readFileSync(path + end)]));
  database.close();
  return files;
}

function storeOf(files) {
  const named = Object.entries(files).filter(([, bytes]) => bytes)
    .map(([ending, bytes]) => [`store.db${ending}`, bytes]);
  return join(scratch(Object.fromEntries(named)), "store.db");
}

function notesIn(path) {
  const database = new Database(path, MIGRATIONS);
  const notes = database.all("SELECT text FROM notes").map(({ text }) => text);
  database.close();
  return notes;
}

const flipped = (bytes, at) => bytes.with(at, bytes[at] ^ 1);

Deno.test("a flipped bit or a cut anywhere in the log is noticed, and the log is left as it is", () => {
  const files = filesAfter();
  const log = files["-wal"];
  const places = Array.from({ length: 24 }, (_, at) => Math.floor(log.length * at / 24));
  for (const at of [...places, 9, 17, 25, log.length - 1]) {
    for (const damaged of [flipped(log, at), log.slice(0, at)]) {
      const path = storeOf({ ...files, "-wal": damaged });
      assert.throws(() => notesIn(path), { code: "store_failed", hint: /rote repair/ }, `${at}`);
      assert.deepEqual(Deno.readFileSync(`${path}-wal`), damaged);
    }
  }
});

Deno.test("a deleted log is noticed, and with the log put back nothing is lost", () => {
  const files = filesAfter();
  const path = storeOf({ ...files, "-wal": undefined });
  assert.throws(() => notesIn(path), { message: /has lost the last 4 changes/ });
  Deno.writeFileSync(`${path}-wal`, files["-wal"]);
  assert.deepEqual(notesIn(path), NOTES);
});

Deno.test("a repaired store goes on with what is left, and notices its next loss", () => {
  const files = filesAfter();
  const path = storeOf({ ...files, "-wal": files["-wal"].slice(0, -1) });
  assert.equal(repairStore(path).lost_changes, 1);
  assert.equal(repairStore(path), undefined);
  assert.deepEqual(notesIn(path), NOTES.slice(0, -1));
  const before = Deno.readFileSync(path);
  const database = new Database(path, MIGRATIONS);
  database.run("DELETE FROM notes");
  database.close();
  Deno.writeFileSync(path, before);
  assert.throws(() => notesIn(path), { message: /has lost the last 1 change/ });
});

Deno.test("what a kill leaves raises no alarm: half a change, or a count that is behind or missing", () => {
  const files = filesAfter();
  const longer = filesAfter((database) => database.run("INSERT INTO notes VALUES ('e')"));
  assert.deepEqual(notesIn(storeOf({ ...longer, "-count": files["-count"] })), [...NOTES, "e"]);
  const half = longer["-wal"].slice(0, -100);
  assert.deepEqual(notesIn(storeOf({ ...files, "-wal": half })), NOTES);
  assert.deepEqual(notesIn(storeOf({ ...files, "-count": undefined })), NOTES);
});

Deno.test("a change that was rolled back, or only filled a cache, is not missed", () => {
  const files = filesAfter((database) => {
    assert.throws(() =>
      database.write(() => {
        database.run("DELETE FROM notes");
        throw new Error("stop");
      })
    );
    database.run("INSERT INTO cards VALUES ('can be made again')");
  });
  assert.deepEqual(notesIn(storeOf({ ...files, "-wal": files["-wal"].slice(0, -1) })), NOTES);
});

Deno.test("the count of a store that was moved aside does not pass to a new one", () => {
  assert.deepEqual(notesIn(storeOf({ "-count": filesAfter()["-count"] })), []);
});

Deno.test("callers of sync share a turn, but not one that began before their change", async () => {
  const path = join(scratch(), "store.db");
  const database = new Database(path, MIGRATIONS);
  const [first, second] = [database.sync(), database.sync()];
  await Promise.resolve();
  const later = database.sync();
  assert.ok(first === second && later !== first);
  await later;
  assert.equal(Deno.statSync(`${path}-count`).size, 2);
  database.close();
});
