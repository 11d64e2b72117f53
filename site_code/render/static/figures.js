// Draws a page's Plotly figures, with the copy of Plotly's script that each one links to.
(() => {
  const loaded = (window.lessonPlotly ??= {});

  const load = (address) =>
    (loaded[address] ??= new Promise((resolve, reject) => {
      const script = document.createElement("script");
      Object.assign(script, { src: address, onload: () => resolve(window.Plotly), onerror: reject });
      document.head.append(script);
    }));

  async function draw(holder) {
    const plotly = await load(holder.querySelector("a").href);
    const figure = JSON.parse(holder.querySelector("script").textContent);
    const plot = holder.appendChild(document.createElement("div"));
    const config = { responsive: true, displaylogo: false, showSendToCloud: false, ...figure.config };
    await plotly.newPlot(plot, { ...figure, config });
    holder.querySelector(".lesson-note").remove(); // If drawing fails, the note stays.
    holder.dataset.live = "";
  }

  // A figure in a closed tab has no width to fill yet, so each waits until it has one.
  const watcher = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (!contentRect.width) continue;
      watcher.unobserve(target);
      draw(target);
    }
  });
  document.querySelectorAll(".lesson-plotly:not([data-live])").forEach((holder) => watcher.observe(holder));
})();
