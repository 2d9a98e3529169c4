/** What an operation declares, and the one function through which every front end asks for one. */
import type * as zod from "zod";
import type { CallMaker } from "./call.ts";
import type { CallRequest } from "../actions/call/checked_call.ts";
import type { RecordingOptions } from "../actions/call/workspace_call.ts";
import type { ProcessRunner } from "./process.ts";
import { RoteError } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import type { RunSetting } from "../engine/step_kind.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** `stage` is the `rote` that an agent has within a stage, and `script` that of a shell script Play. */
export type FrontEnd = "cli" | "library" | "mcp" | "stage" | "script";

/** Who is asking, and how that differs from a user at the command line. */
export interface ApiSession {
  frontEnd: FrontEnd;
  home: Home;
  workspace?: Workspace;
  warn(message: string): void;
  /** Takes what the caller's own TypeScript logs. By default, `warn` does. */
  log?(text: string): void;
  signal?: AbortSignal;
  /** Is told the `@N` of a write, a loop or a batch whenever that is stored. */
  onStored?(id: number): void;
  /** Gives the declared name of an adapter, and throws for one that the caller may not use. */
  declaredAdapter?(name: string): string;
  /** Reads the files that a call uploads. By default, with the user's own rights. */
  readFile?: CallRequest["readFile"];
  /** Decides about writes. By default, each adapter's write guard does. */
  writeGuard?: Pick<RecordingOptions, "askUser" | "allowWrites" | "writes">;
  /** By default, calls are made by this process. */
  calls?: CallMaker;
  /** By default, a process gets a sandbox of its own. */
  runProcess?: ProcessRunner;
  /** The caller's own standard input, for a process that is to get it. */
  stdin?: Uint8Array;
  /** Signs in by OAuth 2, where someone is there to do it. */
  signIn?(adapter: string): Promise<void>;
  /** By default, any Play can be opened, by name, path or URI. */
  openPlay?(name: string): Promise<RunSetting>;
}

export type WorkspaceSession = ApiSession & { workspace: Workspace };

/**
 * What a schema is built from. An operation is handed it, so that the command line, whose parser
 * gives typed input already, never loads zod.
 */
export type SchemaKit = typeof import("../base/schema.ts") & {
  z: typeof import("../base/schema.ts").builders;
};

export interface ApiOperation<Input, Output> {
  name: string;
  /** Who may ask for it, and which of its inputs each may give. */
  callers: { [Caller in FrontEnd]?: "all" | readonly (keyof NoInfer<Input> & string)[] };
  /** Whether it works in a workspace. With `optional`, it does so if there is one. */
  workspace: "required" | "optional" | "none";
  input(kit: SchemaKit): zod.ZodType<unknown, Input>;
  /** Work that was done and failed is on record, so it is returned, with an `error`. */
  run(input: Input, session: ApiSession): Output;
}

export type InputOf<Operation> = Operation extends ApiOperation<infer Input, unknown> ? Input
  : never;

/** Gives `run` the type of the schema, and a session that has a workspace if it requires one. */
export function operation<Input, Output, Use extends "required" | "optional" | "none">(
  definition: Omit<ApiOperation<Input, Output>, "run"> & {
    workspace: Use;
    run(input: Input, session: Use extends "required" ? WorkspaceSession : ApiSession): Output;
  },
): ApiOperation<Input, Output> {
  return definition;
}

export function invoke<Input extends object, Output>(
  operation: ApiOperation<Input, Output>,
  input: NoInfer<Input>,
  session: ApiSession,
): Output {
  requireAllowed(operation, input, session.frontEnd);
  return operation.run(input, session);
}

export function requireAllowed<Input extends object>(
  { name, callers }: ApiOperation<Input, unknown>,
  input: Input,
  frontEnd: FrontEnd,
): void {
  const allowed: "all" | readonly string[] | undefined = callers[frontEnd];
  if (allowed === "all") return;
  if (!allowed) throw new RoteError("not_granted", `a ${frontEnd} cannot ask for ${name}`);
  const [key] = Object.entries(input)
    .find(([key, value]) => value !== undefined && !allowed.includes(key)) ?? [];
  if (key === undefined) return;
  const what = frontEnd === "library" ? `option ${key}` : `flag ${spell(key, frontEnd)}`;
  throw new RoteError("usage", `there is no ${what} within a ${frontEnd}`);
}

/** An input as its caller writes it: `forEach` is `--for-each` in a shell and `for_each` over MCP. */
export function spell(key: string, frontEnd: FrontEnd): string {
  if (frontEnd === "library") return key;
  const words = key.split(/(?=[A-Z])/).map((word) => word.toLowerCase());
  return frontEnd === "mcp" ? words.join("_") : `--${words.join("-")}`;
}
