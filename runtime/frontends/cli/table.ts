/** Every command, in the groups that help shows. A command's file is loaded only when it is typed. */
import type { Command, CommandDefinition } from "./command.ts";

type Load = () => Promise<{ default: CommandDefinition }>;

export const GROUPS: Record<string, Record<string, Load>> = {
  "Adapters": {
    "adapter new": () => import("./adapter/new.ts"),
    "adapter list": () => import("./adapter/list.ts"),
    "adapter info": () => import("./adapter/info.ts"),
    "adapter keys": () => import("./adapter/keys.ts"),
    "adapter set": () => import("./adapter/set.ts"),
    "adapter refresh": () => import("./adapter/refresh.ts"),
    "adapter remove": () => import("./adapter/remove.ts"),
    "adapter new-from-mcp": () => import("./adapter/new-from-mcp.ts"),
    "adapter import": () => import("./adapter/import.ts"),
    "adapter reauth": () => import("./adapter/reauth.ts"),
    "adapter diff": () => import("./adapter/diff.ts"),
    "adapter catalog search": () => import("./adapter/catalog/search.ts"),
    "adapter catalog info": () => import("./adapter/catalog/info.ts"),
    "adapter catalog add": () => import("./adapter/catalog/add.ts"),
    "adapter catalog list": () => import("./adapter/catalog/list.ts"),
    "adapter catalog remove": () => import("./adapter/catalog/remove.ts"),
    "adapter agent list": () => import("./adapter/agent/list.ts"),
    "adapter agent generate": () => import("./adapter/agent/generate.ts"),
  },
  "Credentials": {
    "token set": () => import("./token/set.ts"),
    "token list": () => import("./token/list.ts"),
    "token get": () => import("./token/get.ts"),
    "token remove": () => import("./token/remove.ts"),
    "token protect": () => import("./token/protect.ts"),
  },
  "Workspaces": {
    "init": () => import("./init/init.ts"),
    "cd": () => import("./cd/cd.ts"),
    "set": () => import("./set/set.ts"),
    "ls": () => import("./ls/ls.ts"),
    "skip": () => import("./skip/skip.ts"),
    "rule": () => import("./rule/rule.ts"),
    "workspace health": () => import("./workspace/health.ts"),
    "workspace ls": () => import("./workspace/ls.ts"),
    "workspace inspect": () => import("./workspace/inspect.ts"),
    "workspace remove": () => import("./workspace/remove.ts"),
  },
  "Finding operations": {
    "ID_probe": () => import("./probe/probe.ts"),
    "explore": () => import("./explore/explore.ts"),
    "tools": () => import("./tools/tools.ts"),
    "inventory": () => import("./inventory/inventory.ts"),
  },
  "Calls": {
    "ID_call": () => import("./call/call.ts"),
    "ID_batch_call": () => import("./batch_call/batch_call.ts"),
    "POST": () => import("./post/post.ts"),
    "parallel": () => import("./parallel/parallel.ts"),
    "resources": () => import("./resources/resources.ts"),
  },
  "MCP servers": {
    "init-session": () => import("./init-session/init-session.ts"),
    "has-session": () => import("./has-session/has-session.ts"),
    "ps": () => import("./ps/ps.ts"),
    "daemon stop": () => import("./daemon/stop.ts"),
    "daemon serve": () => import("./daemon/serve.ts"),
  },
  "Queries": {
    "query": () => import("./query/query.ts"),
    "is-error": () => import("./is-error/is-error.ts"),
    "aggregate": () => import("./aggregate/aggregate.ts"),
    "query-stdin": () => import("./query-stdin/query-stdin.ts"),
    "lines-grep": () => import("./lines-grep/lines-grep.ts"),
  },
  "Processes": {
    "proc run": () => import("./proc/run.ts"),
    "proc status": () => import("./proc/status.ts"),
    "proc wait": () => import("./proc/wait.ts"),
    "proc stop": () => import("./proc/stop.ts"),
    "proc supervise": () => import("./proc/supervise.ts"),
    "deps check": () => import("./deps/check.ts"),
  },
  "Browser": {
    "browse": () => import("./browse/browse.ts"),
    "browse click": () => import("./browse/click.ts"),
    "browse type": () => import("./browse/type.ts"),
    "browse select": () => import("./browse/select.ts"),
    "browse press": () => import("./browse/press.ts"),
    "browse wait": () => import("./browse/wait.ts"),
    "browse back": () => import("./browse/back.ts"),
    "browse snapshot": () => import("./browse/snapshot.ts"),
    "browse screenshot": () => import("./browse/screenshot.ts"),
    "browse code": () => import("./browse/code.ts"),
    "browse close": () => import("./browse/close.ts"),
    "browse profile save": () => import("./browse/profile/save.ts"),
    "browse profile list": () => import("./browse/profile/list.ts"),
    "browse profile remove": () => import("./browse/profile/remove.ts"),
    "browser-find": () => import("./browser-find/browser-find.ts"),
    "browser-extract": () => import("./browser-extract/browser-extract.ts"),
  },
  "Plays": {
    "play compile": () => import("./play/compile.ts"),
    "play learn": () => import("./play/learn.ts"),
    "play test": () => import("./play/test.ts"),
    "play run": () => import("./play/run.ts"),
    "play approve": () => import("./play/approve.ts"),
    "play inspect": () => import("./play/inspect.ts"),
    "play schema": () => import("./play/schema.ts"),
    "play bless": () => import("./play/bless.ts"),
    "play doctor": () => import("./play/doctor.ts"),
    "play list": () => import("./play/list.ts"),
    "play search": () => import("./play/search.ts"),
    "play index": () => import("./play/index.ts"),
    "play capture": () => import("./play/capture.ts"),
    "play settle": () => import("./play/settle.ts"),
    "play validate": () => import("./play/validate.ts"),
    "play lint": () => import("./play/lint.ts"),
    "play release": () => import("./play/release.ts"),
    "play bump": () => import("./play/bump.ts"),
    "play fork": () => import("./play/fork.ts"),
    "play pack": () => import("./play/pack.ts"),
    "play graph": () => import("./play/graph.ts"),
    "play pending write": () => import("./play/pending/write.ts"),
    "play pending save": () => import("./play/pending/save.ts"),
    "play pending show": () => import("./play/pending/show.ts"),
    "play pending list": () => import("./play/pending/list.ts"),
    "play pending discard": () => import("./play/pending/discard.ts"),
    "play template create": () => import("./play/template/create.ts"),
    "export": () => import("./export/export.ts"),
    "chronicle": () => import("./chronicle/chronicle.ts"),
    "decompile": () => import("./decompile/decompile.ts"),
    "replay": () => import("./replay/replay.ts"),
  },
  "Registries": {
    "registry login": () => import("./registry/login.ts"),
    "registry logout": () => import("./registry/logout.ts"),
    "registry whoami": () => import("./registry/whoami.ts"),
    "registry key": () => import("./registry/key.ts"),
    "registry trust": () => import("./registry/trust.ts"),
    "registry serve": () => import("./registry/serve.ts"),
    "registry export": () => import("./registry/export.ts"),
    "registry play push": () => import("./registry/play/push.ts"),
    "registry play pull": () => import("./registry/play/pull.ts"),
    "registry play search": () => import("./registry/play/search.ts"),
    "registry play info": () => import("./registry/play/info.ts"),
    "registry play yank": () => import("./registry/play/yank.ts"),
    "registry adapter push": () => import("./registry/adapter/push.ts"),
    "registry adapter pull": () => import("./registry/adapter/pull.ts"),
    "registry adapter search": () => import("./registry/adapter/search.ts"),
    "registry adapter info": () => import("./registry/adapter/info.ts"),
    "registry adapter yank": () => import("./registry/adapter/yank.ts"),
    "registry token create": () => import("./registry/token/create.ts"),
    "registry token list": () => import("./registry/token/list.ts"),
    "registry token revoke": () => import("./registry/token/revoke.ts"),
  },
  "Runs": {
    "run": () => import("./run/run.ts"),
    "run start": () => import("./run/start.ts"),
    "run resume": () => import("./run/resume.ts"),
    "run list": () => import("./run/list.ts"),
    "run show": () => import("./run/show.ts"),
    "run events": () => import("./run/events.ts"),
    "run output": () => import("./run/output.ts"),
    "run session": () => import("./run/session.ts"),
    "run cancel": () => import("./run/cancel.ts"),
  },
  "Agents": {
    "assembly check": () => import("./assembly/check.ts"),
    "assembly list": () => import("./assembly/list.ts"),
    "stage mark": () => import("./stage/mark.ts"),
    "stage select": () => import("./stage/select.ts"),
    "stage subflow": () => import("./stage/subflow.ts"),
    "stage continue": () => import("./stage/continue.ts"),
    "stage stop": () => import("./stage/stop.ts"),
    "stage refuse": () => import("./stage/refuse.ts"),
    "stage fault": () => import("./stage/fault.ts"),
    "note create": () => import("./note/create.ts"),
    "note read": () => import("./note/read.ts"),
    "note list": () => import("./note/list.ts"),
    "note set": () => import("./note/set.ts"),
    "note append": () => import("./note/append.ts"),
    "note convert": () => import("./note/convert.ts"),
    "task list": () => import("./task/list.ts"),
    "task show": () => import("./task/show.ts"),
    "task delegate": () => import("./task/delegate.ts"),
    "task mine": () => import("./task/mine.ts"),
    "plan check": () => import("./plan/check.ts"),
    "plan run": () => import("./plan/run.ts"),
    "plan resume": () => import("./plan/resume.ts"),
    "plan status": () => import("./plan/status.ts"),
    "plan next": () => import("./plan/next.ts"),
    "plan submit": () => import("./plan/submit.ts"),
    "plan verdict": () => import("./plan/verdict.ts"),
  },
  "Temporal": {
    "worker": () => import("./worker/worker.ts"),
    "worker install": () => import("./worker/install.ts"),
    "schedule add": () => import("./schedule/add.ts"),
    "schedule list": () => import("./schedule/list.ts"),
    "schedule pause": () => import("./schedule/pause.ts"),
    "schedule resume": () => import("./schedule/resume.ts"),
    "schedule remove": () => import("./schedule/remove.ts"),
  },
  "Tracking": {
    "model set": () => import("./model/set.ts"),
    "model show": () => import("./model/show.ts"),
    "stats": () => import("./stats/stats.ts"),
    "ui": () => import("./ui/ui.ts"),
  },
  "Setting up an agent": {
    "setup": () => import("./setup/setup.ts"),
    "install skill": () => import("./install/skill.ts"),
    "uninstall skill": () => import("./uninstall/skill.ts"),
    "memory": () => import("./memory/memory.ts"),
    "mcp serve": () => import("./mcp/serve.ts"),
  },
  "Guidance": {
    "help": () => import("./help/help.ts"),
    "how": () => import("./how/how.ts"),
    "start": () => import("./start/start.ts"),
    "guidance": () => import("./guidance/guidance.ts"),
    "grammar": () => import("./grammar/grammar.ts"),
    "machine": () => import("./machine/machine.ts"),
    "demo": () => import("./demo/demo.ts"),
    "completion": () => import("./completion/completion.ts"),
  },
  "This machine": {
    "doctor": () => import("./doctor/doctor.ts"),
    "gc": () => import("./gc/gc.ts"),
    "repair": () => import("./repair/repair.ts"),
    "deno install": () => import("./deno/install.ts"),
    "deno status": () => import("./deno/status.ts"),
    "sdk install": () => import("./sdk/install.ts"),
    "sdk status": () => import("./sdk/status.ts"),
    "version": () => import("./version/version.ts"),
  },
};

/** Other names, each with the command that it stands for. */
export const ALIASES: Record<string, string> = {
  "adapter install": "adapter new",
  "browse open": "browse",
  "browse auth save": "browse profile save",
  "workspace export": "export",
  "deno run": "play run",
  "registry info": "registry play info",
  "registry pull": "registry play pull",
  "registry push": "registry play push",
  "registry search": "registry play search",
  "registry yank": "registry play yank",
  "whoami": "registry whoami",
  "workspace list": "workspace ls",
  "registry flow push": "registry play push",
  "registry flow pull": "registry play pull",
  "registry flow search": "registry play search",
  "registry flow info": "registry play info",
  "registry flow yank": "registry play yank",
};

const SYNONYMS = new Map([
  ["flow", "play"],
  ["--version", "version"],
  ["-V", "version"],
  ["-p", "parallel"],
  ["post", "POST"],
]);

/** Spells out the short forms: `@3` is `query @3`, and `gitea_call` is `ID_call gitea`. */
export function expand([first = "help", ...rest]: string[]): string[] {
  if (first.startsWith("@")) return ["query", first, ...rest];
  const [, adapter, verb] = /^(.+?)_(probe|call|batch_call)$/.exec(first) ?? [];
  if (adapter !== undefined) return [`ID_${verb}`, adapter, ...rest];
  return [SYNONYMS.get(first) ?? first, ...rest];
}

/** The longest name that the words start with, and the words after it. */
export function splitName(argv: string[]): { name: string; rest: string[] } | undefined {
  for (const length of [3, 2, 1]) {
    const typed = argv.slice(0, length).join(" ");
    const name = Object.hasOwn(ALIASES, typed) ? ALIASES[typed]! : typed;
    if (groupOf(name)) return { name, rest: argv.slice(length) };
  }
}

export async function loadCommand(name: string): Promise<Command> {
  return { ...(await groupOf(name)![name]!()).default, name };
}

function groupOf(name: string) {
  return Object.values(GROUPS).find((group) => Object.hasOwn(group, name));
}
