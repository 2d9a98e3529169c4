/** The progress of this process. Code that does work updates a `Tally`, and a display listens. */
export class Progress {
  /** What is under way, the oldest first. */
  readonly tallies = new Set<Tally>();
  onChange: () => void = () => {};

  /** `unit` is a noun in the singular. */
  begin(unit: string, total?: number): Tally {
    return new Tally(this, unit, total);
  }

  /** Counts the items as a loop goes through them. */
  *over<Item>(unit: string, items: readonly Item[]): Generator<Item> {
    using tally = this.begin(unit, items.length);
    for (const item of items) {
      yield item;
      tally.advance();
    }
  }
}

export class Tally implements Disposable {
  readonly began = performance.now();
  done = 0;

  constructor(readonly progress: Progress, readonly unit: string, public total?: number) {
    progress.tallies.add(this);
    progress.onChange();
  }

  advance(): void {
    this.done++;
    this.progress.onChange();
  }

  [Symbol.dispose](): void {
    this.progress.tallies.delete(this);
    this.progress.onChange();
  }
}
