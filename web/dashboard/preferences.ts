// What the dashboard remembers. Where storage is forbidden it only forgets.

type Name = "language" | "theme" | "place" | "server" | "account";

/** Language and theme are the browser's; the rest, a token above all, is one tab's. */
function storageOf(name: Name): Storage {
  return name === "language" || name === "theme" ? localStorage : sessionStorage;
}

export function preference(name: Name): string | undefined {
  try {
    return storageOf(name).getItem(`mcpwasm dashboard 1 ${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function prefer(name: Name, value: string | undefined): void {
  try {
    if (value === undefined) storageOf(name).removeItem(`mcpwasm dashboard 1 ${name}`);
    else storageOf(name).setItem(`mcpwasm dashboard 1 ${name}`, value);
  } catch {}
}
