// Light or dark. The choice is applied as soon as this loads, before the page's WebAssembly has.
const KEY = "backedge.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

let choice = "system";
try {
  choice = localStorage.getItem(KEY) ?? choice;
} catch {
  // A browser can be set to refuse storage.
}

function apply(): void {
  const isDark = choice === "dark" || (choice !== "light" && prefersDark.matches);
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

apply();
prefersDark.addEventListener("change", apply);

/** `system`, `light` or `dark`. */
export function chosenTheme(): string {
  return choice;
}

export function chooseTheme(theme: string): void {
  choice = theme;
  apply();
  try {
    localStorage.setItem(KEY, theme);
  } catch {
    // It still holds until the page is closed.
  }
}
