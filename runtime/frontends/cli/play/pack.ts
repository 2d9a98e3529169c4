import { openPlay } from "../../../api/open_play.ts";
import { RoteError, unlessMissing } from "../../../base/errors.ts";
import { absolutePath, writeAtomically } from "../../../base/home.ts";
import { shellQuote } from "../../../base/text.ts";
import { refuseIfEdited } from "../../../lifecycle/release/since_release.ts";
import { readPackageFile } from "../../../registry/client/resolve.ts";
import { packPlay } from "../../../registry/package/pack.ts";
import { command } from "../command.ts";
import { PACK_FLAGS, packageData, packageText } from "../shared/packing.ts";
import { choicesOf, NAME_FLAGS } from "../shared/play_flags.ts";

export default command({
  takes: "PLAY [FILE]",
  summary: "Write a signed package of a Play, those that it calls and their adapters' recipes",
  flags: {
    out: { short: "o", value: "FILE", help: "The same as FILE; by default NAME-VERSION.tgz" },
    adapter: NAME_FLAGS.adapter,
    ...PACK_FLAGS,
  },
  examples: ["rote play pack latest-comments"],
  async run([target, file], flags, { home, warn }) {
    await using setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
    await refuseIfEdited(setting, "pack");
    const packed = await packPlay(setting, { notKeys: flags["not-a-key"] });
    const { name, version } = packed.manifest;
    const usual = `${[name, version ?? []].flat().join("-").replace(/[^\w.-]+|^[.-]/g, "_")}.tgz`;
    const asked = absolutePath(file ?? flags.out ?? usual);
    const path = unlessMissing(() => Deno.statSync(asked).isDirectory)
      ? `${asked}/${usual}`
      : asked;
    await refuseToReplace(path);
    writeAtomically(path, (draft) => Deno.writeFileSync(draft, packed.bytes));
    const hints = [`rote play inspect ${shellQuote(path)}`];
    const text = `packed ${name} to ${path}\n${packageText(packed)}`;
    return { data: { ...packageData(packed), path }, text, hints };
  },
});

/** Only an earlier package is written over. */
async function refuseToReplace(path: string): Promise<void> {
  if (!unlessMissing(() => Deno.lstatSync(path))) return;
  await readPackageFile(path).catch(() => {
    throw new RoteError("already_exists", `${path} exists already, and is no package`, {
      hint: "name another file",
    });
  });
}
