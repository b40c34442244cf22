// Typeset the mathematics, size each slide's type to fill it, and start reveal.js.

const LARGEST = 34, SMALLEST = 18; // pixels, on a slide of 1280 by 720

for (const span of document.querySelectorAll("[data-tex]")) {
  const shown = span.parentElement.classList.contains("equation");
  katex.render((shown ? "\\displaystyle " : "") + decodeURIComponent(span.dataset.tex), span, {
    throwOnError: false,
    // The speaker's window has none of our styles, and MathML needs none.
    output: span.closest(".notes") ? "mathml" : "htmlAndMathml",
  });
}

function fit(body) {
  const overflows = () => body.scrollHeight > body.clientHeight || body.scrollWidth > body.clientWidth;
  for (let size = LARGEST; size >= SMALLEST; size--) {
    body.style.fontSize = size + "px";
    if (!overflows()) return;
  }
}

addEventListener("load", async () => {
  document.body.classList.add("measuring"); // lays out every slide, hidden or not
  document.body.offsetHeight; // which makes the browser ask for the fonts
  await document.fonts.ready;
  document.querySelectorAll("section > .body").forEach(fit);
  document.body.classList.remove("measuring");
  Reveal.initialize({
    width: 1280, height: 720, margin: 0, center: false, display: "flex", maxScale: 6,
    hash: true, hashOneBasedIndex: true, slideNumber: "c/t", controls: false, transition: "none",
    scrollActivationWidth: 0, pdfMaxPagesPerSlide: 1, plugins: [RevealNotes],
  });
});
