// What the theme leaves out for screen readers and keyboards.
document$.subscribe(() => {
  document.querySelector(".md-search")?.setAttribute("aria-label", "Search");

  // A box that scrolls sideways needs a tab stop. Whether it does depends on its present width.
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries)
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
  });
  for (const box of document.querySelectorAll(".md-typeset__scrollwrap, .lesson-text, pre > code"))
    watcher.observe(box);
});
