// Small SVG plots. Each takes rows of an embedded table and returns an element.

const WIDTH = 400;
const CHARACTER = 6.6; // about the width of one character of a label

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const fieldsOf = (run) => run.split(/,(?=[\w.-]+=)/); // of "power=6,deep_split=2"; a value may hold commas of its own
const settingOf = (run) => fieldsOf(run).map((field) => field.slice(field.indexOf("=") + 1)).join(", ");
const variedIn = (run) => fieldsOf(run).map((field) => field.split("=")[0]).join(", ");
const tip = (text) => svg("title", {}, text);
const label = (x, y, text, anchor = "middle", more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);
const picture = (height, description, ...marks) =>
  svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": description }, marks);

// From near white to dark blue: lightness carries the value, so it reads in any colour vision.
function shade(level) {
  const mix = (from, to) => Math.round(from + (to - from) * level);
  return `rgb(${mix(238, 8)} ${mix(245, 74)} ${mix(250, 128)})`;
}

function roundTicks(low, high, least = 0) {
  const rough = Math.max((high - low) / 4 || 1, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first) + 1;
  return Array.from({ length: count }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

// A plotting area with grid lines at `ticks`; x runs from 0 to 1 across it.
function frame(ticks, top, bottom) {
  const left = 46;
  const x = (share) => left + share * (WIDTH - 14 - left);
  const y = (value) => bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - top);
  const grid = ticks.map((tick) => [
    svg("line", { x1: x(0), x2: x(1), y1: y(tick), y2: y(tick), class: tick === 0 ? "axis" : "grid" }),
    label(left - 6, y(tick) + 4, whole(tick).replace("-", "−"), "end"),
  ]);
  return { x, y, grid };
}

// `cell(row, column)` gives { level, text, title }, or nothing for an empty cell.
function heatMap(description, rows, columns, axisTitle, cell) {
  const longest = (names) => Math.min(14, Math.max(...names.map((name) => name.length)));
  const left = 12 + CHARACTER * longest(rows);
  const width = Math.min(48, (WIDTH - left) / columns.length);
  const height = Math.min(21, 320 / rows.length);
  const slanted = CHARACTER * longest(columns) > width - 2;
  const bottom = height * rows.length;
  const every = (size) => Math.ceil(13 / size); // label fewer when the labels would collide
  const cells = rows.map((_, row) =>
    columns.map((_, column) => {
      const { level, text, title } = cell(row, column) ?? {};
      const [x, y] = [left + column * width, row * height];
      const box = { x, y, width: width - 1, height: height - 1, fill: level === undefined ? "#f6f7f8" : shade(level) };
      const fits = text && height >= 13 && text.length * 5.6 < width;
      const look = { class: level > 0.6 ? "value light" : "value" };
      return svg("g", {}, title ? tip(title) : [], svg("rect", box), fits ? label(x + width / 2, y + height / 2 + 3, text, "middle", look) : []);
    }),
  );
  const rowLabels = rows.map((name, row) => (row % every(height) ? [] : label(left - 6, (row + 0.5) * height + 4, shortened(name, 14), "end")));
  const columnLabels = columns.map((name, column) => {
    const [x, y] = [left + (column + 0.5) * width, bottom + 14];
    if (column % every(width)) return [];
    return slanted ? label(x + 3, y - 3, shortened(name, 14), "end", { transform: `rotate(-55 ${x + 3} ${y - 3})` }) : label(x, y, name);
  });
  const foot = bottom + (slanted ? 28 + 0.82 * CHARACTER * longest(columns) : 33);
  return picture(foot + 5, description, cells, rowLabels, columnLabels, label(left + (columns.length * width) / 2, foot, axisTitle));
}

function agreementPlot(runs, rows) {
  const names = runs.map((row) => row.run);
  const jaccard = new Map();
  for (const row of rows) {
    jaccard.set(`${row.run_a}\t${row.run_b}`, row.jaccard).set(`${row.run_b}\t${row.run_a}`, row.jaccard);
  }
  return heatMap("Agreement between runs", names.map(settingOf), names.map(settingOf), variedIn(names[0]), (a, b) => {
    const level = jaccard.get(`${names[a]}\t${names[b]}`) ?? null;
    if (a === b) return { level: 1 };
    const title = `${names[a]} and ${names[b]}: ${level === null ? "undefined" : decimal(level)}`;
    return level === null ? { text: "–", title } : { level, text: decimal(level), title };
  });
}

function sizesPlot(runs, rows) {
  const starts = [...new Set(rows.map((row) => row.size_from))].sort((a, b) => b - a);
  const bins = starts.map((start) => rows.find((row) => row.size_from === start));
  const names = bins.map((bin) => (bin.size_from === bin.size_to ? `${bin.size_from}` : `${bin.size_from}–${bin.size_to}`));
  const most = Math.max(...rows.map((row) => row.clusters));
  return heatMap("Cluster sizes by setting", names, runs.map((row) => settingOf(row.run)), variedIn(runs[0].run), (bin, at) => {
    const row = rows.find(({ run, size_from }) => run === runs[at].run && size_from === starts[bin]);
    return row && { level: 0.1 + 0.9 * Math.sqrt(row.clusters / most), text: `${row.clusters}`, title: `${row.run}: ${row.clusters} of size ${names[bin]}` };
  });
}

function spreadPlot(rows) {
  const { x, y, grid } = frame(roundTicks(0, Math.max(...rows.map((row) => row.items)), 1), 8, 170);
  const bars = rows.map((row) => {
    const box = { x: x(row.robustness_from) + 1, width: x(row.robustness_to) - x(row.robustness_from) - 2, y: y(row.items), height: y(0) - y(row.items) };
    return svg("rect", { ...box, class: "bar" }, tip(`${row.robustness_from} to ${row.robustness_to}: ${whole(row.items)} items`));
  });
  const ticks = [0, 0.2, 0.4, 0.6, 0.8, 1].map((tick) => label(x(tick), 186, `${tick}`));
  return picture(210, "Spread of item robustness", grid, bars, ticks, label(x(0.5), 204, "item robustness"));
}

function profilesPlot(rows) {
  const drawn = rows.filter((row) => row.mean !== null);
  const reach = (sign) => sign * Math.ceil(drawn.reduce((most, row) => Math.max(most, sign * row.mean + row.sd), 1));
  const cores = [...new Set(rows.map((row) => row.core))].map((core) => rows.filter((row) => row.core === core));
  const step = cores.length > 1 ? 100 : 150;
  const bottom = cores.length * step - 8;
  const share = (at) => at / Math.max(1, cores[0].length - 1);
  const panels = cores.map((samples, number) => {
    const { x, y, grid } = frame([reach(-1), 0, reach(1)], number * step + 20, (number + 1) * step - 8);
    const known = samples.map((row, at) => ({ ...row, x: x(share(at)) })).filter((row) => row.mean !== null);
    const path = (sds) => known.map((row) => `${row.x},${y(row.mean + sds * row.sd)}`);
    return [
      grid,
      label(x(0), number * step + 13, `Core ${samples[0].core}: ${whole(samples[0].size)} items`, "start", { class: "strong" }),
      svg("polygon", { points: [...path(1), ...path(-1).reverse()].join(" "), class: "band" }),
      svg("polyline", { points: path(0).join(" "), class: "line" }),
      known.map((row) => svg("circle", { cx: row.x, cy: y(row.mean), r: known.length > 40 ? 1.2 : 2.2, class: "dot" }, tip(`${row.sample}: ${decimal(row.mean)}`))),
    ];
  });
  const { x } = frame([0, 1], 0, 1);
  const names = cores[0].map((row) => shortened(row.sample, 12));
  const samples = names.map((name, at) => {
    const [left, top] = [x(share(at)) + 3, bottom + 12];
    return at % Math.ceil(names.length / 12) ? [] : label(left, top, name, "end", { transform: `rotate(-55 ${left} ${top})` });
  });
  return picture(bottom + 20 + CHARACTER * Math.max(...names.map((name) => name.length)), "Profiles of the largest cores", panels, samples);
}

function scanPlot(rows, graph) {
  const { x, y, grid } = frame(roundTicks(0, Math.max(...rows.map((row) => row.count)), 1), 34, 160);
  const share = (at) => (at + 0.5) / rows.length;
  const width = (x(1) - x(0)) / rows.length - 2;
  const bars = rows.map((row, at) => {
    const marks = [row.threshold === graph.threshold && "used", row.threshold === graph.spectral_threshold && "picked"].filter(Boolean);
    const box = { x: x(share(at)) - width / 2, width, y: y(row.count), height: y(0) - y(row.count) };
    return [
      svg("rect", { ...box, class: marks.length ? "bar chosen" : "bar" }, tip(`${row.threshold}: ${whole(row.count)} groups, ${whole(row.edges)} edges`)),
      marks.map((mark, line) => label(x(share(at)), y(row.count) - 5 - 13 * line, mark, "middle", { class: "strong" })),
      at % Math.ceil(rows.length / 6) ? [] : label(x(share(at)), 176, decimal(row.threshold)),
    ];
  });
  return picture(200, "Threshold scan", grid, bars, label(x(0.5), 194, "correlation threshold"));
}
