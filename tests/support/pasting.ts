/** The words of a command that rote has printed, without its name, as a shell would read them. */
export function pastedWords(command) {
  return command.match(/(?:'[^']*'|\\'|[^\s'])+/g).slice(1)
    .map((word) => word.replace(/'([^']*)'|\\(')/g, "$1$2"));
}
