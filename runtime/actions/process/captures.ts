/** The files that a process declares: where its streams are copied, and what it reads and makes. */
import type { Capture, ProcessFile } from "../../../sdk/ts/process.ts";
import type { StreamName } from "../../sandbox/run_process.ts";
import type { ProcessSandbox } from "./process_sandbox.ts";

/** Prints a line for each path: its checksum, `closed` if unreadable, `other`, or nothing if missing. */
const CHECKSUMS = 'for f; do if [ -f "$f" ]; then cksum <"$f" || echo closed; ' +
  'elif [ -e "$f" ]; then echo other; else echo; fi; done';
const STREAMS = ["stdout", "stderr"] as const;

type Declared = Omit<ProcessFile, "change">;
type Finish = (streams: Record<StreamName, () => Uint8Array>) => Promise<ProcessFile[]>;

/** Throws before the process runs if a stream's file is closed to it. Call the result after it ends. */
export async function beginCaptures(
  sandbox: ProcessSandbox,
  { capture = {}, stdinFile, cwd }: { capture?: Capture; stdinFile?: string; cwd?: string },
): Promise<Finish> {
  const copies = STREAMS.flatMap((label) => {
    const path = capture[label]?.file;
    return path === undefined ? [] : [{ label, path }];
  });
  const files: Declared[] = [
    ...stdinFile === undefined
      ? []
      : [{ kind: "declared_input", label: "stdin", path: stdinFile } as const],
    ...[...copies, ...capture.files ?? []]
      .map(({ label, path }) => ({ kind: "declared_output", label, path } as const)),
  ];
  if (files.length === 0) return () => Promise.resolve([]);

  async function checksums(): Promise<string[]> {
    const request = { args: files.map(({ path }) => path), cwd, action: "look at its files" };
    return new TextDecoder().decode(await sandbox.shell(CHECKSUMS, request)).split("\n");
  }
  const write = (script: string, path: string, bytes?: Uint8Array) =>
    sandbox.shell(script, { args: [path], cwd, stdin: bytes?.slice(), action: `write ${path}` });

  const before = await checksums();
  for (const { path } of copies) await write('mkdir -p -- "$(dirname -- "$1")" && : >>"$1"', path);
  return async (streams) => {
    for (const [at, { label, path }] of copies.entries()) {
      const isShared = at > 0 && path === copies[0]!.path;
      await write(isShared ? 'cat >>"$1"' : 'cat >"$1"', path, streams[label]());
    }
    const after = await checksums();
    return files.map((file, at) => ({ ...file, change: changeOf(before[at]!, after[at]!) }));
  };
}

function changeOf(before: string, after: string): ProcessFile["change"] {
  if (before === "") return after === "" ? "missing" : "created";
  if (after === "") return "deleted";
  return before === after ? "unchanged" : "modified";
}
