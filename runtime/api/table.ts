/** Every operation, and the way to ask for one with input that no parser or type has checked. */
import * as schemas from "../base/schema.ts";
import { addAdapter, setAdapter, setToken } from "./adapters.ts";
import { browse, closeBrowser, extract } from "./browser.ts";
import { call } from "./call.ts";
import { batch, parallel, preview } from "./calls.ts";
import { type ApiOperation, type ApiSession, invoke } from "./operation.ts";
import { compile, learn, release, searchPlays } from "./plays.ts";
import { explore, probe } from "./probe.ts";
import { runProcess } from "./process.ts";
import { query } from "./query.ts";
import { run } from "./run.ts";
import { rule } from "./stated_rules.ts";
import { list, set, skip } from "./workspace.ts";

export const OPERATIONS = [
  ...[addAdapter, setAdapter, setToken],
  ...[explore, probe, call, batch, parallel, preview],
  ...[runProcess, browse, extract, closeBrowser],
  ...[query, set, skip, rule, list],
  ...[searchPlays, compile, learn, run, release],
] as unknown as ApiOperation<object, unknown>[];

export function inputSchemaOf<Input>(operation: ApiOperation<Input, unknown>) {
  return operation.input({ ...schemas, z: schemas.builders });
}

export function invokeChecked<Input extends object, Output>(
  operation: ApiOperation<Input, Output>,
  input: unknown,
  session: ApiSession,
): Output {
  const about = { code: "invalid_arguments", prefix: `cannot use ${operation.name}` } as const;
  return invoke(operation, schemas.checked(inputSchemaOf(operation), input, about), session);
}
