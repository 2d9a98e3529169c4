import { saveProfile } from "../../../../actions/browser/recording.ts";
import { command } from "../../command.ts";

export default command({
  takes: "NAME",
  summary: "Store the browser's cookies and storage, encrypted, as a login to start from",
  examples: ["rote browse profile save work"],
  async run([name], _flags, { openWorkspace }) {
    const hosts = await saveProfile(await openWorkspace(), name!);
    return { data: { name, hosts }, text: `saved the profile ${name}, for ${hosts.join(", ")}` };
  },
});
