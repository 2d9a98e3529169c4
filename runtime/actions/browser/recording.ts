/** Browser work in a workspace: each action goes to the daemon, and its page becomes the next `@N`. */
import type { BrowserOp, PageBody } from "../../../sdk/ts/browser.ts";
import type { Journal } from "../journal.ts";
import { perform } from "../perform.ts";
import { readConfig } from "../../base/config.ts";
import { reasonOf, RoteError } from "../../base/errors.ts";
import { checkName } from "../../base/home.ts";
import { type Json, type JsonObject, stringifyJson } from "../../base/json.ts";
import { AnswerLost, daemonStatus, endSession, useSession } from "../../daemon/client.ts";
import type { SessionName } from "../../daemon/protocol.ts";
import { type OpenVault, Vault } from "../../vault/vault.ts";
import { workspaceScope } from "../../workspace/scope.ts";
import type { BrowserRecord, Response } from "../../workspace/trace.ts";
import { type Workspace, WORKSPACES } from "../../workspace/workspace.ts";
import { pageAction } from "./action.ts";
import { resolveArguments, webAddress } from "./arguments.ts";
import { bindPassword, passwordOf, Profiles } from "./logins.ts";
import {
  type BrowserMessage,
  type BrowserOutcome,
  type BrowserRequest,
  isWrite,
  redactOutcome,
  type SavedState,
  SERVICE,
} from "./messages.ts";

/** The daemon enforces an action's timeout. This margin covers a browser's start and its queue. */
const PATIENCE_SECONDS = 150;

interface BrowseOptions {
  literal?: boolean;
  timeoutMs?: number;
  profile?: string;
  headed?: boolean;
  /** Is told the `@N` of a write whenever that is stored. */
  onStored?(id: number): void;
}

export interface BrowseResult
  extends Pick<BrowserOutcome, "page" | "added" | "warning" | "browserState"> {
  id: number;
  /** Set if it failed, and is on record as that. */
  error?: RoteError;
}

/** Throws, and records nothing, if the action could not be tried. */
export async function browse(
  workspace: Workspace,
  { op, template }: { op: BrowserOp; template: JsonObject },
  options: BrowseOptions,
): Promise<BrowseResult> {
  const { home } = workspace;
  const [config, vault] = await Promise.all([readConfig(home), new Vault(home).open()]);
  const { given, reads } = await resolved(workspace, { op, template }, options);
  const recorded = [template, given].map(({ secret: _name, ...rest }) => rest);
  const leaked = vault.redactor.find(stringifyJson(recorded));
  if (leaked !== undefined) {
    throw new RoteError("usage", `cannot record an action that holds the credential ${leaked}`, {
      hint: `rote browse type REF --secret ${leaked} types it from the vault`,
    });
  }
  const secret = given.secret as string | undefined;
  const request: BrowserRequest = {
    action: { op, ...(await vault.sealer.unseal(given, { label: "a page" })).value },
    secret: secret === undefined ? undefined : await passwordOf(secret, { home, vault }),
    timeoutMs: options.timeoutMs ?? config.browser_timeout * 1000,
  };
  if (op === "navigate") {
    // A relative address can be judged only by the browser, and any other need not start one.
    webAddress(given.url as string, "http://localhost");
    const { headed, profile } = options;
    request.launch = (await import("./chromium.ts")).launchOptions(config, { headed });
    if (profile !== undefined) request.launch.profile = await new Profiles(home).open(profile);
  }
  const journal: Journal<BrowserOutcome> = {
    record({ payload, write, problem, outcomeUnknown, details }, id) {
      const record: BrowserRecord = {
        kind: "browser",
        status: problem ? "failed" : "completed",
        op,
        write,
        template,
        arguments: given,
        reads,
        problem,
        outcomeUnknown: outcomeUnknown || undefined,
        ...details?.browserState ?? { session: "", precondition: {} },
      };
      id = workspace.record(record, payload, { id });
      if (write) options.onStored?.(id);
      return id;
    },
  };
  const action = pageAction(request, given, async () => {
    const { screenshot, ...outcome } = await ask(workspace, request, vault);
    // A write has its number by now, and keeps it as a failure.
    if (!isWrite(op)) throwIfRefused(outcome);
    if (screenshot) outcome.page!.file = keepScreenshot(workspace, screenshot);
    return outcome;
  });
  const check = async () => {
    if (isWrite(op)) throwIfRefused(await ask(workspace, { ...request, checkOnly: true }, vault));
  };
  const { redactor } = vault;
  const { id, details } = await perform({ ...action, check }, { journal, redactor });
  const { page, problem, browserState, typedAt, added, warning } = details;
  if (typedAt) await bindPassword(secret!, typedAt, { home, vault });
  const error = problem && new RoteError(problem.code, problem.message, problem);
  return { id, page, added, warning, browserState, error };
}

/** Throws for an action that could not even be tried, so that it takes no `@N`. */
function throwIfRefused({ problem, browserState }: BrowserOutcome): void {
  if (!problem || problem.delivered) return;
  const error = new RoteError(problem.code, problem.message, problem);
  if (error.exitStatus !== 1 || !browserState) throw error;
}

function keepScreenshot({ home, name }: Workspace, png: string): string {
  const path = home.prepare(`${WORKSPACES}/${name}/.rote/screenshots/${crypto.randomUUID()}.png`);
  Deno.writeFileSync(path, Uint8Array.fromBase64(png), { mode: 0o600 });
  return path;
}

/** Reads a stored page, so it needs no browser. */
export async function extractFrom(
  workspace: Workspace,
  { id: source, template }: { id: number; template: JsonObject },
  options: Pick<BrowseOptions, "literal">,
): Promise<{ id: number; value: Json }> {
  const { page, response } = storedPage(workspace, source);
  const { given, reads } = await resolved(workspace, { op: "extract", template }, options);
  await new Vault(workspace.home).refuseSecret(stringifyJson(given), "an extraction");
  const { extract } = await import("./snapshot/extract.ts");
  const { value, precondition, usesCss } = extract(page, { op: "extract", ...given });
  const record: BrowserRecord = {
    kind: "browser",
    status: "completed",
    op: "extract",
    write: false,
    template,
    arguments: given,
    reads,
    session: response.session,
    page: source,
    usesCss: usesCss || undefined,
    precondition: { ...response.reached, ...precondition },
  };
  return { id: workspace.record(record, stringifyJson(value)), value };
}

export function storedPage(
  workspace: Workspace,
  id: number,
): { page: PageBody; response: Response & BrowserRecord } {
  const response = workspace.response(id);
  const isPage = response.kind === "browser" && response.op !== "extract";
  const page = isPage && JSON.parse(workspace.payload(response));
  if (isPage && page) return { page, response };
  const source = response.kind === "browser" && response.page;
  const origin = source ? `; it was read from @${source}` : "";
  throw new RoteError("usage", `@${id} holds no page${origin}`, {
    hint: "rote ls lists the responses, and rote browse snapshot stores the page as it is now",
  });
}

export async function saveProfile(workspace: Workspace, name: string): Promise<string[]> {
  const message: BrowserMessage = { saveAs: checkName("profile", name) };
  const saved = await isOpen(workspace) && await send<SavedState | null>(workspace, message);
  if (!saved || saved.hosts.length === 0) {
    const reason = saved ? "the browser has no cookies and no storage" : "no browser is open";
    throw new RoteError("usage", `there is no login to save: ${reason}`, {
      hint: "log in with rote browse URL first",
    });
  }
  await new Profiles(workspace.home).save(name, saved);
  return saved.hosts;
}

/** Says whether one was open. */
export async function closeBrowser(workspace: Workspace): Promise<boolean> {
  const wasOpen = await isOpen(workspace);
  await endSession(workspace.home, nameOf(workspace));
  return wasOpen;
}

async function isOpen(workspace: Workspace): Promise<boolean> {
  const { sessions = [] } = await daemonStatus(workspace.home) ?? {};
  const { session } = nameOf(workspace);
  return sessions.some((one) => one.service === SERVICE && one.session === session);
}

async function resolved(
  workspace: Workspace,
  { op, template }: { op: BrowserOp; template: JsonObject },
  { literal }: BrowseOptions,
) {
  const scope = workspaceScope(workspace);
  const names = literal ? { hasVariable: () => false, hasSource: () => false } : {};
  const given = await resolveArguments(op, template, { ...scope, ...names });
  return { given, reads: scope.reads() };
}

/** Gives the outcome redacted. */
async function ask(
  workspace: Workspace,
  request: BrowserRequest,
  vault: OpenVault,
): Promise<BrowserOutcome> {
  const { timeoutMs, action } = request;
  const seconds = (timeoutMs + (action.ms ?? 0)) / 1000;
  try {
    const outcome = await send<BrowserOutcome>(workspace, { act: request }, seconds);
    return redactOutcome(outcome, vault.redactor.forData);
  } catch (error) {
    if (!(error instanceof AnswerLost)) throw error;
    const [delivered, uncertain] = [!request.checkOnly, isWrite(action.op)];
    return { problem: { code: "call_failed", message: reasonOf(error), delivered, uncertain } };
  }
}

function send<Answer>(workspace: Workspace, message: BrowserMessage, seconds = 0): Promise<Answer> {
  const use = { ...nameOf(workspace), identity: "", message };
  return useSession(workspace.home, use, seconds + PATIENCE_SECONDS) as Promise<Answer>;
}

function nameOf({ name }: Workspace): SessionName {
  return { service: SERVICE, subject: "(chromium)", session: `workspace ${name}` };
}
