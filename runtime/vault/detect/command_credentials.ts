/** Finds the credentials in a command line. A person typed them, so a password may be any text. */
import { isGivenCredential, kindOfName } from "./credential_names.ts";
import { credentialsInText, embeddedJson, placed } from "./find_credentials.ts";
import type { FoundCredential, PlacedCredential } from "./find_credentials.ts";
import { isOther, isSample } from "./false_positives.ts";

/** A program, and where it takes a password: in a word, or in a word with the one before it. */
const PASSWORD_FLAGS: [program: RegExp, flag: RegExp][] = [
  [/^(mysql\w*|mariadb[\w-]*|7z[ar]?|unrar)$/, /^\S* -p(.+)$/],
  [/^curl$/, /^(?:(?:-[A-Za-z]*u|-U|--user|--proxy-user) |\S* -u)[^:]*:(.+)$/],
  [/^(mongo(sh|dump|restore|export|import)?|login)$/, /^-p ([^-].*)$/],
  [/^sshpass$/, /^-p (?!\d{1,5}$)([^-].*)$/],
  [/^(redis|valkey)-cli$/, /^-a (.+)$/],
  [/^ldap[a-z]+$/, /^-w (.+)$/],
  [/^(sqlcmd|zip|unzip|mosquitto_[ps]ub)$/, /^-P (.+)$/],
];
const SHELL = /^(ba|da|z|k|a)?sh$/;
const INTERPRETER = /^(python[\d.]*|node|ruby|perl)$/;
/** `{'password': 'X'}`, `password="X"` and `password: 'X'` in code. */
const CODE_LITERAL =
  /(?<name>[\w-]+)["']? ?(?::|=>?) ?(["'])(?<value>[^\s"'\\]*[^\sA-Za-z"'\\_-][^\s"'\\]*)\2/dg;
const SHELL_TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|&()<>'"\\])+|[;|&()\n]/g;
const SHELL_QUOTING = /'([^']*)'|"((?:\\.|[^"\\])*)"/g;
const JSON_MEMBER = /"(?<name>[\w.-]+)"\s*:\s*"(?<value>(?:\\.|[^"\\])+)"/dg;
/** Pairs in a form or an address, in `Server=db;Password=X`, and in `host=db password=X`. */
const PAIR_LISTS: [list: RegExp, pair: RegExp][] = [
  [/^\S*(\?[\w.[\]-]+=|=\S*&[\w.[\]-]+=)\S*$/, /(?<=^|[?&])(?<name>[\w.[\]-]+)=(?<value>[^&#]+)/dg],
  [/^[\w :/.-]+=[^;]*;[\w ]+=/, /(?<=^|;) ?(?<name>[\w ]+)=(?<value>[^;]+)/dg],
  [/^\w+=\S+( \w+=\S+)+$/, /(?<=^| )(?<name>\w+)=(?<value>\S+)/dg],
];
const ASSIGNMENT = /^(?:--?)?(?<name>[A-Za-z][\w.-]*)=(?<value>.+)$/dg;
const HEADER = /^(?<name>[\w-]+): ?(?<value>\S+)$/dg;
/** A line of a settings file. */
const SETTING =
  /^[ \t]*(?:export )?(?<name>[\w.-]+)(?: ?= ?|: )(["']?)(?<value>[^\s"']+)\2[ \t]*$/dgm;

/** `before` are the words of the command that come before it. */
export function credentialsInWord(word: string, before: string[]): PlacedCredential[] {
  const [last = "", programs] = [before.at(-1), before.map((one) => one.split("/").at(-1)!)];
  if (/^-[a-z]*c$/.test(last) && programs.some((one) => SHELL.test(one))) return inScript(word);
  if (/^(-c|-e|--eval)$/.test(last) && programs.some((one) => INTERPRETER.test(one))) {
    const literals = named(word, CODE_LITERAL).filter(({ value }) =>
      !isSample(value) && !isOther(value)
    );
    return word.includes("\n") ? literals : [...literals, ...inText(word)];
  }
  // Several lines are a program or a document, whose examples must stay as they are.
  if (word.includes("\n") && !embeddedJson(word)) return [];
  const flag = /^(?:--(?!no-|ask-|show-|with-)|-(?=pass))([\w-]+)$/.exec(last)?.[1];
  if (flag && !word.startsWith("-") && isGivenCredential(flag, word)) {
    return [ending(word, flag, word)];
  }
  for (const [program, pattern] of PASSWORD_FLAGS) {
    const value = pattern.exec(`${/\s/.test(last) ? "" : last} ${word}`)?.[1];
    if (value && programs.some((one) => program.test(one))) {
      return [ending(word, "password", value)];
    }
  }
  return inText(word);
}

export function credentialsInVariable(name: string, value: string): PlacedCredential[] {
  return isGivenCredential(name, value) ? [ending(value, name, value)] : inText(value);
}

export function credentialsInInput(text: string, argv: string[]): PlacedCredential[] {
  const line = text.trimEnd();
  if (line && argv.includes("--password-stdin")) return [ending(line, "password", line)];
  return line.includes("\n") && !embeddedJson(text) ? named(text, SETTING) : inText(line);
}

function inText(text: string): PlacedCredential[] {
  const pair = PAIR_LISTS.find(([list]) => list.test(text))?.[1];
  const isPassword = ({ name }: FoundCredential) => kindOfName(name) === "password";
  // A `token` among other pairs is often a place in a list, which `credentialsInText` can tell.
  const isNoToken = ({ name }: FoundCredential) => !/token|session/.test(kindOfName(name)!);
  const isJson = embeddedJson(text) !== undefined;
  return [
    ...pair ? named(text, pair).filter(isNoToken) : named(text, ASSIGNMENT),
    ...named(text, HEADER).filter(isPassword),
    ...named(text, JSON_MEMBER).filter(isNoToken)
      .map((one) => isJson ? { ...one, value: JSON.parse(`"${one.value}"`) } : one),
    ...credentialsInText(text).map(({ name, value }) =>
      placed(name, value, text.lastIndexOf(value))
    ),
  ];
}

/** Each command of a script is read like a command line. A value stays as the script spells it. */
function inScript(script: string): PlacedCredential[] {
  let before: string[] = [];
  return [...script.matchAll(SHELL_TOKEN)].flatMap(({ 0: token, index }) => {
    if (/^[;|&()\n]$/.test(token)) return before = [];
    const word = token.replace(
      SHELL_QUOTING,
      (_quoted, single, double) => single ?? double.replaceAll('\\"', '"'),
    );
    const found = credentialsInWord(word, before);
    before.push(word);
    return found.flatMap(({ name, start, end }) => {
      const value = word.slice(start, end);
      // In the quoted token, the value can only lie at the same offset or later.
      const at = token.indexOf(value, start);
      return at < 0 || /^\$|`/.test(value) ? [] : placed(name, value, index + at);
    });
  });
}

function named(text: string, pattern: RegExp): PlacedCredential[] {
  return [...text.matchAll(pattern)].flatMap(({ groups, indices }) => {
    const [name, value] = [groups!.name!, groups!.value!];
    return isGivenCredential(name, value) ? placed(name, value, indices!.groups!.value![0]) : [];
  });
}

function ending(text: string, name: string, value: string): PlacedCredential {
  return placed(name, value, text.length - value.length);
}
