// Fills the cluster, and times each page from the request for it until its content has been drawn.
import { type Browser, type BrowserContextOptions, expect, test } from "@playwright/test";
import { shell, signInLink, submit } from "../tests/portal/cluster";

const jobs = 10_000;
const runs = 5;
const users = ["alice", "bob", "carol"] as const;
const names = ["wrf-gulf", "gromacs-md", "lattice-qcd", "genome-align", "vasp-relax", "cosmo-nbody", "cfd-wing"];

/** Few enough of them fit at once for one machine to run their sleeps. */
const shapes = [
  "-p standard-s -N16 --exclusive", "-p standard-s -N6 --exclusive", "-p standard-s -N10 --exclusive",
  "-p standard-s -N4 --ntasks-per-node=80", "-p standard-s -N24 --exclusive", "-p standard-s -N8 --exclusive",
  "-p standard-l -N6 --exclusive", "-p htc -N3 --ntasks-per-node=96", "-p highmem -N2 -c48 --mem=1500G",
  "-p standard-s -N12 --exclusive", "-p gpu-dev --gres=gpu:5 -c16",
];

/** Each job is submitted by itself, since an array's waiting tasks would be one row. */
function fillCluster(): void {
  const line = (index: number) => {
    const shape = shapes[index % shapes.length] ?? "";
    const minutes = shape.includes("gpu") ? 110 : 60 + ((index * 97) % 420);
    return `sbatch -Q -J ${names[index % names.length] ?? ""} ${shape} -t ${minutes} -o /dev/null --wrap 'sleep 3000'`;
  };
  // At first the users take short turns, so that each has jobs that run.
  for (let done = 0, turn = 0; done < jobs; turn++) {
    const size = Math.min(done < 120 ? 2 : 500, jobs - done);
    shell(users[turn % users.length] ?? "alice", Array.from({ length: size }, () => line(done++)).join("\n"));
  }
}

/** In a browser with nothing cached. */
async function timeToDraw(browser: Browser, options: BrowserContextOptions, url: string, content: string): Promise<number> {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  await page.goto(url, { waitUntil: "commit" });
  const drawn = await page.waitForFunction(
    (selector) => document.querySelector(selector) && !document.querySelector(".skeleton")
      ? new Promise<number>((resolve) => setTimeout(() => resolve(performance.now())))
      : null,
    content,
  );
  const time = (await drawn.jsonValue()) ?? NaN;
  await context.close();
  return time;
}

test("each page with 10,000 jobs", async ({ browser, page }) => {
  test.setTimeout(900_000);
  const running = submit("alice", "-J train-model -p dev -c32 -t 100 --wrap 'seq -f \"step %g done\" 5000; sleep 3000'");
  fillCluster();
  const waiting = submit("alice", "-J last-in-line -N8 --exclusive -t 300 --wrap true");
  expect(Number(shell("root", "squeue -h | wc -l"))).toBeGreaterThanOrEqual(jobs);

  await page.goto(signInLink("alice"));
  await expect(page.getByRole("banner")).toContainText("alice");
  const options = { storageState: await page.context().storageState() };
  const origin = new URL(page.url()).origin;

  const pages = [
    ["account", "account", ".card"],
    ["desktops", "desktops", ".card"],
    ["my-jobs", "jobs", ".jobs"],
    ["all-jobs", "jobs?whose=all", ".jobs"],
    ["search", "jobs?whose=all&search=bob+vasp", ".jobs"],
    ["running-job", `jobs/${running}`, ".log"],
    ["waiting-job", `jobs/${waiting}`, ".why"],
    ["editor", "jobs/new", ".verdict .note"],
    ["cluster", "cluster", ".chart .blocks"],
  ] as const;
  console.log(`${"page".padEnd(14)}median  slowest of ${runs}, in ms`);
  for (const [name, path, content] of pages) {
    await page.goto(`${origin}/#/${path}`);
    await expect(page.locator(content).first()).toBeVisible();
    await expect(page.locator(".skeleton")).toHaveCount(0);
    await page.screenshot({ path: `/run/build/portal-pages/${name}.png`, fullPage: true });
    await page.goto("about:blank");

    const times = [];
    for (let run = 0; run < runs; run++) times.push(await timeToDraw(browser, options, `${origin}/#/${path}`, content));
    times.sort((a, b) => a - b);
    console.log(name.padEnd(12) + [times[runs >> 1], times.at(-1)].map((time) => time?.toFixed().padStart(8)).join(" "));
  }
});
