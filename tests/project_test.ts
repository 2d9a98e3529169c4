import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { VERSION } from "../runtime/base/version.ts";
import { filesUnder, ROOT } from "./support/cli.ts";
import { REFERENCE, renderReference, renderSchema, SCHEMA } from "./support/reference.ts";

const LAYERS = [
  "frontends demo agent_apps gc packages agents api registry views lifecycle compiler engine plays",
  "adapter_admin actions adapters answers contracts workspace vault query daemon sandbox base sdk",
].flatMap((line) => line.split(" "));

const sources = ["runtime", "sdk", "packages/temporal/src"].flatMap((folder) =>
  filesUnder(join(ROOT, folder))
);
const layerOf = (path) => relative(ROOT, path).replace(/^runtime\//, "").split("/")[0];

Deno.test("a folder imports only the folders below it", () => {
  for (const file of sources) {
    assert.ok(LAYERS.includes(layerOf(file)), `${file} is in no layer`);
    for (
      const [, target] of Deno.readTextFileSync(file).matchAll(/(?:from |import[ (])"(\.[^"]+)"/g)
    ) {
      const below =
        LAYERS.indexOf(layerOf(join(dirname(file), target))) >= LAYERS.indexOf(layerOf(file));
      assert.ok(below, `${file} imports ${target}`);
    }
  }
});

Deno.test("what a frequent command loads has no node: module but node:sqlite", () => {
  const loaded = new Set(filesUnder(join(ROOT, "runtime/frontends/cli/paths")));
  const builtIn = new Set();
  for (const file of loaded) {
    const imports = /^(?:import (?!type )|export (?=[*{]))(?:[^;"]*from )?"([^"]+)";/gm;
    for (const [, target] of Deno.readTextFileSync(file).matchAll(imports)) {
      if (target.startsWith(".")) loaded.add(join(dirname(file), target));
      if (target.startsWith("node:")) builtIn.add(target);
    }
  }
  assert.deepEqual([...builtIn], ["node:sqlite"]);
});

Deno.test("no module finds a source file by its own location, since the bundle moves them all", () => {
  const asking = sources.filter((file) => Deno.readTextFileSync(file).includes("import.meta.url"));
  assert.deepEqual(asking.map((file) => relative(ROOT, file)).sort(), [
    "runtime/base/installation.ts",
    "runtime/frontends/cli/help/summaries.ts",
  ]);
});

Deno.test("the package has the program's version, and no script that breaks a git install", () => {
  const { version, scripts } = JSON.parse(Deno.readTextFileSync(join(ROOT, "package.json")));
  assert.equal(version, VERSION);
  assert.deepEqual(
    ["build", "prepack", "prepare", "postinstall"].filter((name) => name in scripts),
    [],
  );
});

Deno.test("the reference and the schema in docs/ are what deno task docs writes", async () => {
  assert.equal(Deno.readTextFileSync(REFERENCE), await renderReference());
  assert.equal(Deno.readTextFileSync(SCHEMA), renderSchema());
});

Deno.test("each exported type has a name of its own", () => {
  // The library and the SDKs are separate interfaces, and users know these names from both.
  const shared = ["Rote", "RoteError", "FlowOutput"];
  const declaration = /^export (?:abstract )?(?:interface|type|class|enum) (\w+)/gm;
  const declared = sources.flatMap((file) =>
    [...Deno.readTextFileSync(file).matchAll(declaration)]
      .map(([, name]) => ({ name, file: relative(ROOT, file) }))
  );
  const repeated = [...Map.groupBy(declared, ({ name }) => name)]
    .filter(([name, places]) => places.length > 1 && !shared.includes(name));
  assert.deepEqual(repeated.flatMap(([, places]) => places), []);
});

Deno.test("every path that docs/architecture.md names exists", () => {
  const text = Deno.readTextFileSync(join(ROOT, "docs/architecture.md"));
  const paths = [...text.matchAll(/`([a-z_]+\/[\w./]*)`/g)].map(([, path]) => path);
  assert.ok(paths.length > 50);
  const isThere = (path) => ["", "runtime"].some((under) => existsSync(join(ROOT, under, path)));
  assert.deepEqual(paths.filter((path) => !isThere(path)), []);
});

const folders = Map.groupBy(filesUnder(join(ROOT, "runtime")), (file) => dirname(file));

Deno.test("each folder of the runtime has a README.md", () => {
  // The README of the command line covers its folders, of which each first word has one.
  const commands = join(ROOT, "runtime/frontends/cli/");
  const lacking = [...folders.keys()].filter((folder) =>
    !folder.startsWith(commands) && !existsSync(join(folder, "README.md"))
  );
  assert.deepEqual(lacking, []);
});

Deno.test("no folder of the runtime has more than 26 source files", () => {
  const crowded = [...folders]
    .filter(([, files]) => files.filter((file) => file.endsWith(".ts")).length > 26);
  assert.deepEqual(crowded.map(([folder]) => folder), []);
});
