/** Runs a Play for a stage. A stage can neither approve one nor reach further through one. */
import { resolve } from "node:path";
import { perform } from "../../actions/perform.ts";
import { RoteError } from "../../base/errors.ts";
import { asText, type Json, type JsonObject, mapValues } from "../../base/json.ts";
import { shellQuote } from "../../base/text.ts";
import type { Run, RunRequest } from "../../engine/run_play.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import { loadPlay } from "../../plays/library/load.ts";
import type { Play } from "../../plays/format/play.ts";
import { isWithin, realPathOf } from "../../sandbox/paths.ts";
import type { StageContext } from "./brief.ts";

export class StagePlay {
  constructor(readonly play: Play, private readonly stage: StageContext) {}

  static async open(name: string, stage: StageContext): Promise<StagePlay> {
    return new StagePlay(await loadPlay(stage.host.gateway.home, name), stage);
  }

  /** Whether it may change more than files. */
  get writes(): boolean {
    return this.play.writes.length > 0 ||
      this.play.steps.some(({ kind }) => kind === "play" || kind === "browser");
  }

  /** The values with each path resolved. A Play is granted the paths that it is given, so they must be the stage's. */
  confined(values: JsonObject, cwd: string): JsonObject {
    const { parameters, permissions: { read = [], write = [] } = {} } = this.play;
    const { writable, slots } = this.stage.directories;
    return mapValues(values, (value, name) => {
      const { type, items } = parameters.find((one) => one.name === name) ?? {};
      const isIn = (paths: string[]) =>
        paths.some((path) => new RegExp(`\\$${RegExp.escape(name)}\\b`).test(path));
      if ((items ?? type) !== "path" && !isIn([...read, ...write])) return value;
      const folders = isIn(write) ? writable : [...writable, slots.SKILLS!];
      const within = (one: Json) => {
        const path = realPathOf(resolve(cwd, asText(one)));
        if (path && folders.some((folder) => isWithin(path, folder))) return path;
        const message = `${name} must be a path that exists in the stage's own folders`;
        throw new RoteError("not_granted", message);
      };
      return Array.isArray(value) ? value.map(within) : within(value);
    });
  }

  setting(): RunSetting {
    const { host: { gateway, warn }, directories: { sandbox }, signal } = this.stage;
    const { unconfined } = sandbox.plan;
    return { play: this.play, gateway, warn, signal, unconfined, stage: sandbox };
  }

  async run<Done extends Run>(
    values: JsonObject,
    start: (setting: RunSetting, request: RunRequest) => Promise<Done>,
  ): Promise<Done> {
    const { host: { gateway, runId, writes }, signal } = this.stage;
    const { name } = this.play;
    const setting = this.setting();
    const run = () =>
      start(setting, { mode: "json", labels: { parent: runId! }, onLog() {} }).catch((error) => {
        if (!(error instanceof RoteError) || signal.aborted) throw error;
        return error;
      });
    const ended = !this.writes ? await run() : (await perform({
      intent: { kind: "call", adapter: "play", operation: name, arguments: values, write: true },
      async act() {
        const details = await run();
        const [error, uncertain] = details instanceof RoteError
          ? [details, false]
          : [details.error, Boolean(details.error && details.write)];
        return { payload: "null", problem: error?.message, uncertain, details };
      },
    }, { journal: writes!, redactor: gateway.vault.redactor })).details;
    if (!(ended instanceof RoteError)) return ended as Done;
    if (ended.code !== "approval_required") throw ended;
    throw new RoteError(ended.code, ended.message, {
      hint: `only the user can: rote play approve ${shellQuote(name)}`,
    });
  }
}
