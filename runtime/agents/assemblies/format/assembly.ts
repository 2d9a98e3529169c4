/** An assembly, once its folder has been read and found valid. Paths are from its root. */
import type { Grant } from "../../../sandbox/grant.ts";
import type { Layer } from "../../options.ts";

export interface AssemblyFile {
  bytes: Uint8Array<ArrayBuffer>;
  executable: boolean;
}

export interface Skill {
  /** That of its folder. */
  name: string;
  description: string;
  path: string;
}

/** What an agent inherits from the folders around it. Of two with one name, the innermost wins. */
export interface Inherited {
  /** From its own file out to ASSEMBLY.md. */
  layers: Layer[];
  skills: Skill[];
  /** Never the flow that it is in. A DESCEND flow is added at run time, up to its `max-depth`. */
  subflows: Flow[];
}

interface EntryBase {
  /** Without its number and `.md`. */
  name: string;
  /** Its path from its flow's folder, with numbers and without the `.md` of a file. */
  identity: string;
  /** The file that declares it, or the folder of a sequence. */
  path: string;
}

export interface SchemaSource {
  /** `json` for schema.json and `md` for schema.md, which is also the output's extension. */
  kind: "json" | "md";
  text: string;
}

export interface Stage extends EntryBase, Inherited {
  type: "STAGE";
  body: string;
  /** Its own files, the sentinel first. */
  files: string[];
  checklist: string[];
  schema?: SchemaSource;
  gates: string[];
  hooks: { before?: string; success?: string; failure?: string };
  workdir?: string;
  /** The Play that is tried before the model. */
  play?: string;
}

/** A branch or an alternative that is a folder with no sentinel. */
interface Sequence extends EntryBase {
  type: "SEQUENCE";
  entries: FlowEntry[];
}

export interface Parallel extends EntryBase {
  type: "PARALLEL";
  layers: Layer[];
  width: number;
  /** In the order of their names. */
  branches: FlowEntry[];
}

export interface Loop extends EntryBase {
  type: "LOOP";
  layers: Layer[];
  repeat: number;
  question?: string;
  entries: FlowEntry[];
}

export interface Choose extends EntryBase, Inherited {
  type: "CHOOSE";
  body: string;
  alternatives: FlowEntry[];
}

export interface Fanout extends EntryBase {
  type: "FANOUT";
  items: string;
  subflow: Flow;
  width: number;
  maxItems: number;
}

export type FlowEntry = Stage | Sequence | Parallel | Loop | Choose | Fanout;

export interface Flow {
  name: string;
  path: string;
  description: string;
  body: string;
  tmp: "stage" | "flow";
  /** Set for a DESCEND flow. */
  maxDepth?: number;
  entries: FlowEntry[];
}

/** What `rote` within a stage may use. */
export interface StagePermissions {
  adapters: string[];
  /** The only operations with which it may write. */
  writes: { adapter: string; operation: string }[];
  plays: string[];
}

export interface Assembly {
  name: string;
  /** The real path of its folder. */
  root: string;
  /** Covers the name, bytes and execute bit of each of `files`. */
  digest: string;
  /** All that belongs to it, as it was read. A run works on a copy of these. */
  files: Map<string, AssemblyFile>;
  body: string;
  /** Descriptions, by name. */
  slots: Record<string, string>;
  tmpMaxBytes: number;
  declared: StagePermissions;
  permissions?: Partial<Grant>;
  flows: Flow[];
  /** What runs if no flow is named: one stage with no checks, which may call every flow. */
  flowless: Flow;
}
