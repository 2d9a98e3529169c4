/** What a run is asked: a string, a file or standard input. */
import { reasonOf } from "../../../base/errors.ts";
import { io } from "../../../base/io.ts";
import { readLimited } from "../../../base/streams.ts";
import type { Options } from "../../options.ts";
import { FaultCollector, invalidAssembly } from "./faults.ts";
import {
  decodeDocument,
  findFrontmatter,
  hasByteOrderMark,
  isUtf16,
  parseMapping,
} from "./frontmatter.ts";
import { validKeys } from "./keys.ts";

const LIMIT_MIB = 4;
const WAYS = "give it as a word, as @FILE or on standard input";

interface AssemblyRequest {
  /** Without a dot. */
  extension: string;
  bytes: Uint8Array<ArrayBuffer>;
  /** The task layer. */
  options: Options;
}

export async function readRequest(word: string | undefined): Promise<AssemblyRequest> {
  const file = word?.startsWith("@") ? word.slice(1) : undefined;
  try {
    const request = file === undefined ? await readPlain(word) : await readFile(file);
    if (isUtf16(request.bytes)) throw new Error("it is UTF-16 text; save it as UTF-8");
    if (new TextDecoder().decode(request.bytes).trim() !== "") return request;
    throw new Error(`it is empty; ${WAYS}`);
  } catch (error) {
    const path = file || "request";
    throw invalidAssembly([{ code: "request-invalid", path, message: explain(error) }]);
  }
}

async function readPlain(word: string | undefined): Promise<AssemblyRequest> {
  if (word === undefined && io.stdin.isTerminal()) throw new Error(`there is none; ${WAYS}`);
  const stream = word === undefined ? io.stdin.readable : new Blob([word]).stream();
  return { extension: "txt", bytes: await readLimited(stream, LIMIT_MIB), options: {} };
}

async function readFile(path: string): Promise<AssemblyRequest> {
  if (Deno.statSync(path).isDirectory) throw new Error("it is a folder; give one with --in");
  const bytes = await readLimited((await Deno.open(path)).readable, LIMIT_MIB);
  const extension = /[^/]\.(\w{1,16})$/.exec(path)?.[1] ?? "txt";
  // In YAML, --- starts a document.
  if (/^ya?ml$/i.test(extension)) return { extension, bytes, options: {} };
  return { extension, ...takeFrontmatter(bytes) };
}

/** The rest keeps its bytes, whatever they are. */
function takeFrontmatter(whole: Uint8Array<ArrayBuffer>): Omit<AssemblyRequest, "extension"> {
  const bytes = whole.subarray(hasByteOrderMark(whole) ? 3 : 0);
  // In this encoding a position in the text is a position in the bytes.
  const end = findFrontmatter(new TextDecoder("latin1").decode(bytes))?.end;
  if (end === undefined) return { bytes: whole, options: {} };
  const keys = parseMapping(findFrontmatter(decodeDocument(bytes.subarray(0, end)))?.yaml ?? "");
  const report = new FaultCollector();
  const options = validKeys("request", keys, { path: "", report });
  if (report.faults.length === 0) return { bytes: bytes.slice(end), options };
  throw new Error(`in its frontmatter, ${report.faults.map(({ message }) => message).join(". ")}`);
}

function explain(error: unknown): string {
  return error instanceof Deno.errors.NotFound
    ? "there is no such file; give a request that starts with @ on standard input"
    : reasonOf(error);
}
