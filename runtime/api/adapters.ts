/** Installs adapters, changes their settings, and stores their secrets. Only a user may. */
import * as manage from "../adapter_admin/manage.ts";
import * as secrets from "../adapter_admin/secret_binding.ts";
import { operation } from "./operation.ts";

const USERS = { cli: "all", library: "all" } as const;

/** `spec` is a path, a URL, or a live source such as `graphql+URL` or `mcp+URL`. */
export const addAdapter = operation({
  name: "addAdapter",
  callers: USERS,
  workspace: "none",
  input: ({ z, text }) =>
    z.strictObject({ id: text, spec: text, baseUrl: text.optional(), auth: text.optional() }),
  run: ({ id, spec, baseUrl, auth }, { home, warn }) =>
    manage.addAdapter(home, { id, spec, settings: { base_url: baseUrl, auth } }, warn),
});

export const setAdapter = operation({
  name: "setAdapter",
  callers: USERS,
  workspace: "none",
  input: ({ z, text }) =>
    z.strictObject({
      id: text,
      settings: z.record(z.string(), z.string()),
      moveCredential: z.boolean().optional(),
    }),
  run: (input, { home, warn }) => manage.configureAdapter(home, input, warn),
});

export const setToken = operation({
  name: "setToken",
  callers: USERS,
  workspace: "none",
  input: ({ z, text }) =>
    z.strictObject({
      name: text,
      // The usual message would quote what it got.
      secret: z.string("must be a string"),
      origin: text.optional(),
    }),
  run: (input, { home, warn }) => secrets.setToken(home, input, warn),
});
