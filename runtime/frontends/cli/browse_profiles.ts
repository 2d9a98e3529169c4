/** Saved logins of the browser. */
import { RoteError } from "../../base/errors.ts";
import { table } from "../../base/format.ts";
import { Profiles } from "../../actions/browser/logins.ts";
import { saveProfile } from "../../actions/browser/recording.ts";
import { currentWorkspace } from "../../workspace/locate.ts";
import { command } from "./command.ts";

export const profileCommands = [
  command({
    name: "browse profile save",
    aliases: ["browse auth save"],
    takes: "NAME",
    summary: "Store the browser's cookies and storage, encrypted, as a login to start from",
    examples: ["rote browse profile save work"],
    async run([name], _flags, { home, workspace }) {
      const hosts = await saveProfile(await currentWorkspace(home, workspace), name!);
      return { data: { name, hosts }, text: `saved the profile ${name}, for ${hosts.join(", ")}` };
    },
  }),
  command({
    name: "browse profile list",
    summary: "List the saved logins",
    examples: ["rote browse profile list"],
    run(_words, _flags, { home }) {
      const profiles = new Profiles(home).list();
      const rows = profiles.map((
        { name, hosts, updated_at },
      ) => [name, hosts.join(", "), updated_at]);
      return { data: { profiles }, text: table(rows) || "no profiles" };
    },
  }),
  command({
    name: "browse profile remove",
    takes: "NAME",
    summary: "Delete a saved login",
    examples: ["rote browse profile remove work"],
    run([name], _flags, { home }) {
      if (new Profiles(home).remove(name!)) return { data: { name }, text: `removed ${name}` };
      throw new RoteError("not_found", `there is no browser profile ${name}`, {
        hint: "rote browse profile list",
      });
    },
  }),
];
