// Text, tables and controls. No script of the page parses markup, so names stay text.

const data = JSON.parse(document.getElementById("data").textContent);
const RHAT_LIMIT = 1.01;
const finite = Number.isFinite;
const range = (length) => Array.from({ length }, (_, i) => i);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const sum = (values) => values.reduce((total, x) => total + x, 0);

/** Children may be nodes, strings, nested arrays, or falsy values, which are left out. */
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

function refill(node, ...children) {
  node.replaceChildren();
  build(node, {}, children);
}

/** The inverse of `pack` in reduce.cpp. */
function unpack({ centre, scale, series }) {
  return series.map((digits) => {
    const bits = Uint32Array.from(digits.match(/.{6}/g) ?? [], (hex) => parseInt(hex, 16) << 8);
    return Array.from(new Float32Array(bits.buffer), (x) => centre + scale * x);
  });
}

const UNDEFINED = "–";
const wholeFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const whole = (x) => (finite(x) ? wholeFormat.format(x) : UNDEFINED);
const percent = (x) => (finite(x) ? `${(100 * x).toFixed(1)}%` : UNDEFINED);
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

/** Three significant digits, or as many as it takes to resolve `resolution`. */
function number(x, resolution) {
  if (!finite(x)) return UNDEFINED;
  if (x === 0) return "0";
  const power = (y) => Math.floor(Math.log10(Math.abs(y)));
  const digits = resolution > 0 ? clamp(power(x) - power(resolution) + 1, 1, 16) : 3;
  const plain = power(x) >= (resolution > 0 ? -6 : -4) && power(x) < Math.max(7, digits + 3);
  const decimals = clamp(resolution > 0 ? -power(resolution) : 2 - power(x), 0, 16);
  return (plain ? x.toFixed(decimals) : x.toExponential(digits - 1)).replace(/^-/, "−");
}

const flagged = (text) => html("span", { class: "flag" }, text);

function rhatText(x) {
  if (!finite(x)) return UNDEFINED;
  const text = x === Number.MAX_VALUE ? "∞" : x < 100 ? x.toFixed(3) : number(x);
  return x >= RHAT_LIMIT ? flagged(text) : text;
}

const list = (items) => items.length > 0 && html("ul", {}, items.map((x) => html("li", {}, x)));

const factList = (facts) =>
  html("dl", {}, facts.map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value))));

const section = (id, title, explanation, ...children) =>
  html("section", { id },
    html("h2", {}, title), explanation && html("p", {}, explanation), children);

/** Says that a bound of the page was reached, or nothing if it was not. */
const onlySome = (shown, total, what, order) =>
  shown < total ? `Showing ${whole(shown)} of ${whole(total)} ${what}, ${order}. ` : "";

function showPage({ command, tone, headline, reasons = [], facts }, ...sections) {
  const { run } = data;
  document.title = `${headline} · manychain ${command}`;
  const about = [
    run.deviceName ? `${run.device} (${run.deviceName})` : run.device,
    `${number(run.seconds)} s`,
    finite(run.stepsPerSecond) && `${number(run.stepsPerSecond / 1e6)} million steps/s`,
    data.seed && `seed ${data.seed}`,
    run.options && `options: ${run.options}`,
  ];
  refill(
    document.querySelector("main"),
    html("header", { class: tone },
      html("p", { class: "command" }, `manychain ${command}`),
      html("h1", {}, headline),
      list(reasons),
      factList(facts),
      html("p", { class: "quiet" }, about.filter(Boolean).join(" · ")),
      html("div", { class: "quiet" }, list(run.notes))),
    sections,
  );
}

/** A column is {title, key, show(value, row), text}. A click on its title sorts by it. */
function table(label, columns, rows) {
  const style = (column) => (column.text ? "text" : null);
  const lines = rows.map((row) => ({
    row,
    node: html("tr", {}, columns.map((column) =>
      html("td", { class: style(column) }, (column.show ?? String)(row[column.key], row)))),
  }));
  const body = html("tbody", {}, lines.map((line) => line.node));
  const collator = new Intl.Collator("en", { numeric: true });
  const sortBy = ({ key, text }, heading) => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const compare = text ? collator.compare : (a, b) => a - b;
    lines.sort(({ row: a }, { row: b }) =>
      (a[key] == null) - (b[key] == null) || sign * compare(a[key], b[key]));
    refill(body, lines.map((line) => line.node));
  };
  const headings = columns.map((column, i) =>
    html("th", { scope: "col", class: style(column) },
      html("button", { click: () => sortBy(column, headings[i]) }, column.title)));
  return html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label },
    html("table", {}, html("thead", {}, html("tr", {}, headings)), body));
}

/** To the precision that the variable's own spread and Monte Carlo error call for. */
const estimateText = (x, { sd, mcse }) => number(x, sd > 0 ? Math.min(sd / 10, mcse || sd) : 0);

const meanText = (x, row) => (row.withheld ? "withheld" : estimateText(x, row));

/** As `quantile_text` in tables.cpp: finely enough to tell it from its neighbours. */
function quantileText(x, { sd, mcse, q025, q05, q50, q95, q975 }) {
  const gaps = [q025, q05, q50, q95, q975].map((other) => Math.abs(other - x));
  const gap = Math.min(...gaps.filter((distance) => distance > 0));
  if (sd > 0) return number(x, Math.min(sd / 10, mcse || sd, gap / 5));
  return number(x, finite(gap) ? gap / 100 : 0);
}

function summaryColumns(rows) {
  const quantile = (title, key) => ({ title, key, show: quantileText });
  return [
    { title: "variable", key: "name", text: true },
    { title: "mean", key: "mean", show: meanText },
    { title: "MCSE", key: "mcse", show: (x) => number(x, x / 10) },
    { title: "sd", key: "sd", show: estimateText },
    quantile("2.5%", "q025"),
    quantile("5%", "q05"),
    quantile("50%", "q50"),
    quantile("95%", "q95"),
    quantile("97.5%", "q975"),
    { title: "ESS", key: "ess", show: whole },
    { title: "R-hat", key: "rhat", show: rhatText },
    rows.some((row) => finite(row.rhatNested)) &&
      { title: "nested R-hat", key: "rhatNested", show: rhatText },
  ].filter(Boolean);
}

const control = (title, input, output) =>
  html("div", { class: "control" },
    html("div", {}, html("label", { for: input.id }, title), output), input);

const menu = (id, names, change) =>
  html("select", { id, change }, names.map((name) => html("option", {}, name)));
