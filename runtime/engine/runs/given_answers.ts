/** Checks the answers that a caller gives to a run's questions, before the run changes anything. */
import { RoteError } from "../../base/errors.ts";
import {
  canonicalJson,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
} from "../../base/json.ts";
import { didYouMean } from "../../base/nearest.ts";
import { clip, listOf, plural } from "../../base/text.ts";
import { readValue } from "../../plays/format/parameters.ts";
import type { AskStep } from "../../plays/format/play.ts";
import type { PlayOutline } from "../prepare.ts";
import type { SchedulerState } from "../scheduler.ts";
import type { RunSetting } from "../step_kind.ts";
import type { PastRun } from "./history.ts";

/** Stands for the number of an item, in the name of a loop's questions. */
const INDEX = "INDEX";

/** The node `/inner/summary/2` asks the question `inner.summary.2`. A step's name has no dot. */
export function questionName(path: string): string {
  return path.slice(1).replaceAll("/", ".");
}

function pathOf(name: string): string {
  return `/${name.replaceAll(".", "/")}`;
}

/** Text is read as the command line gives it, like the value of a parameter. */
export function readAnswer(
  given: Json,
  { name, step, setting }: { name: string; step: AskStep; setting: RunSetting },
): Json {
  const secret = setting.gateway.vault.redactor.find(stringifyJson(given));
  if (secret !== undefined) {
    const message = `the answer to ${name} holds the credential ${secret}, and answers are stored`;
    throw new RoteError("usage", message, {
      hint: "leave it out: rote adds credentials by itself",
    });
  }
  const subject = { name: `the answer to ${name}`, type: step.answerType };
  try {
    return readValue({ ...subject, required: true, description: "" }, given);
  } catch (error) {
    throw new RoteError("usage", (error as Error).message);
  }
}

/** All the answers of a run as JSON texts: these, and those that it was given before a resume. */
export function acceptAnswers(
  outline: PlayOutline,
  given: JsonObject,
  earlier?: PastRun,
): Record<string, string> {
  const [{ setting }, known] = [outline, questionsOf(outline)];
  const accepted = Object.entries(given).map(([name, value]) => {
    const step = known.find(({ pattern }) => pattern.test(name))?.step;
    if (!step) throw unknownQuestion(name, setting, known.map(({ form }) => form));
    const answer = readAnswer(value, { name, step, setting });
    if (earlier) refuseStray(name, answer, earlier);
    return [name, stringifyJson(answer)];
  });
  return { ...earlier?.given.answers, ...Object.fromEntries(accepted) };
}

/** The names of the answers that a run has ended without asking for. */
export function unusedAnswers(given: JsonObject, { nodes }: SchedulerState): string[] {
  // A loop or a called Play that was restored whole has no nodes for what is within it.
  function isUsed(path: string): boolean {
    const node = nodes[path];
    if (!node) return isUsed(path.slice(0, path.lastIndexOf("/")));
    return node.status === "completed" && node.round === 0;
  }
  return Object.keys(given).filter((name) => !isUsed(pathOf(name)));
}

/** Each `ask` step of a Play and of those that it calls, with the form and pattern of its names. */
function questionsOf(
  { setting, called }: PlayOutline,
  outer = { form: "", source: "" },
): { step: AskStep; form: string; pattern: RegExp }[] {
  return setting.play.steps.flatMap((step) => {
    const form = outer.form + step.name + (step.forEach ? `.${INDEX}` : "");
    const source = outer.source + step.name + (step.forEach ? "\\.(0|[1-9]\\d*)" : "");
    if (step.kind === "ask") return { step, form, pattern: new RegExp(`^${source}$`) };
    const inner = called.get(step.name);
    return inner ? questionsOf(inner, { form: `${form}.`, source: `${source}\\.` }) : [];
  });
}

function unknownQuestion(name: string, { play }: RunSetting, forms: string[]): RoteError {
  const message = `${play.name} has no question ${clip(name, 80)}${didYouMean(name, forms)}`;
  const counted = forms.some((form) => form.includes(INDEX)) ? `; ${INDEX} counts from 0` : "";
  return new RoteError("usage", message, {
    hint: forms.length === 0 ? "it asks none" : `it asks ${listOf(forms, "and")}${counted}`,
  });
}

/** Throws if the run has had another answer to that question, or its loop has no such item. */
function refuseStray(name: string, answer: Json, earlier: PastRun): void {
  const [path, { id }] = [pathOf(name), earlier.row];
  for (const note of earlier.responses()) {
    const stored = () => parseJson(earlier.payload(note.id)!);
    if (note.kind === "list" && path.startsWith(`${note.node}/`)) {
      const size = (stored() as Json[]).length;
      if (parseInt(path.slice(note.node.length + 1)) < size) continue;
      const reason = `its loop has ${plural(size, "item")}, counted from 0`;
      throw new RoteError("usage", `${id} has no question ${name}: ${reason}`);
    }
    if (note.kind !== "answer" || note.node !== path) continue;
    if (canonicalJson(stored()) === canonicalJson(answer)) continue;
    const was = clip(stringifyJson(stored()), 80);
    throw new RoteError("usage", `${id} has gone on with ${was} as the answer to ${name}`, {
      hint: "leave that answer out, or start a new run",
    });
  }
}
