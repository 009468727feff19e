// Returns a promise of Plotly, which is loaded from `url` once for the whole page.
function loadPlotly(url) {
  // Streamlit's own copy of Plotly may overwrite window.Plotly, so ours is kept under another name.
  window.netattackPlotly ??= new Promise((resolve, reject) => {
    const onload = () => resolve(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src: url, onload, onerror: reject }));
  });
  return window.netattackPlotly;
}
