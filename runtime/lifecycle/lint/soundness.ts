/** Finds what would keep a Play that loads from running here. It calls no API and pins nothing. */
import { type Adapter, adapterStorePath, findAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { didYouMean } from "../../base/nearest.ts";
import type { OperationUse } from "../../engine/adapter_access.ts";
import { loadCalled } from "../../engine/prepare.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import { verifyOperation } from "../../actions/call/target.ts";
import { packageEntries, type Play } from "../../plays/format/play.ts";
import { sourceOf } from "../labels.ts";
import { argumentMismatches } from "../drift/argument_mismatches.ts";
import { error, type Violation, warning } from "./violation.ts";

const TOOLING = /^(\.|(deno\.json|manifest\.json|resources|lib|vendor)$|README|LICENSE)/;

export async function checkSoundness(setting: RunSetting): Promise<Violation[]> {
  const { play, gateway: { home } } = setting;
  return [
    ...play.warnings.map((message) => warning("FRONTMATTER_SLIP", message)),
    ...strayEntries(play),
    ...await syntaxFaults(play),
    ...await adapterFaults(home, play),
    ...await calledFaults(setting),
  ];
}

function strayEntries(play: Play): Violation[] {
  if (!play.entry.endsWith("/main.ts")) return [];
  return [...Deno.readDirSync(play.folder)].map(({ name }) => name).sort()
    .filter((name) => !packageEntries(play).includes(name) && !TOOLING.test(name))
    .map((name) =>
      warning("PACKAGE_STRAY_ENTRY", `${name} is no part of the package: move it under resources/`)
    );
}

/** Deno's formatter parses the code and runs none of it. */
async function syntaxFaults(play: Play): Promise<Violation[]> {
  if (play.body !== "presentation" && play.body !== "typescript") return [];
  const child = new Deno.Command(Deno.execPath(), {
    args: ["fmt", "--no-config", "--ext", "ts", "-"],
    env: { NO_COLOR: "1", RUST_BACKTRACE: "0" },
    stdin: "piped",
    stdout: "null",
    stderr: "piped",
  }).spawn();
  await new Blob([sourceOf(play)]).stream().pipeTo(child.stdin);
  const { success, stderr } = await child.output();
  if (success) return [];
  const said = new TextDecoder().decode(stderr);
  const reason = said.split("\n")[0]!.replace(/^error: (SyntaxError: )?/, "");
  const line = /\.ts:(\d+):\d+/.exec(said)?.[1] ?? "?";
  return [error("BODY_SYNTAX", `line ${line} is not TypeScript: ${reason}`)];
}

async function adapterFaults(home: Home, play: Play): Promise<Violation[]> {
  const uses = [...play.steps.filter((step) => step.kind === "adapter"), ...play.writes];
  const violations: Violation[] = [];
  for (const name of new Set([...uses.map(({ adapter }) => adapter), ...play.endpoints ?? []])) {
    const adapter = findAdapter(home, name);
    if (!adapter) {
      const message = `the calls to ${name} are unchecked: rote adapter new ${name} installs it`;
      violations.push(warning("ADAPTER_NOT_INSTALLED", message));
      continue;
    }
    const operations = uses.filter((use) => use.adapter === name).map((use) => use.operation);
    for (const operation of new Set(operations)) {
      violations.push(...await operationFaults(play, adapter, { adapter: name, operation }));
    }
  }
  return violations;
}

async function operationFaults(play: Play, adapter: Adapter, use: OperationUse) {
  const asked = use.operation;
  const { id } = adapter;
  if (!adapter.operation(asked)) {
    const suggestion = didYouMean(asked, adapter.operationNames());
    return [error("OPERATION_UNKNOWN", `${id} has no operation ${asked}${suggestion}`)];
  }
  const current = await verifyOperation(adapter, asked, {
    pin: () => undefined,
    driftError: () => Promise.reject(new Error("nothing is pinned")),
  });
  const { name, readOnly } = current.operation;
  const { auth } = current.adapter.settings;
  const mismatches = argumentMismatches(play, { ...use, current, auth })
    .map((mismatch) => error("ARGUMENTS_MISFIT", mismatch));
  const isDeclared = play.writes.filter(({ operation }) => operation === name)
    .some((write) => adapterStorePath(write.adapter) === adapterStorePath(id));
  if (readOnly || isDeclared) return mismatches;
  const remedy = `add {adapter: ${id}, tool: ${name}} to write_permissions`;
  return [...mismatches, error("WRITE_UNDECLARED", `${id} ${name} writes: ${remedy}`)];
}

async function calledFaults(setting: RunSetting): Promise<Violation[]> {
  const violations: Violation[] = [];
  for (const step of setting.play.steps.filter((step) => step.kind === "play")) {
    await loadCalled(step, setting, [setting.play]).catch((fault) => {
      if (!(fault instanceof RoteError)) throw fault;
      violations.push(error("CALLED_PLAY_INVALID", fault.message));
    });
  }
  return violations;
}
