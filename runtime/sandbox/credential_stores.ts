/** The places in which other programs keep logins, keys, and what their user has typed. */
import { expandPath, isWithin, presentIn, userHome } from "./paths.ts";

const words = (...lines: string[]) => lines.flatMap((line) => line.split(" "));

const AGENT_APPS = words(
  ".claude .codex .gemini .cursor .copilot .codeium .continue .cline .qwen .kiro .factory .openclaw",
);
/** What an agent app keeps beside its login that is no secret, and in which people work. */
const WORK_FOLDERS = words("worktrees workspace skills plugins extensions local bin");

const IN_HOME = [
  ...AGENT_APPS,
  ...words(
    ".claude.json .claude.json.backup .mcp.json .aider.conf.yml .env .env.local .envrc",
    ".ssh .gnupg .password-store .pki .vault-token .netrc .authinfo .git-credentials",
    ".aws .azure .kube .docker .oci .terraform.d .terraformrc .pulumi/credentials.json .fly",
    ".s3cfg .boto .databrickscfg .kaggle .pgpass .my.cnf .mylogin.cnf",
    ".npmrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml",
    ".m2/settings.xml .gradle/gradle.properties .composer/auth.json .mcp-auth",
    ".cache/huggingface/token .cache/huggingface/stored_tokens .ollama/id_ed25519",
    ".mozilla .thunderbird snap/firefox snap/chromium .var/app",
    ".history .bash_history .zsh_history .zhistory .zsh_sessions .python_history",
    ".node_repl_history .psql_history .mysql_history .sqlite_history .rediscli_history",
    ".local/state/rote",
  ),
];
const IN_CONFIG = words(
  "gh hub glab-cli tea git/credentials gcloud doctl op rclone sops helm containers/auth.json",
  "stripe netlify .wrangler configstore composer/auth.json pypoetry/auth.toml",
  "claude Claude Cursor Code Windsurf github-copilot opencode goose zed io.datasette.llm",
  "google-chrome chromium BraveSoftware microsoft-edge mozilla Slack discord Signal",
);
const IN_DATA = words(
  "keyrings kwalletd python_keyring uv/credentials com.vercel.cli opencode/auth.json amp",
  "fish/fish_history atuin",
);
const OF_SYSTEM = [
  ...words("/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private"),
  ...["rsa", "ecdsa", "ed25519"].map((kind) => `/etc/ssh/ssh_host_${kind}_key`),
];

/** Variables that move a store elsewhere. */
const APP_VARIABLES = words("CLAUDE_CONFIG_DIR CODEX_HOME");
const STORE_VARIABLES = words(
  "GH_CONFIG_DIR GNUPGHOME DOCKER_CONFIG KUBECONFIG CLOUDSDK_CONFIG PASSWORD_STORE_DIR HISTFILE",
  "AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS NPM_CONFIG_USERCONFIG NETRC",
);

/** The absolute paths of the known credential stores. They need not exist. */
export function credentialStores(): string[] {
  const under = (folders: string[], names: string[]) =>
    [...new Set(folders)].flatMap((folder) => presentIn(folder, names));
  return [
    ...presentIn(userHome(), IN_HOME),
    ...under([expandPath("~/.config", "/"), ...pathsIn(["XDG_CONFIG_HOME"])], IN_CONFIG),
    ...under([expandPath("~/.local/share", "/"), ...pathsIn(["XDG_DATA_HOME"])], IN_DATA),
    ...under(pathsIn(["CARGO_HOME"]), ["credentials", "credentials.toml"]),
    ...pathsIn([...APP_VARIABLES, ...STORE_VARIABLES]),
    ...OF_SYSTEM,
  ];
}

/** The folders within those stores that can be granted like any other: `~/.codex/worktrees`. */
export function workFoldersOfApps(): string[] {
  return [...presentIn(userHome(), AGENT_APPS), ...pathsIn(APP_VARIABLES)]
    .flatMap((app) => presentIn(app, WORK_FOLDERS));
}

/** `HISTFILE=/dev/null` and `GNUPGHOME=$HOME` name no store. */
function pathsIn(variables: string[]): string[] {
  return variables.flatMap((name) => Deno.env.get(name)?.split(":") ?? [])
    .filter((path) => path.startsWith("/")).map((path) => expandPath(path, "/"))
    .filter((path) => !isWithin(path, "/dev") && path !== "/tmp" && !isWithin(userHome(), path));
}
