/** The rules for the TypeScript below a frontmatter. */
import { didYouMean } from "../../base/nearest.ts";
import { listOf } from "../../base/text.ts";
import type { Play } from "../../plays/format/play.ts";
import { codeOnly, lineAt } from "./code_text.ts";
import { error, type Violation, warning } from "./violation.ts";

const MODES = { human: /\.human\s*\(/, summary: /\.summary\s*\(/, result: /\.(result|json)\s*\(/ };

/** The last three only warn: a presentation can read its package, its input and its words. */
const FORBIDDEN_APIS = [
  [error, "the network", /(?<![.\w$])(fetch|WebSocket)\s*\(|\bDeno\.(connect|listen|serve)/],
  [error, "a process", /\bDeno\.(Command|run|spawn)\b/],
  [error, "the SDK of script Plays", /\bRote\.workspace\b|\brunPreflight\s*\(/],
  [error, "the disk", /\bDeno\.(write\w*File|mkdir|remove|rename|create)/],
  [warning, "files", /\bDeno\.(read\w*(File|Dir)|open|stat)/],
  [warning, "the environment", /\bDeno\.env\b|\bprocess\.env\b/],
  [warning, "Deno.args", /\bDeno\.args\b/],
] as const;

export function checkBody(play: Play, source: string): Violation[] {
  if (play.body !== "presentation" && play.body !== "typescript") return [];
  const code = codeOnly(source);
  const modules = play.files.filter((file) => /^(lib|vendor)\/.*\.m?[jt]s$/.test(file))
    .map((file) => codeOnly(Deno.readTextFileSync(`${play.folder}/${file}`)));
  const output = outputFaults([code, ...modules].join("\n"));
  if (play.body === "typescript") return output;
  return [...output, ...stepReferences(play, source, code), ...forbiddenUses(code)];
}

function outputFaults(code: string): Violation[] {
  const servesAll = /\.(answer|emit|report)\s*\(/.test(code);
  const missing = Object.entries(MODES).filter(([, call]) => !servesAll && !call.test(code))
    .map(([mode]) => `out.${mode}()`);
  if (!/\bFlowOutput\b/.test(code) || missing.length === Object.keys(MODES).length) {
    const remedy = "call human, summary and result on a new FlowOutput()";
    return [error("FLOW_OUTPUT_MISSING", `the body does not print through FlowOutput: ${remedy}`)];
  }
  if (missing.length === 0) return [];
  return [warning("FLOW_OUTPUT_INCOMPLETE", `the body never calls ${listOf(missing, "or")}`)];
}

function stepReferences(play: Play, source: string, code: string): Violation[] {
  const names = play.steps.map(({ name }) => name);
  const calls = code.matchAll(/\bstepName\s*\(\s*(?:(["'`])( *)\1(?=[\s,]*\)))?/dg);
  return [...calls].flatMap((call) => {
    const place = `line ${lineAt(code, call.index)}`;
    const literal = call.indices![2];
    if (!literal) {
      return error("PRESENTATION_DYNAMIC_STEP_REF", `${place}: give stepName a name in quotes`);
    }
    const name = source.slice(...literal);
    if (names.includes(name)) return [];
    const message = `${place}: there is no step ${name}${didYouMean(name, names)}`;
    return error("PRESENTATION_UNKNOWN_STEP", message);
  });
}

function forbiddenUses(code: string): Violation[] {
  return FORBIDDEN_APIS.flatMap(([severity, what, pattern]) => {
    const at = code.search(pattern);
    if (at < 0) return [];
    const message = `line ${lineAt(code, at)} uses ${what}: do that in a step, or read ctx.params`;
    return severity("PRESENTATION_FORBIDDEN_API", message);
  });
}
