/** Checks the shape of what a body sends. Every run does this, so it does without a schema compiler. */
import type { BodyFrame } from "../../../sdk/ts/messages.ts";
import { isObject, own } from "../../base/json.ts";

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === "string";
const flag: Test = (value) => typeof value === "boolean";
const count: Test = (value) => Number.isInteger(value) && (value as number) >= 0;
const optional = (test: Test): Test => (value) => value === undefined || test(value);
const list = (test: Test): Test => (value) => Array.isArray(value) && value.every(test);
const shape = (members: Record<string, Test>): Test => (value) =>
  isObject(value) && Object.keys(value).every((key) => Object.hasOwn(members, key)) &&
  Object.entries(members).every(([key, test]) => test(value[key]));

const file = shape({ file: text });
const process = shape({
  argv: (value) => list(text)(value) && (value as string[]).length > 0,
  cwd: optional(text),
  env: optional((value) =>
    isObject(value) &&
    Object.entries(value).every(([name, member]) => /^[A-Za-z_]\w*$/.test(name) && text(member))
  ),
  stdin: optional((value) => file(value) || shape({ text })(value)),
  capture: optional(shape({
    stdout: optional(file),
    stderr: optional(file),
    files: optional(list(shape({ label: text, path: text }))),
  })),
  plainOutput: optional(flag),
  timeoutMs: optional(count),
});

const notice = shape({ type: text, text });
const request = (members: Record<string, Test>) => shape({ type: text, id: count, ...members });

const FRAMES: Record<BodyFrame["type"], Test> = {
  human: notice,
  summary: notice,
  status: notice,
  error: notice,
  mismatch: notice,
  result: shape({ type: text, value: (value) => value !== undefined }),
  unread: shape({ type: text, ids: list(count) }),
  query: request({ step: text, query: text }),
  sent: request({ step: text }),
  report: request({}),
  preflight: request({ adapters: list(text) }),
  call: request({
    adapter: text,
    operation: text,
    arguments: isObject,
    allPages: optional(flag),
    items: optional(text),
    maxPages: optional(count),
    number: optional(count),
    isItem: optional(flag),
    polled: () => true,
  }),
  exec: request({ process }),
  spawn: request({ process, readyLog: optional(text), readyTimeoutMs: optional(count) }),
  job: request({
    job: text,
    verb: (value) => value === "status" || value === "wait" || value === "stop",
    timeoutMs: optional(count),
  }),
  deps: request({}),
  operation: request({ name: text, input: isObject }),
};

export function isBodyFrame(frame: unknown): frame is BodyFrame {
  return isObject(frame) && typeof frame.type === "string" &&
    (own(FRAMES, frame.type)?.(frame) ?? false);
}
