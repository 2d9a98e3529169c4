import { Profiles } from "../../../../actions/browser/logins.ts";
import { command } from "../../command.ts";

export default command({
  summary: "List the saved logins",
  examples: ["rote browse profile list"],
  run(_words, _flags, { home }) {
    const profiles = new Profiles(home).list();
    const rows = profiles.map((one) => [one.name, one.hosts.join(", "), one.updated_at]);
    return { data: { profiles }, rows, ifEmpty: "no profiles" };
  },
});
