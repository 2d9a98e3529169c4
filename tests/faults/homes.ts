/** A home with work in it that can be put back as it was, and what must hold of any home. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { recordFirstOrder } from "../lifecycle/setup.ts";
import { Cli, execute, filesUnder, scratch } from "../support/cli.ts";

export const RECORDED = [{ items: [{ id: "a1" }, { id: "a2" }] }, {
  id: "a1",
  label: "label of a1",
}];

/** It has a token, the responses `RECORDED` in "w", and the draft "first", which is fit for release. */
export async function workedHome(shop) {
  const rote = await new Cli().connect(shop);
  shop.orders.di = ["d1"];
  await recordFirstOrder(rote);
  await rote.ok("play", "compile", "--name", "first", "--params", "customer");
  for (const customer of ["bo", "di"]) await rote.ok("run", "first", customer);
  return rote;
}

export async function copyFolder(from, to) {
  const { code, stderr } = await execute("cp", ["-Rp", from, to]);
  assert.equal(code, 0, stderr);
}

/** Gives a function that puts the home back as it is now. */
export async function checkpoint({ home }) {
  const kept = join(scratch(), "home");
  await copyFolder(home, kept);
  return async () => {
    if (existsSync(home)) await Deno.remove(home, { recursive: true });
    await copyFolder(kept, home);
  };
}

export function storesOf({ home }) {
  return filesUnder(home).filter((path) => path.endsWith(".db") && !path.includes("/cache/"));
}

export function assertStoresAreSound(rote) {
  for (const path of storesOf(rote)) {
    using store = new DatabaseSync(path, { readOnly: true });
    assert.equal(store.prepare("PRAGMA integrity_check").get().integrity_check, "ok", path);
  }
}

export async function secretOf(rote, name) {
  return (await rote.data("token", "get", name, "--reveal")).value;
}

/** What `workedHome` stored is still there. */
export async function assertNothingIsLost(rote, shop) {
  const payloads = [await rote.data("@1", "."), await rote.data("@2", ".")];
  assert.deepEqual(payloads.map(({ values }) => values[0]), RECORDED);
  assert.equal(await secretOf(rote, "shop"), shop.token);
  assertStoresAreSound(rote);
}
