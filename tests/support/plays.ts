import assert from "node:assert/strict";
import { join } from "node:path";
import { BIN, scratch } from "./cli.ts";

export const exec = (argv, more = {}) => ({ type: "process.exec", argv, ...more });
export const sh = (script, more = {}, ...words) => exec(["sh", "-c", script, "sh", ...words], more);
export const call = (method, params, more = {}) => ({
  endpoint: "adapter/shop",
  method,
  params,
  ...more,
});
export const when = (left, op, right) => ({
  execution: { mode: "deferred", condition: { compare: { left, op, right } } },
});

export const MAY_NOTE = {
  write_permissions: [{ adapter: "shop", tool: "addNote", mode: "audit" }],
};

/** A body whose result is what each process printed, or else how its step ended. */
export const TEXTS = (...names) =>
  `const text = (body) => Array.isArray(body) ? body.map(text) : body.stdout.text.trimEnd();
out.result(${JSON.stringify(names)}.map((name) => {
  const { status, output } = ctx.step(name).outcome;
  return output.body ? text(output.body) : status;
}));`;

export const statusesOf = ({ steps }) =>
  Object.fromEntries(Object.entries(steps).map(([name, { status }]) => [name, status]));

const SDK = `const { Rote, FlowOutput, runPreflight, initAutoTracking } =
  await import(\`\${Deno.env.get("HOME")}/.rote/lib/sdk/ts/mod.ts\`);
const out = new FlowOutput();
const rote = await Rote.workspace("work");
const shop = rote.adapter("shop");`;

/** Writes a script Play in TypeScript, with no frontmatter if `front` is null, and gives its path. */
export function writeTypeScript(front, body, files = {}) {
  const lines = Object.entries({ name: "flow", ...front })
    .map(([key, value]) => ` * ${key}: ${JSON.stringify(value)}\n`);
  const head = front ? `/**\n * @rote-frontmatter\n * ---\n${lines.join("")} * ---\n */\n` : "";
  return join(scratch({ "main.ts": `${head}${SDK}\n${body}\n`, ...files }), "main.ts");
}

export function writeScript(name, source) {
  return join(scratch({ [name]: source }), name);
}

/** Starts bin/rote and does not wait for it. */
export function start(rote, ...args) {
  return spawn(rote, args, "null");
}

/** The same, and `said` gives its standard error once it has ended. */
export function startHeard(rote, ...args) {
  const child = spawn(rote, args, "piped");
  return Object.assign(child, { said: child.stderr.text() });
}

function spawn({ cwd, env }, args, stderr) {
  return new Deno.Command(BIN, { args, cwd, env, stdout: "null", stderr }).spawn();
}

export async function eventually(condition) {
  for (let tries = 1; !await condition(); tries++) {
    assert.ok(tries < 600, `still waiting for ${condition}`);
    // The pause grows, since a condition that runs a command would keep a core busy.
    await new Promise((resolve) => setTimeout(resolve, Math.min(10 * tries, 150)));
  }
}

/** A number of seconds that no other process on the machine sleeps for. */
export function uniqueSleep() {
  const seconds = `600.${String(Math.random()).slice(2, 12)}`;
  const count = () =>
    [...Deno.readDirSync("/proc")].filter(({ name }) => {
      try {
        return /^\d+$/.test(name) &&
          Deno.readTextFileSync(`/proc/${name}/cmdline`).endsWith(`sleep\0${seconds}\0`);
      } catch {
        return false;
      }
    }).length;
  return { seconds, count };
}
