// A Plotly chart that persists across reruns, so that points are animated and the zoom is kept.
//
// Its state is kept on the chart's div:
//   latestJson       the figure and the config that the server sent last
//   renderedJson     the structure and each trace as they were last drawn
//   zoomResetCount   the number of double clicks so far
//   sendTrigger      reports a click to the server; null if the chart is not clickable

const TRANSITION_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 650;
const DOUBLE_CLICK_MS = 400; // the longest time between the two presses

// Returns the CSS variable --marks, or 0 if it is not set. Where it is set, a chart's text, markers and
// lines scale with the font size, times this factor.
const getMarkScale = (div) => Number(getComputedStyle(div).getPropertyValue("--marks"));

// Returns `layout` with the page's colours and font.
function applyTheme(div, layout) {
  const { color, backgroundColor, fontFamily, fontSize } = getComputedStyle(div);
  const size = 0.82 * parseFloat(fontSize) * (getMarkScale(div) || 1);
  const font = { color, family: fontFamily, size };
  const modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8A93A3", activecolor: color };
  return { ...layout, font, modebar, paper_bgcolor: backgroundColor, plot_bgcolor: backgroundColor };
}

// Returns `config` with the toolbar's buttons.
function addToolbar(Plotly, config) {
  const createSaveButton = (format, icon) => ({
    name: `Save as ${format.toUpperCase()}`,
    icon: Plotly.Icons[icon],
    click: (div) => Plotly.downloadImage(div, {
      format,
      filename: JSON.parse(div.latestJson).config.fileName, // `config` may be stale by the time of a click
      scale: format === "png" ? 3 : 1,
      width: div.clientWidth,
      height: div.clientHeight,
    }),
  });
  const modeBarButtons = [
    [createSaveButton("png", "camera"), createSaveButton("svg", "disk")],
    ["zoom2d", "pan2d", "resetScale2d"],
  ];
  return { ...config, modeBarButtons, doubleClick: false, showTips: false };
}

// Returns `layout`, in which a row of four panels becomes two rows of two if `div` is narrow.
function wrapGrid(div, layout) {
  const shouldWrap = layout.grid?.columns === 4 && div.clientWidth < 720;
  div.style.minHeight = shouldWrap ? "36rem" : "";
  return shouldWrap ? { ...layout, grid: { ...layout.grid, rows: 2, columns: 2, xgap: 0.3, ygap: 0.45 } } : layout;
}

// Returns the latest figure and config. With --marks, sizes, widths and the top margin (`t`) are scaled.
function parseScaledFigure(div) {
  const factor = (getMarkScale(div) * parseFloat(getComputedStyle(div).fontSize)) / 16;
  if (!factor) return JSON.parse(div.latestJson);
  const scaleValue = (value) => (Array.isArray(value) ? value.map(scaleValue) : value * factor);
  return JSON.parse(div.latestJson, (key, value) => (["size", "width", "t"].includes(key) ? scaleValue(value) : value));
}

// Draws the latest figure. Unless `forceRedraw`, a chart with `config.motion` and an unchanged structure
// updates only the traces that changed.
async function drawChart(Plotly, div, forceRedraw) {
  const { figure, config } = parseScaledFigure(div);
  figure.layout.uirevision += div.zoomResetCount ?? 0;
  const traces = figure.data.map((trace) => JSON.stringify(trace));
  // Points may be animated only while each one represents the same node as before.
  const identities = figure.data.map((trace) => [trace.name, trace.mode, trace.showlegend, trace.ids ? null : trace.customdata]);
  const structure = JSON.stringify([figure.layout, identities]);
  const changedIndices = [...traces.keys()].filter((index) => traces[index] !== div.renderedJson?.traces[index]);
  const isSameStructure = !forceRedraw && structure === div.renderedJson?.structure;
  div.renderedJson = { structure, traces };
  if (isSameStructure && !changedIndices.length) return;
  if (isSameStructure && config.motion) {
    const duration = config.motion === "glide" ? TRANSITION_MS : 0;
    const timing = { mode: "immediate", transition: { duration, easing: "cubic-out" }, frame: { duration: 0, redraw: false } };
    const frame = { data: changedIndices.map((index) => figure.data[index]), traces: changedIndices };
    // A newer step interrupts this one, which Plotly reports as a rejection.
    Plotly.animate(div, frame, timing).catch(() => {});
  } else {
    await Plotly.react(div, figure.data, applyTheme(div, wrapGrid(div, figure.layout)), addToolbar(Plotly, config));
  }
}

// A click is reported only after DOUBLE_CLICK_MS with no second one. A double click resets the zoom instead.
function addClickListeners(Plotly, div) {
  let lastPressTime = -Infinity;
  let isDoubleClick = false;
  let clickTimer;
  const resetZoom = () => {
    div.zoomResetCount = (div.zoomResetCount ?? 0) + 1;
    drawChart(Plotly, div);
  };
  div.addEventListener("pointerdown", ({ target, timeStamp }) => {
    isDoubleClick = timeStamp - lastPressTime < DOUBLE_CLICK_MS;
    lastPressTime = timeStamp;
    if (!isDoubleClick || !target.closest(".draglayer")) return;
    clearTimeout(clickTimer);
    addEventListener("pointerup", () => setTimeout(resetZoom), { once: true });
  }, true);
  div.on("plotly_click", ({ points }) => {
    const node = points?.[0]?.customdata;
    if (isDoubleClick || node == null) return;
    clearTimeout(clickTimer);
    const delay = lastPressTime + DOUBLE_CLICK_MS - performance.now();
    clickTimer = setTimeout(() => div.sendTrigger?.("clicked", node), delay);
  });
}

export default function ({ parentElement, data, setTriggerValue }) {
  const div = parentElement.querySelector(".netattack-plot");
  div.style.height = data.height;
  div.setAttribute("aria-label", data.label);
  div.latestJson = data.json;
  div.sendTrigger = data.clickable ? setTriggerValue : null;
  loadPlotly(data.plotly).then(async (Plotly) => {
    const isFirstDraw = !div.renderedJson;
    // A chart below the viewport is delayed, so that the visible ones animate at once and smoothly.
    if (!isFirstDraw && div.getBoundingClientRect().top > innerHeight) {
      await new Promise((resolve) => setTimeout(resolve, TRANSITION_MS));
    }
    await drawChart(Plotly, div);
    if (!isFirstDraw) return;
    addClickListeners(Plotly, div);
    // dashboard.css starts a transition when the theme or the font size changes.
    div.addEventListener("transitionend", (event) => event.target === div && drawChart(Plotly, div, true));
    new ResizeObserver(() => div.offsetParent && Plotly.Plots.resize(div)).observe(div);
  });
}
