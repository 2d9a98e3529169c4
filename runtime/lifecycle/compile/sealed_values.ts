/** How a compilation treats the marks of sealed credentials. */
import type { Home } from "../../base/home.ts";
import { stringifyJson } from "../../base/json.ts";
import type { Recording } from "../../compiler/decisions.ts";
import { markOf, marksIn, partsOfMark, SEALED_MARK } from "../../query/sealed_marks.ts";
import { Vault } from "../../vault/vault.ts";

/** Replaces the value of `--param password=hunter2` with the mark that the trace has for it. */
export async function asRecorded(
  literals: Record<string, string>,
  { home, recording: { responses } }: { home: Home; recording: Recording },
): Promise<Record<string, string>> {
  const marks = Object.keys(literals).length === 0 ? [] : marksIn(stringifyJson(responses));
  if (marks.length === 0) return literals;
  const { sealer } = await new Vault(home).open();
  const recorded = { ...literals };
  for (const [name, value] of Object.entries(literals)) {
    const id = await sealer.idOf(value);
    recorded[name] = marks.find((mark) => partsOfMark(mark).valueId === id) ?? value;
  }
  return recorded;
}

/** A fixture may be shared, so its marks only tell the values apart, and no vault can open them. */
export function withNumberedMarks(fixture: string): string {
  const numbers = new Map<string, number>();
  return fixture.replace(SEALED_MARK, (_mark, name, _id, valueId) => {
    const number = numbers.getOrInsert(valueId, numbers.size + 1);
    return markOf(name, `${String(number).padStart(12, "0")}0000`);
  });
}
