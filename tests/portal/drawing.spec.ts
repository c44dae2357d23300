// The page's arithmetic, without a browser: the layout of the schedule, and the joining of a log's parts.
import { expect, test } from "@playwright/test";
import type { Block, ClusterNode, LogPart } from "../../web/src/api/types";
import { pack } from "../../web/src/cluster/packing";
import { joined, nextOffset, readable } from "../../web/src/jobs/tail";

const nodes = ["n1", "n2", "n3"].map((name) => ({ name, cpus: 4 }) as ClusterNode);

function job(name: string, start: number, end: number | null, cpus: Record<string, number>): Block {
  const held = Object.entries(cpus).map(([node, count]) => ({ name: node, cpus: count }));
  return { kind: "running", id: "1", name, user: "alice", is_mine: false, start, end, nodes: held };
}

const layout = (...blocks: Block[]) =>
  pack(blocks, nodes, 0, 100).map(({ block, start, end, top, bottom }) => `${block.name} ${start}-${end} rows ${top}-${bottom}`);

function part(text: string, offset: number, size = offset + text.length): LogPart {
  return { path: "log", exists: true, text, offset, next: offset + text.length, size };
}

test("jobs that share a node stack, and a later one takes the room of one that has ended", () => {
  expect(layout(job("a", 0, 10, { n1: 2 }), job("b", 0, 50, { n1: 1 }), job("c", 10, 20, { n1: 2 })))
    .toEqual(["a 0-10 rows 0-0.5", "b 0-50 rows 0.5-0.75", "c 10-20 rows 0-0.5"]);
});

test("whole nodes that adjoin are one shape, and what is out of sight is cut off", () => {
  expect(layout(job("wide", -5, null, { n2: 4, n1: 4, hidden: 4 }), job("late", 100, 200, { n3: 4 })))
    .toEqual(["wide 0-100 rows 0-2"]);
});

test("a log grows by its parts, and starts again if the file has been cut", () => {
  const tail = joined(part("one\n", 0), part("two\n", 4));
  expect(tail).toMatchObject({ text: "one\ntwo\n", offset: 0, next: 8 });
  expect(joined(tail, part("new\n", 0)).text).toBe("new\n");
});

test("a flood is skipped, and only a long log's end is kept", () => {
  expect(nextOffset(part("one\n", 0, 1000))).toBe(4);
  expect(nextOffset(part("one\n", 0, 10_000_000))).toBeUndefined();
  const tail = joined(part("a".repeat(250_000), 0), part("b".repeat(250_000), 250_000));
  expect([tail.offset, tail.text.length, tail.text.at(-1)]).toEqual([200_000, 300_000, "b"]);
});

test("a log loses its colours, and a progress bar shows its last state", () => {
  expect(readable("\x1b[1;32mok\x1b[0m\r\n10%\r50%\r100%\n")).toBe("ok\n100%\n");
});
