import { openPlay } from "../../../api/open_play.ts";
import { RoteError } from "../../../base/errors.ts";
import { table } from "../../../base/format.ts";
import { oneLine, plural } from "../../../base/text.ts";
import type { RunSetting } from "../../../engine/step_kind.ts";
import { checkSoundness } from "../../../lifecycle/lint/soundness.ts";
import { errorsAmong, type Violation } from "../../../lifecycle/lint/violation.ts";
import { command } from "../command.ts";

export default command({
  takes: "PLAY",
  summary: "Check that a Play is well formed and fits this machine's adapters, and run nothing",
  examples: ["rote play validate latest-comments"],
  async run([target], _flags, { home }) {
    // The report has what loading would warn of.
    await using setting = await openPlay(home, target!, { warn() {} });
    const violations = await checkSoundness(setting);
    const { name, entry: path } = setting.play;
    const valid = errorsAmong(violations).length === 0;
    return {
      data: { name, path, valid, violations },
      text: violationsText(violations, valid && `${name} is valid`),
      error: valid ? undefined : violationsError("invalid_play", setting, violations),
    };
  },
});

export function violationsText(violations: Violation[], verdict: string | false): string {
  const rows = violations.map(({ severity, code, message }) => [severity, code, oneLine(message)]);
  return [table(rows), verdict].filter(Boolean).join("\n");
}

export function violationsError(
  code: "invalid_play" | "check_failed",
  { play }: RunSetting,
  violations: Violation[],
): RoteError {
  const message = `${play.name} has ${plural(errorsAmong(violations).length, "error")}`;
  return new RoteError(code, message, { hint: `mend ${play.entry}, and check it again` });
}
