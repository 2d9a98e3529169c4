import { openPlay } from "../../../api/open_play.ts";
import { admitted } from "../../../engine/consent/approval.ts";
import { lint } from "../../../lifecycle/lint/lint.ts";
import { command } from "../command.ts";
import { violationsError, violationsText } from "./validate.ts";

export default command({
  takes: "PLAY",
  summary: "Validate a Play, check its style, and run its body in each mode against its fixtures",
  examples: ["rote play lint latest-comments"],
  async run([target], _flags, { home }) {
    await using setting = await openPlay(home, target!, { warn() {} });
    if (setting.play.package) await admitted(setting);
    const report = await lint(setting);
    const passed = report.static_checks_passed && report.runtime_checks_passed;
    const untried = setting.play.body === "presentation" && report.fixtures === null;
    const caveat = untried ? "; it has no fixtures, so its body was not run" : "";
    const verdict = `${report.flow_name} passes lint${caveat}`;
    return {
      data: report,
      text: violationsText(report.violations, passed && verdict),
      error: passed ? undefined : violationsError("check_failed", setting, report.violations),
    };
  },
});
