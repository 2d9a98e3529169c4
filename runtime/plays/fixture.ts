/** What a compiled Play was recorded with, kept so that it can be replayed with no API. */
import { RoteError, unlessMissing } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, parseArgumentJson } from "../base/json.ts";
import type { Play } from "./play.ts";

export const FIXTURE_FORMAT = 1;
/** Beside the package and no part of it, since responses can hold private data. */
export const LOCAL_FIXTURE = ".rote/fixture.json";
export const SHARED_FIXTURE = "resources/fixture.json";

export interface Fixture {
  format: number;
  /** The values of the parameters in the recording. */
  parameters: JsonObject;
  exchanges: RecordedExchange[];
  result: Json;
}

export type RecordedExchange = {
  /** The operation and its arguments, or the process. */
  request: JsonObject;
  write: boolean;
  /** JSON text. */
  payload: string;
};

export function readFixture({ entry, folder }: Play): Fixture | undefined {
  for (const file of entry.endsWith("/main.ts") ? [LOCAL_FIXTURE, SHARED_FIXTURE] : []) {
    const text = unlessMissing(() => Deno.readTextFileSync(`${folder}/${file}`));
    if (text !== undefined) return checked(text, `${folder}/${file}`);
  }
}

function checked(text: string, path: string): Fixture {
  let fixture: Json = null;
  try {
    fixture = parseArgumentJson(text.trim());
  } catch {
    // The message below covers it.
  }
  if (isObject(fixture) && Number(fixture.format) > FIXTURE_FORMAT) {
    throw new RoteError("newer_format", `${path} is from a newer rote`, { hint: "upgrade rote" });
  }
  if (isObject(fixture) && isObject(fixture.parameters) && Array.isArray(fixture.exchanges)) {
    return fixture as unknown as Fixture;
  }
  throw new RoteError("invalid_play", `${path} is damaged`, { hint: "compile the Play again" });
}
