/** The shapes that a compiled Play's answers had when they were recorded. */
import { recordShape, wordsIn } from "../../answers/recorded_shape.ts";
import { RoteError } from "../../base/errors.ts";
import {
  isJsonText,
  isObject,
  type JsonObject,
  objectAt,
  parseJson,
  parseShared,
} from "../../base/json.ts";
import { isErrorHead } from "../../query/http.ts";
import type { RecordedExchange } from "./fixture.ts";
import { CONTRACTS_FILE, type Play, SHAPES_FILE } from "./play.ts";

/**
 * The `operation` and the `answer` of each step that is a call, or a process whose output is read as
 * JSON. `source` is the Play's main.ts.
 */
export function shapesOf(exchanges: RecordedExchange[], source: string): JsonObject {
  const words = wordsIn(source);
  const shapes: JsonObject = {};
  const withData = exchanges.filter(({ http }) => !isErrorHead(http));
  for (const [step, all] of Map.groupBy(withData, ({ step }) => step)) {
    const { operation, argv } = all[0]!.request;
    const answers = () => all.map(({ payload }) => parseShared(payload));
    if (operation !== undefined) {
      shapes[step] = { operation, answer: recordShape(answers(), words) };
    }
    if (argv === undefined || !words.has("fromjson")) continue;
    const printed = answers().map((body) => objectAt(objectAt(body).stdout).text ?? null);
    const text = recordShape(printed, words);
    if (typeof text === "string") continue;
    const stdout = { type: "object", fields: { text } };
    shapes[step] = { operation: null, answer: { type: "object", fields: { stdout } } };
  }
  return shapes;
}

/** A Play that has no such file may still have the recording itself beside it. */
export async function readShapes(play: Play): Promise<JsonObject> {
  if (!play.files.includes(SHAPES_FILE)) {
    if (!play.files.includes(CONTRACTS_FILE)) return {};
    const { readFixture } = await import("./fixture.ts");
    return shapesOf(readFixture(play)?.exchanges ?? [], Deno.readTextFileSync(play.entry));
  }
  const path = `${play.folder}/${SHAPES_FILE}`;
  const text = new TextDecoder().decode(Deno.readFileSync(path));
  const shapes = isJsonText(text) ? parseJson(text) : null;
  if (isObject(shapes)) return shapes;
  throw new RoteError("invalid_play", `${path} is damaged`, { hint: "compile the Play again" });
}
