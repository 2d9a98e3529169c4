/** Reads shell scripts with a real parser. No fast path may import this, other than lazily. */
import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";

/** Every node at any depth, each before those within it. That includes `$(…)` and here-documents. */
export function nodesIn(source: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  function visit(node: SyntaxNode): void {
    nodes.push(node);
    forEachChild(node, visit);
  }
  visit(parse(source));
  return nodes;
}

/** Whether the parser had to guess, as it does for a quotation that is never closed. */
export function hasSyntaxError(nodes: SyntaxNode[]): boolean {
  return nodes.some((node) => node.type === "Script" && node.errors?.length);
}

/** The program and its arguments: `A=1 git log >out` has `git` and `log`. */
export function commandWords({ name, args }: Command): Word[] {
  return name ? [name, ...args.filter((one) => one.type === "Word")] : [];
}

/** The words of each command that starts a program or a builtin. */
export function commandsIn(nodes: SyntaxNode[]): Word[][] {
  return nodes.flatMap((node) => node.type === "Command" && node.name ? [commandWords(node)] : []);
}
