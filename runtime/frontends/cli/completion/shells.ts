/** Tab completion. Each script only hands rote the line, so it never goes stale. */
import type { Home } from "../../../base/home.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { type Outcome, usageError } from "../command.ts";
import { type Candidate, candidatesFor } from "./candidates.ts";

interface Shell {
  script: string;
  /** A candidate as the script reads it. `word` is what it completes, as that was typed. */
  format(candidate: Candidate, word: string): string | undefined;
}

// macOS has bash 3.2, which lacks mapfile and compopt, and cannot source a pipe.
const BASH = `# In ~/.bashrc: eval "$(rote completion bash)"
_rote() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    [ -z "$candidate" ] || COMPREPLY+=("$candidate")
    case $candidate in *=) compopt -o nospace 2>/dev/null || : ;; esac
  done <<<"$(ROTE_OUTPUT_MODE= command rote completion bash --line "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null)"
}
complete -o default -F _rote rote`;

const ZSH = `#compdef rote
# In ~/.zshrc, after compinit: eval "$(rote completion zsh)"
_rote() {
  local -a found names assignments
  found=(\${(f)"$(ROTE_OUTPUT_MODE= command rote completion zsh --line "\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)"})
  names=(\${found:#*=:*})
  assignments=(\${(M)found:#*=:*})
  if (( $#found )); then _describe rote names -- assignments -S ''; else _files; fi
}
if [[ $funcstack[1] == _rote ]]; then _rote; else compdef _rote rote; fi`;

const FISH = `# In ~/.config/fish/config.fish: rote completion fish | source
function __rote_complete
    set -l line (commandline -cp | string collect)
    ROTE_OUTPUT_MODE= command rote completion fish --line "$line" 2>/dev/null | string match -r '.+'
    or __fish_complete_path (commandline -ct)
end
complete -c rote -e
complete -c rote -f -a '(__rote_complete)'`;

const SHELLS = new Map<string, Shell>([
  ["bash", { script: BASH, format: forBash }],
  ["zsh", {
    script: ZSH,
    format: ({ name, about }) => name.replace(/[\\:]/g, "\\$&") + (about ? `:${about}` : ""),
  }],
  ["fish", { script: FISH, format: ({ name, about }) => about ? `${name}\t${about}` : name }],
]);

export async function completion(home: Home, name: string, line?: string): Promise<Outcome> {
  const shell = SHELLS.get(name.toLowerCase());
  if (!shell) {
    const suggestion = didYouMean(name, SHELLS.keys());
    throw usageError(`the shell must be bash, zsh or fish${suggestion}`);
  }
  if (line === undefined) return { data: { script: shell.script }, text: shell.script };
  const typed = wordsOf(line);
  const program = typed.findIndex((word) => !/^\w+=/.test(word));
  const candidates = await candidatesFor(home, typed.slice(program + 1).map(unquote));
  const lines = candidates.flatMap((candidate) => shell.format(candidate, typed.at(-1)!) ?? []);
  return { data: { candidates }, text: lines.join("\n") || undefined };
}

/** Bash puts a candidate into the line as it is, in place of what follows the last = or colon. */
function forBash({ name }: Candidate, word: string): string | undefined {
  const quoted = /^['"]/.test(word);
  if (quoted) return /['"$`\\!]/.test(name) ? undefined : name;
  const kept = unquote(word).replace(/[^=:]*$/, "");
  return name.slice(kept.length).replace(/[^\p{L}\p{N}_@%+=:,./-]/gu, "\\$&");
}

/** The line ends at the cursor, so its last word may be empty or have a quote still open. */
function wordsOf(line: string): string[] {
  const words = [...line.matchAll(/(?:'[^']*'?|"(?:\\[^]|[^"])*"?|\\[^]?|[^\s'"\\])+/g)];
  const last = words.at(-1);
  const isOpen = last !== undefined && last.index + last[0].length === line.length;
  return [...words.map(([word]) => word), ...isOpen ? [] : [""]];
}

function unquote(word: string): string {
  return word.replace(/'([^']*)'?|"((?:\\[^]|[^"])*)"?|\\([^]?)/g, "$1$2$3");
}
