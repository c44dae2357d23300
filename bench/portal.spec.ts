// Fills the cluster, and times each page from the request for it until its content has been drawn.
import { loadavg } from "node:os";
import { type BrowserContext, expect, type Page, test } from "@playwright/test";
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

/** By the page's own clock, just after the first frame that has the content and no placeholder. */
async function whenDrawn(page: Page, content: string): Promise<number> {
  const drawn = await page.waitForFunction(
    (selector) => document.querySelector(selector) && !document.querySelector(".skeleton")
      ? new Promise<number>((resolve) => setTimeout(() => resolve(performance.now())))
      : null,
    content,
  );
  return (await drawn.jsonValue()) ?? NaN;
}

/** Times the page in a new browser profile with nothing cached, and then as it is reached by a link within the portal. */
async function measure(context: BrowserContext, url: string, content: string): Promise<{ cold: number; linked: number }> {
  const page = await context.newPage();
  await page.goto(url, { waitUntil: "commit" });
  const cold = await whenDrawn(page, content);

  await page.goto(new URL("#/nowhere", url).href);
  await expect(page.getByText("There is no such page")).toBeVisible();
  const start = await page.evaluate((to) => {
    location.assign(to);
    return performance.now();
  }, url);
  const linked = (await whenDrawn(page, content)) - start;
  await context.close();
  return { cold, linked };
}

function summary(times: number[]): string {
  times.sort((a, b) => a - b);
  return `${times[times.length >> 1]?.toFixed() ?? ""} (${times.at(-1)?.toFixed() ?? ""})`.padStart(14);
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
  await page.goto("about:blank");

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
  console.log(`Milliseconds: the median (and the slowest) of ${runs}\n${"first visit".padStart(26)}${"by a link".padStart(14)}`);
  for (const [name, path, content] of pages) {
    await page.goto(`${origin}/#/${path}`);
    await whenDrawn(page, content);
    await page.screenshot({ path: `/run/build/portal-pages/${name}.png`, fullPage: true });
    await page.goto("about:blank");

    const times = [];
    for (let run = 0; run < runs; run++) {
      times.push(await measure(await browser.newContext(options), `${origin}/#/${path}`, content));
    }
    console.log(name.padEnd(12) + summary(times.map(({ cold }) => cold)) + summary(times.map(({ linked }) => linked)));
  }
  console.log(`The load average, this benchmark's own included, was ${loadavg()[0]?.toFixed(1) ?? ""}.`);
});
