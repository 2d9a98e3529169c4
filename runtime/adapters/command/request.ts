/** Makes one call to a command adapter ready, so that whatever can be refused is refused first. */
import type { Home } from "../../base/home.ts";
import { canonicalJson, type Json, type JsonObject } from "../../base/json.ts";
import { commandLine } from "../../base/text.ts";
import { confine } from "../../sandbox/confine.ts";
import { folderAndRepository, possiblePaths } from "../../sandbox/default_reads.ts";
import { explainDenial, hiddenPathIn, missedPathIn } from "../../sandbox/denials.ts";
import { expandPath, realHome, realPathOf } from "../../sandbox/paths.ts";
import { runProcess } from "../../sandbox/run_process.ts";
import { ClosedPaths } from "../../sandbox/mounts.ts";
import type { AdapterConnection, Outgoing, ValidatedCall } from "../protocol.ts";
import { buildArguments, buildInput } from "./argv.ts";
import { commandReply } from "./reply.ts";
import { type CommandBinding, UNDECLARED } from "./template.ts";

export async function buildRequest(
  call: ValidatedCall,
  connection: AdapterConnection,
): Promise<Outgoing> {
  const binding = call.binding as CommandBinding;
  const { program } = binding;
  const given = (call.body?.value ?? {}) as JsonObject;
  const args = buildArguments(binding, given, `${connection.adapter} ${call.operation}`);
  const stdin = buildInput(binding, given);
  const secrets: Record<string, string> = {};
  for (const [variable, name] of Object.entries(binding.secrets)) {
    secrets[variable] = await connection.secret(name);
  }
  const env = { ...binding.env, ...secrets };
  const folder = Deno.cwd();
  const reach = reachOf(binding, Object.values(given), connection.home);
  const confinement = await confine(connection.home, { program, args, folder, ...reach, env });
  const argv = [program, ...args];
  return {
    origin: null,
    preview: () => ({
      request: commandLine(argv),
      argv,
      cwd: folder,
      permissions: reach.grant,
      ...stdin === "" ? {} : { stdin },
      env: binding.env,
      secrets: binding.secrets,
    }),
    async send() {
      const { seconds } = connection;
      for (const warning of confinement.warnings) connection.warn(warning);
      const began = performance.now();
      const finished = await runProcess(confinement, { stdin, seconds, write: !call.readOnly });
      const ran = { argv, seconds: (performance.now() - began) / 1000 };
      const { view } = confinement;
      const denial = view && finished.exit !== 0
        ? explainDenial(finished.stderr, reach.grant, hiddenPathIn(finished.stderr, args, view))
        : undefined;
      const missed = view && missedPathIn(finished.stderr, args, view);
      const handed = Object.values(secrets);
      return commandReply(finished, { ...binding, seconds, ran, denial, missed, secrets: handed });
    },
  };
}

/** With no `permissions`, it reads what a local Play does. No argument opens a credential store. */
function reachOf({ grant }: CommandBinding, values: Json[], home: Home) {
  if (canonicalJson(grant) !== canonicalJson(UNDECLARED)) return { grant };
  const closed = new ClosedPaths(home);
  const isOpen = (path: string) => {
    const real = realPathOf(path);
    return real !== undefined && !/^\/(dev|proc)\//.test(path) && !closed.reasonFor(real);
  };
  const given = possiblePaths(values).filter((text) => /^(~|\.\.)?\/|^\.\.$/.test(text))
    .map((path) => expandPath(path, Deno.cwd())).filter(isOpen);
  return {
    grant: { ...grant, read: [...folderAndRepository().filter(isOpen), ...given] },
    guardsHome: !given.map(realPathOf).includes(realHome()),
  };
}
