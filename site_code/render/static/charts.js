// Swaps a chart's static picture for the interactive one when it scrolls into view.
(() => {
  const AXES = 75; // About what a panel's axis and padding take beside its plot, in pixels.
  const vegaAddress = new URL("vega.js", document.currentScript.src);

  const loadVega = () =>
    (window.lessonVega ??= new Promise((resolve, reject) => {
      const script = document.createElement("script");
      Object.assign(script, { src: vegaAddress, onload: resolve, onerror: reject });
      document.head.append(script);
    }));

  // On a narrow screen, stack the panels and narrow them, so that the text keeps its size.
  function narrowed(spec, width) {
    const { hconcat, ...view } = spec;
    if (hconcat) view.vconcat = hconcat;
    if (view.concat || view.facet?.field || Array.isArray(view.repeat)) view.columns = 1;
    if (typeof view.width === "number") view.width = Math.min(view.width, width);
    for (const key of ["vconcat", "concat", "layer"])
      if (view[key]) view[key] = view[key].map((part) => narrowed(part, width));
    if (view.spec) view.spec = narrowed(view.spec, width);
    return view;
  }

  async function animate(chart) {
    await loadVega();
    const picture = chart.querySelector(".lesson-picture");
    const spec = JSON.parse(chart.querySelector("script").textContent);
    const naturalWidth = picture.querySelector("svg").viewBox.baseVal.width;
    const isTight = chart.clientWidth < 0.8 * naturalWidth;
    const controls = document.createElement("div");
    const live = document.createElement("div");
    controls.className = "lesson-controls";
    live.style.cssText = `position: absolute; visibility: hidden; width: ${chart.clientWidth}px; height: 0; overflow: hidden`;
    picture.append(live);
    await vegaEmbed(live, isTight ? narrowed(spec, chart.clientWidth - AXES) : spec, {
      actions: false,
      bind: controls,
      config: { aria: false },
      defaultStyle: false,
      renderer: "svg",
    });
    for (const name of ["style", "role", "aria-label", "aria-roledescription"]) live.removeAttribute(name);
    live.setAttribute("aria-hidden", "true"); // The picture's description speaks for it.
    picture.replaceChildren(live);
    chart.prepend(controls);
    chart.dataset.live = "";
  }

  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!isIntersecting) continue;
        watcher.unobserve(target);
        animate(target); // If this fails, the static picture stays.
      }
    },
    { rootMargin: "200px" },
  );
  document.querySelectorAll(".lesson-chart:not([data-live])").forEach((chart) => watcher.observe(chart));
})();
