/** The settings in the user's home without which a tool would fail, or give another answer. */
import { orUndefined } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { configValues, inConfig, readGitConfig, userGitConfigFiles } from "./git/config.ts";
import { expandPath, presentIn, readTextIfAny, userHome } from "./paths.ts";

const IN_HOME = [
  ...".tool-versions .python-version .node-version .nvmrc .ruby-version .asdfrc".split(" "),
  ...".condarc .pip/pip.conf .editorconfig".split(" "),
];
const IN_CONFIG = [
  ..."git/ignore git/attributes".split(" "),
  ..."mise/config.toml pip/pip.conf uv/uv.toml go/env".split(" "),
];
const GIT_PATH_KEYS = [
  ..."core.excludesfile core.attributesfile core.hookspath commit.template".split(" "),
  ..."init.templatedir mailmap.file blame.ignorerevsfile diff.orderfile".split(" "),
  ..."gpg.allowedsignersfile http.sslcainfo http.sslcapath".split(" "),
];

const SECRET_LINE =
  /^(?![ \t]*\[).*(token|pass(word|wd)?|secret|api[_-]?key|extraheader)[ \t]*[=:].*$/gim;
const LOGIN_IN_URL = /(?<=https?:\/\/)[^\s/"']+@/gi;

/** `files` may hold credentials among their settings. `named` are what git's settings point to. */
export function toolSettings(): { files: string[]; named: string[] } {
  const git = readGitConfig(userGitConfigFiles());
  return {
    files: [...git.files, ...presentIn(userHome(), IN_HOME), ...presentIn(inConfig(""), IN_CONFIG)],
    named: configValues(git, GIT_PATH_KEYS).filter((path) => /^(~\/|\/)/.test(path))
      .map((path) => expandPath(path, "/")),
  };
}

/**
 * The file to show for a file of settings: itself, or a copy in which `token = …` is left out and
 * `https://me:key@host` is `https://host`. Nothing if that copy cannot be made.
 */
export function withoutCredentials(home: Home, path: string): string | undefined {
  const text = readTextIfAny(path);
  if (text === undefined) return undefined;
  const clean = text.replace(SECRET_LINE, "").replace(LOGIN_IN_URL, "");
  if (clean === text) return path;
  const copy = `cache/settings${path}`;
  return orUndefined(() => {
    // A file that is replaced would vanish from the sandboxes that show it now.
    if (readTextIfAny(home.path(copy)) !== clean) home.writeFile(copy, clean);
    return home.path(copy);
  });
}
