/** Reads the rote commands out of a shell flow that does nothing else. */
import { RoteError } from "../../base/errors.ts";
import type { PlayDefinition, PlayParameter } from "../../plays/format/play.ts";
import {
  type CommandLog,
  type LoggedCommand,
  noCommandFor,
  ownWords,
  plainText,
  type Word,
} from "./command_log.ts";
import { type Piece, type Statement, statementsOf } from "./shell_words.ts";
import { FIXED_LINES } from "./to_shell.ts";

/** A flow cannot manage adapters or secrets, and neither may its replay. */
const RECORDING =
  /^(set|@[\w.]+|query|aggregate|POST|init-session|[\w.-]+_(call|batch_call|probe)|proc run)( |$)/;
const WITHOUT_EFFECT = /^(set|echo|exit 0|rote (init|cd|ls|model))( |$)/;
const ASSIGNMENT = /^([A-Za-z_]\w*)=/;
/** Makes a comment of a fixed line, in a way that can be undone if it stood within quotes. */
const MARK = "\0";

export function logOfScript(play: PlayDefinition, source: string): CommandLog {
  const fixed = Object.values(FIXED_LINES).flat();
  const code = source.split("\n").map((line) => fixed.includes(line) ? `#${MARK}${line}` : line);
  const reader = new ScriptReader(play);
  try {
    for (const statement of statementsOf(code.join("\n"))) reader.take(statement);
  } catch (error) {
    if (error instanceof RoteError || !(error instanceof Error)) throw error;
    throw noCommandFor(play.name, error.message);
  }
  if (reader.log.commands.length === 0) throw noCommandFor(play.name, "it has no rote command");
  return reader.log;
}

class ScriptReader {
  readonly log: CommandLog;
  readonly #variables = new Map<string, Word>([["resources", [{ resources: true }]]]);
  #line = 0;

  constructor({ name, parameters }: PlayDefinition) {
    this.log = { name, parameters: [...parameters], resources: {}, commands: [] };
  }

  take({ line, words: written }: Statement): void {
    this.#line = line;
    const start = written.map((word) => word.filter((piece) => typeof piece === "string").join(""));
    if (WITHOUT_EFFECT.test(start.join(" "))) return;
    const words = written.map((word) => this.#resolve(word));
    const [first, second, third] = words.map(plainText);
    const name = words.length === 1 && ASSIGNMENT.exec(first!)?.[1];
    if (name) {
      this.#variables.set(name, words[0]!.with(0, String(words[0]![0]).slice(name.length + 1)));
    } else if (first === "resource" && words.length === 3) this.#addResource(second!, third!);
    else if (first === "rote") this.#add({ words: words.slice(1) });
    else if (first === "within" && third === "rote") {
      this.#add({ words: words.slice(3), folder: words[1] });
    } else throw new Error(`line ${line} runs ${first}, which is not rote`);
  }

  /** `--no-sandbox` was for a process within the flow's sandbox, and a replay is in none. */
  #add(command: LoggedCommand): void {
    const own = ownWords(command);
    if (!RECORDING.test(own.join(" "))) {
      throw new Error(`line ${this.#line} runs rote ${own[0]}, which records no work`);
    }
    const words = command.words.filter((_, at) => !own[at]?.startsWith("--no-sandbox"));
    this.log.commands.push({ ...command, words });
  }

  #addResource(path: string, text: string): void {
    if (path.split("/").some((part) => part === ".." || part === "")) {
      throw new Error(`line ${this.#line} writes ${path}, which is not under resources/`);
    }
    this.log.resources[path] = text;
  }

  #resolve(pieces: Piece[]): Word {
    const label = typeof pieces[0] === "string" ? ASSIGNMENT.exec(pieces[0])?.[1] : undefined;
    return pieces.flatMap((piece): Word => {
      if (typeof piece === "string") return [piece.replaceAll(`#${MARK}`, "")];
      const position = Number(piece.name);
      if (position >= 1) return [this.#positional(position, { label, fallback: piece.fallback })];
      const value = this.#variables.get(piece.name);
      if (value) return value;
      throw new Error(`line ${this.#line} reads $${piece.name}, which the script does not set`);
    });
  }

  /** One that the frontmatter does not declare is named after what it is assigned to. */
  #positional(position: number, { label, fallback }: { label?: string; fallback?: string }) {
    const { parameters } = this.log;
    const unnamed = (at: number): PlayParameter => (
      { name: `value_${at}`, type: "string", required: false, description: "" }
    );
    while (parameters.length < position) parameters.push(unnamed(parameters.length + 1));
    if (parameters[position - 1]!.name === unnamed(position).name) {
      const wanted = label?.toLowerCase();
      const isFree = wanted && !parameters.some(({ name }) => name === wanted);
      const given = { required: fallback === undefined, default: fallback };
      parameters[position - 1] = { ...unnamed(position), ...given, ...isFree && { name: wanted } };
    }
    return { position };
  }
}
