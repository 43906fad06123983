// Draw or redraw a Plotly figure in the reports' style. The camera button saves it as SVG.
function draw(element, figure) {
  const axis = { automargin: true, gridcolor: "#e8eaed", zeroline: false, ticks: "outside", showline: true };
  const style = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 13, color: "#1c2128" },
    colorway: COLOURS,
    margin: { l: 60, r: 20, t: 30, b: 50 },
    hoverlabel: { namelength: -1 },
    xaxis: axis,
    yaxis: axis,
  };
  const layout = { template: { layout: style }, height: 400, ...figure.layout };
  // By default Plotly offers a button that uploads the figure's data.
  const config = { responsive: true, displaylogo: false, showSendToCloud: false, toImageButtonOptions: { format: "svg" } };
  element.style.height = `${layout.height}px`;
  return Plotly.react(element, figure.data, layout, config);
}

for (const source of document.querySelectorAll("script.figure")) {
  draw(source.previousElementSibling, JSON.parse(source.textContent));
}
