/** Reads packages off the main thread, where one that takes too long can be abandoned. */
import { reasonOf } from "../../base/errors.ts";
import type { Bytes } from "../package/archive.ts";
import type { Coordinates } from "../protocol.ts";
import { describePackage, type PackageDescription } from "./describe.ts";

export type DescribeResult = PackageDescription | { refusal: string };

const scope = self as unknown as {
  onmessage: (event: MessageEvent<{ bytes: Bytes; at: Required<Coordinates> }>) => void;
  postMessage(result: DescribeResult): void;
};

scope.onmessage = async ({ data: { bytes, at } }) => {
  scope.postMessage(
    await describePackage(bytes, at).catch((error) => ({ refusal: reasonOf(error) })),
  );
};
