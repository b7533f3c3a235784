// The page of `study`.

const settings = [...new Set(data.rows.map((row) => row.setting))];
const lengths = [...new Set(data.rows.map((row) => row.steps))];
const lengthAxis = { domain: extent(lengths, { log: true }), log: true, title: "steps per chain" };
const shareAxis = { domain: [-0.03, 1.03], label: (x) => `${Math.round(100 * x)}%` };
const RHAT_FLOOR = 1e-4;

/** For each setting, the points that `point` makes of its rows, by run length. */
function bySetting(rows, point, show) {
  return settings.map((setting) => rows
    .filter((row) => row.setting === setting)
    .sort((a, b) => a.steps - b.steps)
    .map((row) => ({ x: row.steps, ...point(row) }))
    .map((p) => ({ ...p, tip: `${setting} at ${counted(p.x, "step")}: ${show(p.y)}` })));
}

const curves = (series) => series.map((points, i) => curve(points, { stroke: colour(i) }));
const heights = (series) => series.flat().flatMap((p) => [p.y, p.low, p.high]);

function errorPlot(rows) {
  const hasTruth = rows.some((row) => finite(row.rmse));
  const actual = bySetting(rows, (row) => ({ y: hasTruth ? row.rmse : row.sdOfMeans }), number);
  const reported = bySetting(rows, (row) => ({ y: row.mcse }), number);
  const measure = hasTruth ? "Root mean square error" : "Sd of the mean over seeds";
  return plot(`${measure} (solid) and reported MCSE (dashed)`, {
    x: lengthAxis,
    y: { domain: extent(heights([...actual, ...reported]), { log: true }), log: true },
    marks: [
      reported.map((points, i) =>
        (points.length > 1 ? line : dots)(points.map((p) => p.x), points.map((p) => p.y),
          { stroke: colour(i), dashed: points.length > 1, width: points.length > 1 ? 1.5 : 3 })),
      curves(actual),
    ],
  });
}

function coveragePlot(rows) {
  const title = "Coverage of mean ± 1.96 MCSE; the band is 95% ± 1.96 binomial standard errors";
  if (!rows.some((row) => finite(row.coverage))) {
    return absentPlot("Coverage", "Needs --truth for this variable");
  }
  const noise = 1.96 * Math.sqrt((0.95 * 0.05) / Math.max(data.seeds, 1));
  const series = bySetting(rows, (row) => ({ y: row.coverage }), percent);
  return plot(title, {
    x: lengthAxis,
    y: { ...shareAxis, domain: extent([0.8, 1, ...heights(series)]) },
    marks: [box({ ys: [0.95 - noise, Math.min(0.95 + noise, 1)] }), level(0.95), curves(series)],
  });
}

function rhatPlot(rows) {
  const excess = (rhat) => (finite(rhat) ? Math.max(rhat - 1, RHAT_FLOOR) : null);
  const label = (x) => (x === null ? UNDEFINED : String(Number((1 + x).toPrecision(5))));
  const series = bySetting(rows,
    (row) => ({ y: excess(row.rhat), low: excess(row.rhatQ05), high: excess(row.rhatQ95) }), label);
  return plot(`R-hat: median and 5% to 95% over seeds; dashed at ${RHAT_LIMIT}`, {
    x: lengthAxis,
    y: { domain: extent([RHAT_LIMIT - 1, ...heights(series)], { log: true }), log: true, label },
    marks: [level(RHAT_LIMIT - 1), curves(series)],
  });
}

function studyTable(rows) {
  const small = (x) => number(x);
  const columns = [
    { title: "setting", key: "setting", text: true },
    { title: "steps", key: "steps", show: whole },
    { title: "converged", key: "converged", show: percent },
    { title: "mean", key: "mean", show: (x, row) => number(x, row.sdOfMeans / 10) },
    { title: "sd of means", key: "sdOfMeans", show: small },
    { title: "mean MCSE", key: "mcse", show: small },
    { title: "median R-hat", key: "rhat", show: rhatText },
    { title: "bias", key: "bias", show: small },
    { title: "RMSE", key: "rmse", show: small },
    { title: "coverage", key: "coverage", show: percent },
    { title: "withheld", key: "withheld", show: percent },
  ];
  const filled = ({ key }) => rows.some((row) => (row[key] ?? "") !== "");
  return table("Results", columns.filter(filled), rows);
}

const studyPlots = html("div", { class: "plots two" });
const studyRows = html("div", {});
const chooser = menu("variable", data.variables, drawStudy);

function drawStudy() {
  const rows = data.rows.map((row) => ({ ...row, ...row.cells[chooser.selectedIndex] }));
  refill(studyPlots, errorPlot(rows), coveragePlot(rows), rhatPlot(rows),
    plot("Runs whose verdict was converged", {
      x: lengthAxis,
      y: shareAxis,
      marks: curves(bySetting(rows, (row) => ({ y: row.converged }), percent)),
    }));
  refill(studyRows, html("h3", {}, data.variables[chooser.selectedIndex]), studyTable(rows));
}

drawStudy();
showPage(
  {
    command: "study",
    headline: "Error against run length",
    facts: [
      ["seeds", whole(data.seeds)],
      ["chains", whole(data.run.chains)],
      ["run lengths", whole(lengths.length)],
      ["settings", whole(settings.length)],
    ],
  },
  section("curves", "Curves",
    onlySome(data.variables.length, data.variableCount, "variables", "worst R-hat first") +
      onlySome(data.rows.length, data.rowCount, "rows", "in order") +
      "Where the reported error is right, the dashed line follows the solid one and coverage " +
      "is near 95%.",
    html("div", { class: "controls" }, control("Variable", chooser)),
    settings.length > 1 && html("div", { class: "choices" }, settings.map((setting, i) =>
      html("span", { class: "legend", style: `--colour: ${colour(i)}` }, setting))),
    studyPlots),
  section("summary", "Results", "", studyRows),
);
