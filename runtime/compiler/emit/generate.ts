/** Writes the package. Nothing in its main.ts depends on the time, the machine or the workspace's name. */
import { arrayAt, type JsonObject, LongDecimal, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { CONTRACT_FORM } from "../../contracts/shape.ts";
import { embedFrontmatter } from "../../plays/format/frontmatter.ts";
import { type Literal, UNDECIDED_KEY } from "../../plays/format/literals.ts";
import {
  CONTRACTS_FILE,
  endpointOf,
  type PlayParameter,
  RECIPES_FILE,
  SHAPES_FILE,
} from "../../plays/format/play.ts";
import type { RecordedExchange } from "../../plays/format/fixture.ts";
import { shapesOf } from "../../plays/format/shapes.ts";
import type { TypedParameter } from "./typing.ts";
import type { Transform } from "../../query/transform.ts";
import type { OperationSnapshot } from "../../workspace/trace.ts";
import type { PlaySelection, SlotPiece, StepExpectation } from "../normalize/actions.ts";
import { emitBody, reportBody } from "./body.ts";
import { isBrowsing, originsOf, purposeOfBrowsing } from "../normalize/browser.ts";
import { type ReplayedPlay, widened, withKnownShapes } from "../copied_steps.ts";
import type { Decisions } from "../decisions.ts";
import type { PinnedContracts } from "./fingerprint.ts";
import { dependencyManifest, isProcessAction, type minimalGrant } from "../lower/processes.ts";
import type { OrderedAction } from "../lower/order.ts";
import { actionSubject, expectEntries, processPurpose, stepEntry } from "./step_entries.ts";
import { Templates } from "./templates.ts";
import { toYaml } from "./yaml_text.ts";

/** All that the passes have worked out. */
export interface PlayDesign extends PinnedContracts {
  steps: OrderedAction[];
  names: Map<number, string>;
  parameters: TypedParameter[];
  /** Those that read only the inputs. */
  expectations: StepExpectation[];
  /** The steps whose answers are the result, if it is a report of the writes. */
  writes?: number[];
  /** The first whose step was not skipped is the result. None if the body of the replayed Play is kept. */
  results: PlaySelection[];
  replayed?: ReplayedPlay;
  transform?: Transform;
  undecided: Literal[];
  grant?: ReturnType<typeof minimalGrant>;
  /** Scripts, by their paths under resources/. */
  resources: Map<string, string>;
}

/** Gives the contents of each file by its path within the package. The shapes of its answers are those of the proofs. */
export function filesOf<P extends { exchanges: RecordedExchange[] }>(
  design: PlayDesign,
  decisions: Decisions,
  proofsFor: (source: string) => P[],
): { files: Record<string, string>; proofs: P[] } {
  const { steps, names, replayed } = design;
  const files = generate(design, decisions);
  const proofs = proofsFor(files["main.ts"]!);
  const shown = shapesOf(proofs.flatMap(({ exchanges }) => exchanges), files["main.ts"]!);
  const shapes = replayed ? withKnownShapes(shown, replayed) : shown;
  for (const { id, watched = [] } of steps) {
    const shape = shapes[names.get(id)!] as JsonObject | undefined;
    if (shape && watched.length > 0) shape.lists = [...arrayAt(shape.lists), ...watched];
  }
  if (Object.keys(shapes).length > 0) files[SHAPES_FILE] = `${stringifyJson(shapes, 2)}\n`;
  return { files, proofs };
}

function generate(design: PlayDesign, decisions: Decisions): Record<string, string> {
  const { steps, names, parameters, results: [result, ...others], grant, replayed } = design;
  const templates = new Templates(names, parameters.map(({ name }) => name));
  const paths = (all: SlotPiece[][]) =>
    all.length === 0
      ? undefined
      : [...new Set(all.map((one) => templates.pieces(one, true) as string))];
  const browsing = steps.filter(isBrowsing);
  const previous = new Map(browsing.map(({ id }, at) => [id, browsing[at - 1]?.record]));
  const permissions = grant && {
    read: paths(grant.read),
    write: paths(grant.write),
    net: grant.net,
    env: grant.env.length > 0 ? grant.env : undefined,
  };
  const entryOf = (action: OrderedAction) =>
    stepEntry(action, { names, templates, previous: previous.get(action.id) });
  const expect = [
    ...arrayAt(replayed?.expect),
    ...expectEntries(design.expectations, templates) ?? [],
  ];
  const keepsBody = !result && !design.writes;
  const frontmatter = {
    name: decisions.name,
    description: describe(steps),
    ...keepsBody && replayed!.body!.keys,
    ...decisions.description !== undefined && { description: decisions.description },
    parameters: parameters.length > 0 ? parameters.map(parameterEntry) : undefined,
    expect: expect.length > 0 ? expect : undefined,
    permissions: replayed ? widened(replayed, permissions) : permissions,
    browser: originsOf(steps),
    steps: Object.fromEntries(steps.map((action) => [names.get(action.id), entryOf(action)])),
    write_permissions: writePermissions(steps),
    metadata: metadata(design),
  };
  const yaml = toYaml(frontmatter, {
    spacedKeys: [
      "parameters",
      "expect",
      "permissions",
      "browser",
      "steps",
      "write_permissions",
      "metadata",
    ],
  });
  const body = keepsBody
    ? replayed!.body!.code
    : !result
    ? reportBody(design.writes!.map((id) => names.get(id)!))
    : emitBody({
      step: names.get(result.source)!,
      query: templates.query(result.query),
      transform: design.transform,
      others: others.map(({ source, query }) => ({
        step: names.get(source)!,
        query: templates.query(query),
      })),
      mayBeSkipped: steps.find(({ id }) => id === result.source)!.mayBeSkipped,
    });
  const processes = steps.filter(isProcessAction);
  const recipes = operationsOf(steps).flatMap(({ adapter, recipe }) =>
    recipe ? [[endpointOf(adapter), recipe]] : []
  );
  const json = (value: object) => `${stringifyJson(value, 2)}\n`;
  return {
    ...replayed?.files,
    ...Object.fromEntries([...design.resources].map(([path, text]) => [`resources/${path}`, text])),
    ...Object.keys(design.pins).length > 0 && { [CONTRACTS_FILE]: json(design.contracts) },
    ...recipes.length > 0 &&
      { [RECIPES_FILE]: json({ format: 1, adapters: Object.fromEntries(recipes) }) },
    ...processes.length > 0 &&
      { "deps.toml": dependencyManifest(processes, replayed?.files["deps.toml"]) },
    "main.ts": `#!/usr/bin/env -S rote play run\n${embedFrontmatter(yaml)}\n${body}`,
  };
}

function operationsOf(steps: OrderedAction[]): OperationSnapshot[] {
  return [
    ...new Set(steps.flatMap(({ record, operation }) => record.kind === "call" ? operation! : [])),
  ];
}

function describe(steps: OrderedAction[]): string {
  const phrases = new Set(
    steps.filter(({ ask }) => !ask).map(({ operation, record }) => {
      if (record.kind === "process") return `Run ${processPurpose(record)}`;
      if (record.kind !== "browser") return operation?.summary || actionSubject(record);
      return purposeOfBrowsing(record).replace(/^./, (letter) => letter.toUpperCase());
    }),
  );
  const clauses = [...phrases].map((phrase, at) => {
    const clause = phrase.replace(/\.$/, "");
    return at === 0
      ? clause
      : clause.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase());
  });
  return clip(`${clauses.join(", then ")}.`, 300);
}

function parameterEntry(parameter: PlayParameter): object {
  const { name, type, required, default: value, description, choices } = parameter;
  const isText = value !== undefined && (type === "json" || value instanceof LongDecimal);
  return {
    name,
    param_type: type,
    items: parameter.items,
    required,
    secret: parameter.secret,
    default: isText ? stringifyJson(value) : value,
    valid_values: choices,
    example: parameter.example,
    description: description || undefined,
  };
}

function writePermissions(steps: OrderedAction[]): JsonObject[] | undefined {
  const written = operationsOf(steps.filter(({ write }) => write));
  if (written.length === 0) return undefined;
  return written.map(({ adapter, operation }) => ({ adapter, tool: operation, mode: "audit" }));
}

function metadata({ steps, pins, undecided }: PlayDesign): object {
  const credentials = operationsOf(steps).flatMap(({ adapter, credential }) => {
    if (!credential) return [];
    const { protocol, name } = credential;
    return [[endpointOf(adapter), { protocol, credential_names: [name] }]];
  });
  const isChain = steps.every(({ needs, after }, at) =>
    at === 0 || [...needs, ...after].includes(steps[at - 1]!.id)
  );
  const hasCalls = Object.keys(pins).length > 0;
  return {
    version: "0.1.0",
    status: "draft",
    kind: "atomic",
    flow_type: isChain ? "sequential" : "parallel",
    execution_model: "steps_with_presentation",
    requires_endpoints: Object.keys(pins),
    requires_sessions: false,
    adapter_credentials: credentials.length > 0 ? Object.fromEntries(credentials) : undefined,
    [UNDECIDED_KEY]: undecided.length > 0
      ? undecided.map((one) => ({
        ...one,
        value: one.value instanceof LongDecimal ? String(one.value) : one.value,
      }))
      : undefined,
    contract_form: hasCalls ? CONTRACT_FORM : undefined,
    pins: hasCalls ? pins : undefined,
  };
}
