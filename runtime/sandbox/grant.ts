/** What a process may reach, and the environment that follows from it. */
import { filterValues } from "../base/json.ts";

/** All that a process gets beyond system folders, the tools on `PATH` and a private `/tmp`. */
export type Grant = {
  /** Files and folders. A relative one starts at the working directory, and `~` is the user's home. */
  read: string[];
  /** Files and folders that can be changed, and read too. */
  write: string[];
  /** The whole network, loopback included. */
  net: boolean;
  /** The names of the caller's variables that it sees. */
  env: string[];
};

const ALWAYS_PASSED = [
  ..."PATH HOME USER LOGNAME LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE TZ".split(" "),
  ..."PYENV_ROOT PYENV_VERSION NVM_DIR CONDA_PREFIX VIRTUAL_ENV".split(" "),
  ..."CARGO_HOME RUSTUP_HOME JAVA_HOME XDG_CONFIG_HOME GIT_CONFIG_GLOBAL".split(" "),
];
const PROXIES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"]
  .flatMap((name) => [name, name.toUpperCase()]);
const NEVER_PASSED = ["ROTE_VAULT_PASSPHRASE"];

/** The variables that point to a private certificate authority. */
export const CERTIFICATE_VARIABLES = [
  ..."SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE GIT_SSL_CAINFO".split(" "),
  ..."NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE".split(" "),
];

/** The grant that a `permissions` key stands for. Without one, default_reads.ts has what can be read. */
export function toGrant(permissions: Partial<Grant> | undefined): Grant {
  if (!permissions) return { read: [], write: [], net: true, env: [] };
  const { read = [], write = [], net = false, env = [] } = permissions;
  return { read, write, net, env };
}

export function grantedEnvironment({ net, env }: Grant): Record<string, string> {
  const names = [...ALWAYS_PASSED, ...net ? [...PROXIES, ...CERTIFICATE_VARIABLES] : [], ...env];
  return filterValues(callerEnvironment(), (_, name) => names.includes(name));
}

/** All of the caller's variables that a shell can pass on. */
export function callerEnvironment(): Record<string, string> {
  const isPassed = (name: string) => /^[A-Za-z_]\w*$/.test(name) && !NEVER_PASSED.includes(name);
  return filterValues(Deno.env.toObject(), (_, name) => isPassed(name));
}
