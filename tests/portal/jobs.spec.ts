// Submitting, finding and following jobs, and seeing them on the cluster.
import { expect } from "@playwright/test";
import { jobField, shell, submit } from "./cluster";
import { button, card, test, visit } from "./fixtures";

test("the editor judges a script, submits it, and its log is followed to the end", async ({ alice }) => {
  shell("alice", "rm -f go");
  await alice.getByRole("link", { name: "Jobs" }).click();
  await alice.getByRole("link", { name: "New job" }).click();
  const script = alice.getByRole("textbox", { name: "Script" });
  await script.fill("#!/bin/bash\n#SBATCH -J greeting -C epyc\necho first\nuntil [ -e go ]; do sleep 0.1; done\necho second\n");
  await expect(card(alice, "If you submit it now")).toContainText(/would start now.*c3/);

  await button(alice, "Submit").click();
  await expect(alice.getByRole("heading", { name: "greeting" })).toBeVisible();
  await expect(alice.getByRole("log")).toHaveText("first");
  shell("alice", "touch go");
  await expect(alice.getByRole("log")).toHaveText("first second");
  await expect(card(alice, "How it ended")).toBeVisible();
  await expect(card(alice, "Efficiency").getByRole("meter", { name: "CPU" })).toBeVisible();

  await visit(alice, "#/jobs?when=past");
  await expect(alice.getByRole("row", { name: /greeting/ }).first()).toContainText("Completed");
});

test("the editor gives a refusal's cause before anything is submitted", async ({ alice, errors }) => {
  errors.allow(/status of 40[09]/);
  await visit(alice, "#/jobs/new");
  await alice.getByRole("textbox", { name: "Script" }).fill("#!/bin/bash\n#SBATCH --mem=900G\ntrue\n");
  await expect(alice.getByRole("alert")).toContainText("Requested node configuration is not available");
  expect(shell("alice", "squeue -h")).toBe("");
});

test("a waiting job is found, explained, held, released and cancelled", async ({ alice }) => {
  const wide = submit("bob", "-J wide -N3 --exclusive -t 60 --wrap 'sleep 600'");
  await expect.poll(() => jobField(wide, "%T")).toBe("RUNNING");
  const job = submit("alice", "-J patient -t 10 --wrap true");

  await alice.getByRole("link", { name: "Jobs" }).click();
  await alice.getByRole("radio", { name: "Everyone's" }).check();
  await expect(alice.getByRole("link", { name: "wide" })).toBeVisible();
  await alice.getByRole("searchbox").fill("patient");
  await expect(alice.getByRole("link", { name: "wide" })).toBeHidden();
  await alice.getByRole("link", { name: "patient" }).click();
  await expect(card(alice, "Why it waits")).toContainText(`job ${wide} of bob`);

  await button(alice, "Hold").click();
  await expect.poll(() => jobField(job, "%r")).toBe("JobHeldUser");
  await button(alice, "Release").click();
  await expect(button(alice, "Hold")).toBeVisible();
  await button(alice, "Cancel job").click();
  await button(alice.getByRole("dialog"), "Cancel job").click();
  await expect.poll(() => jobField(job, "%T")).toBe("CANCELLED");
});

test("an array's waiting tasks are one row, and are cancelled together", async ({ alice }) => {
  const array = submit("alice", "-J sweep --hold --array=1-9%2 --wrap true");
  await visit(alice, "#/jobs");
  await alice.getByRole("link", { name: "sweep" }).click();
  await expect(alice.getByText(`Job ${array}_[1-9%2]`).first()).toBeVisible();
  await button(alice, "Cancel job").click();
  await button(alice.getByRole("dialog"), "Cancel job").click();
  await expect.poll(() => shell("alice", "squeue -h")).toBe("");
  await expect(alice.getByText("Cancelled", { exact: true })).toBeVisible();
});

test("the cluster's nodes and schedule are filtered, and read by keyboard", async ({ alice }) => {
  const running = submit("bob", "-J current -C epyc -c4 -t 60 --wrap 'sleep 600'");
  await expect.poll(() => jobField(running, "%T")).toBe("RUNNING");
  const planned = submit("alice", "-J following -C epyc --exclusive -t 60 --wrap true");
  await alice.getByRole("link", { name: "Cluster" }).click();
  await expect(card(alice, "Software modules")).toContainText("openmpi");
  await expect(card(alice, "Nodes").getByRole("img")).toHaveCount(3);

  await alice.getByLabel("Feature").selectOption("epyc");
  await expect(card(alice, "Nodes").getByRole("img")).toHaveCount(1);
  await card(alice, "Nodes").getByRole("group").press("ArrowRight");
  await expect(card(alice, "Nodes").getByRole("status")).toContainText(/c3\s*4 of 4 CPUs/);

  const chart = card(alice, "Schedule").getByRole("group");
  await expect(chart.locator("text.planned.mine")).toHaveText("following");
  const heightOf = (look: string) =>
    chart.locator(`path[class="${look}"]`).evaluate((path: SVGPathElement) => path.getBBox().height);
  expect(await heightOf("planned mine"), "each has the whole node").toBe(await heightOf("running"));
  await chart.press("End");
  await expect(chart.getByRole("status")).toContainText(`Planned job ${planned} of alice`);
  await chart.press("Enter");
  await expect(alice.getByRole("heading", { name: "following" })).toBeVisible();
});

test("Account Info counts a running job against my limit, and against the room for desktops", async ({ alice }) => {
  await expect(card(alice, "Accounts")).toContainText("physics");
  await expect(card(alice, "Limits")).toContainText("12 h for each job");
  const available = card(alice, "Desktops").getByRole("row", { name: "Shell" }).getByRole("cell").nth(1);
  await expect(available).toHaveText("12");

  submit("alice", "-c3 --wrap 'sleep 600'");
  await expect(card(alice, "Limits")).toContainText("3 of 12");
  await expect(available).toHaveText("9");
});

test("no page is wider than a phone", async ({ alice }) => {
  const job = submit("alice", `-J ${"long".repeat(30)} --wrap 'seq -s, 200; sleep 600'`);
  await alice.setViewportSize({ width: 390, height: 800 });
  const pages = {
    account: "/home/alice",
    desktops: "A light desktop",
    jobs: "longlong",
    [`jobs/${job}`]: "199,200",
    "jobs/new": "would be accepted",
    cluster: "openmpi",
  };
  for (const [path, words] of Object.entries(pages)) {
    await visit(alice, `#/${path}`);
    await expect(alice.getByRole("main")).toContainText(words);
    await expect(alice.getByLabel("Loading")).toHaveCount(0);
    expect(await alice.evaluate(() => document.documentElement.scrollWidth), path).toBe(390);
  }
});
