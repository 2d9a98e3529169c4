/** Tells the lines of a git config that can run no program from all others. */

/** By section. One that ends in `.*` has a subsection, as in `[remote "origin"]`. */
const HARMLESS_NAMES: Record<string, string> = {
  "core": "repositoryformatversion filemode bare logallrefupdates ignorecase precomposeunicode " +
    "symlinks autocrlf eol safecrlf whitespace quotepath longpaths abbrev compression commentchar " +
    "sparsecheckout sparsecheckoutcone sharedrepository untrackedcache preloadindex commitgraph " +
    "multipackindex trustctime checkstat excludesfile",
  "extensions": "objectformat refstorage worktreeconfig partialclone relativeworktrees",
  "user": "name email signingkey useconfigonly",
  "author": "name email",
  "committer": "name email",
  "init": "defaultbranch",
  "remote": "pushdefault",
  "remote.*": "url pushurl fetch push mirror tagopt prune prunetags promisor partialclonefilter " +
    "skipdefaultupdate gh-resolved",
  "branch": "autosetupmerge autosetuprebase sort",
  "branch.*": "remote pushremote merge rebase description gh-merge-base vscode-merge-base",
  "submodule": "active recurse",
  "submodule.*": "url active branch ignore shallow fetchrecursesubmodules",
  "fetch": "prune prunetags recursesubmodules writecommitgraph",
  "pull": "rebase ff",
  "push": "default autosetupremote followtags",
  "merge": "ff conflictstyle renames renamelimit",
  "rebase": "autostash autosquash updaterefs",
  "rerere": "enabled autoupdate",
  "diff": "algorithm renames renamelimit colormoved noprefix",
  "status": "showuntrackedfiles short branch",
  "log": "date decorate follow",
  "commit": "gpgsign verbose",
  "tag": "gpgsign sort",
  "color": "ui diff status branch",
  "advice": "detachedhead defaultbranchname addignoredfile",
  "index": "sparse version",
  "feature": "manyfiles",
  "gc": "auto autodetach",
  "maintenance": "auto",
  "receive": "denycurrentbranch denynonfastforwards denydeletes",
  "uploadpack": "allowfilter allowanysha1inwant",
  "http": "postbuffer version",
  "protocol": "version",
  "safe": "directory",
  "lfs": "repositoryformatversion",
  "lfs.*": "access locksverify",
};
const HARMLESS_KEYS = new Set(
  Object.entries(HARMLESS_NAMES).flatMap(([section, names]) =>
    names.split(" ").map((name) => `${section}.${name}`)
  ),
);
/** Keys that run a program with any other value. */
const HARMLESS_VALUES = new Map([
  ["core.fsmonitor", /^false$/],
  ["core.hookspath", /^\/dev\/null$/],
  ["core.pager", /^(cat)?$/],
  ["core.editor", /^(true|:)$/],
  ["credential.helper", /^$/],
  ["submodule.*.update", /^(checkout|rebase|merge|none)$/],
]);
const ADDRESS_KEY = /\.(url|pushurl|remote|pushremote|pushdefault|partialclone)$/;
/** For `x::…` and for a scheme that it does not know, git runs the program `git-remote-x`. */
const HELPER_ADDRESS = /^-|^[\w+.-]*::|^(?!(https?|ssh|git|file|git\+ssh):)[\w+.-]*:\/\//;

const HEADER = /^[ \t]*\[([A-Za-z0-9-]+)( "[^"\\\0]*")?\][ \t]*(?:[#;][^]*)?$/;
const ENTRY =
  /^[ \t]*([A-Za-z][A-Za-z0-9-]*)[ \t]*(?:=((?:"(?:[^"\\]|\\.)*"|\\.|[^"\\#;])*)(?:[#;][^]*)?)?$/;
const BLANK = /^[ \t]*(?:[#;][^]*)?$/;

interface ConfigLine {
  text: string;
  /** The line that opened its section. */
  header: string;
  isHarmless: boolean;
}

/**
 * A line is harmless only if it is whole in itself, so that git reads those that are kept as they
 * are read here. `[core] pager = x` and a line that ends in a backslash are not.
 */
export function linesOfConfig(text: string, isOwnTree: (path: string) => boolean): ConfigLine[] {
  let [header, section] = ["", ""];
  return text.split(/\r?\n/).map((text) => {
    if (/^\s*\[/.test(text)) {
      const [, name, subsection] = HEADER.exec(text) ?? [];
      [header, section] = [text, name ? name.toLowerCase() + (subsection ? ".*" : "") : ""];
      return { text, header, isHarmless: name !== undefined };
    }
    const [, name, written = ""] = ENTRY.exec(text) ?? [];
    if (name === undefined) return { text, header, isHarmless: BLANK.test(text) };
    const [key, value] = [`${section}.${name.toLowerCase()}`, written.trim().replaceAll('"', "")];
    // A checkout into another folder could replace the user's own settings.
    const isHarmless = key === "core.worktree" ? isOwnTree(value) : isHarmlessEntry(key, value);
    return { text, header, isHarmless };
  });
}

function isHarmlessEntry(key: string, value: string): boolean {
  if (ADDRESS_KEY.test(key) && HELPER_ADDRESS.test(value)) return false;
  return HARMLESS_VALUES.get(key)?.test(value) ?? HARMLESS_KEYS.has(key);
}
