export const STYLE = `
:root { --ink: #1c2430; --grey: #58626f; --rule: #dde2e8; --wash: #f4f7fa; --blue: #00629b; color-scheme: light; }
* { box-sizing: border-box; }
body {
  max-width: 1120px; margin: 0 auto; padding: 32px clamp(14px, 3vw, 32px); background: #fff; color: var(--ink);
  font: 16px/1.55 "Helvetica Neue", Helvetica, Arial, sans-serif; overflow-wrap: break-word;
}
header p { max-width: none; }
h1 { margin: 0; font-size: clamp(24px, 4vw, 32px); line-height: 1.2; }
h2 { margin: 44px 0 12px; font-size: 22px; }
h3 { margin: 28px 0 8px; font-size: 17px; }
p, ul { max-width: 92ch; margin: 10px 0; }
ul { padding-left: 22px; }
a { color: var(--blue); }
.brand { margin: 0 0 4px; color: var(--blue); font-size: 13px; font-weight: 700; letter-spacing: .08em; text-transform: uppercase; }
.aside, figcaption, footer { color: var(--grey); font-size: 14px; }
.finding { margin: 20px 0; padding: 10px clamp(14px, 2vw, 22px); border-left: 5px solid var(--blue); background: var(--wash); }
.finding p { max-width: none; font-size: clamp(17px, 2.2vw, 21px); line-height: 1.45; }
.caution { max-width: none; padding: 10px 14px; border-left: 5px solid #d55e00; background: #fdf4ec; font-size: 15px; }
.tag { padding: 1px 6px; border-radius: 4px; background: #fbe3cf; color: #8a3800; font-size: 12px; font-weight: 700; }
.scores { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 10px; margin: 16px 0; }
.scores > div { padding: 10px 12px; border: 1px solid var(--rule); border-radius: 6px; }
.scores dt { font-size: 14px; font-weight: 600; }
.scores dd { margin: 0; color: var(--grey); font-size: 13px; line-height: 1.35; }
.scores .value { color: var(--ink); font-size: 26px; font-weight: 700; }
.scores .interval { margin-bottom: 6px; color: var(--ink); }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 22px; padding: 10px 0; border-block: 1px solid var(--rule); font-size: 14px; }
nav a { text-decoration: none; }
.row { display: flex; flex-wrap: wrap; gap: 4px 18px; align-items: flex-start; }
.row > figure { flex: 0 1 var(--width); }
.row > .scroll, .row > .clusters { flex: 1 1 min-content; min-width: 0; }
.clusters .words { white-space: nowrap; }
.row .clusters table { width: 100%; }
h3 .file { color: var(--grey); }
figure { min-width: 0; max-width: var(--width); margin: 14px 0; }
figure svg { display: block; width: 100%; min-width: var(--least); height: auto; }
figcaption { margin-top: 6px; line-height: 1.4; }
figcaption b { color: var(--ink); }
.file { display: block; font: 11px/1.8 ui-monospace, Menlo, Consolas, monospace; overflow-wrap: anywhere; }
/* The shadow shows that there is more to the right, until the white that scrolls with the content covers it. */
.scroll {
  max-width: 100%; overflow-x: auto;
  background: linear-gradient(#fff, #fff) right / 14px 100% no-repeat local,
    linear-gradient(to left, #0003, #0000) right / 12px 100% no-repeat scroll;
}
table { margin: 12px 0; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--rule); text-align: right; }
th { border-bottom-color: var(--ink); font-size: 13px; line-height: 1.3; vertical-align: bottom; }
td { white-space: nowrap; }
th:first-child, td:first-child { padding-left: 2px; }
.words { max-width: 46ch; text-align: left; white-space: normal; }
.line { white-space: nowrap; }
.node { flex: 0 1 518px; min-width: 0; }
h3 .aside { font-weight: 400; }
td small { color: var(--grey); font-size: 12px; }
details { border-bottom: 1px solid var(--rule); }
details details:last-child { border-bottom: 0; }
summary { padding: 9px 0; font-weight: 600; cursor: pointer; }
summary .aside { font-weight: 400; }
.long .scroll { max-height: 440px; overflow-y: auto; }
.long th { position: sticky; top: 0; background: #fff; }
.controls { display: flex; flex-wrap: wrap; gap: 8px 24px; align-items: center; margin: 10px 0; font-size: 14px; }
.controls label { display: flex; gap: 8px; align-items: center; max-width: 100%; }
select { min-width: 0; padding: 5px; font: inherit; }
.stage { position: relative; height: 320px; background: #000; }
.stage canvas { position: absolute; outline: 0; }
#position { display: block; min-height: 30px; padding: 4px 10px; background: #000; color: #dfe4ea; font-size: 14px; }
button.peak { padding: 0; border: 0; background: none; color: inherit; font: inherit; }
.live tr:has(.peak) { cursor: pointer; }
.live button.peak { color: var(--blue); text-decoration: underline; cursor: pointer; }
.live tr:has(.peak):hover, .live tr.chosen { background: #e4f0f8; }
.references { font-size: 14px; list-style: none; padding: 0; }
.references li { margin: 4px 0; padding-left: 22px; text-indent: -22px; }
footer { margin-top: 48px; padding-top: 10px; border-top: 1px solid var(--rule); }
footer p { max-width: none; }
@media screen { .map.away { display: none; } }
@media (max-width: 600px) {
  body { padding-top: 20px; }
  table, th { font-size: 13px; }
  th, td { padding-inline: 6px; }
  td small { display: block; }
  td.words { min-width: 12ch; }
  .clusters td.words { min-width: 0; }
}
@media print {
  body { max-width: none; padding: 0; font-size: 10.5pt; print-color-adjust: exact; }
  nav, #viewer { display: none; }
  .row > figure { max-width: calc(50% - 9px); }
  figure svg { min-width: 0; }
  figure, tr, .scores, .finding, .caution { break-inside: avoid; }
  h2, h3, summary { break-after: avoid; }
  details::details-content { content-visibility: visible; }
  .scroll, .long .scroll { max-height: none; overflow: visible; background: none; }
  table, th { font-size: 8.5pt; }
  th, td { padding: 3px 6px; }
}
`;
