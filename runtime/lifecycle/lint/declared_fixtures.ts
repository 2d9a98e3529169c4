/** Reads `presentation_fixtures`: for each step, a YAML file that describes an answer of it. */
import type { ProcessBody, ProcessFile } from "../../../sdk/ts/process.ts";
import { reasonOf } from "../../base/errors.ts";
import {
  arrayAt,
  asText,
  type Json,
  type JsonObject,
  objectAt,
  parseJson,
  stringifyJson,
} from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { utf8Of } from "../../base/streams.ts";
import { byteLength } from "../../base/text.ts";
import { parseYaml } from "../../base/yaml.ts";
import type { Play, ProcessStep } from "../../plays/format/play.ts";
import { toExit, toStreamBody } from "../../actions/process/process_body.ts";
import { error, type Violation } from "./violation.ts";

const LARGEST_FILE = 1024 * 1024;

export interface DeclaredFixtures {
  /** JSON text, by the name of the step. */
  bodies: Map<string, string>;
  violations: Violation[];
}

class MissingFile extends Error {}

export function readDeclaredFixtures(play: Play, front: JsonObject = {}): DeclaredFixtures {
  const declared = front.presentation_fixtures ?? objectAt(front.metadata).presentation_fixtures;
  const found: DeclaredFixtures = { bodies: new Map(), violations: [] };
  for (const [name, path] of Object.entries(objectAt(declared))) {
    try {
      found.bodies.set(name, stringifyJson(bodyOf(play, name, path)));
    } catch (fault) {
      const code = `PRESENTATION_FIXTURE_${fault instanceof MissingFile ? "MISSING" : "INVALID"}`;
      found.violations.push(error(code, `presentation_fixtures.${name}: ${reasonOf(fault)}`));
    }
  }
  return found;
}

function bodyOf(play: Play, name: string, path: Json): Json | ProcessBody {
  const step = play.steps.find((one) => one.name === name);
  if (!step) {
    throw new Error(`there is no such step${didYouMean(name, play.steps.map((one) => one.name))}`);
  }
  const fixture = objectAt(parseYaml(textAt(play, path)));
  if (asText(fixture.schema_version ?? 1) !== "1") throw new Error("schema_version must be 1");
  if (step.kind === "process.exec") return processBody(play, step, fixture);
  if (fixture.body === undefined) throw new Error("it needs body, the path of a JSON file");
  return parseJson(textAt(play, fixture.body));
}

function processBody(play: Play, step: ProcessStep, fixture: JsonObject): ProcessBody {
  if (fixture.kind !== step.kind) throw new Error(`kind must be ${step.kind}`);
  const { exit = 0, duration_ms = 0, timeout_ms = step.timeoutMs } = objectAt(fixture.status);
  if (timeout_ms !== step.timeoutMs) {
    throw new Error(`status.timeout_ms must be the step's, ${step.timeoutMs}`);
  }
  const { signal, code = signal === undefined ? exit : 128 + Number(signal) } = objectAt(exit);
  if (typeof code !== "number") throw new Error("status.exit must be a number, or have a code");
  const stream = (path: Json = null) => {
    const text = path === null ? "" : textAt(play, path);
    return toStreamBody(text, byteLength(text));
  };
  return {
    schema_version: 1,
    kind: step.kind,
    status: {
      spawned: true,
      exit: toExit(code),
      timed_out: false,
      duration_ms: Number(duration_ms),
      timeout_ms: step.timeoutMs,
    },
    stdout: stream(fixture.stdout),
    stderr: stream(fixture.stderr),
    files: arrayAt(fixture.files) as unknown as ProcessFile[],
    cwd: "/",
    invocation: { argv: step.argv.map((word) => asText(word)) },
  };
}

/** Only a file of the package: a Play must not have lint read the rest of the disk for it. */
function textAt({ files, folder }: Play, path: Json): string {
  const file = asText(path).replace(/^\.\//, "");
  if (!files.includes(file)) {
    throw new MissingFile(`${file} is no file under resources/${didYouMean(file, files)}`);
  }
  const bytes = Deno.readFileSync(`${folder}/${file}`);
  if (bytes.length > LARGEST_FILE) throw new Error(`${file} is larger than 1 MiB`);
  const text = utf8Of(bytes);
  if (text === undefined) throw new Error(`${file} is not UTF-8 text`);
  return text;
}
