import { absolutePath } from "../../../base/home.ts";
import { plural } from "../../../base/text.ts";
import { exportSite } from "../../../registry/server/export.ts";
import { command, usageError } from "../command.ts";
import { DATA, folderOf, publicUrl, URL_FLAG } from "./host.ts";

export default command({
  takes: "OUT",
  summary: "Write a registry's public part as files for any web server",
  flags: { data: DATA, url: URL_FLAG },
  examples: ["rote registry export ./site --url https://example.com/plays"],
  async run([word], flags, { home, warn }) {
    if (word === "") throw usageError("registry export needs OUT");
    const [out, url] = [absolutePath(word!), publicUrl(flags.url)];
    const done = await exportSite(folderOf(flags, home), { out, url });
    for (const path of done.kept) {
      warn(`${out}/${path} is no longer public, but was changed by hand, so it is still there`);
    }
    const changes = `${done.written} written, ${done.removed} removed`;
    return { data: { out, ...done }, text: `${plural(done.files, "file")} in ${out}: ${changes}` };
  },
});
