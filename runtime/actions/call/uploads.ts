import { reasonOf, RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import type { CallRequest } from "./checked_call.ts";

const LIMIT_MIB = 256;

/** Reads a file that an argument names. rote's own stores and keys are never sent anywhere. */
export async function readUpload(
  home: Home,
  path: string,
  { files = [], readFile }: CallRequest,
): Promise<Uint8Array<ArrayBuffer>> {
  try {
    if (!files.includes(path)) {
      throw new Error('a response cannot name a local file; type {"path": …}');
    }
    if (readFile) return await readFile(path);
    const real = await Deno.realPath(path);
    const inHome = real.slice(Deno.realPathSync(home.root).length);
    const isOwn = real.startsWith(`${Deno.realPathSync(home.root)}/`) &&
      !/^\/rote\/workspaces\/[^/]+\/(?!\.rote\/)/.test(inHome);
    if (isOwn) throw new Error("it is one of rote's own files");
    const { isFile, size } = await Deno.stat(real);
    if (!isFile) throw new Error("it is not a regular file");
    if (size > LIMIT_MIB * 2 ** 20) throw new Error(`it is over the limit of ${LIMIT_MIB} MiB`);
    return await Deno.readFile(real);
  } catch (error) {
    const reason = error instanceof Deno.errors.NotFound
      ? "there is no such file"
      : reasonOf(error);
    throw new RoteError("invalid_arguments", `cannot upload ${path}: ${reason}`, {
      hint: error instanceof RoteError ? error.hint : undefined,
    });
  }
}
