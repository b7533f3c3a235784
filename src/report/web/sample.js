// The page of `sample`.

const ROW_HEIGHT = 150;

function tracePlot({ trace }) {
  const chains = unpack(trace);
  const steps = chains[0].map((_, i) => trace.firstStep + i * trace.stride);
  // A far start may leave the plot, so that it does not flatten the rest.
  const settled = chains.map((chain) => chain.filter((_, i) => steps[i] >= trace.warmup));
  const [low, high] = extent(settled);
  const reach = steps.at(-1) >= trace.warmup ? (high - low) / 4 : Infinity;
  const domain = extent(chains.flat().filter((x) => x >= low - reach && x <= high + reach));
  const style = (c) => ({ stroke: colour(c), width: steps.length > 1 ? 0.8 : 5, opacity: 0.65 });
  return plot(`Trace of ${counted(chains.length, "chain")}, by step`, {
    height: ROW_HEIGHT,
    x: { domain: extent(steps, { margin: 0 }) },
    y: { domain },
    marks: [
      chains.map((chain, c) => (steps.length > 1 ? line : dots)(steps, chain, style(c))),
      shade(steps[0], trace.warmup, "warm-up"),
    ],
  });
}

function posteriorPlot({ histogram, q025, q05, q50, q95, q975 }) {
  const halfBin = (histogram.high - histogram.low) / histogram.counts.length / 2;
  const across = (xs, peak) => [xs, xs.map(() => -0.065 * peak)];
  return histogramPlot("Histogram", histogram, {
    height: ROW_HEIGHT,
    opacity: (x) => (!finite(q025) || (x + halfBin > q025 && x - halfBin < q975) ? 0.8 : 0.35),
    marks: (peak) => [
      line(...across([q025, q975], peak), { stroke: INK, width: 1 }),
      line(...across([q05, q95], peak), { stroke: INK, width: 3 }),
      dots(...across([q50], peak), { stroke: INK, width: 8 }),
    ],
  });
}

function rankPlot({ ranks }) {
  const unit = 0.9 / Math.max(1.5, ...ranks.flat());
  return plot("Ranks, by chain", {
    height: ROW_HEIGHT,
    x: { domain: [0, 1], label: (x) => `${Math.round(100 * x)}%` },
    y: { domain: [0, ranks.length], bare: true },
    marks: ranks.map((density, c) => {
      const base = ranks.length - 1 - c;
      return [
        bars(0, 1, density.map((x) => x * unit), { base, fill: colour(c) }),
        level(base + unit, { stroke: INK, width: 0.5, opacity: 0.6 }),
      ];
    }),
  });
}

function autocorrelationPlot({ autocorrelation: { stride, values } }) {
  const title = "Autocorrelation, by lag";
  if (values.length === 0) return absentPlot(title, "Undefined for these draws");
  const domain = [-0.5 * stride, (values.length - 0.5) * stride];
  return plot(title, {
    height: ROW_HEIGHT,
    x: { domain },
    y: { domain: [Math.min(-0.1, ...values), 1.05] },
    marks: [bars(...domain, values)],
  });
}

const varies = (variable) => variable.histogram?.counts.length > 0;

function variableRow(variable) {
  const { name, mean, mcse, ess, rhat, nonFinite } = variable;
  return html("article", {},
    html("h3", {}, name, html("small", {},
      `mean ${meanText(mean, variable)}`,
      variable.withheld ? " · " : ` ± ${number(mcse, mcse / 10)} · `,
      `ESS ${whole(ess)} · R-hat `,
      rhatText(rhat),
      nonFinite > 0 && [" · ", flagged(`${counted(nonFinite, "draw")} not finite`)])),
    html("div", { class: "plots variable" },
      tracePlot(variable),
      posteriorPlot(variable),
      varies(variable) && [rankPlot(variable), autocorrelationPlot(variable)]));
}

function pairPlot(across, up) {
  const [[xs], [ys]] = [across, up].map((variable) => unpack(variable.points));
  const axis = ({ histogram: { low, high } }) => ({ domain: extent([low, high]) });
  // Dots within one path do not darken each other, so density shows only across layers.
  const layers = range(10).map((layer) =>
    dots(...[xs, ys].map((all) => all.filter((_, i) => i % 10 === layer)),
      { width: 3, opacity: 0.3 }));
  return plot(`${up.name} against ${across.name}`,
    { height: 210, x: axis(across), y: axis(up), marks: layers });
}

function pairsSection(variables) {
  const matrix = html("div", { class: "pairs" });
  const boxes = variables.map((_, i) =>
    html("input", { type: "checkbox", checked: i < 4, change: draw }));
  function draw() {
    const chosen = variables.filter((_, i) => boxes[i].checked);
    for (const input of boxes) input.disabled = chosen.length >= 8 && !input.checked;
    matrix.style.setProperty("--columns", Math.max(chosen.length - 1, 1));
    refill(matrix, chosen.map((up, row) => chosen.slice(0, row).map((across, column) =>
      build(pairPlot(across, up), { style: `grid-area: ${row} / ${column + 1}` }, []))));
  }
  draw();
  return section("pairs", "Pairs",
    `${counted(unpack(variables[0].points)[0].length, "draw")} from across the chains. ` +
      "Choose up to eight variables.",
    html("div", { class: "choices", role: "group", "aria-label": "Variables to pair" },
      variables.map(({ name }, i) => html("label", {}, boxes[i], name))),
    matrix);
}

function temperingSection({ inverseTemperatures: betas, swapRates, roundTrips }) {
  const points = swapRates.map((rate, i) => ({
    x: i + 0.5,
    y: rate,
    tip: `inverse temperatures ${number(betas[i])} and ${number(betas[i + 1])}: ${percent(rate)}`,
  }));
  return section("tempering", "Tempering",
    `${counted(roundTrips, "round trip")} between the target and the reference. ` +
      "A rate near zero is a barrier.",
    plot("Swap rate between neighbours", {
      x: { domain: [0, Math.max(swapRates.length, 1)], title: "temperature (0 is the target)" },
      y: { domain: [-0.03, 1.03] },
      marks: [curve(points)],
    }));
}

const drawn = data.plots.filter((variable) => variable.trace);
const paired = drawn.filter((variable) => variable.points && varies(variable));
const rhats = data.table.map((row) => row.rhat).filter(finite);

showPage(
  {
    command: "sample",
    tone: data.converged ? "good" : "bad",
    headline: data.converged ? "Converged" : "Not converged: do not use these estimates",
    reasons: data.reasons,
    facts: [
      ["chains", whole(data.run.chains)],
      ["warm-up steps", whole(data.warmup)],
      ["sampling steps", whole(data.steps)],
      ["acceptance", percent(data.acceptance)],
      ["highest R-hat", rhatText(Math.max(...rhats))],
      ["lowest ESS", whole(data.lowestEss)],
      data.nanCount > 0 && ["proposals rejected as NaN", whole(data.nanCount)],
    ].filter(Boolean),
  },
  section("summary", "Summary",
    onlySome(data.table.length, data.variableCount, "variables", "worst R-hat first"),
    table("Summary", summaryColumns(data.table), data.table)),
  section("variables", "Chains",
    drawn.length === 0
      ? "This run kept no draws to plot."
      : onlySome(drawn.length, data.variableCount, "variables", "worst R-hat first") +
        "Chains that mix well overlap after warm-up, have level ranks, and lose their " +
        "autocorrelation quickly. Under each histogram are the median and the 90% and 95% " +
        "intervals.",
    drawn.map(variableRow)),
  paired.length > 1 && pairsSection(paired),
  data.tempering && temperingSection(data.tempering),
);
