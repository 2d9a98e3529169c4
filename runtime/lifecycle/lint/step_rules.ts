/** The rules for what a frontmatter declares. */
import { asText, type Json, stringifyJson, stringsIn } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { MANIFEST_FILE } from "../../plays/library/load.ts";
import type { Play, ProcessStep } from "../../plays/format/play.ts";
import { parseTemplate } from "../../query/references.ts";
import { error, type Violation, warning } from "./violation.ts";

const LONGEST_ARGUMENT = 256;
const HOST_PATH =
  /(?<![\w.:/~-])(\/(home|Users)\/[\w.-]+|\/root(?![\w.-])|[A-Z]:\\Users\\)[^\s"']*/;

/** In a compiled Play the errors are warnings, since its values were seen to work. */
export function checkSteps(play: Play, { isRecorded }: { isRecorded: boolean }): Violation[] {
  const processes = play.steps.filter((step) => step.kind === "process.exec");
  const found = processes.flatMap((step) => [...inlineCode(step), ...hostPaths(step)]);
  const softened = found.map((one) => isRecorded ? warning(one.code, one.message) : one);
  return [...softened, ...undeclaredTools(play, processes)];
}

/** The pieces of a value's strings that every run sends as they are written. */
export function fixedTexts(value: Json): string[] {
  const names = { hasVariable: () => true, hasSource: () => true };
  return stringsIn(value).flatMap((text) => parseTemplate(text, names))
    .flatMap((segment) => segment.kind === "text" ? segment.text : []);
}

function inlineCode({ name, argv }: ProcessStep): Violation[] {
  return argv.flatMap((word, at) => {
    const text = fixedTexts(word).join("");
    if (text.length <= LONGEST_ARGUMENT && !text.includes("\n")) return [];
    const fault = text.includes("\n") ? "a line break" : `over ${LONGEST_ARGUMENT} characters`;
    const remedy = "put it in a file under resources/, and name that with @resource{FILE}";
    return error("STEP_INLINE_CODE_PAYLOAD", `steps.${name}.argv.${at} has ${fault}: ${remedy}`);
  });
}

function hostPaths({ name, argv, cwd, env, stdin, capture }: ProcessStep): Violation[] {
  const paths = fixedTexts([argv, cwd ?? null, env, stdin ?? null, capture])
    .flatMap((text) => HOST_PATH.exec(text)?.[0] ?? []);
  const remedy = "which other machines lack: use a parameter of type path";
  return [...new Set(paths)].map((path) =>
    error("PROCESS_HOST_SPECIFIC_PATH", `steps.${name} names ${clip(path, 80)}, ${remedy}`)
  );
}

function undeclaredTools({ manifest }: Play, processes: ProcessStep[]): Violation[] {
  if (processes.length === 0) return [];
  if (!manifest) {
    const message = `it runs programs, and has no ${MANIFEST_FILE} that lists them`;
    return [warning("FLOW_DEPENDENCY_MANIFEST_MISSING", message)];
  }
  const programs = new Set(processes.map(({ argv }) => asText(argv[0]!)));
  return [...programs].filter((program) => /^[\w.+-]+$/.test(program))
    .filter((program) => !manifest.tools.some(({ command }) => command === program))
    .map((program) => warning("TOOL_UNDECLARED", `${MANIFEST_FILE} does not list ${program}`));
}

/** `body` is the code below the frontmatter. A script Play may read its values by position, so it is not checked. */
export function unusedParameters(play: Play, body: string): Violation[] {
  const readsAll = /\bparams\b(?!\s*(\??\.|\[))|FlowOutput\.args/.test(body);
  if (play.steps.length === 0 || (play.body && readsAll)) return [];
  const declared = stringifyJson([play.steps, play.expect ?? null, play.permissions ?? null]);
  return play.parameters.filter(({ name }) =>
    !new RegExp(`(\\$|"param":")${name}\\b`).test(declared) &&
    !(play.body && new RegExp(`\\b${name}\\b`).test(body))
  ).map(({ name }) => warning("PARAMETER_UNUSED", `no step and no code reads ${name}`));
}
