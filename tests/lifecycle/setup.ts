import { join } from "node:path";
import { Cli, playSource, writeFiles } from "../support/cli.ts";
import { Shop } from "../support/servers.ts";

export const ALL_MODES = 'out.answer({ summary: "done", data: ctx.params });';

export async function connected(guard) {
  const shop = new Shop();
  return { shop, rote: await new Cli().connect(shop, guard) };
}

/** Leaves a chain of two calls in the workspace "w". */
export async function recordFirstOrder(rote) {
  await rote.ok("set", "customer=ada");
  await rote.ok(
    await rote.call("listOrders", { customer: "$customer" }),
    ".items[0].id",
    "-s",
    "id",
  );
  await rote.ok(await rote.call("getOrder", { id: "$id" }), "{label}");
}

/** Writes a Play by hand into the home, and gives the path of its main.ts. */
export function install(rote, name, { metadata, ...front } = {}, body = ALL_MODES, files = {}) {
  const all = { execution_model: "steps_with_presentation", ...metadata };
  const source = playSource({ name, description: "A test.", ...front, metadata: all }, body);
  return join(
    writeFiles(join(rote.home, "flows", name), { "main.ts": source, ...files }),
    "main.ts",
  );
}

export function edit(path, from, to) {
  Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(from, () => to));
}
