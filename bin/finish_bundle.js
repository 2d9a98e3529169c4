/**
 * Usage: finish_bundle.js DRAFT PATH. Makes the imports of esbuild's chunks in DRAFT/out cheaper,
 * and lists the source files at which bin/rote looks to tell whether the bundle is stale.
 */
const [draft, path] = Deno.args;
const { inputs, outputs } = JSON.parse(Deno.readTextFileSync(`${draft}/meta.json`));
const CLI = "runtime/frontends/cli";
const chunks = Object.keys(outputs).map((file) => file.split("/").at(-1));
const mainAt = Object.values(outputs).findIndex((chunk) => `${CLI}/main.ts` in chunk.inputs);
const main = chunks[mainAt];
const read = (name) => Deno.readTextFileSync(`${draft}/out/${name}`);

const REEXPORT = /^import\{([^}]*)\}from"\.\/([\w-]+\.js)";([\w$]+)\(\);export\{([^}]*)\};\s*$/;

/** `a as b,c` gives `[["a", "b"], ["c", "c"]]`. */
function pairsIn(list) {
  return list.split(",").map((pair) => pair.split(" as ")).map(([from, to = from]) => [from, to]);
}

/**
 * For a module of the main chunk that is imported dynamically, esbuild writes a file that only
 * exports it again. To load such a file costs half a millisecond, and a run would load nine.
 */
function withoutReexport(name) {
  const [, imports, source, start, exports] = REEXPORT.exec(read(name)) ?? [];
  if (source !== main) return undefined;
  const inMain = new Map(pairsIn(imports).map(([exported, local]) => [local, `m.${exported}`]));
  const members = pairsIn(exports).map(([local, exported]) => `${exported}:${inMain.get(local)}`);
  return `$load("./${main}").then(m=>(${inMain.get(start)}(),{${members}}))`;
}

// At every start Deno resolves each import whose target it can read, and the table alone has 170.
const code = read(main)
  .replace(
    /import\("\.\/([\w-]+\.js)"\)/g,
    (_, name) => withoutReexport(name) ?? `$load("./${name}")`,
  )
  // A bound function has no code of its own to be read from the cache.
  .replace(/:\(\)=>\$load\(("[^"]+")\)(?=[,}])/g, ":$$load.bind(0,$1)");
Deno.writeTextFileSync(`${draft}/out/${main}`, `${code}function $load(file){return import(file)}`);

// Deno stores its code cache only while it waits, which a query or a probe never does. A wait is
// costly, so they wait on their first run only, and leave a file beside that cache to say so.
if (path === "query" || path === "probe") {
  const waitOnce = `{
    const name = encodeURIComponent(import.meta.url).slice(-200) + "${main}";
    const marker = (Deno.env.get("DENO_DIR") ?? "/dev/null") + "/" + name;
    try { Deno.statSync(marker) } catch {
      await new Promise((resolve) => setTimeout(resolve, 1));
      await Deno.writeTextFile(marker, "").catch(() => {});
    }
  }`;
  Deno.writeTextFileSync(`${draft}/out/cli.js`, waitOnce + read("cli.js"));
}

/** What a frequent command may load later, and is most likely to be edited for its sake. */
const OWN_FOLDERS = {
  query: ["runtime/query"],
  probe: [`${CLI}/probe`],
  call: ["runtime/actions/call", "runtime/adapters/http", `${CLI}/call`],
  run: ["runtime/engine", "runtime/actions/process", `${CLI}/run`, "sdk"],
};
const under = (folder) => Object.keys(inputs).filter((file) => file.startsWith(`${folder}/`));

/** These files and all that they can load, but for the other commands of the table. */
function reachableFrom(files) {
  const found = new Set(files);
  for (const file of found) {
    if (file === `${CLI}/table.ts`) continue;
    for (const { path, external } of inputs[file].imports) if (!external) found.add(path);
  }
  return [...found];
}

function writeList(name, files) {
  const sources = new Set(files.filter((file) => !file.includes("node_modules/")));
  const list = ["bin/bundle bin/finish_bundle.js", ...sources].join(" ");
  Deno.writeTextFileSync(`${draft}/out/${name}.sh`, `inputs='${list}'\n`);
}

const loadedAtOnce = [
  "cli.ts",
  ...Object.keys(Object.values(outputs)[mainAt].inputs),
  ...under(`${CLI}/paths`),
];
writeList("inputs-own", [...loadedAtOnce, ...OWN_FOLDERS[path].flatMap(under)]);
if (path === "call") {
  // Every other command uses this bundle, and looks on behalf of the frequent ones too.
  const frequent = Object.keys(OWN_FOLDERS).flatMap((word) => under(`${CLI}/${word}`));
  writeList("inputs", Object.keys(inputs));
  for (const { name, isDirectory } of Deno.readDirSync(CLI)) {
    // These load the commands of other words, as `workspace export` does, and so look at all.
    if (!isDirectory || ["help", "completion", "workspace"].includes(name)) continue;
    const files = [...loadedAtOnce, ...frequent, ...under(`${CLI}/${name}`)];
    writeList(`inputs-of-${name}`, reachableFrom(files));
  }
}
