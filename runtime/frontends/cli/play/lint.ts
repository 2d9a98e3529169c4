import { admitted } from "../../../engine/consent/approval.ts";
import { lint } from "../../../lifecycle/lint/lint.ts";
import { command } from "../command.ts";
import { failureOf, openQuietly, reportOf } from "./validate.ts";

export default command({
  takes: "PLAY",
  summary: "Validate a Play, check its style, and run its body in each mode against its fixtures",
  examples: ["rote play lint latest-comments"],
  async run([target], _flags, context) {
    const setting = await openQuietly(target!, context);
    await using _gateway = setting.gateway;
    if (setting.play.package) await admitted(setting);
    const report = await lint(setting);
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
});
