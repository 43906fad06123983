// A model's cube, and the views that cut it.

const MOST_POINTS = 5000; // in the stack; more would hide the veins
const MOST_TICKS = 16;
const REDS = [[0, "#ffffff"], [0.04, "#fee8d6"], [0.2, "#fb9a5b"], [0.55, "#c7400a"], [1, "#4a1203"]];
const BLUES = [[0, "#c6dbef"], [1, "#08306b"]];
const DIVERGING = [[0, "#08306b"], [0.35, "#6baed6"], [0.5, "#ffffff"], [0.65, "#fb9a5b"], [1, "#7f2704"]];

const range = (length) => Array.from({ length }, (_, index) => index);
const grid = (rows, columns, cell) => range(rows).map((row) => range(columns).map((column) => cell(row, column)));
const largest = (rows) => rows.reduce((most, row) => row.reduce((a, b) => Math.abs(b) > a ? Math.abs(b) : a, most), 1e-12);

async function unpack(model) {
  const text = atob(model.counts.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const Counts = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: Float64Array }[model.countBytes];
  return new Cube(model, new Counts(await new Response(stream).arrayBuffer()));
}

class Cube {
  constructor(model, counts) {
    Object.assign(this, { model, counts, size: model.names.length, depth: model.values.length });
    this.totals = new Float64Array(this.depth * this.size);
    counts.forEach((count, cell) => (this.totals[Math.floor(cell / this.size)] += count));
  }

  count(layer, truth, predicted) {
    return this.counts[(layer * this.size + truth) * this.size + predicted];
  }

  rate(layer, truth, predicted) {
    return this.count(layer, truth, predicted) / this.totals[layer * this.size + truth];
  }

  // As measures.gradient: the slopes on either side, each weighted by the other's step.
  gradient(layer, truth, predicted) {
    const step = (from) => this.model.values[from + 1] - this.model.values[from];
    const slope = (from) => (this.rate(from + 1, truth, predicted) - this.rate(from, truth, predicted)) / step(from);
    if (layer === 0 || layer === this.depth - 1) return slope(Math.max(layer - 1, 0));
    return (slope(layer - 1) * step(layer) + slope(layer) * step(layer - 1)) / (step(layer - 1) + step(layer));
  }

  // The cells that are largest in a measure, on the diagonal or off it.
  strongest(measure, diagonal, most) {
    let cells = [];
    let floor = 0;
    const trim = () => (cells = cells.sort((a, b) => Math.abs(b.value) - Math.abs(a.value)).slice(0, most));
    for (let layer = 0; layer < this.depth; layer++) {
      for (let truth = 0; truth < this.size; truth++) {
        for (let predicted = 0; predicted < this.size; predicted++) {
          const value = (truth === predicted) === diagonal ? this[measure](layer, truth, predicted) : 0;
          if (Math.abs(value) > floor) cells.push({ layer, truth, predicted, value });
        }
        if (cells.length > 4 * most) floor = Math.abs(trim().at(-1).value);
      }
    }
    return trim();
  }
}

function axisOf(labels, title, most = MOST_TICKS) {
  const stride = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((step) => step * most >= labels.length);
  const tickvals = range(labels.length).filter((index) => index % stride === 0);
  const ticktext = tickvals.map((index) => labels[index]);
  return { title: { text: title }, tickvals, ticktext, showgrid: false, mirror: true };
}

function colouring(measure, top) {
  const rate = measure === "rate";
  const title = { text: rate ? "Share of the true class" : `Change per ${REPORT.unit}`, side: "right" };
  const colorbar = { title, thickness: 12, outlinewidth: 0, tickformat: ".2~p" };
  return { colorscale: rate ? REDS : DIVERGING, low: rate ? 0 : -top, high: top, colorbar };
}

// `rows` and `columns` are each an axis and the names of its positions.
function heatmap(z, rows, columns, colours, layout = {}) {
  const text = grid(z.length, z[0].length, (row, column) => `${rows.labels[row]}<br>${columns.labels[column]}`);
  const { colorscale, low: zmin, high: zmax, colorbar } = colours;
  const hovertemplate = `%{text}<br>%{z:${colorbar.tickformat ? ".3~p" : ".3~r"}}<extra></extra>`;
  return {
    data: [{ type: "heatmap", z, text, hovertemplate, hoverongaps: false, colorscale, zmin, zmax, colorbar }],
    layout: { xaxis: columns.axis, yaxis: rows.axis, ...layout },
  };
}

function classSide(model, role, most) {
  return { axis: axisOf(model.ticks, `${role} class`, most), labels: model.labels.map((name) => `${role}: ${name}`) };
}

function valueSide(model) {
  const labels = model.valueLabels.map((value) => `${REPORT.variable}: ${value}`);
  return { axis: axisOf(model.valueLabels, REPORT.variable, 13), labels };
}

function matrixFigure(cube, measure, layer) {
  const z = grid(cube.size, cube.size, (truth, predicted) => cube[measure](layer, truth, predicted));
  const [rows, columns] = [classSide(cube.model, "True"), classSide(cube.model, "Predicted")];
  rows.axis.autorange = "reversed";
  const layout = { height: Math.min(Math.max(520, cube.size * 1.5 + 100), 1100), uirevision: cube.model.name };
  const figure = heatmap(z, rows, columns, colouring(measure, largest(z)), layout);
  const radius = Math.max(cube.size / 70, 0.3);
  figure.layout.shapes = cube.model.veins.true.map((y, index) => {
    const x = cube.model.veins.predicted[index];
    return { type: "circle", x0: x - radius, x1: x + radius, y0: y - radius, y1: y + radius, line: { color: COLOURS[0], width: 1.5 } };
  });
  return figure;
}

function sectionFigure(cube, measure, role, cell) {
  const z = grid(cube.depth, cube.size, (layer, other) => cube[measure](layer, ...cell(other)));
  return heatmap(z, valueSide(cube.model), classSide(cube.model, role), colouring(measure, largest(z)), { height: 360 });
}

function drawFigure(cube) {
  const z = range(cube.depth).map((layer) => {
    const [drawn, errors] = [new Float64Array(cube.size), new Float64Array(cube.size)];
    for (let truth = 0; truth < cube.size; truth++) {
      for (let predicted = 0; predicted < cube.size; predicted++) {
        const count = truth === predicted ? 0 : cube.count(layer, truth, predicted);
        drawn[predicted] += count;
        errors[truth] += count;
      }
    }
    const all = errors.reduce((a, b) => a + b);
    return Array.from(drawn, (count, index) => (count * (cube.size - 1)) / (all - errors[index]));
  });
  const colorbar = { title: { text: "Times an even share", side: "right" }, thickness: 12, outlinewidth: 0 };
  const colours = { colorscale: REDS, low: 1, high: Math.max(largest(z), 3), colorbar };
  return heatmap(z, valueSide(cube.model), classSide(cube.model, "Predicted", 32), colours, { height: 340 });
}

function stackPoints(cube, measure) {
  const { labels, valueLabels } = cube.model;
  const base = Math.min(Math.max(260 / cube.size, 2.5), 11);
  const most = Math.min(MOST_POINTS, Math.max((cube.size ** 2 * cube.depth) / 12, 600));
  return [true, false].map((diagonal) => {
    const cells = cube.strongest(measure, diagonal, Math.round(most));
    const top = Math.abs(cells[0]?.value ?? 1);
    const plain = diagonal && measure === "rate";
    const { colorscale, low, high } = colouring(measure, top);
    const size = cells.map((cell) => base * (plain ? 0.8 : 1.7) * (0.2 + Math.sqrt(Math.abs(cell.value) / top)));
    const color = cells.map((cell) => cell.value);
    return {
      type: "scatter3d",
      mode: "markers",
      name: diagonal ? "Right" : "Wrong",
      x: cells.map((cell) => cell.predicted),
      y: cells.map((cell) => cell.truth),
      z: cells.map((cell) => cell.layer),
      text: cells.map((cell) => `${labels[cell.truth]} as ${labels[cell.predicted]}<br>${REPORT.variable}: ${valueLabels[cell.layer]}`),
      hovertemplate: "%{text}<br>%{marker.color:.3~p}<extra></extra>",
      marker: { size, color, cmin: low, cmax: high, colorscale: plain ? BLUES : colorscale, opacity: 1, line: { width: 0 } },
    };
  });
}

function stackFigure(cube, points, layer) {
  const [near, far] = [-0.5, cube.size - 0.5];
  const outline = {
    type: "scatter3d",
    mode: "lines",
    x: [near, far, far, near, near],
    y: [near, near, far, far, near],
    z: Array(5).fill(layer),
    line: { color: "#1c2128", width: 3 },
    hoverinfo: "skip",
    showlegend: false,
  };
  const side = (labels, title, span) => ({ ...axisOf(labels, title, 7), showgrid: true, gridcolor: "#d0d7de", range: span, tickfont: { size: 11 } });
  const scene = {
    xaxis: side(cube.model.stackTicks, "Predicted class", [near - 0.1, far + 0.1]),
    yaxis: side(cube.model.stackTicks, "True class", [far + 0.1, near - 0.1]),
    zaxis: side(cube.model.stackValues, REPORT.variable, [-0.3, cube.depth - 0.7]),
    aspectmode: "cube",
    camera: { eye: { x: 1.08, y: -2.05, z: 0.85 }, center: { x: -0.06, y: -0.03, z: -0.15 } },
  };
  const legend = { orientation: "h", itemsizing: "constant", y: 1 };
  return { data: [...points, outline], layout: { scene, legend, height: 520, margin: { l: 0, r: 0, t: 0, b: 0 }, uirevision: "kept" } };
}

function agreementFigure() {
  const names = REPORT.models.map((model) => model.name);
  const numbers = axisOf(names.map((_, index) => index + 1), "", 40);
  const axis = { ...axisOf(names.map((name, index) => `${name} (${index + 1})`), "", 100), autorange: "reversed" };
  const colorbar = { title: { text: "Rank correlation", side: "right" }, thickness: 12, outlinewidth: 0 };
  const colours = { colorscale: DIVERGING, low: -1, high: 1, colorbar };
  const layout = { height: 180 + 20 * names.length };
  return heatmap(REPORT.agreement, { axis, labels: names }, { axis: numbers, labels: names }, colours, layout);
}
