// What one user cannot do to another.
import { expect, type Page } from "@playwright/test";
import { jobField, submit } from "./cluster";
import { button, card, launch, statusOf, test, visit } from "./fixtures";

/** Opens it as the page would, past the page's own checks. */
function socketOpens(page: Page, path: string): Promise<boolean> {
  return page.evaluate((url) => new Promise<boolean>((resolve) => {
    const socket = new WebSocket(url, ["binary", `csrf.${localStorage.getItem("berth.csrf") ?? ""}`]);
    socket.onclose = () => resolve(false);
    socket.onopen = () => {
      resolve(true);
      socket.close();
    };
  }), `ws://${new URL(page.url()).host}/api/v1${path}`);
}

test("another user is refused my desktop, terminal, log and cancel", async ({ alice, bob, errors }) => {
  errors.allow(/status of 403/, /WebSocket.*403/);
  const job = await launch(alice, "Desktop");
  await expect(button(alice, "Connect")).toBeEnabled();

  await visit(bob, `#/desktops/${job}`);
  await expect(bob.getByText("This job is not yours")).toBeVisible();
  for (const way of ["screen", "terminal"]) {
    expect(await socketOpens(alice, `/jobs/${job}/${way}`), way).toBe(true);
    expect(await socketOpens(bob, `/jobs/${job}/${way}`), way).toBe(false);
  }
  expect(await statusOf(alice, "GET", `/jobs/${job}/log`)).toBe(200);
  expect(await statusOf(bob, "GET", `/jobs/${job}/log`)).toBe(403);
  expect(await statusOf(bob, "POST", `/jobs/${job}/cancel`)).toBe(403);
  expect(jobField(job, "%T")).toBe("RUNNING");
});

test("markup in a job's name and log shows as text", async ({ alice }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const job = submit("alice", `-J '${markup}' -t 120 --exclusive --wrap 'echo "${markup}"; sleep 600'`);
  const places = {
    jobs: alice.getByRole("table"),
    [`jobs/${job}`]: alice.getByRole("log"),
    cluster: card(alice, "Schedule"),
  };
  for (const [path, place] of Object.entries(places)) {
    await visit(alice, `#/${path}`);
    await expect(place).toContainText(markup);
    await expect(alice.locator("img")).toHaveCount(0);
  }
});
