/** Cuts a command of `VICTIMS` short again and again, each time in the same home. */
import { BIN } from "../support/cli.ts";
import { Registry } from "../support/registry/server.ts";
import { Shop } from "../support/servers.ts";
import { assertNothingIsLost, assertStoresAreSound, checkpoint, workedHome } from "./homes.ts";
import { publishTheirs } from "./victims.ts";

export class Trials {
  shop = new Shop();

  static async start() {
    const trials = new Trials();
    [trials.rote, trials.registry] = await Promise.all([workedHome(trials.shop), Registry.start()]);
    await publishTheirs(trials.registry);
    trials.restore = await checkpoint(trials.rote);
    return trials;
  }

  /**
   * Gives a function that makes one trial. That takes `attempt`, which gets the command line and its
   * input, runs it, and gives its `stdout` among whatever else it likes. If that `wasSpared`,
   * there is nothing to check.
   */
  async of(victim) {
    const { rote, shop } = this;
    await this.restore();
    await victim.prepare?.(rote);
    const restore = await checkpoint(rote);
    const words = victim.words(this);
    const argv = [BIN, ...words, "--json"]
      .map((word) => typeof word === "object" ? JSON.stringify(word) : word);
    const repeat = async () => (await rote.reply(words, { stdin: victim.stdin })).data;
    return async (attempt) => {
      await restore();
      if (victim.startsEmpty) await Deno.remove(rote.home, { recursive: true });
      shop.notes = [];
      const outcome = await attempt(argv, victim.stdin ?? "");
      if (outcome.wasSpared) return outcome;
      const reply = outcome.stdout.endsWith("\n") ? JSON.parse(outcome.stdout) : {};
      await victim.check({ rote, shop, words, repeat, said: reply.ok ? reply.data : undefined });
      if (victim.startsEmpty) assertStoresAreSound(rote);
      else await assertNothingIsLost(rote, shop);
      return outcome;
    };
  }

  async [Symbol.asyncDispose]() {
    await this.registry.stop();
    await this.shop[Symbol.asyncDispose]();
  }
}
