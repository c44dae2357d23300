// Signing in and out, and tokens.
import { expect } from "@playwright/test";
import { signInLink } from "./cluster";
import { button, card, connect, launch, statusOf, test, visit } from "./fixtures";

test("a link signs in once, and the session outlasts a reload", async ({ page, errors }) => {
  const link = signInLink("carol");
  await page.goto(new URL(link).origin);
  await expect(page.getByText("berth portal")).toBeVisible();

  await page.goto(link);
  await expect(page.getByRole("heading", { name: "Account Info" })).toBeVisible();
  expect(page.url()).not.toContain("sign-in");
  await page.reload();
  await expect(card(page, "Disks")).toContainText("/home/carol");

  errors.allow(/status of 40[13]/);
  await button(page, "Sign out").click();
  await expect(page.getByText("You have signed out")).toBeVisible();
  await page.goto(link);
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(page.getByRole("heading", { name: "Sign in to lab" })).toBeVisible();
});

test("a password signs in, at the page that was asked for", async ({ page, errors }) => {
  errors.allow(/status of 401/);
  await page.goto(new URL("/#/cluster", signInLink("carol")).href);
  await page.getByLabel("User name").fill("carol");
  await page.getByLabel("Password").fill("barley");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("password");

  await page.getByLabel("Password").fill("sesame");
  await button(page, "Sign in").click();
  await expect(page.getByRole("banner")).toContainText("carol");
  await expect(card(page, "Schedule")).toBeVisible();
});

test("behind a proxy the page signs in unasked, except after signing out", async ({ page, errors }) => {
  errors.allow(/status of 401/);
  // A ticket stands in for the proxy's word.
  const [origin = "", ticket] = signInLink("carol").split("#sign-in=");
  await page.route("**/api/v1/sign-in", (route) => route.fulfill({ json: { cluster: "lab", password: false, proxy: true } }));
  await page.route("**/api/v1/session", (route) => route.continue({ postData: { ticket } }), { times: 1 });
  await page.goto(origin);
  await expect(page.getByRole("banner")).toContainText("carol");

  await button(page, "Sign out").click();
  await expect(page.getByText("You have signed out")).toBeVisible();
  await expect(button(page, "Use single sign-on")).toBeEnabled();
  await expect(page.getByRole("alert")).toBeHidden();
});

test("the portal closes a session's sockets when it ends, and the page leads back in", async ({ alice, errors }) => {
  errors.allow(/status of 401/, /ERR_FAILED/);
  await launch(alice, "Shell");
  const opening = alice.waitForEvent("websocket");
  await connect(alice);
  const socket = await opening;

  // With no polls and no use of its button the page learns nothing, so only the portal can close the socket.
  await alice.route("**/api/v1/{jobs/*,apps}", (route) => route.abort());
  expect(await statusOf(alice, "DELETE", "/session")).toBe(200);
  await expect.poll(() => socket.isClosed()).toBe(true);

  await alice.unrouteAll();
  await expect(alice.getByText("Your session has ended")).toBeVisible();
});

test("a token serves a script until it is revoked", async ({ alice, request }) => {
  await alice.getByLabel("What the token is for").fill("nightly");
  await button(alice, "Make token").click();
  const headers = { Authorization: `Bearer ${await alice.getByLabel("Token", { exact: true }).inputValue()}` };
  const ask = () => request.get(new URL("/api/v1/session", alice.url()).href, { headers });
  await button(alice, "Done").click();
  expect(await (await ask()).json()).toMatchObject({ user: "alice" });

  await button(card(alice, "API tokens"), "Revoke").click();
  await button(alice.getByRole("dialog"), "Revoke").click();
  await expect(card(alice, "API tokens")).not.toContainText("nightly");
  expect((await ask()).status()).toBe(401);
});

test("what was known stays on screen while the portal does not answer", async ({ alice, errors }) => {
  errors.allow(/ERR_FAILED/);
  await visit(alice, "#/cluster");
  await expect(card(alice, "Nodes")).toContainText("main");

  await alice.route("**/api/v1/cluster", (route) => route.abort());
  await expect(alice.getByText("Showing what was last known")).toBeVisible();
  await expect(card(alice, "Nodes")).toContainText("main");
  await alice.unrouteAll();
  await expect(alice.getByText("Showing what was last known")).toBeHidden();
});
