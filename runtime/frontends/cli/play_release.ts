import { findPlay, openPlay } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { asText } from "../../base/json.ts";
import { listOf, oneLine, plural, shellQuote } from "../../base/text.ts";
import { admitted } from "../../engine/consent/approval.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import type { ChronicleEvent } from "../../lifecycle/release/chronicle.ts";
import { errorsAmong, type Violation } from "../../lifecycle/lint/violation.ts";
import { command, type Context } from "./command.ts";
import { table } from "../../base/format.ts";
import { wholeNumber } from "./input.ts";
import { choicesOf, NAME_FLAGS } from "./play_run.ts";

const EVENTS_SHOWN = 50;

export const commands = [
  command({
    name: "play validate",
    takes: "PLAY",
    summary: "Check that a Play is well formed and fits this machine's adapters, and run nothing",
    examples: ["rote play validate latest-comments"],
    async run([target], _flags, context) {
      const setting = await openQuietly(target!, context);
      await using _gateway = setting.gateway;
      const { checkSoundness } = await import("../../lifecycle/lint/soundness.ts");
      const violations = await checkSoundness(setting);
      const { name, entry: path } = setting.play;
      const valid = errorsAmong(violations).length === 0;
      return {
        data: { name, path, valid, violations },
        text: reportOf(violations, valid && `${name} is valid`),
        error: valid ? undefined : failureOf("invalid_play", setting, violations),
      };
    },
  }),
  command({
    name: "play lint",
    takes: "PLAY",
    summary: "Validate a Play, check its style, and run its body in each mode against its fixtures",
    examples: ["rote play lint latest-comments"],
    async run([target], _flags, context) {
      const setting = await openQuietly(target!, context);
      await using _gateway = setting.gateway;
      if (setting.play.package) await admitted(setting);
      const report = await (await import("../../lifecycle/lint/lint.ts")).lint(setting);
      const passed = report.static_checks_passed && report.runtime_checks_passed;
      const untried = setting.play.body === "presentation" && report.fixtures === null;
      const verdict = `${report.flow_name} passes lint${
        untried ? "; it has no fixtures, so its body was not run" : ""
      }`;
      return {
        data: report,
        text: reportOf(report.violations, passed && verdict),
        error: passed ? undefined : failureOf("check_failed", setting, report.violations),
      };
    },
  }),
  command({
    name: "play release",
    takes: "PLAY",
    summary: "Pin a Play that has proved itself, give it a version and let searches find it",
    flags: {
      const: {
        value: "WORD",
        repeats: true,
        help: "Accept undecided literals: by ARGUMENT, STEP.ARGUMENT or value, or all",
      },
      adapter: NAME_FLAGS.adapter,
      offline: NAME_FLAGS.offline,
    },
    examples: ["rote play release latest-comments", "rote play release digest --const state"],
    async run([target], flags, { home, warn }) {
      const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
      await using _gateway = setting.gateway;
      const { release } = await import("../../lifecycle/release/release.ts");
      const { play, changed, runs } = await release(setting, {
        target: target!,
        constants: flags.const,
      });
      const { name, entry: path, version = null, digest } = play;
      const label = [name, version ?? []].flat().join(" ");
      return {
        data: { name, path, version, status: "released", digest, changed, runs },
        text: changed ? `released ${label}` : `${label} is released already`,
        hints: changed ? [`rote play search ${shellQuote(name)}`] : [],
      };
    },
  }),
  command({
    name: "play bump",
    takes: "PLAY [major|minor|patch|VERSION]",
    summary: "Raise a Play's version, by default its patch number",
    flags: {
      major: { help: "The same as the word major" },
      minor: { help: "The same as the word minor" },
      patch: { help: "The same as the word patch" },
    },
    examples: ["rote play bump latest-comments minor"],
    async run([target, ...words], flags, context) {
      const levels = Object.entries(flags).filter(([, isSet]) => isSet).map(([level]) => level);
      const [to = "patch", ...more] = new Set([...words, ...levels]);
      if (more.length > 0) {
        throw new RoteError("usage", `${listOf([to, ...more], "and")} exclude each other`);
      }
      const play = await findPlay(context.home, target!, context);
      const { bump } = await import("../../lifecycle/release/versions.ts");
      const { name, entry: path, version } = await bump(context.home, play, to);
      return {
        data: { name, path, previous: play.version ?? null, version },
        text: `${name} is now ${version}${play.version ? `, and was ${play.version}` : ""}`,
      };
    },
  }),
  command({
    name: "chronicle",
    takes: "[PLAY]",
    summary:
      "List when Plays were created, exported, forked, released and bumped, the newest first",
    flags: {
      event: { value: "NAME", help: "Only this kind, such as flow_released" },
      limit: { value: "N", help: `The most events to show (${EVENTS_SHOWN})` },
    },
    examples: ["rote chronicle", "rote chronicle latest-comments --event flow_released"],
    async run([play], flags, { home }) {
      const { EVENTS, listEvents } = await import("../../lifecycle/release/chronicle.ts");
      const event = EVENTS.find((one) => one === flags.event);
      if (event !== flags.event) {
        throw new RoteError("usage", `--event must be ${listOf(EVENTS, "or")}, got ${flags.event}`);
      }
      const limit = wholeNumber("limit", flags.limit) ?? EVENTS_SHOWN;
      const found = listEvents(home, { play, event, limit: limit + 1 });
      const events = found.slice(0, limit);
      return {
        data: { events, more: found.length > limit },
        text: table(events.map(rowOf)) || "no events",
        note: found.length > limit ? "there are older events: raise --limit" : undefined,
      };
    },
  }),
];

/** What loading would warn of is in the report. */
function openQuietly(target: string, { home }: Context): Promise<RunSetting> {
  return openPlay(home, target, { warn() {} });
}

function reportOf(violations: Violation[], verdict: string | false): string {
  const rows = violations.map(({ severity, code, message }) => [severity, code, oneLine(message)]);
  return [table(rows), verdict].filter(Boolean).join("\n");
}

function failureOf(
  code: "invalid_play" | "check_failed",
  { play }: RunSetting,
  violations: Violation[],
): RoteError {
  const message = `${play.name} has ${plural(errorsAmong(violations).length, "error")}`;
  return new RoteError(code, message, { hint: `mend ${play.entry}, and check it again` });
}

function rowOf({ at, event, play, version, details }: ChronicleEvent): string[] {
  const notes = Object.entries(details).filter(([, value]) => value !== null)
    .map(([key, value]) =>
      Array.isArray(value) ? `${value.length} ${key}` : `${key} ${asText(value)}`
    );
  return [at, event, play, version ?? "", notes.join(", ")].map(oneLine);
}
