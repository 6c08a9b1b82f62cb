export const stylesheet = `
:root {
  color-scheme: light dark;
  --page: #ffffff; --panel: #f6f7f9; --line: #e3e6eb; --text: #1a1f29; --muted: #565f6e;
  --blue: #1d54c4; --green: #136c3c; --amber: #8a4f00; --red: #b3261e;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --panel: #181c23; --line: #2a303a; --text: #e7eaef; --muted: #a0a9b8;
    --blue: #8ab4ff; --green: #6fd39b; --amber: #f0b860; --red: #ff9a92;
  }
}

* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.55 system-ui, sans-serif; }
a { color: var(--blue); }
p { margin: 0.5rem 0; }
ul { margin: 0; padding: 0; list-style: none; }
code, pre { font: 13px/1.6 var(--mono); overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 2rem; letter-spacing: -0.02em; }
h2 { margin: 4rem 0 0; font-size: 1.5rem; letter-spacing: -0.01em; }
h3 { margin: 0 0 0.5rem; font-size: 1.125rem; }
h4, nav p { margin: 1.5rem 0 0.375rem; color: var(--muted); font-size: 0.8125rem; font-weight: 600; }

nav { padding: 1.25rem; border-bottom: 1px solid var(--line); background: var(--panel); }
nav a { display: flex; align-items: baseline; padding: 0.2rem 0.5rem; border-radius: 6px; color: inherit; font-size: 0.875rem; text-decoration: none; }
nav a:hover { background: var(--line); }
nav p { margin: 1.125rem 0.5rem 0.25rem; }
nav .brand { font-size: 1.0625rem; font-weight: 700; }
nav .method { flex: none; width: 3.5rem; font-size: 11px; }

main { max-width: 80rem; padding: 2.5rem 1.25rem 6rem; }
header, #objects article { max-width: 46rem; }
header > p, section > p, .keys, .type, .fields p, .refusals { color: var(--muted); }
dl { display: grid; grid-template-columns: 5.5rem 1fr; gap: 0.625rem 1rem; margin: 1.5rem 0 0; padding: 1.25rem; border: 1px solid var(--line); border-radius: 10px; }
dt { font-weight: 600; }
dd { margin: 0; }
.contents { display: flex; flex-wrap: wrap; gap: 0.375rem 1rem; }
article { margin-top: 2rem; padding-top: 2rem; border-top: 1px solid var(--line); }

.method, .status { font: 700 13px var(--mono); }
.get { color: var(--blue); }
.post, .status { color: var(--green); }
.put, .patch, .required { color: var(--amber); }
.delete { color: var(--red); }
.type, .required, .refusals { font-size: 0.8125rem; }
.name { font-weight: 700; }

.fields > li { padding: 0.5rem 0; border-top: 1px solid var(--line); }
.fields > li > span { margin-left: 0.375rem; }
.fields p { margin: 0.125rem 0 0; font-size: 0.875rem; }
.fields p code { display: inline-block; margin-top: 0.2rem; padding: 0 0.375rem; border: 1px solid var(--line); border-radius: 5px; font-size: 12px; }
.fields .fields { margin-top: 0.5rem; padding-left: 1rem; border-left: 2px solid var(--line); }
.fields .fields > li:first-child { border-top: 0; }

.operation { display: grid; gap: 1.5rem 3rem; }
pre { margin: 0; padding: 1rem; border: 1px solid var(--line); border-radius: 10px; background: var(--panel); font-size: 12.5px; white-space: pre-wrap; }

@media (max-width: 55.99rem) {
  nav > :not(.brand) { display: none; }
  nav .brand { padding: 0; }
  dl { grid-template-columns: 1fr; gap: 0.125rem; }
  dd + dt { margin-top: 0.625rem; }
}
@media (min-width: 56rem) {
  nav { position: fixed; inset: 0 auto 0 0; width: 19rem; overflow-y: auto; border-right: 1px solid var(--line); border-bottom: 0; }
  main { margin-left: 19rem; padding-inline: 3rem; }
}
@media (min-width: 78rem) {
  .operation { grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); align-items: start; }
  .example { position: sticky; top: 1.5rem; }
}
`;
