/**
 * Tells a command from a sentence where no backticks do. Only the words count, so that a plan means
 * the same on every machine.
 */

const either = (words: string) => words.trim().split(/\s+/).join("|");

const TARGET = `(${
  either("tests? checks? lint build verify all ci clean fmt format typecheck e2e")
})`;
const OWN_TARGET = String.raw`\w+[-_:][\w:-]+`;
/** A flag, a path, a variable or a quoted text. */
const ARGUMENT = String.raw`(--?[\w ]|--$|[.~]?\.?/|\.( |$)|[$"']|[\w*-]+(\.[A-Za-z*]|/)|\w+=)`;

/** Programs that are a command by their name alone. */
const CHECKERS = either(String.raw`
  pytest py\.test tox nox mypy pyright flake8 pylint ruff jest vitest mocha eslint tsc rspec rubocop
  phpunit ctest shellcheck golangci-lint \.\.?/[\w./-]*\w [\w./-]+\.(ba)?sh
  ([\w./-]*/)?(bin|scripts?)/[\w-]+`);
/** Programs with what must follow, since "git history is linear" and "make sure" are no commands. */
const SUBCOMMANDS = Object.entries({
  "npm pnpm yarn bun": String.raw`(run|exec) +[\w:.-]+|t|install|audit|${TARGET}|${OWN_TARGET}`,
  "npx bunx uvx": String.raw`[\w@/.-]+( +(test|run))?`,
  "uv poetry pipenv pdm hatch bundle": String.raw`(run|exec) +[\w./-]+|${TARGET}`,
  "deno": String.raw`task +[\w:-]+|run|bench|${TARGET}`,
  "cargo": `clippy|nextest +run|run|bench|doc|audit|${TARGET}`,
  "go": "test|vet|build|run|generate",
  "make just task rake ninja": `(${TARGET}|${OWN_TARGET})( +${TARGET})*`,
  "mvn gradle sbt lein dotnet mix swift zig bazel composer flutter dart stack cabal rails playwright":
    `(package|install|compile|analyze|${TARGET})( +${TARGET})*`,
  "ruff biome": "check|format",
  "vitest pre-commit": "run",
  "git": "diff|status|log|grep|show|ls-files|fsck",
  "docker podman": "build|run|exec|compose +[a-z]+",
  "terraform helm": "validate|plan|fmt|lint",
  "python[\\d.]*": String.raw`-m +[\w.]+`,
}).map(([names, next]) => [either(names), next]);
/** Programs that are a command with an argument: `test -f a`, but not "test passes". */
const PROGRAMS = [
  ...SUBCOMMANDS.map(([names]) => names),
  either(
    String.raw`sh bash zsh node ruby perl php java Rscript cmake test \[ grep rg diff cmp cat ls
    find wc jq curl wget echo touch cd export source black prettier gcc psql sqlite3 rote`,
  ),
].join("|");
/** Those with which a sentence may start too, as in "just check the page". */
const ENGLISH_PROGRAM = /^(make|just|task|go|test|find|export|source|diff|touch|mix|stack|bundle) /;

const NAMED_START = [...SUBCOMMANDS.map(([names, next]) => `(${names}) +(${next})`), CHECKERS];
const START = new RegExp(
  String.raw`^(! )?([A-Z_][A-Z\d_]*=\S* )*` +
    String.raw`((${NAMED_START.join("|")})(?=[.,;:]?(\s|$))|(${PROGRAMS})(?= +${ARGUMENT}))`,
);
const WHOLE_COMMAND = /^(cd [\w./-]+|make|true|false|exit 1)( &&|$)/;
/** "mytool --check", "grep done a.txt" and "make docs". */
const LIKELY_COMMAND = new RegExp(
  String.raw`^[a-z][\w./-]*( .*)? (--?[a-z]|&& |\|\|? )|^(${PROGRAMS}) (.* )?(${ARGUMENT}|>)` +
    "|^(make|just|npm|yarn|pnpm|ls) [a-z]+$",
);
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const IS_ARGUMENT = new RegExp(String.raw`^(${ARGUMENT}|[\d<>\]\\])`);
const OPERATOR = /^(&&|\|\|?|;)$/;
/** Words of English that a command has only in quotes. */
const PROSE_WORD = new RegExp(`^(${
  either(String.raw`
    the an and or but that this these it its is are was be has have does not no should must will can
    with without for from to of in on at by as if when then after before each every sure certain
    still pass passes passing succeeds fails exits works runs returns prints shows loads stays looks
    exists reports covers opens starts finishes completes builds compiles contains appears? matches
    \w{4,}ly`)
})[.,;:]?$`);
/** What a sentence says of a command that is meant to be run. */
const OUTCOME =
  /^[.,;]?\s*($|\(|(passes|succeeds|exits?|should|must|is green|is clean|at|in|and)\b)/;
/** After what a command may start within a sentence. */
const BOUNDARY = /[,;:] |\b(?:[Rr]un(?:ning)?|[Ee]xecute|and|then|that|with|via) /g;
const NEGATION = /\b(not|never|without)\b|n't\b/i;

/** Whether a line is one command or several, and nothing else: `make lint && make test`. */
export function isCommandLine(line: string): boolean {
  const code = withoutComment(line);
  return !/\w[.,:]$|`/.test(code) && (commandAt(code) === code || WHOLE_COMMAND.test(code));
}

/**
 * The part of a line that is most likely a command, though that is not certain.
 *
 * "run npm test at the root" has `npm test`, and "mytool --check" is one. "pytest covers it" has none.
 */
export function commandAmong(line: string): string | undefined {
  const isPlain = !/`|\w[.,:]( |$)| \(/.test(line) && !hasProseWord(line);
  if (isPlain && (START.test(line) || LIKELY_COMMAND.test(line))) return line;
  const negation = NEGATION.exec(line)?.index ?? Infinity;
  const starts = line.matchAll(BOUNDARY).map(({ index, 0: lead }) => index + lead.length);
  for (const start of [0, ...starts].filter((start) => start <= negation)) {
    const rest = line.slice(start);
    const command = commandAt(rest);
    if (command === undefined) continue;
    const isDistinct = command.includes(" ") && !ENGLISH_PROGRAM.test(command);
    if (isDistinct || OUTCOME.test(rest.slice(command.length))) return command;
  }
}

/** "the page loads" and "Open it." are, and `echo it works` and `for f in *; do` are not. */
export function isSentence(line: string): boolean {
  const code = withoutComment(line);
  if (isCommandLine(code) || /^echo |; (do|then)$|[$<>|&=]/.test(code)) return false;
  return /^\p{Lu}\p{Ll}+ \p{Ll}|\w\.$/u.test(code) || hasProseWord(code);
}

function hasProseWord(text: string): boolean {
  return (text.match(WORD) ?? []).some((word) => PROSE_WORD.test(word));
}

/** A known start, with the arguments that follow it. */
function commandAt(text: string): string | undefined {
  const from = START.exec(text)?.[0].length;
  if (from === undefined) return undefined;
  let [end, takesValue, isChained] = [from, false, false];
  for (const { index, 0: word } of text.slice(from).matchAll(WORD)) {
    isChained ||= OPERATOR.test(word);
    const isPunctuation = /^[(`]/.test(word) || (index === 0 && word !== ";");
    if (isPunctuation || PROSE_WORD.test(word)) break;
    if (!isChained && !takesValue && !IS_ARGUMENT.test(word)) break;
    const bare = word.replace(/(?<=[\w/])[.,:]$/, "");
    end = from + index + bare.length;
    if (bare !== word) break;
    takesValue = word.startsWith("-");
  }
  return text.slice(0, end);
}

function withoutComment(line: string): string {
  return line.replace(/(^|\s)#\s[^"']*$/, "").trimEnd();
}
