function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

export function positive(option: string, text: string): number {
  return Number(text) > 0 ? Number(text) : refuse(`--${option} needs a number above 0, not "${text}".`);
}

export function requireKnown(words: string[], known: string[]): void {
  const unknown = words.find((word) => !known.includes(word));
  if (unknown !== undefined) refuse(`"${unknown}" is not one of: ${known.join(", ")}.`);
}
