import { version } from "../package.json";

export const versions: { brainfold: string; node: string } = { brainfold: version, node: process.versions.node };
