// The controls, and what each redraws.

const element = (id) => document.getElementById(id);
const chosen = (id) => element(id).selectedIndex;
const NOTES = {
  rate: [
    "Right answers are blue and the strongest errors red. A vein is a red column, and an attractor a red wall.",
    "Each row is a true class, and sums to 100%.",
  ],
  gradient: [
    "The cells that change fastest. Red cells grow with the variable, and blue ones shrink.",
    "Each cell is the slope of its rate.",
  ],
};
let cube, points;

function offer(id, names, selected) {
  element(id).replaceChildren(...names.map((name) => new Option(name)));
  element(id).selectedIndex = selected;
}

function showLayer() {
  const [layer, measure] = [element("layer").valueAsNumber, element("measure").value];
  element("layer-name").textContent = cube.model.places[layer];
  draw(element("matrix"), matrixFigure(cube, measure, layer));
  return draw(element("stack"), stackFigure(cube, points, layer));
}

function showSections() {
  const measure = element("measure").value;
  draw(element("by-true"), sectionFigure(cube, measure, "Predicted", (other) => [chosen("true-class"), other]));
  draw(element("by-predicted"), sectionFigure(cube, measure, "True", (other) => [other, chosen("predicted-class")]));
}

function showMeasure() {
  const measure = element("measure").value;
  [element("stack-note").textContent, element("matrix-note").textContent] = NOTES[measure];
  points = stackPoints(cube, measure);
  showSections();
  return showLayer();
}

function showFrames() {
  draw(element("frames"), framesFigure(cube.model, chosen("rule")));
}

function showFigure(id, shown) {
  element(id).parentElement.hidden = !shown;
}

async function showModel() {
  const [index, previous] = [chosen("model"), cube];
  const model = REPORT.models[index];
  const unpacked = await unpack(model);
  if (index !== chosen("model")) return;
  cube = unpacked;
  for (const part of document.querySelectorAll("[data-model]")) part.hidden = Number(part.dataset.model) !== index;

  const sloped = model.numeric && cube.depth > 1;
  element("measure").disabled = !sloped;
  if (!sloped) element("measure").value = "rate";
  element("layer").max = cube.depth - 1;
  if (!previous) element("layer").value = 0;
  offer("true-class", model.names, model.worstTrue);
  offer("predicted-class", model.names, model.worstPredicted);
  offer("rule", model.rules, 0);
  showFigure("gradient", sloped);
  showFigure("frames", model.rules.length > 0);

  for (const [id, figure] of Object.entries(curveFigures(model))) draw(element(id), figure);
  draw(element("draw"), drawFigure(cube));
  showFrames();
  await showMeasure();
  document.body.dataset.shown = index;
}

element("model").onchange = showModel;
element("measure").onchange = showMeasure;
element("layer").oninput = showLayer;
element("true-class").onchange = element("predicted-class").onchange = showSections;
element("rule").onchange = showFrames;
if (REPORT.models.length > 1) draw(element("agreement"), agreementFigure());
showModel();
