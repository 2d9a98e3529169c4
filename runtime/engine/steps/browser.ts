/** The steps that drive a browser. Those of one Play share it, and take turns. */
import type { PageBody } from "../../../sdk/ts/browser.ts";
import { perform } from "../../actions/perform.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, type JsonObject, own } from "../../base/json.ts";
import { clip, listOf, oneLine } from "../../base/text.ts";
import { pageAction } from "../../actions/browser/action.ts";
import { resolveArguments } from "../../actions/browser/arguments.ts";
import { findChromium, launchOptions } from "../../actions/browser/chromium.ts";
import { elementLine } from "../../actions/browser/snapshot/elements.ts";
import { bindPassword, passwordOf, Profiles } from "../../actions/browser/logins.ts";
import {
  type BrowserOutcome,
  type BrowserProblem,
  type BrowserRequest,
  isWrite,
} from "../../actions/browser/messages.ts";
import { browserAction } from "../../plays/format/browser_steps.ts";
import type { BrowserStep } from "../../plays/format/play.ts";
import { ReadsWithheld } from "../play_scope.ts";
import type { ReadySteps, RunSetting, StepAttempt, StepScope } from "../step_kind.ts";
import { failingOn } from "./arguments.ts";

/** How long a page may stay unlike the recorded one, before that counts as drift. */
const PATIENCE_MILLISECONDS = 5000;

export function browserSteps(
  steps: BrowserStep[],
  setting: RunSetting,
): Promise<ReadySteps<BrowserStep>> {
  const { gateway, play } = setting;
  const place = listOf(play.browser!.origins, "and") || "no origin";
  const named = (kind: Login, of: (step: BrowserStep) => unknown) =>
    [...new Set(steps.flatMap((step) => of(step) as string ?? []))].map((name) =>
      localName(kind, name, setting)
    );
  const secrets = named("secret", (step) => step.arguments.secret);
  const profiles = named("profile", (step) => step.profile);
  const writes = steps.filter(({ op }) => isWrite(op));
  return Promise.resolve({
    effects: writes.map((step) => `${oneLine(browserAction(step))}, on ${place}`),
    exposures: profiles.map((name) => `use the saved login ${name} on ${place}`),
    bindings: [...secrets, ...profiles],
    async checkCredentials() {
      findChromium(gateway.config);
      for (const name of secrets) await passwordOf(name, gateway);
      for (const name of profiles) await new Profiles(gateway.home).open(name);
    },
    writeOf: (step) => isWrite(step.op) ? browserAction(step) : undefined,
    rehearse: async (step, { scope }) =>
      gateway.vault.redactor.text(
        browserAction({ ...step, arguments: await browserArguments(step, scope) }),
      ),
    execute(step, attempt) {
      const withheld = writes.find((one) => steps.indexOf(one) < steps.indexOf(step));
      // After a withheld click, the page is not the one that this step was meant for.
      if (setting.rehearse && withheld) throw new ReadsWithheld(withheld.name);
      return execute(step, attempt, { ...setting, isLast: step === steps.at(-1) });
    },
  });
}

export function browserArguments(
  { op, arguments: template }: BrowserStep,
  scope: StepScope,
): Promise<JsonObject> {
  return resolveArguments(op, template, failingOn(scope.unset, scope));
}

async function execute(
  step: BrowserStep,
  attempt: StepAttempt,
  { isLast, ...setting }: RunSetting & { isLast: boolean },
): Promise<number> {
  const { gateway, signal } = setting;
  const { BrowserDriver } = await import("../../actions/browser/driver.ts");
  const driver = attempt.hold("browser", () => {
    const made = new BrowserDriver();
    signal?.addEventListener("abort", () => made[Symbol.asyncDispose]());
    return made;
  });
  const given = await browserArguments(step, attempt.scope).catch(async (error) => {
    // A query that finds no ref has met a page that lacks the element.
    if (error.code !== "query_failed" || step.arguments.ref === undefined) throw error;
    const action = { op: "screenshot" } as const;
    const evidence = await driver.act({ action, timeoutMs: PATIENCE_MILLISECONDS });
    const problem = { code: "drift", message: error.message, delivered: false } as const;
    throw failureOf(problem, keepEvidence(evidence, attempt, setting));
  });
  const request = { ...await requestOf(step, given, setting), isLast };
  const action = pageAction(request, given, async () => {
    const outcome = await driver.act(request);
    signal?.throwIfAborted();
    const { page, problem, screenshot } = outcome;
    if (screenshot && !problem) page!.file = attempt.keep("png", Uint8Array.fromBase64(screenshot));
    return outcome;
  });
  const options = { journal: attempt.journal, redactor: gateway.vault.redactor };
  const { id: response, write, details: outcome } = await perform(action, options);
  const { problem, typedAt } = outcome;
  if (typedAt) await bindPassword(request.action.secret!, typedAt, gateway);
  if (!problem) return response;
  // Once the page has had a click, a retry would not find it as it was.
  const details = { response_id: response, outcome_unknown: write };
  throw failureOf(problem, { ...details, ...keepEvidence(outcome, attempt, setting) });
}

async function requestOf(
  step: BrowserStep,
  given: JsonObject,
  setting: RunSetting,
): Promise<BrowserRequest> {
  const { gateway, play, origins: allowed = [] } = setting;
  const { op, precondition, profile, fresh, timeoutMs } = step;
  const secret = given.secret === undefined
    ? undefined
    : localName("secret", asText(given.secret), setting);
  const { value } = await gateway.vault.sealer.unseal(given, { label: "a page" });
  const request: BrowserRequest = {
    action: { op, ...value, secret },
    fresh,
    secret: secret === undefined ? undefined : await passwordOf(secret, gateway),
    timeoutMs: timeoutMs ?? gateway.config.browser_timeout * 1000,
    replay: { patienceMs: timeoutMs ?? PATIENCE_MILLISECONDS, precondition },
  };
  if (op !== "navigate") return request;
  const { origins, resources } = play.browser!;
  request.launch = {
    ...launchOptions(gateway.config),
    originGuard: { origins: [...origins, ...allowed], resources },
    profile: profile === undefined
      ? undefined
      : await new Profiles(gateway.home).open(localName("profile", profile, setting)),
  };
  return request;
}

type Evidence = { snapshot?: string; screenshot?: string };

function keepEvidence(
  { page, screenshot }: BrowserOutcome,
  { keep }: StepAttempt,
  { gateway }: RunSetting,
): Evidence {
  if (!page) return {};
  const text = gateway.vault.redactor.text(snapshotText(page));
  return {
    snapshot: keep("txt", new TextEncoder().encode(text)),
    ...screenshot && { screenshot: keep("png", Uint8Array.fromBase64(screenshot)) },
  };
}

function snapshotText({ url, title, elements }: PageBody): string {
  const lines = elements.map((one) => "  ".repeat(one.depth) + elementLine(one, url, 400));
  return `${[`${clip(oneLine(title), 200)}, ${url}`, ...lines].join("\n")}\n`;
}

function failureOf({ code, message, hint }: BrowserProblem, details: Evidence & JsonObject) {
  const files = (["snapshot", "screenshot"] as const)
    .flatMap((key) => details[key] ? `${key}: ${details[key]}` : []);
  const remedy = code === "drift"
    ? "if the page has changed, mend the step in the Play or record it again"
    : undefined;
  return new RoteError(code, [message, ...files].join("\n"), { hint: hint ?? remedy, details });
}

type Login = "secret" | "profile";

/** This machine's name for a secret or profile. A pulled Play gets none by a name that it chose. */
function localName(kind: Login, name: string, setting: RunSetting): string {
  const { secrets = {}, profiles = {}, play } = setting;
  const chosen = own(kind === "secret" ? secrets : profiles, name);
  if (chosen !== undefined || !play.package) return chosen ?? name;
  const [shown, flag] = [oneLine(name), kind === "secret" ? "--secret" : "--browser-profile"];
  const message =
    `${play.name} comes from elsewhere, and wants a ${kind} for its browser: ${shown}`;
  const hint = `to give it one of yours: ${flag} ${shown}=MINE`;
  throw new RoteError("approval_required", message, { hint });
}
