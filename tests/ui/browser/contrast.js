// Returns the contrast ratio and the start of each visible text that fails WCAG AA. Disabled controls are exempt.
() => {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  // Returns the relative luminance, plus 0.05, of `layers` of [colour, opacity] over white.
  const computeLuminance = (layers) => {
    for (const [colour, opacity] of [["white", 1], ...layers]) {
      Object.assign(context, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    }
    const linearize = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map((byte) => linearize(byte / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const violations = new Set();
  for (const element of document.body.querySelectorAll("*")) {
    const placeholder = element.matches(":placeholder-shown") && element.placeholder;
    const textNodes = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    const text = (placeholder || (element.matches("input[type=text], input[type=number]") && element.value)
      || textNodes.map((node) => node.data).join("")).trim();
    if (!text || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    if (element.closest(":disabled, [disabled], [data-disabled], #js-plotly-tester, .heatmap-label")) continue;
    const ancestors = [];
    for (let ancestor = element; ancestor; ancestor = ancestor.parentElement) ancestors.unshift(ancestor);
    let opacity = 1;
    const backgroundLayers = ancestors.map((ancestor) => {
      const { backgroundColor, opacity: ancestorOpacity } = getComputedStyle(ancestor);
      // A slider's value is drawn above its thumb, which is a smaller ancestor.
      const isThumb = ancestor.clientWidth < element.clientWidth || ancestor.clientHeight < element.clientHeight;
      return [isThumb ? "transparent" : backgroundColor, (opacity *= ancestorOpacity)];
    });
    // A number written on a chart's marker has that marker as its background.
    const isOnMarker = element.closest(".textpoint") && element.closest(".trace").__data__[0].trace.textposition === "middle center";
    if (isOnMarker) backgroundLayers.push([element.closest(".trace").querySelector(".point").style.fill, opacity]);
    const style = getComputedStyle(element, placeholder ? "::placeholder" : null);
    const textLayer = element instanceof SVGElement ? [style.fill, opacity * style.fillOpacity] : [style.color, opacity];
    const backgroundLuminance = computeLuminance(backgroundLayers);
    const textLuminance = computeLuminance([...backgroundLayers, textLayer]);
    const ratio = Math.max(backgroundLuminance / textLuminance, textLuminance / backgroundLuminance);
    const fontSize = parseFloat(style.fontSize);
    const isLarge = fontSize >= 24 || (fontSize >= 18.66 && style.fontWeight >= 700);
    if (ratio < (isLarge ? 3 : 4.5)) violations.add(`${ratio.toFixed(2)} ${text.slice(0, 40)}`);
  }
  return [...violations];
}
