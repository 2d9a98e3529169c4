/** Steps that are answered from a fixture. Each must ask what the recording asked, or it fails. */
import { RoteError } from "../../base/errors.ts";
import {
  asText,
  canonicalJson,
  type Json,
  type JsonObject,
  mapScalars,
  stringifyJson,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { DATE } from "../../compiler/explain/dates.ts";
import { VALUE_VARIABLE } from "../../compiler/emit/shell_code.ts";
import type { ReadySteps, RunSetting, StepAttempt, StepKinds } from "../../engine/step_kind.ts";
import { resolveStepArguments } from "../../engine/steps/arguments.ts";
import { browserArguments } from "../../engine/steps/browser.ts";
import { invocationOf } from "../../engine/steps/process.ts";
import {
  browserRequest,
  callRequest,
  type Fixture,
  processRequest,
  type RecordedExchange,
} from "../../plays/format/fixture.ts";
import type { AdapterStep, BrowserStep, ProcessStep, Step } from "../../plays/format/play.ts";
import { sentInvocation } from "../../actions/process/recording.ts";

export class FixtureSteps {
  /** Those that no step has asked for yet, by what they asked. */
  readonly #open: Map<string, RecordedExchange[]>;
  readonly #usesClock: boolean;

  /** With `usesClock`, times are not compared: each query of the recording had its own `now`. */
  constructor({ exchanges }: Fixture, { usesClock }: { usesClock: boolean }) {
    this.#usesClock = usesClock;
    this.#open = Map.groupBy(exchanges, ({ request }) => this.#keyOf(request));
  }

  get unasked(): RecordedExchange[] {
    return [...this.#open.values()].flat();
  }

  get kinds(): StepKinds {
    const kind = <S extends Step>(
      execute: (step: S, attempt: StepAttempt, setting: RunSetting) => Promise<number>,
    ) =>
    () =>
      Promise.resolve((_steps: S[], setting: RunSetting): Promise<ReadySteps<S>> =>
        Promise.resolve({
          effects: [],
          bindings: [],
          checkCredentials() {},
          writeOf: () => undefined,
          rehearse: () => Promise.reject(new Error("a replay is no rehearsal")),
          execute: (step, attempt) => execute(step, attempt, setting),
        })
      );
    return {
      adapter: kind<AdapterStep>(async (step, attempt, { play }) =>
        this.#answer(
          callRequest(step, await resolveStepArguments(step.arguments, play, attempt.scope)),
          attempt,
        )
      ),
      "process.exec": kind<ProcessStep>((step, attempt, setting) =>
        this.#run(step, attempt, setting)
      ),
      browser: kind<BrowserStep>(async (step, attempt) =>
        this.#answer(browserRequest(step, await browserArguments(step, attempt.scope)), attempt)
      ),
      agent: kind(({ name }) =>
        Promise.reject(
          new RoteError("step_failed", `no recording can answer for the agent of ${name}`),
        )
      ),
      "adapter.auth.ensure": kind((_step, { save }) =>
        Promise.resolve(save({ kind: "auth" }, '{"state":"ready"}'))
      ),
    };
  }

  /** Two spellings of one moment, and a number and its text, are the same to an API. */
  comparable(value: Json): string {
    return canonicalJson(mapScalars(value, (scalar) => {
      if (typeof scalar === "boolean" || scalar === null) return asText(scalar);
      const text = asText(scalar).replace(
        DATE,
        (date) => this.#usesClock ? "a time" : String(Date.parse(date)),
      );
      return this.#usesClock ? text.replace(/\b[12]\d{9}(\d{3}|\.\d+)?\b/g, "a time") : text;
    }));
  }

  async #run(step: ProcessStep, attempt: StepAttempt, setting: RunSetting): Promise<number> {
    const invocation = await invocationOf(step, attempt.scope, setting);
    const variables = Object.entries(invocation.env ?? {});
    const values = variables.filter(([name]) => VALUE_VARIABLE.test(name)).map(([, value]) =>
      value
    );
    const env = Object.fromEntries(variables.filter(([name]) => !VALUE_VARIABLE.test(name)));
    const scriptAt = invocation.argv.findIndex((word) =>
      word.startsWith(`${setting.play.folder}/resources/`)
    );
    const request = processRequest(
      sentInvocation({ ...invocation, env }),
      scriptAt < 0 ? undefined : scriptAt,
    );
    return this.#answer(
      request,
      attempt,
      ({ code = "" }) =>
        values.every((value) =>
          this.comparable(code).includes(this.comparable(value).slice(1, -1))
        ),
    );
  }

  #answer(
    request: JsonObject,
    { save }: StepAttempt,
    fits = (_exchange: RecordedExchange) => true,
  ): number {
    const same = this.#open.get(this.#keyOf(request)) ?? [];
    const at = same.findIndex(fits);
    if (at < 0) {
      throw new RoteError(
        "step_failed",
        `the recording has no such request: ${clip(stringifyJson(request), 400)}`,
      );
    }
    return save({ kind: "call" }, same.splice(at, 1)[0]!.payload);
  }

  #keyOf(request: JsonObject): string {
    return this.comparable(request);
  }
}
