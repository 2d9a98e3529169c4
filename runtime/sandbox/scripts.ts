/** Which word of a command is its code: a script's file, or the code itself. */

const SHELL = /^(ba|da|k|z)?sh$/;
const INTERPRETER =
  /^((ba|da|k|z)?sh|python[\d.]*|node|deno|ruby|perl|php|lua|Rscript|g?awk|jq|sed)$/;
const SCRIPT_FILE = /\.(sh|bash|py|[cm]?[jt]s|rb|pl|php|lua|r|awk|jq|sed)$/i;

export function programOf(argv: readonly string[]): string {
  return argv[0]!.split("/").at(-1)!;
}

export function isShell(argv: readonly string[]): boolean {
  return SHELL.test(programOf(argv));
}

/** The position of the word that an interpreter runs as code, as after `sh -c`. */
export function inlineCodeAt(argv: readonly string[]): number | undefined {
  if (!INTERPRETER.test(programOf(argv)) || /awk|jq|sed/.test(programOf(argv))) return undefined;
  const ofOthers = programOf(argv) === "node"
    ? /^(-[ep]|-pe|--eval|--print)$/
    : /^(-[a-z]*[er]|eval)$/;
  const ofLanguage = /^python/.test(programOf(argv)) ? /^-c$/ : ofOthers;
  const flag = isShell(argv) ? /^-[a-z]*c[a-z]*$/ : ofLanguage;
  const at = argv.findIndex((word, place) =>
    place > 0 && (flag.test(word) || SCRIPT_FILE.test(word))
  );
  return at > 0 && flag.test(argv[at]!) && at + 1 < argv.length ? at + 1 : undefined;
}

/** The position of the program that awk, jq or sed is given as a word. */
export function filterCodeAt(argv: readonly string[]): number | undefined {
  const program = programOf(argv);
  if (!/^([gm]?awk|jq|sed)$/.test(program) || argv.includes("-f")) return undefined;
  for (let at = 1; at < argv.length; at++) {
    const word = argv[at]!;
    if (!word.startsWith("-")) return at;
    if (/^--(arg|argjson|slurpfile|rawfile)$/.test(word)) at += 2;
    else if (/^(-v|-F|--indent)$/.test(word)) at++;
  }
}

/** The position of the word that may name the script that it runs. */
export function scriptAt(argv: readonly string[]): number | undefined {
  if (inlineCodeAt(argv) !== undefined) return undefined;
  if (!INTERPRETER.test(programOf(argv))) return argv[0]!.includes("/") ? 0 : undefined;
  const isFilter = /awk|jq|sed/.test(programOf(argv));
  const at = argv.findIndex((word, place) =>
    place > 0 && (isFilter ? argv[place - 1] === "-f" : !word.startsWith("-") && word !== "run")
  );
  return at > 0 && argv[at - 1] !== "-m" ? at : undefined;
}
