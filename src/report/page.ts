import { createHash } from "node:crypto";
import type { Provenance } from "../results/types.ts";
import { type Content, html, Markup } from "./markup.ts";
import { STYLE } from "./style.ts";

export interface Report {
  html: string;
  /** Standalone SVG, by file name. */
  figures: Record<string, string>;
}

export interface Section {
  title: string;
  body: Content;
  /** The program that the section needs in the browser. */
  script?: string;
}

interface Page {
  /** Used unless the study has a title of its own. */
  title: string;
  /** The design, in a line. */
  subtitle: string;
  finding: Content;
  /** Those that do not apply are undefined. */
  sections: (Section | undefined)[];
  provenance: Provenance;
}

/** Nothing may be fetched, and no script may run but the page's own. */
function securityPolicy(scripts: string[]): string {
  const hashes = scripts.map((script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`);
  const allowed = hashes.join(" ") || "'none'";
  return `default-src 'none'; script-src ${allowed}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
}

export function renderPage({ subtitle, finding, provenance, ...page }: Page): string {
  const title = typeof provenance.study.title === "string" ? provenance.study.title : page.title;
  const sections = page.sections.filter((section) => section !== undefined);
  const scripts = sections.flatMap(({ script }) => script ?? []);
  const anchor = (section: Section): string => section.title.toLowerCase().replaceAll(" ", "-");
  const { versions, seed } = provenance;
  return html`<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy(scripts)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} · Brainfold</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<p class="brand">Brainfold report</p>
<h1>${title}</h1>
<p class="aside">${subtitle}</p>
${finding}
</header>
<nav aria-label="Sections">${sections.map((section) => html`<a href="#${anchor(section)}">${section.title}</a>`)}</nav>
<main>
${sections.map((section) => html`<section id="${anchor(section)}"><h2>${section.title}</h2>${section.body}</section>\n`)}
</main>
<footer>
<p><b>Brainfold is a research tool, not a medical device.</b> Do not use this report to diagnose or treat anyone.</p>
<p>Brainfold ${versions.brainfold} · Node.js ${versions.node} · seed ${seed}. The full settings and the checksums of the inputs are in results.json.</p>
</footer>
${scripts.map((script) => html`<script>${new Markup(script)}</script>`)}
</body>
</html>
`.source;
}
