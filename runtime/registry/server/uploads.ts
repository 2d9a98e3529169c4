/** Receives uploads. They wait on disk and are read one at a time, so memory holds only one. */
import { installed } from "../../base/installation.ts";
import { serialQueue } from "../../base/queue.ts";
import { readLimited } from "../../base/streams.ts";
import { type Bytes, PACKED_MIB } from "../package/archive.ts";
import type { Coordinates } from "../protocol.ts";
import type { PackageDescription } from "./describe.ts";
import type { DescribeResult } from "./describe_worker.ts";
import { Refusal, tooMany } from "./refusal.ts";

const MAX_BYTES = PACKED_MIB * 2 ** 20;
const UPLOADS_PER_OWNER = 128;
const UPLOAD_MINUTES = 10;
const READING_SECONDS = 30;

export class UploadReceiver {
  readonly #uploads = new Map<string, number>();
  readonly #enqueue = serialQueue();
  #worker: Worker | undefined;

  constructor(private readonly folder: string) {}

  /** `keep` gets the package if it is sound, before the next is read. */
  async receive<T>(
    request: Request,
    at: Required<Coordinates>,
    keep: (pushed: PackageDescription & { bytes: Bytes }) => Promise<T>,
  ): Promise<T> {
    checkSize(Number(request.headers.get("content-length")));
    using _slot = this.#admit(at.owner);
    const path = await Deno.makeTempFile({ dir: this.folder, prefix: "upload-" });
    using file = await Deno.open(path, { read: true, write: true });
    // A file with no name is gone however the server ends.
    await Deno.remove(path);
    await spool(request.body, file);
    return await this.#enqueue(async () => {
      await file.seek(0, Deno.SeekMode.Start);
      const bytes = await readLimited(file.readable, PACKED_MIB);
      const result = await this.#describe(bytes, at);
      if ("refusal" in result) throw new Refusal("invalid_package", result.refusal);
      return keep({ ...result, bytes });
    });
  }

  close(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #admit(owner: string): Disposable {
    const count = () => this.#uploads.get(owner) ?? 0;
    if (count() >= UPLOADS_PER_OWNER) throw tooMany(`${owner} has too many uploads under way`, 5);
    this.#uploads.set(owner, count() + 1);
    return { [Symbol.dispose]: () => void this.#uploads.set(owner, count() - 1) };
  }

  #describe(bytes: Bytes, at: Coordinates): Promise<DescribeResult> {
    const source = installed("runtime/registry/server/describe_worker.ts");
    const worker = this.#worker ??= new Worker(source, { type: "module" });
    const { promise, resolve, reject } = Promise.withResolvers<DescribeResult>();
    const deadline = setTimeout(() => {
      this.close();
      resolve({ refusal: `refusing the package: it takes over ${READING_SECONDS} s to read` });
    }, READING_SECONDS * 1000);
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      this.close();
      reject(new Error(event.message));
    };
    worker.postMessage({ bytes, at });
    return promise.finally(() => clearTimeout(deadline));
  }
}

function checkSize(size: number): void {
  if (size > MAX_BYTES) throw new Refusal("too_large", `a package has up to ${PACKED_MIB} MiB`);
}

async function spool(body: Request["body"], file: Deno.FsFile): Promise<void> {
  let size = 0;
  let fault: unknown;
  async function write(chunk: Uint8Array): Promise<void> {
    checkSize(size += chunk.length);
    for (let done = 0; done < chunk.length;) done += await file.write(chunk.subarray(done));
  }
  const sink = new WritableStream<Uint8Array>({
    write: (chunk) => write(chunk).catch((error) => Promise.reject(fault = error)),
  });
  const signal = AbortSignal.timeout(UPLOAD_MINUTES * 60_000);
  await body?.pipeTo(sink, { signal }).catch(() => {
    throw fault ?? new Refusal("bad_request", "the upload broke off, or took too long");
  });
}
