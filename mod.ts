/**
 * Record work on an API, compile it into a Play, and replay it.
 *
 * ```ts ignore
 * using rote = new Rote();
 * const work = rote.workspace("triage");
 * await work.set({ repo: "alpha" });
 * const { id } = await work.call("gitea", "issueListIssues", { owner: "lab", repo: "$repo" });
 * await work.query(id, "map(.title)");
 * await work.compile({ name: "titles", params: ["repo"] });
 * const { result } = await rote.run("titles", { repo: "beta" });
 * ```
 *
 * @module
 */
export type { Notes } from "./runtime/agents/notes/notes.ts";
export type { AssignedTask, Note, NotePreview, TaskLink } from "./runtime/agents/notes/shapes.ts";
export type { NoteType } from "./runtime/agents/notes/store.ts";
export type { TaskStatus } from "./runtime/agents/notes/task.ts";
export { type ErrorCode, RoteError } from "./runtime/base/errors.ts";
export type { RunQuestion } from "./runtime/engine/step_kind.ts";
export type { StepReport } from "./runtime/engine/runs/step_reports.ts";
export type { MadeWrite } from "./runtime/engine/runs/writes.ts";
export type { AdapterInfo } from "./runtime/adapter_admin/manage.ts";
export type { Match } from "./runtime/actions/call/probe.ts";
export {
  type BrowserActionInput,
  type CallOptions,
  type CompileOptions,
  type LearnOptions,
  type ProcessOptions,
  Rote,
  type RoteOptions,
  type RuleOptions,
  type RunOptions,
  type RunResult,
  type WorkspaceHandle as Workspace,
} from "./runtime/frontends/library.ts";
export type { CompiledPlay } from "./runtime/lifecycle/compile/compile_play.ts";
export type { PlayChanges } from "./runtime/lifecycle/learning/changes.ts";
export type { LearnedPlay } from "./runtime/lifecycle/learning/learn.ts";
export type { RuleSummary } from "./runtime/workspace/descriptions.ts";
export type { PageBody } from "./sdk/ts/browser.ts";
export type { ProcessBody } from "./sdk/ts/process.ts";
export type { Json, JsonObject } from "./sdk/ts/json.ts";
