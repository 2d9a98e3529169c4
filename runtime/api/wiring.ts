/** Joins the layers that may not import each other. Each loads only when a command needs it. */
import type { Home } from "../base/home.ts";
import { onceEach } from "../base/once.ts";
import type { Services } from "../daemon/sessions.ts";
import type { RunChoices, RunSetting, StepKinds } from "../engine/step_kind.ts";
import type { Play } from "../plays/format/play.ts";
import type { SecretCheck, VariableSealer } from "../workspace/querying.ts";

export const STEP_KINDS: StepKinds = {
  adapter: async () => (await import("../engine/steps/adapter.ts")).adapterSteps,
  "adapter.auth.ensure": async () => (await import("../engine/steps/auth.ts")).authSteps,
  agent: async () => (await import("../agents/step.ts")).agentSteps,
  browser: async () => (await import("../engine/steps/browser.ts")).browserSteps,
  "process.exec": async () => (await import("../engine/steps/process.ts")).processSteps,
};

export async function daemonServices(): Promise<Services> {
  const [mcp, { McpSession }, browser, { BrowserSession }] = await Promise.all([
    import("../adapters/mcp/messages.ts"),
    import("../adapters/mcp/session.ts"),
    import("../actions/browser/messages.ts"),
    import("../actions/browser/session.ts"),
  ]);
  return { [mcp.SERVICE]: () => new McpSession(), [browser.SERVICE]: () => new BrowserSession() };
}

/** Loads a Play by name, path or URI, with all that checking and running it needs. */
export async function openPlay(
  home: Home,
  target: string,
  choices: RunChoices,
): Promise<RunSetting> {
  const [play, { Gateway }] = await Promise.all([
    findPlay(home, target, choices),
    import("../actions/call/gateway.ts"),
  ]);
  const warn = onceEach((message) => choices.warn(gateway.vault.redactor.text(message)));
  const gateway = await Gateway.open(home, { warn, signal: choices.signal });
  for (const warning of play.warnings) warn(`${play.name}: ${warning}`);
  return { ...choices, warn, play, gateway };
}

type Fetching = Pick<RunChoices, "warn" | "offline">;

/** Loads a Play, after fetching it if it is elsewhere. */
export async function findPlay(home: Home, target: string, choices: Fetching): Promise<Play> {
  const { loadPlay } = await import("../plays/library/load.ts");
  return loadPlay(home, await locate(home, target, choices));
}

async function locate(home: Home, target: string, choices: Fetching): Promise<string> {
  if (!/[/:]|\.(tgz|gz)$/i.test(target)) return target;
  const { FLOW_FILE, ownPlay } = await import("../plays/library/names.ts");
  const own = await ownPlay(home, target.includes("/") ? target : `./${target}`);
  if (own !== undefined && FLOW_FILE.test(own)) return target;
  const { fetchPlay } = await import("../registry/client/resolve.ts");
  return await fetchPlay(home, target, { ...choices, file: own }) ?? target;
}

export function variableSealer(home: Home): VariableSealer {
  // The home of a shell flow's rote ends with the flow, and the run that makes its calls has another key.
  if (Deno.env.get("ROTE_BROKERED") === "flow") return (values) => Promise.resolve(values);
  return async (values) => (await import("../vault/given_values.ts")).sealVariables(home, values);
}

export function secretCheck(home: Home): SecretCheck {
  return async (text, what) => {
    const { Vault } = await import("../vault/vault.ts");
    await new Vault(home).refuseSecret(text, what);
  };
}
