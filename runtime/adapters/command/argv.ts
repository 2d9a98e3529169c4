/** Fills a template with values, each of which stays one argument or a part of one. */
import { RoteError } from "../../base/errors.ts";
import { asText, type JsonObject, own } from "../../base/json.ts";
import { byteLength, clip, listOf } from "../../base/text.ts";
import { filterCodeAt, inlineCodeAt } from "../../sandbox/scripts.ts";
import { type CommandBinding, fill, placeholderNames, soleName } from "./template.ts";

/** Linux refuses a longer argument. */
const LONGEST_ARGUMENT_BYTES = 2 ** 17 - 1;
/** Less than macOS allows for the arguments and the environment together. */
const LONGEST_COMMAND_BYTES = 2 ** 19;
/** What stays one word, or stays within its quotes, in any language. */
const PLAIN = /^[\p{L}\p{N}_.,:/=+-]*$/u;

export function buildArguments(binding: CommandBinding, given: JsonObject, subject: string) {
  const refuse = (reason: string) =>
    new RoteError("invalid_arguments", `cannot call ${subject}: ${reason}`);
  const values = { ...binding.defaults, ...given };
  const groups = binding.args.map((part) => [part].flat());
  const kept = groups.filter((group) =>
    placeholderNames(group).every((name) => isGiven(group, name, values))
  );
  const dropped = droppedValue(groups, kept, given, values);
  if (dropped) throw refuse(dropped);
  const args: string[] = [];
  let takesOptions = true;
  const words = kept.flatMap((group) => wordsOf(group, values));
  const template = [binding.program, ...words.map(({ word }) => word)];
  const codeAt = inlineCodeAt(template) ?? filterCodeAt(template);
  for (const [at, { word, scope }] of words.entries()) {
    const argument = fill(word, (name) => asText(scope[name]!));
    const fault = faultOf(word, argument, takesOptions);
    if (fault) throw refuse(`${quoted(placeholderNames(word)) || "an argument"} ${fault}`);
    // A placeholder that is the whole script is meant as code.
    const unsafe = at + 1 === codeAt && soleName(word) === undefined &&
      placeholderNames(word).find((name) => !PLAIN.test(asText(scope[name]!)));
    if (unsafe) {
      throw refuse(
        `"${unsafe}" stands within a script, where its value would be code; ` +
          `the declaration can pass it after the script, as in [-c, 'wc -l "$1"', --, <${unsafe}>]`,
      );
    }
    takesOptions &&= word !== "--";
    args.push(argument);
  }
  // Each argument also costs a pointer and a terminator.
  if (byteLength(args.join("")) + 9 * args.length <= LONGEST_COMMAND_BYTES) return args;
  throw refuse("its command line would be over 512 KiB");
}

/** A list or an object goes to standard input as JSON. */
export function buildInput({ stdin, defaults }: CommandBinding, given: JsonObject): string {
  return fill(stdin, (name) => asText(own(given, name) ?? own(defaults, name) ?? ""));
}

function isGiven(group: string[], name: string, values: JsonObject): boolean {
  const value = own(values, name);
  if (Array.isArray(value)) return value.length > 0;
  return value === false ? !group.includes(`<${name}>`) : value !== undefined;
}

/** A value that was given must not be dropped because its neighbour in a group was not. */
function droppedValue(groups: string[][], kept: string[][], given: JsonObject, values: JsonObject) {
  const used = placeholderNames(kept.flat());
  for (const group of groups) {
    const names = placeholderNames(group);
    const lost = names.find((name) => !used.includes(name) && isGiven(group, name, given));
    const absent = names.filter((name) => !isGiven(group, name, values));
    if (lost !== undefined) return `"${lost}" has no effect without ${quoted(absent)}`;
  }
}

/** The words of a group, once for each item of its list, and without its switches. */
function wordsOf(group: string[], values: JsonObject): { word: string; scope: JsonObject }[] {
  const list = placeholderNames(group).find((name) => Array.isArray(values[name]));
  const scopes = list === undefined
    ? [values]
    : [values[list]!].flat().map((item) => ({ ...values, [list]: item }));
  const words = group.filter((word) => own(values, soleName(word) ?? "") !== true);
  return scopes.flatMap((scope) => words.map((word) => ({ word, scope })));
}

function faultOf(word: string, argument: string, takesOptions: boolean): string | undefined {
  if (argument.includes("\0") || !argument.isWellFormed()) {
    return "holds a NUL or half a character, which no argument can carry";
  }
  if (byteLength(argument) > LONGEST_ARGUMENT_BYTES) {
    return "is over the 128 KiB that an argument can carry";
  }
  const dashesOf = (text: string) => /^-*/.exec(text)![0].length;
  if (takesOptions && dashesOf(argument) > dashesOf(word)) {
    const shown = JSON.stringify(clip(argument, 60));
    return `would give ${shown}, which could be taken for an option; ` +
      `such a value needs "--" before it in the declaration's args, or the form --option=<name>`;
  }
}

function quoted(names: string[]): string {
  return listOf(names.map((name) => `"${name}"`), "and");
}
