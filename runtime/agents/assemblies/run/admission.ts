/** Checks an assembly against this machine before any stage runs, and gets the user's consent. */
import { baseUrlOf, openAdapter } from "../../../adapters/adapter.ts";
import { RoteError } from "../../../base/errors.ts";
import { mapValues } from "../../../base/json.ts";
import { type Approver, requireApproval } from "../../../engine/consent/approval.ts";
import type { Gateway } from "../../../actions/call/gateway.ts";
import { planSandbox, ProcessSandbox } from "../../../actions/process/process_sandbox.ts";
import { folderAndRepository } from "../../../sandbox/default_reads.ts";
import { type Grant, toGrant } from "../../../sandbox/grant.ts";
import type { Assembly, Flow } from "../format/assembly.ts";
import { invalidAssembly } from "../format/faults.ts";
import {
  bindSlots,
  intelligenceFaults,
  intelligencesUsed,
  workdirFaults,
} from "../format/resolve.ts";
import { intelligencesOf } from "../../intelligences.ts";
import { readModelConfig } from "../../models/config.ts";
import type { Layer } from "../../options.ts";
import type { AssemblyContext } from "./context.ts";

const REMEDIES: Record<keyof Grant, string> = {
  read: "if the sandbox hid a file: --allow-read=PATH, or permissions.read in ASSEMBLY.md",
  write:
    "the sandbox allows a write outside the working directory and the slots with permissions.write in ASSEMBLY.md",
  net: "the sandbox allows the network with permissions.net in ASSEMBLY.md",
  env: "the sandbox passes a variable with permissions.env in ASSEMBLY.md",
};

/** How a run was started. It is stored, so that a resume goes on in the same way. */
export interface AssemblyStart {
  /** Nothing for the whole assembly. */
  flow?: string;
  /** The real path of the root of the work. */
  folder: string;
  overrides: Layer[];
  /** Paths, by the names of the declared slots. */
  slots: Record<string, string>;
  /** The path of a transcript that stands in for every model. */
  script?: string;
}

export interface AssemblyRunOptions {
  gateway: Gateway;
  allowed: Partial<Grant>;
  unconfined: boolean;
  approve?: Approver;
  warn(message: string): void;
}

export async function admitAssembly(
  { assembly, flow }: { assembly: Assembly; flow: Flow },
  start: AssemblyStart,
  choices: AssemblyRunOptions,
): Promise<Pick<AssemblyContext, "sandbox" | "slots" | "config" | "agentFor">> {
  const { gateway } = choices;
  const { folder, overrides, script } = start;
  const config = readModelConfig(gateway.home);
  const ofModels = script ? [] : intelligenceFaults(flow, { config, overrides });
  const faults = [...ofModels, ...workdirFaults(flow, folder)];
  if (faults.length > 0) throw invalidAssembly(faults);
  const paths = bindSlots(assembly, start.slots);
  await getConsent(assembly, choices);
  const scripted = script && (await import("../../models/script.ts")).readScript(script);
  const agentFor = scripted ? () => Promise.resolve(scripted) : intelligencesOf(config, gateway);
  for (const { value } of intelligencesUsed(flow, { config, overrides })) await agentFor(value);
  const descriptions = new Map(
    Object.entries(assembly.slots).map(([name, text]) => [name.toUpperCase(), text]),
  );
  const slots = mapValues(paths, (path, name) => ({ path, description: descriptions.get(name)! }));
  const sandbox = assemblySandbox(assembly, [folder, ...Object.values(paths)], choices);
  return { sandbox, slots, config, agentFor };
}

async function getConsent(assembly: Assembly, { gateway, approve }: AssemblyRunOptions) {
  const { declared: { adapters, writes }, permissions: { write = [], env = [] } = {} } = assembly;
  const states = await Promise.all(
    adapters.map(async (id) => (await openAdapter(gateway.home, id)).state()),
  );
  const effects = [
    ...writes.map(({ adapter, operation }) =>
      `let its agents write with ${adapter} ${operation}, as they see fit`
    ),
    ...write.map((path) => `let its agents write to ${path}`),
    ...env.map((name) => `show its agents your variable ${name}`),
  ];
  const bindings = states.map((state) =>
    `${state.id} ${baseUrlOf(state)} ${state.settings.credential}`
  );
  const needs = [{ effects, bindings }];
  await requireApproval({ setting: { gateway, play: assembly }, needs }, approve);
}

/** The first of the folders is the working directory. */
function assemblySandbox(
  { permissions }: Assembly,
  folders: string[],
  { gateway, allowed, unconfined, warn }: AssemblyRunOptions,
): ProcessSandbox {
  const asked = toGrant(permissions);
  const here = (paths: string[]) =>
    paths.map((path) => /^[/~]/.test(path) ? path : `${folders[0]}/${path}`);
  try {
    const plan = planSandbox(gateway.home, {
      folder: folders[0]!,
      grant: { ...asked, read: here(asked.read), write: unconfined ? [] : here(asked.write) },
      implied: {
        read: permissions ? [] : folderAndRepository(folders[0]),
        write: unconfined ? [] : folders,
      },
      allowed,
      mentioned: [],
      provided: {},
      unconfined,
      remedies: REMEDIES,
    });
    const grant = unconfined ? { ...plan.grant, write: ["/"] } : plan.grant;
    return new ProcessSandbox(gateway.home, { ...plan, grant }, warn);
  } catch (error) {
    if (!(error instanceof RoteError)) throw error;
    throw new RoteError(error.code, error.message, {
      hint: error.hint ?? "--in names the folder that the agents work in",
    });
  }
}
