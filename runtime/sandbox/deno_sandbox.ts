/** A child Deno in which a Play's code may only read its own files and ask the host. */
import { type BodyStart, FRAME_MARK, type OutputMode } from "../../sdk/ts/messages.ts";
import { orUndefined, unlessMissing } from "../base/errors.ts";
import { fileUrlOf, type Home, pathOf } from "../base/home.ts";
import { installed } from "../base/installation.ts";
import { type Json, parseJson, stringifyJson } from "../base/json.ts";
import { LONGEST_TIMER_MS } from "../base/time/delay.ts";
import { localZoneName } from "../base/time/time_zone.ts";

const SDK = installed("sdk/ts/");
const DENO_DIR = "cache/deno";
const WEB_STORAGE = `${DENO_DIR}/location_data`;
/** The `HOME` that a Play's code sees, so that it finds the SDK under it. */
const PRETENDED_HOME = "/rote-home";
/** The memory that Deno maps before any of a Play's code runs. */
const START_UP_MIB = 768;
const OUTPUT_LIMIT_MIB = 256;

export interface DenoSandboxOptions {
  /** The working directory, and the names in it that can be read. */
  folder: string;
  readable: string[];
  seconds: number;
  memoryMiB: number;
  words?: string[];
  mode?: OutputMode;
  /** Gives it all the user's rights and variables, because they asked for that. */
  unconfined?: boolean;
  signal?: AbortSignal;
  onLog(text: string): void;
}

export interface SandboxListener {
  /** Output that is not a frame. */
  onText(text: string): void;
  /** A frame, or nothing if it was malformed. Gives the reason if the child must be ended for it. */
  onFrame(frame: Json | undefined, reply: (message: object) => Promise<void>): string | undefined;
}

export class DenoSandbox implements AsyncDisposable {
  readonly #options: DenoSandboxOptions;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #home: Home;
  /** Where the body's input is also kept as a file, while it runs. */
  readonly #inputFile = `cache/input-${crypto.randomUUID()}.json`;
  readonly #over = new AbortController();
  /** Why the host ended it. */
  #stopped: string | undefined;
  #outputSize = 0;

  constructor(home: Home, options: DenoSandboxOptions) {
    this.#home = home;
    this.#options = options;
    // localStorage and caches need no permission. A file in the place of their folder disables them.
    if (!home.has(WEB_STORAGE)) home.writeFile(WEB_STORAGE, "");
    // The limit on processor time ends an endless loop even if the host has been killed.
    const cpuSeconds = Math.ceil(options.seconds * navigator.hardwareConcurrency) + 5;
    // V8's own limit covers the heap, and this one the buffers outside it.
    const dataKiB = Math.ceil(options.memoryMiB + START_UP_MIB) * 1024;
    const limits = `ulimit -c 0; ulimit -t ${cpuSeconds} 2>&-; ulimit -d ${dataKiB} 2>&-`;
    const inputFile = home.path(this.#inputFile);
    this.#child = new Deno.Command("/bin/sh", {
      args: ["-c", `${limits}; exec "$@"`, "sh", ...denoCommand(home, options, inputFile)],
      cwd: options.unconfined ? undefined : options.folder,
      clearEnv: !options.unconfined,
      env: {
        // The code cannot read PATH. With it, Deno says that a program is denied, and not that it is missing.
        ...options.unconfined ? {} : { HOME: PRETENDED_HOME, PATH: Deno.env.get("PATH") ?? "" },
        ...timeZoneFor(options),
        DENO_DIR: home.path(DENO_DIR),
        DENO_NO_PACKAGE_JSON: "1",
        DENO_NO_UPDATE_CHECK: "1",
        NO_COLOR: "1",
        ROTE_PRESENTATION: "1",
        ROTE_PRESENTATION_INPUT: inputFile,
        ROTE_PRESENTATION_MODE: options.mode ?? "human",
      },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#input = this.#child.stdin.getWriter();
    options.signal?.addEventListener("abort", () => this.#stop("it was interrupted"), this.#over);
  }

  /** Sends the first message and serves the child until it ends. Gives the problem, if there was one. */
  async run(start: BodyStart, listener: SandboxListener): Promise<string | undefined> {
    const { seconds, onLog } = this.#options;
    const deadline = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER_MS));
    const stopLate = () =>
      this.#stop(
        `it ran for more than ${seconds} s (timeout_ms in its frontmatter, or body_timeout in config.jsonc)`,
      );
    deadline.addEventListener("abort", stopLate);
    try {
      this.#home.writeFile(this.#inputFile, stringifyJson(start.input));
      this.#send(start);
      await Promise.all([this.#serve(listener), this.#forward(onLog)]);
      const { success, code, signal } = await this.#child.status;
      if (this.#stopped || success) return this.#stopped;
      return signal
        ? `it was ended by ${signal}, perhaps for its memory (body_memory in config.jsonc)`
        : `it exited with ${code}`;
    } finally {
      // A deadline that has a listener keeps the program alive.
      deadline.removeEventListener("abort", stopLate);
      unlessMissing(() => Deno.removeSync(this.#home.path(this.#inputFile)));
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop("the run is over");
    this.#over.abort();
    const { stdout, stderr, status } = this.#child;
    await Promise.allSettled([this.#input.abort(), stdout.cancel(), stderr.cancel(), status]);
  }

  /** A frame is a mark, JSON and a line break. All else is the body's own output. */
  async #serve(listener: SandboxListener): Promise<void> {
    let frame: string | undefined;
    for await (const chunk of this.#printed()) {
      for (let at = 0; at < chunk.length && !this.#stopped;) {
        const found = chunk.indexOf(frame === undefined ? FRAME_MARK : "\n", at);
        const piece = chunk.slice(at, found < 0 ? undefined : found);
        at += piece.length + 1;
        if (frame === undefined) listener.onText(piece);
        else frame += piece;
        if (found < 0) break;
        const fault = frame !== undefined &&
          listener.onFrame(parseFrame(frame), (reply) => this.#send(reply));
        if (fault) this.#stop(fault);
        frame = frame === undefined ? "" : undefined;
      }
    }
  }

  async #forward(onLog: (text: string) => void): Promise<void> {
    const decoder = new TextDecoder();
    for await (const bytes of this.#read(this.#child.stderr)) {
      onLog(decoder.decode(bytes, { stream: true }));
    }
  }

  async *#printed(): AsyncGenerator<string> {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    const decode = (bytes?: Uint8Array) => {
      try {
        return decoder.decode(bytes, { stream: bytes !== undefined });
      } catch {
        this.#stop("it printed bytes that are not UTF-8 text");
        return "";
      }
    };
    for await (const bytes of this.#read(this.#child.stdout)) yield decode(bytes);
    yield decode();
  }

  async *#read(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const bytes of stream) {
      this.#outputSize += bytes.length;
      if (this.#outputSize <= OUTPUT_LIMIT_MIB * 2 ** 20) yield bytes;
      else this.#stop(`it printed more than ${OUTPUT_LIMIT_MIB} MiB`);
    }
  }

  #send(message: object): Promise<void> {
    // A child that has gone reads nothing, and its exit status tells why.
    const line = new TextEncoder().encode(`${stringifyJson(message)}\n`);
    return this.#input.write(line).catch(() => {});
  }

  #stop(reason: string): void {
    this.#stopped ??= reason;
    // It throws if the child has ended already.
    orUndefined(() => this.#child.kill("SIGKILL"));
  }
}

function denoCommand(home: Home, options: DenoSandboxOptions, inputFile: string): string[] {
  const sdkPlaces = [PRETENDED_HOME, Deno.env.get("HOME")].map((user) => `${user}/.rote`);
  const imports = Object.fromEntries([
    ["__ROTE_PRESENTATION_SDK__", new URL("presentation.ts", SDK).href],
    ...[...sdkPlaces, home.root].map((root) => [fileUrlOf(`${root}/lib/sdk/ts/`), SDK.href]),
  ]);
  return [
    Deno.execPath(),
    ..."run --quiet --no-prompt --no-config --no-lock".split(" "),
    `--import-map=data:application/json,${encodeURIComponent(JSON.stringify({ imports }))}`,
    ...options.unconfined ? ["--allow-all"] : rightsOf(options, inputFile),
    `--v8-flags=--max-old-space-size=${Math.ceil(options.memoryMiB)}`,
    // As the entry module, a Play could import any file. Loaded by boot.ts, it obeys --allow-read.
    new URL("boot.ts", SDK).href,
    ...options.words ?? [],
  ];
}

/** The child's `TZ`. An invalid one is an error only if the code names Date, Temporal or Intl. */
function timeZoneFor({ folder, readable }: DenoSandboxOptions): { TZ?: string } {
  const variable = Deno.env.get("TZ");
  try {
    return variable === undefined ? {} : { TZ: localZoneName(variable) };
  } catch (error) {
    const tellsTime = (name: string) =>
      /\b(Date|Temporal|Intl)\b/.test(Deno.readTextFileSync(`${folder}/${name}`));
    if (readable.filter((name) => /\.[jt]s$/.test(name)).some(tellsTime)) throw error;
    return {};
  }
}

function rightsOf({ folder, readable }: DenoSandboxOptions, inputFile: string): string[] {
  // The flag cannot carry a comma, and a relative path would not match a folder reached by a link.
  const base = folder.includes(",") ? "." : folder;
  const paths = [...readable.map((name) => `${base}/${name}`), pathOf(SDK), inputFile];
  return [
    "--no-npm",
    "--no-remote",
    ...paths.filter((path) => !path.includes(",")).map((path) => `--allow-read=${path}`),
    "--allow-env=HOME,ROTE_PRESENTATION,ROTE_PRESENTATION_INPUT,ROTE_PRESENTATION_MODE",
    "--ignore-env",
  ];
}

export function parseFrame(text: string): Json | undefined {
  return orUndefined(() => parseJson(text));
}
