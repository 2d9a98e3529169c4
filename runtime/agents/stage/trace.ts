/** Records a stage's work in a workspace, so that what needed no judgment can become a Play. */
import { basename, dirname, extname, resolve } from "node:path";
import { resolveInvocation } from "../../actions/process/invocation.ts";
import { randomHex } from "../../base/hash.ts";
import {
  canonicalJson,
  isJsonText,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  parseArgumentJson,
  stringifyJson,
} from "../../base/json.ts";
import { decodeUtf8 } from "../../base/streams.ts";
import { listOf } from "../../base/text.ts";
import type { ProcessInput } from "../../api/process.ts";
import { type PerformedProcess, performProcess } from "../../actions/process/action.ts";
import { processJournal, sentInvocation } from "../../actions/process/recording.ts";
import { sealKnownIn } from "../../actions/process/sealed_output.ts";
import { substitute } from "../../query/evaluate.ts";
import { isVariableName } from "../../query/references.ts";
import { findProgram } from "../../sandbox/tools.ts";
import { initWorkspace } from "../../workspace/locate.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import type { ProcessTemplate } from "../../workspace/trace.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { StageContext } from "./brief.ts";
import type { StageDirectories } from "./directories.ts";

const LARGEST_VARIABLE = 65_536;

export class StageTrace {
  /** The stage's inputs. They are the workspace's variables, and the values of a Play that is tried. */
  readonly variables: JsonObject;
  /** How often `rote` has asked the broker for something. */
  requests = 0;
  /** What the last query gave, as JSON texts. */
  answer: string[] | undefined;
  readonly #edited = new Set<string>();
  #workspace: Workspace | undefined;
  /** The last command that changed `$OUTPUT`, if a step could repeat it. */
  #writer: { stamp: string | undefined; command: string } | undefined;

  /** Files in `$INPUT` hold credentials in clear, so they are sealed again before they are stored. */
  static async open(stage: StageContext): Promise<StageTrace> {
    const stored = await sealKnownIn(valuesIn(stage.directories), stage.host.gateway.vault);
    return new StageTrace(stage, stored);
  }

  private constructor(private readonly stage: StageContext, values: JsonObject) {
    const places = Object.entries(stage.directories.slots).flatMap(([slot, path]) => {
      const name = variableOf(slot);
      return name ? [[name, slot === "OUTPUT" ? dirname(path) : path]] : [];
    });
    const { redactor } = stage.host.gateway.vault;
    this.variables = redactor.value({ ...values, ...Object.fromEntries(places) });
  }

  /** Is made when it is first needed, so a stage that calls nothing leaves none. */
  get workspace(): Workspace {
    if (this.#workspace) return this.#workspace;
    const { brief, host } = this.stage;
    const stem = brief.name.replace(/[^A-Za-z0-9]+/g, "-").slice(0, 48);
    const { workspace } = initWorkspace(host.gateway.home, `stage-${stem}-${randomHex(4)}`);
    workspace.bindInputs(mapValues(this.variables, (value) => stringifyJson(value)));
    host.note({ type: "workspace", workspace: workspace.name });
    return this.#workspace = workspace;
  }

  noteEdit(path: string): void {
    const { folder, slots } = this.stage.directories;
    if (resolve(folder, path) !== slots.OUTPUT) this.#edited.add(basename(path));
  }

  /** A command that used `rote` is left out of a Play, which has the calls themselves. */
  async shell(command: string, timeoutMs: number): Promise<PerformedProcess> {
    const { directories } = this.stage;
    const [requests, before] = [this.requests, directories.outputStamp()];
    const argv = [findProgram("bash", "/") ? "bash" : "sh", "-c", command];
    const template = { argv, env: {}, secrets: {}, capture: {}, okExit: [0], timeoutMs };
    const done = await this.process(template, { literal: true });
    const stamp = directories.outputStamp();
    if (this.requests > requests) this.workspace.setSkipped([done.id], true);
    else if (stamp !== before) this.#writer = { stamp, command };
    return done;
  }

  async process(
    typed: ProcessTemplate & { timeoutMs: number },
    options: Pick<ProcessInput, "cwd" | "readOnly" | "literal">,
  ): Promise<PerformedProcess> {
    const { workspace, stage: { brief, directories, host, signal } } = this;
    const { cwd = directories.folder, readOnly, literal } = options;
    const scope = workspaceScope(workspace);
    const invocation = { ...await resolveInvocation(typed, literal ? undefined : scope), cwd };
    const slots = this.#slotTemplates();
    const env = { ...await substitute(slots, scope) as Record<string, string>, ...invocation.env };
    const sandbox = readOnly ? directories.sandbox.with({ write: [] }) : directories.sandbox;
    const { redactor } = host.gateway.vault;
    const template = JSON.parse(JSON.stringify({ ...typed, env: { ...slots, ...typed.env } }));
    const { INPUT, OUTPUT, SKILLS } = directories.slots;
    const declared = Object.values(brief.slots).map(({ path }) => path);
    const record = {
      kind: "process" as const,
      template: redactor.value(template),
      argv: redactor.value(invocation.argv),
      sent: redactor.value(sentInvocation({ ...invocation, env })),
      cwd,
      write: !readOnly,
      reads: scope.reads(),
      allowed: {
        read: [INPUT!, SKILLS!, ...declared],
        write: readOnly ? [] : [...OUTPUT ? [dirname(OUTPUT)] : [], ...declared],
        net: sandbox.plan.grant.net,
        env: sandbox.plan.grant.env,
      },
    };
    return await performProcess(invocation, {
      sandbox,
      gateway: host.gateway,
      signal: host.signal,
      stopSignal: signal,
      journal: processJournal(workspace, record),
      write: record.write,
    });
  }

  /** Marks what no Play could repeat, so that the compiler refuses it. With no output, the stage failed. */
  close(output: string | undefined): JsonObject {
    const workspace = this.#workspace;
    if (!workspace) return {};
    const request = this.#judgmentIn(output);
    if (request) {
      workspace.record({ kind: "flow", status: "completed", isJudgment: true, request }, "null");
    }
    this.stage.host.gateway.home.accounts.delete("workspace");
    return { workspace: workspace.name, mechanical: !request };
  }

  #judgmentIn(output: string | undefined): string | undefined {
    if (output === undefined) return "it has no accepted output";
    if (this.#edited.size > 0) return `it wrote ${listOf([...this.#edited], "and")}`;
    if (this.#gives(output)) return undefined;
    return "it wrote the output, which is not what its last query or a command gave";
  }

  #gives(output: string): boolean {
    const { directories } = this.stage;
    const { stamp, command } = this.#writer ?? {};
    // `echo "Looks fine" > $OUTPUT` holds the output itself: the model wrote it, not the command.
    if (command && stamp === directories.outputStamp()) return !command.includes(output.trim());
    const [only, other] = this.answer ?? [];
    if (only === undefined || other !== undefined) return false;
    const answer = parseArgumentJson(only);
    return outputOf(answer, directories.extension).trimEnd() === output.trimEnd() ||
      (isJsonText(output) && canonicalJson(parseArgumentJson(output)) === canonicalJson(answer));
  }

  /** The slots as a step would set them. Its own `/tmp` lasts for the run, as `$TMP` does here. */
  #slotTemplates(): Record<string, string> {
    const named = Object.entries(this.stage.directories.slots).flatMap(([slot, path]) => {
      const name = slot === "PWD" ? undefined : variableOf(slot);
      return name ? [[slot, slot === "OUTPUT" ? `$${name}/${basename(path)}` : `$${name}`]] : [];
    });
    return { ...Object.fromEntries(named), TMP: "/tmp" };
  }
}

/** A Play's result as the text of an output. */
export function outputOf(result: Json, extension: string): string {
  const text = typeof result === "string" && extension !== "json" ? result : stringifyJson(result);
  return text.endsWith("\n") ? text : `${text}\n`;
}

function variableOf(slot: string): string | undefined {
  if (slot === "TMP" || slot === "SUBFLOWS") return undefined;
  if (slot === "PWD") return "dir";
  return slot.toLowerCase() + (["INPUT", "OUTPUT", "SKILLS"].includes(slot) ? "_dir" : "");
}

/** Each small input by its name, and the fields of those that are objects, unless two share a name. */
function valuesIn(directories: StageDirectories): JsonObject {
  const files = directories.inputNames().flatMap((name): [string, Json][] => {
    const path = `${directories.slots.INPUT}/${name}`;
    const { isFile, size } = Deno.lstatSync(path);
    if (!isFile || size > LARGEST_VARIABLE) return [];
    const text = decodeUtf8(Deno.readFileSync(path));
    if (text === undefined) return [];
    const isData = isJsonText(text) && (extname(name) === ".json" || /^\s*\{/.test(text));
    const variable = basename(name, extname(name)).replace(/\W/g, "_");
    return [[variable, isData ? parseArgumentJson(text) : text.replace(/\r?\n$/, "")]];
  });
  const entries = files.flatMap(([, value]) => isObject(value) ? Object.entries(value) : []);
  const fields = Map.groupBy(entries, ([name]) => name);
  const unique = [...fields.values()].filter(({ length }) => length === 1).flat();
  return Object.fromEntries([...unique, ...files].filter(([name]) => isVariableName(name)));
}
