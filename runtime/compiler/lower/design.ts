/** Makes the lowered steps fit to run elsewhere, and works out all that the files of the Play are written from. */
import { asText, stringifyJson, typeOf } from "../../base/json.ts";
import type { ChosenTree } from "../choose/choose.ts";
import { withDeclared } from "../copied_steps.ts";
import { compileError, type Decisions } from "../decisions.ts";
import { fingerprint } from "../emit/fingerprint.ts";
import type { PlayDesign } from "../emit/generate.ts";
import { nameSteps } from "../emit/step_entries.ts";
import { typeParameters } from "../emit/typing.ts";
import type { ExplainContext } from "../explain/context.ts";
import { dateDetails } from "../explain/values/dates.ts";
import { type RecordedAction, slotName } from "../normalize/actions.ts";
import type { Demonstration } from "../normalize/demonstration.ts";
import { isQuotable } from "../normalize/value_index.ts";
import type { ResultChoice } from "../result.ts";
import type { Lowering } from "./lower.ts";
import { ordered } from "./order.ts";
import { isProcessAction, minimalGrant, packageProcess } from "./processes.ts";
import { liftSealed } from "./sealed.ts";
import { undecidedIn } from "./undecided.ts";
import { liftUploads } from "./uploads.ts";

export function designOf(
  tree: ChosenTree,
  { context, lowering, result, decisions }: {
    context: ExplainContext;
    lowering: Lowering;
    result?: ResultChoice;
    decisions: Decisions;
  },
): PlayDesign {
  const { demos } = context;
  const { parameters, recording: { replayed } } = demos[0]!;

  const { steps: lowered, ofInputs } = lowering.steps(tree);
  const writes = result?.value.kind === "writes"
    ? result.value.nodes.map(({ id }) => id)
    : undefined;
  const shown = result && !writes
    ? [result.value, ...result.others].map((one) => lowering.selection(one))
    : [];
  if (result && replayed?.body) {
    lowered.at(-1)!.notes.push(`gives the result, in place of the body of ${replayed.name}`);
  }
  const hidden = parameters.given().find(({ name }) => /^item(_index)?$/.test(name));
  if (hidden && lowered.some(({ forEach }) => forEach)) {
    throw compileError(
      `the parameter ${hidden.name} would hide the item of a loop`,
      `set it under another name, or leave it out with --params`,
    );
  }
  for (const other of demos.slice(1)) parameters.adopt(other.parameters);
  describeInputs(lowered, demos);
  const uploads = liftUploads(lowered, parameters);
  liftSealed(lowered, parameters);
  const { steps, results } = ordered(lowered, shown);
  const names = nameSteps(steps);
  const resources = new Map(
    Object.entries(replayed?.files ?? {}).filter(([path]) => path.startsWith("resources/"))
      .map(([path, text]) => [path.slice("resources/".length), text]),
  );
  const processes = steps.filter(isProcessAction);
  for (const action of processes) {
    packageProcess(action, { name: names.get(action.id)!, parameters, resources, processes });
  }
  const grant = processes.length > 0 ? minimalGrant(processes, parameters) : undefined;
  grant?.read.push(...uploads);
  const queries = [...results, ...ofInputs.map(({ that }) => that)];
  const inferred = typeParameters(parameters.all, steps, queries);
  return {
    ...fingerprint(steps),
    ...{ steps, names, resources, replayed, grant, writes },
    parameters: replayed ? withDeclared(inferred, replayed, decisions) : inferred,
    expectations: ofInputs,
    results,
    transform: result?.transform,
    undecided: undecidedIn(
      steps,
      names,
      demos.flatMap(({ recording }) => recording.decisions.constants),
    ),
  };
}

/** An input that the author named keeps no date, and no text that quotes an answer, as its default. */
function describeInputs(steps: RecordedAction[], demos: Demonstration[]): void {
  const [demo] = demos as [Demonstration];
  for (const parameter of demo.parameters.given()) {
    const { name } = parameter;
    const uses = steps.flatMap((action) =>
      action.slots.filter(({ pieces: [only, more] }) =>
        !more && only!.kind === "parameter" && only!.name === name
      )
        .map((slot) => ({ slot, action }))
    );
    for (const { slot, action } of uses) {
      const { sent } = slot;
      const isTyped = parameter.from === "literal" && action.record.kind !== "process" &&
        sent !== undefined && asText(sent) === parameter.recorded;
      if (isTyped) parameter.recorded = sent;
      const text = asText(parameter.recorded);
      const quotes = action.write && /\S\s+\S/.test(text) &&
        demo.index.within(action, text).some((part) => part !== text && isQuotable(part));
      if (quotes) parameter.advice ??= "its text quotes an answer, so each run gives its own";
    }
    const isSent = steps.some(({ slots }) =>
      slots.some(({ pieces }) => stringifyJson(pieces).includes(name))
    );
    if (!isSent && !parameter.isInput) parameter.advice = undefined;
    const date = dateDetails(
      parameter.recorded,
      demo,
      [name, ...uses.map(({ slot, action }) => slotName(slot, action))].join(" "),
    );
    if (date) Object.assign(parameter, { type: date.type, advice: date.advice });
    const values = demos.map((one) => one.parameters.valueOf(name));
    if (
      typeOf(parameter.recorded) === "number" && values.some((one) => /\./.test(asText(one ?? "")))
    ) parameter.type ??= "number";
    if (
      uses.some(({ action }) => action.write) && demos.some((one) => one.parameters.lacks(name))
    ) parameter.isOptional = true;
  }
}
