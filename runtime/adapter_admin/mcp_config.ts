/** Reads another MCP client's config, and works out the adapter and the secrets of each server. */
import stripComments from "strip-json-comments";
import type { ServerLaunch } from "../adapters/adapter.ts";
import { addressOfCommand } from "../adapters/mcp/request.ts";
import { checkedUrl } from "../adapters/source.ts";
import { reasonOf, RoteError } from "../base/errors.ts";
import { absolutePath } from "../base/home.ts";
import { asText, isObject, type Json, type JsonObject, parseArgumentJson } from "../base/json.ts";
import { savedText } from "../base/utf8.ts";
import { holdsSecret, isNamedSecret, looksSecret } from "../vault/detect/secret_settings.ts";
import type { NewAdapter } from "./manage.ts";

const VARIABLE = /\$\{([^}]*)\}/g;
const LONGEST_NAME = 64;

export interface ServerImport {
  adapter: NewAdapter;
  /** What goes into the vault, by name. */
  secrets: Record<string, string>;
}

/** A value with its variables filled in. `isSecret` says that one of those was a secret. */
type Expanded = { text: string; isSecret: boolean };

export function readServers(file: string): [string, Json][] {
  const invalid = (reason: string) =>
    new RoteError("invalid_config", `cannot import ${file}: ${reason}`);
  let config: Json;
  try {
    const text = decode(Deno.readFileSync(file));
    config = parseArgumentJson(stripComments(text, { trailingCommas: true }));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) throw invalid("there is no such file");
    if (!(error instanceof SyntaxError)) throw invalid(reasonOf(error));
    // The parser's message quotes the text, which may hold a secret.
    throw invalid(`it is not valid JSON${/ \(line .*\)$/.exec(error.message)?.[0] ?? ""}`);
  }
  const { mcpServers, servers, mcp } = isObject(config) ? config : {} as JsonObject;
  const found = [mcpServers, servers, isObject(mcp) && mcp.servers].filter(isObject)
    .flatMap((group) => Object.entries(group));
  if (found.length === 0) throw invalid('it has no server under "mcpServers" or "servers"');
  return found;
}

/** PowerShell saves text as UTF-16. */
function decode(bytes: Uint8Array): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.subarray(0, 2).toHex()];
  return encoding ? new TextDecoder(encoding, { fatal: true }).decode(bytes) : savedText(bytes);
}

/** A server's name may hold what an adapter's cannot. */
export function idOf(name: string): string {
  return name.replace(/[^\w.-]+/g, "-").replace(/^[_.-]+|-+$/g, "");
}

export function planServer(id: string, server: Json, file: string): ServerImport {
  if (!isObject(server)) throw refuse("it is not an object");
  const folder = absolutePath(file).replace(/(\/\.(vscode|cursor))?\/[^/]*$/, "") || "/";
  const plan = server.command === undefined ? planRemote : planProcess;
  return plan(id, server, folder);
}

function planProcess(id: string, server: JsonObject, folder: string): ServerImport {
  const expand = (value: Json | undefined, what: string) => expandVariables(value, what, folder);
  const { command, args = [], cwd = "." } = server;
  if (server.envFile !== undefined) {
    throw refuse('"envFile" is not read; put its variables in "env"');
  }
  if (!Array.isArray(args)) throw refuse('"args" is not a list');
  const words = [expand(command, '"command"'), ...args.map((word) => expand(word, "an argument"))];
  const argv = words.map(({ text }) => text);
  const exposed = words.findIndex(({ text, isSecret }, at) =>
    isSecret || holdsSecret(text) ||
    (/^--[\w-]+$/.test(argv[at - 1] ?? "") && !text.startsWith("-") &&
      isNamedSecret(argv[at - 1]!, text))
  );
  if (exposed >= 0) {
    const risk = "which any program could read there";
    throw refuse(`argument ${exposed} looks like a secret, ${risk}; pass it in "env"`);
  }
  const place = expand(cwd, '"cwd"').text;
  const within = place.startsWith("/") ? place : `${folder}/${place}`.replace(/\/\.$/, "");
  const launch: ServerLaunch = { argv, cwd: within, env: {}, secrets: {} };
  const secrets: ServerImport["secrets"] = {};
  for (const [variable, { text, isSecret }] of entriesOf(server.env, "env", folder)) {
    if (!isSecret) {
      launch.env[variable] = text;
      continue;
    }
    const name = idOf(`${id}.${variable}`).slice(0, LONGEST_NAME);
    if (Object.keys(secrets).some((other) => other.toLowerCase() === name.toLowerCase())) {
      throw refuse(`two of its secrets would be stored as ${name}`);
    }
    secrets[launch.secrets[variable] = name] = text;
  }
  return { adapter: { id, spec: `mcp+${addressOfCommand(argv)}`, launch }, secrets };
}

function planRemote(id: string, server: JsonObject, folder: string): ServerImport {
  const given = server.url ?? server.serverUrl ?? server.httpUrl;
  if (given === undefined) throw refuse('it has neither "command" nor "url"');
  const address = expandVariables(given, '"url"', folder);
  if (!/^https?:\/\//i.test(address.text)) throw refuse('"url" is not an http or https URL');
  const url = checkedUrl(address.text, '"url"');
  const inQuery = [...url.searchParams].filter(([name, value]) => looksSecret(name, value));
  if (address.isSecret && inQuery.length === 0) throw refuse('"url" has a secret in its path');
  for (const [name] of inQuery) url.searchParams.delete(name);
  const headers = entriesOf(server.headers, "headers", folder);
  const credentials = [
    ...inQuery.map(([name, secret]) => ({ auth: `query:${name}`, secret })),
    ...headers.flatMap(([name, { text, isSecret }]) => isSecret ? inHeader(name, text) : []),
  ];
  if (credentials.length > 1) throw refuse("it has several secrets, and an adapter sends one");
  const plain = headers.flatMap(([name, { text, isSecret }]) => isSecret ? [] : [[name, text]]);
  const [credential] = credentials;
  const settings = { auth: credential?.auth, headers: JSON.stringify(Object.fromEntries(plain)) };
  const secrets = credential ? { [id]: credential.secret } : {};
  return { adapter: { id, spec: `mcp+${url}`, settings }, secrets };
}

function inHeader(name: string, value: string): { auth: string; secret: string } {
  if (/[^\x20-\x7e]/.test(value.trim())) throw refuse(`a header cannot carry the value of ${name}`);
  const token = /^authorization$/i.test(name) && /^Bearer +(.+)/i.exec(value.trim())?.[1];
  return token
    ? { auth: "bearer", secret: token }
    : { auth: `header:${name}`, secret: value.trim() };
}

function entriesOf(group: Json | undefined, field: string, folder: string): [string, Expanded][] {
  if (group === undefined || group === null) return [];
  if (!isObject(group)) throw refuse(`"${field}" is not an object`);
  return Object.entries(group).filter(([, value]) => value !== null).map(([name, value]) => {
    const { text, isSecret } = expandVariables(value, `${name} in "${field}"`, folder);
    return [name, { text, isSecret: isSecret || looksSecret(name, text) }];
  });
}

function expandVariables(value: Json | undefined, what: string, folder: string): Expanded {
  if (value === undefined || value === null || isObject(value) || Array.isArray(value)) {
    throw refuse(`${what} is not text`);
  }
  const builtIn = new Map([["workspaceFolder", folder], ["userHome", Deno.env.get("HOME")]]);
  let isSecret = false;
  const text = asText(value).replace(VARIABLE, (whole, inner: string) => {
    const [, name, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(inner) ?? [];
    if (name === undefined) {
      throw refuse(`${what} uses ${whole}, which only its own client can fill in`);
    }
    const found = builtIn.get(inner) ?? (Deno.env.get(name) || (fallback ?? Deno.env.get(name)));
    if (found === undefined) throw refuse(`${what} uses ${whole}, and ${name} is not set`);
    isSecret ||= name !== "PWD" && isNamedSecret(name, found);
    return found;
  });
  return { text, isSecret };
}

function refuse(reason: string): RoteError {
  return new RoteError("invalid_config", reason);
}
