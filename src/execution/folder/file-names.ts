import { createHash } from "node:crypto";

/** In UTF-8 bytes. File systems allow 255, and one name may join several texts. */
const LONGEST = 80;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

function plain(text: string): string {
  const characters = [...text.normalize("NFC").replace(/[^\p{L}\p{M}\p{N}_.+-]+/gu, "_")].slice(0, LONGEST);
  while (Buffer.byteLength(characters.join("")) > LONGEST) characters.pop();
  const name = characters.join("").replace(/^[.+-]+|\.+$/g, "_");
  return name === "" || WINDOWS_DEVICE.test(name) ? `_${name}` : name;
}

/** macOS and Windows ignore case. */
const folded = (name: string): string => name.toUpperCase().toLowerCase();

/**
 * A file name for each of the user's texts, safe on every system and in a shell. Plain texts stay as they are, and
 * equal texts get equal names. Texts that would share a name, or take a `reserved` one, gain a digest of themselves.
 */
export function safeFileNames(texts: readonly string[], reserved: readonly string[] = []): string[] {
  const distinct = [...new Set(texts)];
  const taken = new Set(reserved.map(folded));
  const names = new Map<string, string>();
  for (const text of [...distinct.filter((text) => plain(text) === text), ...distinct]) {
    if (names.has(text)) continue;
    let name = plain(text);
    while (taken.has(folded(name)))
      name = `${plain(text)}-${createHash("sha256").update(`${name}/${text}`).digest("hex").slice(0, 6)}`;
    taken.add(folded(name));
    names.set(text, name);
  }
  return texts.map((text) => names.get(text) as string);
}
