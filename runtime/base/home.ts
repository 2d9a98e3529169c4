import { Database, type Migration } from "./store/database.ts";
import { orUndefined, RoteError, unlessMissing } from "./errors.ts";
import { Progress } from "./progress.ts";

/** The bytes that one command exchanged with its caller. Token counts are estimated from them. */
export interface Traffic {
  sent: number;
  received: number;
}

/** Changes JSON text as it is stored, and back as it is read. */
export interface StoredForm {
  write(json: string): string;
  read(json: string): string;
}

/** The file that lists the weak secrets (see vault/weak_secrets.ts). Most homes have none. */
export const WEAK_SECRETS = "rote/weak-secrets";

/** The folder that holds all of one user's state, and the stores that are open in it. */
export class Home {
  readonly root: string;
  /** Credentials, by adapter, that were given to this process alone. They override the vault's. */
  readonly lentSecrets = new Map<string, string>();
  /** The workspace and the run that the current command's traffic is to be added to. */
  readonly accounts = new Map<"workspace" | "run", (traffic: Traffic) => void>();
  progress = new Progress();
  /** Seals weak secrets in stored responses and results. Unset while the home has none. */
  storedForm: StoredForm | undefined;
  readonly #open = new Map<string, Database>();

  constructor(root: string = defaultRoot()) {
    this.root = absolutePath(root).replace(/(?<=.)\/+$/, "");
  }

  path(relative: string): string {
    return `${this.root}/${relative}`;
  }

  /** The credential of this name that was lent to the process. As in the vault, case does not count. */
  lentSecret(name: string): string | undefined {
    return [...this.lentSecrets].find(([one]) => one.toLowerCase() === name.toLowerCase())?.[1];
  }

  has(relative: string): boolean {
    return this.#open.has(relative) ||
      unlessMissing(() => Deno.statSync(this.path(relative))) !== undefined;
  }

  /** The sorted names in a folder, which need not exist. */
  list(folder: string): string[] {
    const entries = unlessMissing(() => [...Deno.readDirSync(this.path(folder))]) ?? [];
    return entries.map((entry) => entry.name).sort();
  }

  /** Makes the folder that a file will be written in, and gives the file's path. */
  prepare(relative: string): string {
    const path = this.path(relative);
    Deno.mkdirSync(parentFolder(path), { recursive: true, mode: 0o700 });
    return path;
  }

  writeFile(relative: string, text: string, mode = 0o600): void {
    writeAtomically(
      this.prepare(relative),
      (draft) => Deno.writeTextFileSync(draft, text, { mode }),
    );
  }

  /** Opens a store, creating it if need be. It stays open until `close`. */
  database(relative: string, migrations: readonly Migration[]): Database {
    return this.#open.getOrInsertComputed(relative, () => this.openDatabase(relative, migrations));
  }

  protected openDatabase(relative: string, migrations: readonly Migration[]): Database {
    return new Database(this.prepare(relative), migrations);
  }

  closeDatabase(relative: string): void {
    this.#open.get(relative)?.close();
    this.#open.delete(relative);
  }

  /** Adds a command's traffic to its workspace and run, once a front end has answered. */
  charge(traffic: Traffic): void {
    try {
      for (const account of this.accounts.values()) account(traffic);
    } catch (error) {
      // The command has succeeded already, so failing to store a count must not fail it.
      if (!(error instanceof RoteError)) throw error;
    }
    this.accounts.clear();
  }

  /** Leaves the stores safe for the process to exit. It is faster than `close`. */
  release(): void {
    for (const database of this.#open.values()) database.release();
  }

  /** Closes every store, or those within a folder. */
  close(folder?: string): void {
    for (const relative of this.#open.keys()) {
      if (folder === undefined || relative.startsWith(`${folder}/`)) this.closeDatabase(relative);
    }
  }
}

/** Makes a file or folder under another name and renames it, so that no reader or crash sees half. */
export function writeAtomically(path: string, write: (draft: string) => void): void {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    write(draft);
    Deno.renameSync(draft, path);
  } catch (error) {
    orUndefined(() => Deno.removeSync(draft, { recursive: true }));
    throw error;
  }
}

export function absolutePath(path: string): string {
  return path.startsWith("/") ? path : `${Deno.cwd()}/${path.replace(/^\.\//, "")}`;
}

export function parentFolder(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

export function pathOf(fileUrl: URL): string {
  return decodeURIComponent(fileUrl.pathname);
}

export function fileUrlOf(path: string): string {
  return new URL(`file://${absolutePath(path).split("/").map(encodeURIComponent).join("/")}`).href;
}

/** Names become file names, so only plain ones pass. */
export function isPlainName(name: string): boolean {
  return /^[A-Za-z0-9][\w.-]{0,63}$/.test(name);
}

export function checkName(kind: string, name: string): string {
  if (isPlainName(name)) return name;
  throw new RoteError("usage", `${JSON.stringify(name)} is not a valid ${kind} name`, {
    hint: "use up to 64 letters, digits, '.', '_' and '-', starting with a letter or digit",
  });
}

function defaultRoot(): string {
  const chosen = Deno.env.get("ROTE_HOME");
  if (chosen) return chosen;
  const user = Deno.env.get("HOME");
  if (user) return `${user}/.rote`;
  throw new RoteError("usage", "cannot find a home: neither ROTE_HOME nor HOME is set");
}
