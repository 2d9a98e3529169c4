import { Profiles } from "../../../../actions/browser/logins.ts";
import { RoteError } from "../../../../base/errors.ts";
import { command } from "../../command.ts";

export default command({
  takes: "NAME",
  summary: "Delete a saved login",
  examples: ["rote browse profile remove work"],
  run([name], _flags, { home }) {
    if (new Profiles(home).remove(name!)) return { data: { name }, text: `removed ${name}` };
    throw new RoteError("not_found", `there is no browser profile ${name}`, {
      hint: "rote browse profile list",
    });
  },
});
