/** Starts a Play: from a trace if there is one, and else from a scaffold that runs as it is. */
import type { Document } from "yaml";
import { RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { CompileReport } from "../../compiler/report.ts";
import { readDefinition } from "../../plays/format/definition.ts";
import { withFrontmatter } from "../../plays/format/edit.ts";
import { embedFrontmatter } from "../../plays/format/frontmatter.ts";
import { loadPlay, MANIFEST_FILE } from "../../plays/library/load.ts";
import { FLOWS } from "../../plays/library/names.ts";
import { endpointOf, type Play } from "../../plays/format/play.ts";
import { Vault } from "../../vault/vault.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { recordEvent } from "../release/chronicle.ts";
import { buildPlay, checkPlayName, type CompileRequest } from "../compile/compile_play.ts";
import { installPlay } from "../compile/install.ts";
import { noteDiscovery } from "../compile/discovery_cost.ts";
import { DRAFT } from "../labels.ts";
import { withDeclaredSpecs } from "./declared_parameters.ts";
import type { ParameterSpec } from "./parameter_spec.ts";
import { SAMPLE_MANIFEST, SAMPLE_STEPS, scriptBody, STEPS_BODY } from "./template_text.ts";

interface Template {
  name: string;
  description?: string;
  adapters: string[];
  parameters: ParameterSpec[];
  tags: string[];
  force: boolean;
  /** The work to compile, and the decisions that the parameters leave open. */
  trace?: { workspace: Workspace; decisions: CompileRequest };
}

type Files = Record<string, string>;

export async function createFromTemplate(home: Home, template: Template) {
  const { name, trace, tags, force } = template;
  const built = trace && await compiled(template, trace.workspace, trace.decisions);
  const files = built?.files ?? scaffold(template);
  const sources = built &&
    { ...built.sources, decisions: { ...built.sources.decisions, declared: template.parameters } };
  const declared = sources
    ? withDeclaredSpecs(files["main.ts"]!, sources.decisions)
    : files["main.ts"]!;
  const change = (document: Document) => {
    if (tags.length > 0) document.set("tags", document.createNode(tags, { flow: true }));
  };
  const main = withFrontmatter(declared, { fileName: "main.ts", change });
  await new Vault(home).refuseSecret(main, "a Play");
  requireSound(name, main);
  await installPlay(home, { name, files: { ...files, "main.ts": main }, sources, force });
  const play = await loadPlay(home, home.path(`${FLOWS}/${name}/main.ts`));
  if (trace) noteDiscovery(trace.workspace, name);
  recordEvent(home, "flow_created", play, { workspace: trace?.workspace.name ?? null });
  return { play, report: built && asDeclared(built.report, play) };
}

/** A `--param` can give a parameter another type or default than the compiler did. */
function asDeclared(report: CompileReport, play: Play): CompileReport {
  const parameters = report.parameters.map((inferred) => {
    const declared = play.parameters.find(({ name }) => name === inferred.name)!;
    return { ...inferred, type: declared.type, default: declared.default ?? null };
  });
  return { ...report, parameters };
}

/** A parameter stands for the variable of its name, or else for the literal that is its default. */
function compiled(template: Template, workspace: Workspace, decisions: CompileRequest) {
  const { name, description, parameters } = template;
  const literals = parameters.filter((one) => one.default && !workspace.binding(one.name));
  const params = parameters.filter((one) => !literals.includes(one)).map((one) => one.name);
  const param = Object.fromEntries(literals.map((one) => [one.name, one.default!]));
  return buildPlay(workspace, { ...decisions, name, description, params, param });
}

function scaffold({ name, description = "", adapters, parameters }: Template): Files {
  const isScript = adapters.length > 0;
  const front = {
    name: checkPlayName(name),
    description,
    parameters: parameters.map((spec) =>
      Object.assign({ name: spec.name, param_type: "string", required: false }, spec)
    ),
    ...isScript ? { write_permissions: [] } : { steps: SAMPLE_STEPS },
    metadata: {
      version: "0.1.0",
      status: DRAFT,
      execution_model: isScript ? "legacy" : "steps_with_presentation",
      requires_endpoints: adapters.map(endpointOf),
    },
  };
  const body = isScript ? scriptBody(adapters.map(endpointOf)) : STEPS_BODY;
  const blank = `#!/usr/bin/env -S rote play run\n${embedFrontmatter("name: blank")}\n${body}`;
  const change = (document: Document) => document.contents = document.createNode(front);
  const main = withFrontmatter(blank, { fileName: "main.ts", change });
  return { "main.ts": main, ...!isScript && { [MANIFEST_FILE]: SAMPLE_MANIFEST } };
}

function requireSound(name: string, source: string): void {
  try {
    readDefinition(source, "main.ts");
  } catch (error) {
    throw new RoteError("usage", `cannot create ${name}: ${(error as Error).message}`, {
      hint: "give that --param another type or default, or only its name",
    });
  }
}
