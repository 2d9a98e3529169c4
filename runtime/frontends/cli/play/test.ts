import { openPlay } from "../../../api/open_play.ts";
import { RoteError } from "../../../base/errors.ts";
import { plural } from "../../../base/text.ts";
import { admitted } from "../../../engine/consent/approval.ts";
import { differencesOf } from "../../../lifecycle/fixtures/differences.ts";
import { readFixture } from "../../../plays/format/fixture.ts";
import { command } from "../command.ts";

export default command({
  takes: "PLAY",
  summary: "Run a compiled Play against its recording, with no API and no process",
  examples: ["rote play test latest-comments"],
  async run([target], _flags, { home, warn }) {
    await using setting = await openPlay(home, target!, { warn });
    const { play } = setting;
    if (play.package) await admitted(setting);
    const fixture = readFixture(play);
    if (!fixture) {
      throw new RoteError("not_found", `${play.name} has no fixture`, {
        hint: "rote play compile keeps one beside the Play; --share-fixture lets it travel",
      });
    }
    const differences = await differencesOf(home, { play }, fixture);
    const data = { name: play.name, requests: fixture.exchanges.length, differences };
    const message = [`${play.name} differs from its recording`, ...differences].join("\n  ");
    if (differences.length > 0) return { data, error: new RoteError("check_failed", message) };
    const requests = plural(data.requests, "request");
    return { data, text: `${play.name} made the same ${requests} and gave the same result` };
  },
});
