/** Checks a Play's text, and then its body against its fixtures. No step runs. */
import { arrayAt, type JsonObject, objectAt } from "../../base/json.ts";
import { VERSION } from "../../base/version.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import { readFixture } from "../../plays/format/fixture.ts";
import type { Play } from "../../plays/format/play.ts";
import { DRAFT, frontmatterOf, RELEASED, sourceOf, statusIn } from "../labels.ts";
import { checkBody } from "./body_rules.ts";
import { readDeclaredFixtures } from "../fixtures/declared.ts";
import { checkSoundness } from "./soundness.ts";
import { checkSteps, unusedParameters } from "./step_rules.ts";
import { tryBody } from "./body_trial.ts";
import { error, errorsAmong, type Violation, warning } from "./violation.ts";
import { describeLiteral, listedLiterals, undecidedLiterals } from "../release/undecided.ts";

/** The rules that `audit.allow` cannot waive, since a Play that breaks one cannot run at all. */
const NEVER_ALLOWED = /^(BODY_SYNTAX|PRESENTATION_FAILED|FRONTMATTER_MISSING)$/;

export async function lint(setting: RunSetting) {
  const { play } = setting;
  const [front, source, recording] = [frontmatterOf(play), sourceOf(play), readFixture(play)];
  const declared = readDeclaredFixtures(play, front);
  const isRecorded = recording !== undefined || listedLiterals(front).length > 0;
  const written = withoutAllowed(front, [
    ...await checkSoundness(setting),
    ...checkLabels(play, front),
    ...checkSteps(play, { isRecorded }),
    ...unusedParameters(play, source.slice(source.indexOf("*/", source.indexOf("-frontmatter")))),
    ...checkBody(play, source),
    ...declared.violations,
  ]);
  const isDeclared = declared.bodies.size > 0;
  const fixtures = play.body === "presentation" && (isDeclared ? declared.bodies : recording);
  const tried = fixtures
    ? withoutAllowed(front, await tryBody(setting.gateway.home, play, fixtures))
    : [];
  return {
    flow_name: play.name,
    flow_path: play.entry,
    static_checks_passed: errorsAmong(written).length === 0,
    runtime_checks_passed: errorsAmong(tried).length === 0,
    /** What the body was run against, if it was. */
    fixtures: !fixtures ? null : isDeclared ? "presentation_fixtures" : "recording",
    violations: [...written, ...tried],
    linted_at: new Date().toISOString(),
    rote_version: VERSION,
  };
}

function checkLabels(play: Play, front: JsonObject | undefined): Violation[] {
  if (!front) {
    return [error("FRONTMATTER_MISSING", "it has no @rote-frontmatter to name and describe it")];
  }
  const status = statusIn(front);
  return [
    ![DRAFT, RELEASED].includes(status) &&
    error("STATUS_UNKNOWN", `metadata.status must be ${DRAFT} or ${RELEASED}, got ${status}`),
    play.description.trim() === "" &&
    warning("DESCRIPTION_MISSING", "it has no description for a search to find it by"),
    ...undecidedLiterals(play, front).map(describeLiteral)
      .map((text) => warning("LITERAL_UNDECIDED", `${text} is neither a parameter nor accepted`)),
  ].filter((violation) => violation !== false);
}

/** `audit.allow` lists the rules that the author breaks on purpose, each with a reason. */
function withoutAllowed(front: JsonObject | undefined, violations: Violation[]): Violation[] {
  const allowed = arrayAt(objectAt(front?.audit).allow).map(objectAt)
    .filter(({ reason }) => reason).map(({ rule }) => rule);
  return violations.filter(({ code }) => !allowed.includes(code) || NEVER_ALLOWED.test(code));
}
