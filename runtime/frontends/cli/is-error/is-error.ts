import { command, responseNumber } from "../command.ts";

export default command({
  takes: "@N",
  summary: "Exit with 0 if the call behind a response failed, and with 1 if not",
  examples: ["rote is-error @2 && rote @2"],
  async run([address], _flags, { openWorkspace }) {
    const response = (await openWorkspace()).response(responseNumber(address!));
    const problem = response.status === "failed" ? response.problem : undefined;
    return {
      data: { id: response.id, is_error: problem !== undefined, problem },
      text: problem ? `@${response.id} is an error: ${problem}` : `@${response.id} is not an error`,
      status: problem ? 0 : 1,
    };
  },
});
