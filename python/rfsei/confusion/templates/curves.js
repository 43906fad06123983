// The measures against the variable.

const MOST_LAYERS = 6; // lines in the plot against frames
const LAYER_COLOURS = ["#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#d8b400"];

function line(model, key, name, colour, style = {}) {
  const mode = model.numeric ? (style.dash ? "lines" : "lines+markers") : "markers";
  return { x: model.values, y: model.curves[key], name, mode, line: { color: colour, ...style }, marker: { size: model.numeric ? 5 : 9 } };
}

function others(model, key) {
  const rest = REPORT.models.filter((other) => other !== model);
  return rest.map((other) => ({ ...line(other, key, other.name, "#c4c9cf", { width: 1, dash: "solid" }), showlegend: false }));
}

function errorBars(middle, low, high) {
  const [array, arrayminus] = [high.map((y, index) => y - middle[index]), low.map((y, index) => middle[index] - y)];
  return { array, arrayminus, thickness: 1.2, width: 3 };
}

function curveFigure(model, data, title, yaxis) {
  const xaxis = { title: { text: REPORT.variable }, type: model.numeric ? "linear" : "category" };
  if (model.logarithmic) Object.assign(xaxis, { type: "log", dtick: "D2", minorloglabels: "complete" });
  const legend = { orientation: "h", y: 1, yanchor: "bottom" };
  return { data: data.filter((trace) => trace.y), layout: { xaxis, yaxis: { title: { text: title }, ...yaxis }, legend, showlegend: true, height: 360 } };
}

function curveFigures(model) {
  const { accuracy, accuracy_low, accuracy_high } = model.curves;
  const [blue, orange] = COLOURS;
  const [percent, reference] = [{ tickformat: ".3~p", rangemode: "tozero" }, { dash: "dash", width: 1.5 }];
  const figure = (key, title, yaxis, ...traces) => curveFigure(model, [...others(model, key), ...traces], title, yaxis);
  return {
    accuracy: figure("accuracy", "Accuracy", percent,
      { ...line(model, "accuracy", "First choice", blue), error_y: errorBars(accuracy, accuracy_low, accuracy_high) },
      line(model, "top2_accuracy", "Top 2", orange, reference)),
    gradient: figure("accuracy_gradient", `Change in accuracy per ${REPORT.unit}`, percent,
      line(model, "accuracy_gradient", "First choice", blue)),
    gain: figure("none", "Gain in accuracy", percent,
      line(model, "renaming_gain", "By renaming", blue),
      line(model, "second_choice_gain", "By taking the second choice", orange)),
    entropy: figure("entropy", "Normalised error entropy", { range: [0, 1.03] },
      line(model, "entropy", "Observed", blue),
      line(model, "even_entropy", "As many errors, evenly spread", orange, reference)),
    share: figure("top_share", `Taken by the top ${model.tenth} of ${model.names.length}`, percent,
      line(model, "top_share", "Observed", blue),
      line(model, "true_top_share", "A faultless model", orange, reference)),
  };
}

function framesFigure(model, rule) {
  const count = Math.min(MOST_LAYERS, model.values.length);
  const data = range(count).map((index) => {
    const layer = Math.round((index * (model.values.length - 1)) / Math.max(count - 1, 1));
    const rows = model.byFrames.filter((row) => row.value === layer && (row.frames === model.frames || row.rule === rule));
    const [x, y, low, high] = ["frames", "accuracy", "low", "high"].map((key) => rows.map((row) => row[key]));
    return { x, y, error_y: errorBars(y, low, high), name: model.valueLabels[layer], mode: "lines+markers", line: { color: LAYER_COLOURS[index] } };
  });
  const xaxis = { title: { text: "Frames in a decision" }, type: "log", tickvals: [...new Set(data.flatMap((trace) => trace.x))] };
  const yaxis = { title: { text: "Accuracy" }, tickformat: ".3~p", rangemode: "tozero" };
  return { data, layout: { xaxis, yaxis, legend: { title: { text: REPORT.variable }, traceorder: "reversed" }, height: 360 } };
}
