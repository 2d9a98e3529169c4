/** Writes a fixture as JSON, in pieces, since its answers can be too large to hold a second time. */
import { stringifyJson } from "../../base/json.ts";
import type { Fixture } from "../../plays/format/fixture.ts";
import { markNumberer } from "./sealed_values.ts";

const PIECE = 2 ** 16;

export function* fixtureText({ exchanges, ...rest }: Fixture): Generator<string> {
  const numbered = markNumberer();
  const unclosed = (members: object) => numbered(stringifyJson(members)).slice(0, -1);
  yield `${unclosed(rest)},"exchanges":[`;
  for (const [at, { payload, ...members }] of exchanges.entries()) {
    yield `${at > 0 ? "," : ""}${unclosed(members)},"payload":"`;
    const text = numbered(payload);
    for (let start = 0; start < text.length; start += PIECE) {
      yield JSON.stringify(text.slice(start, start + PIECE)).slice(1, -1);
    }
    yield '"}';
  }
  yield "]}\n";
}
