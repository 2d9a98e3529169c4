/** The shapes in which rote reports a process, to a body and in a workspace. */

/** How a process ended. After a signal, `code` is 128 + `signal`. */
export type Exit =
  | { kind: "code"; code: number }
  | { kind: "signal"; signal: number; code: number };

/** What a process wrote to one of its streams. */
export interface StreamBody {
  text: string;
  /** The size of all that it wrote. */
  bytes: number;
  preview_bytes: number;
  truncated: boolean;
  /** If `binary`, the output is not UTF-8: `base64` has the bytes, and reading `text` throws. */
  encoding: "utf8" | "binary";
  base64?: string;
}

/** A file that a process declared, and what became of it. */
export interface ProcessFile {
  kind: "declared_input" | "declared_output";
  label: string;
  path: string;
  change: "created" | "modified" | "unchanged" | "deleted" | "missing";
}

/** The files to copy its streams to, and those to report on. */
export type Capture = {
  stdout?: { file: string };
  stderr?: { file: string };
  files?: { label: string; path: string }[];
};

/** The body of a process step, and the payload of a recorded process. */
export interface ProcessBody {
  schema_version: 1;
  kind: "process.exec";
  status: {
    spawned: boolean;
    /** Null if it never started, or is still running. */
    exit: Exit | null;
    timed_out: boolean;
    duration_ms: number;
    timeout_ms: number;
  };
  stdout: StreamBody;
  stderr: StreamBody;
  files: ProcessFile[];
  cwd: string;
  invocation: { argv: string[] };
}

/** One tool or file of a manifest, as this machine has it. */
export interface Dependency {
  kind: "tool" | "file";
  id: string;
  required: boolean;
  /** `unverified` is a tool whose version could not be read. It passes. */
  status: "ok" | "unverified" | "missing" | "wrong_version";
  path?: string;
  command?: string;
  version?: string;
  requirement?: string;
  install?: string[];
}
