/** Reads the tables of stored HTML as rows keyed by their headers. */
import { RoteError } from "../../../base/errors.ts";
import { claimName } from "../../../base/text.ts";
import { closest, type MarkupNode, textIn } from "./markup.ts";

const TABLE =
  'table:not([role="presentation"], [role="none"]), [role="table"], [role="grid"], [role="treegrid"]';
const ROW = 'tr, [role="row"]';
const HEADER = 'th, [role="columnheader"]';
const CELL = `${HEADER}, td, [role="cell"], [role="gridcell"], [role="rowheader"]`;
const MAX_CELLS = 2_000_000;

export interface Table {
  columns: string[];
  rows: Record<string, string>[];
}

type CellReader = (cell: MarkupNode) => string;

export function tablesIn(roots: MarkupNode[], read: CellReader): Table[] {
  const tables = roots.flatMap((root) =>
    root.matches(TABLE) ? root : [...root.querySelectorAll(TABLE)]
  );
  return [...new Set(tables)].map((table) => readTable(table, read))
    .filter(({ columns }) => columns.length > 0);
}

function readTable(table: MarkupNode, read: CellReader): Table {
  const rows = [...table.querySelectorAll(ROW)]
    .filter((row) => closest(row, `table, ${TABLE}`) === table)
    .sort((a, b) => placeOf(a) - placeOf(b))
    .map((row) => ({
      isHead: row.parentElement?.localName === "thead",
      cells: [...row.querySelectorAll(CELL)].filter((cell) => closest(cell, ROW) === row),
    })).filter(({ cells }) => cells.length > 0);
  const isHeader = ({ isHead, cells }: (typeof rows)[number]) =>
    isHead || (cells.some((cell) => cell.matches(HEADER)) &&
      cells.every((cell) => cell.matches(HEADER) || textIn(cell) === ""));
  // With a thead, the rows after it are data whatever their cells are.
  const hasHead = rows[0]?.isHead;
  const start = rows.findIndex((row, at) =>
    hasHead ? !row.isHead : !isHeader(row) || (at > 0 && !spans(rows[at - 1]!.cells))
  );
  const headers = start < 0 ? rows.length : start;
  const grid = gridOf(rows.map(({ cells }) => cells), headers, read);
  const width = grid.reduce((most, { length }) => Math.max(most, length), 0);
  const columns = columnsOf(grid.slice(0, headers), width);
  const rowOf = (texts: string[]) =>
    Object.fromEntries(columns.map((name, at) => [name, texts[at] ?? ""]));
  return { columns, rows: grid.slice(headers).map(rowOf) };
}

/** A head is shown first and a foot last, wherever they are written. */
function placeOf(row: MarkupNode): number {
  const section = row.parentElement?.localName;
  return section === "thead" ? -1 : section === "tfoot" ? 1 : 0;
}

function spans(cells: MarkupNode[]): boolean {
  return cells.some((cell) => spanOf(cell, "colspan") > 1 || spanOf(cell, "rowspan") > 1);
}

function spanOf(cell: MarkupNode, name: string): number {
  const span = parseInt(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`) ?? "");
  return name === "rowspan" && span === 0 ? Infinity : Math.min(Math.max(span || 1, 1), 1000);
}

/** A cell that spans rows stands in each. One that spans columns of data stands in the first. */
function gridOf(rows: MarkupNode[][], headers: number, read: CellReader): string[][] {
  const grid = rows.map((): string[] => []);
  let count = 0;
  for (const [row, cells] of rows.entries()) {
    let column = 0;
    for (const cell of cells) {
      while (grid[row]![column] !== undefined) column++;
      const [text, width] = [row < headers ? textIn(cell) : read(cell), spanOf(cell, "colspan")];
      const end = Math.min(row + spanOf(cell, "rowspan"), row < headers ? headers : rows.length);
      if ((count += width * (end - row)) > MAX_CELLS) {
        throw new RoteError("call_failed", `the table has over ${MAX_CELLS} cells`);
      }
      for (const line of grid.slice(row, end)) {
        for (let at = 0; at < width; at++) {
          line[column + at] = at === 0 || row < headers ? text : "";
        }
      }
      column += width;
    }
  }
  return grid;
}

function columnsOf(headers: string[][], width: number): string[] {
  const taken = new Set<string>();
  return Array.from({ length: width }, (_, at) => {
    const parts = new Set(headers.map((texts) => texts[at]).filter(Boolean));
    const name = [...parts].join(" ").replace(/\s+/g, " ") || `column ${at + 1}`;
    return claimName(name, taken, " ");
  });
}
