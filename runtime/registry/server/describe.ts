/** Checks a pushed archive, and works out all that is ever shown of it. None of it is run. */
import { reasonOf } from "../../base/errors.ts";
import { asText, isObject, objectAt, own, stringifyJson } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { distinct } from "../../engine/consent/effects.ts";
import { RELEASED, statusIn, tagsIn } from "../../lifecycle/labels.ts";
import { readDefinition } from "../../plays/format/definition.ts";
import { readFrontmatter } from "../../plays/format/frontmatter.ts";
import { MANIFEST_FILE } from "../../plays/library/load.ts";
import type { PlayParameter } from "../../plays/format/play.ts";
import { readDependencyManifest } from "../../actions/process/manifest.ts";
import type { GraphStep } from "../../views/graph_step.ts";
import { graphStepsOf } from "../../views/play_steps.ts";
import { type Bytes, invalidPackage, type Package, readArchive } from "../package/archive.ts";
import { type Coordinates, referenceOf } from "../protocol.ts";
import { type PackageEffects, packageEffects } from "./effects.ts";

/** For a file that is parsed, and for the card that comes of it. */
const TEXT_MIB = 2;
const SHOWN_SOURCE = 100_000;
const LISTED = { description: 1000, tags: 32, tag: 64 };

/** The fields of a card that follow from the package alone. */
export interface PackageFacts {
  description: string;
  tags: string[];
  publisher: { key: string };
  parameters: PlayParameter[];
  steps: { count: number; names: string[] };
  requirements: {
    adapters: string[];
    localTools: string[];
    browser: boolean;
    sessions: boolean;
    roteCli: string | null;
  };
  effects: PackageEffects;
}

/** What only the page shows. */
export interface PageDetails {
  steps: GraphStep[];
  source: string;
  files: string[];
}

export interface PackageDescription {
  digest: string;
  /** These two are cut to the size of a listing. */
  description: string;
  tags: string[];
  /** These two are JSON text, which crosses from a worker with every digit. */
  facts: string;
  pageDetails: string;
}

type Play = ReturnType<typeof readPlay>;

export async function describePackage(
  bytes: Bytes,
  at: Required<Coordinates>,
): Promise<PackageDescription> {
  const archive = await readArchive(bytes, referenceOf(at));
  try {
    const { manifest, digest } = archive;
    if (manifest.kind !== at.kind) throw new Error(`its kind is ${manifest.kind}`);
    checkIdentity("manifest", manifest, at);
    const plays = at.kind === "play" ? readPlays(archive) : [];
    const [main] = plays;
    if (main) checkRelease(main, at);
    const facts = factsOf(archive, plays);
    const pageDetails: PageDetails = {
      steps: main ? graphStepsOf(main) : [],
      source: clip(main?.source ?? JSON.stringify(manifest.adapters, null, 2), SHOWN_SOURCE),
      files: Object.keys(manifest.files),
    };
    return {
      digest,
      description: clip(facts.description, LISTED.description),
      tags: facts.tags.slice(0, LISTED.tags).map((tag) => clip(tag, LISTED.tag)),
      facts: withinLimit(stringifyJson(facts), "its card"),
      pageDetails: JSON.stringify(pageDetails),
    };
  } catch (error) {
    throw invalidPackage(referenceOf(at), reasonOf(error));
  }
}

function checkIdentity(
  where: string,
  { name, version }: { name: string; version?: string | null },
  at: Coordinates,
): void {
  if (name.toLowerCase() === at.name && version === at.version) return;
  throw new Error(`its ${where} has the name ${name} and the version ${version ?? "none"}`);
}

function checkRelease(play: Play, at: Coordinates): void {
  checkIdentity("frontmatter", play, at);
  const status = statusIn(play.front);
  if (status !== RELEASED) throw new Error(`its status is ${status}, and not ${RELEASED}`);
}

/** Its own Play, then each that is called from there, once. */
function readPlays(archive: Package): Play[] {
  const entries = new Set([archive.manifest.entry!]);
  const plays: Play[] = [];
  for (const entry of entries) {
    const play = readPlay(archive, entry);
    plays.push(play);
    for (const called of Object.values(play.calls)) entries.add(called);
  }
  return plays;
}

function readPlay({ files, manifest }: Package, entry: string) {
  const textOf = (path: string) =>
    withinLimit(new TextDecoder("utf-8", { fatal: true }).decode(files.get(path)), path);
  const name = entry.slice(entry.lastIndexOf("/") + 1);
  const needs = entry.slice(0, -name.length) + MANIFEST_FILE;
  try {
    const source = textOf(entry);
    const front = readFrontmatter(source, name);
    return {
      ...readDefinition(source, name),
      source,
      front: isObject(front) ? front : {},
      calls: own(manifest.calls, entry) ?? {},
      tools: name === "main.ts" && files.has(needs)
        ? readDependencyManifest(textOf(needs)).tools
        : [],
    };
  } catch (error) {
    throw new Error(`cannot load ${entry}: ${reasonOf(error)}`);
  }
}

function factsOf({ manifest }: Package, plays: Play[]): PackageFacts {
  const [main] = plays;
  const steps = plays.flatMap(({ steps }) => steps);
  const names = main?.steps.map(({ name }) => name) ?? [];
  const effects = packageEffects(plays, manifest.adapters);
  const written = objectAt(main?.front.metadata).rote_version ?? null;
  const recipe = own(manifest.adapters, manifest.name);
  return {
    description: main?.description ??
      `An adapter for ${effects.hosts[0] ?? manifest.name}, over ${recipe!.protocol}.`,
    tags: tagsIn(main?.front),
    publisher: { key: manifest.key! },
    parameters: main?.parameters ?? [],
    steps: { count: names.length, names },
    requirements: {
      adapters: distinct([
        ...Object.keys(manifest.adapters),
        ...steps.flatMap((step) => "adapter" in step ? step.adapter : []),
        ...plays.flatMap(({ endpoints = [] }) => endpoints),
      ]),
      localTools: distinct([
        ...plays.flatMap(({ tools }) => tools.map(({ command }) => command)),
        ...steps.flatMap((step) => "argv" in step ? asText(step.argv[0]!) : []),
        ...Object.values(manifest.adapters).flatMap(({ command }) => command?.argv[0] ?? []),
      ]),
      browser: steps.some(({ kind }) => kind === "browser"),
      sessions: plays.some(({ front }) => objectAt(front.metadata).requires_sessions === true),
      roteCli: written === null ? null : asText(written),
    },
    effects,
  };
}

function withinLimit(text: string, what: string): string {
  if (text.length <= TEXT_MIB * 2 ** 20) return text;
  throw new Error(`${what} is over the limit of ${TEXT_MIB} MiB`);
}
