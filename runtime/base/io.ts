/** What a command takes from its process, apart from the environment and the working directory. */
export type CommandIo = Pick<
  typeof Deno,
  "stdin" | "stdout" | "stderr" | "addSignalListener" | "mainModule"
>;

/** That of the command in progress. A process runs one at a time, since it has one environment. */
export let io: CommandIo = Deno;

export function setIo(next: CommandIo): void {
  io = next;
}
