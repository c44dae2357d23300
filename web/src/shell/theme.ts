// Light or dark: as the system is, until the user chooses the other.

const key = "berth.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (prefersDark.matches ? "dark" : "light");

export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(key) ?? "";
}

export function switchTheme(): void {
  const next = (localStorage.getItem(key) ?? systemTheme()) === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(key);
  else localStorage.setItem(key, next);
  applyTheme();
}
