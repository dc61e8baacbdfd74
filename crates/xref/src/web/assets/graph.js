// A graph's page.

const STEP = 1.25;
const PADDING = 32;

/** Starts the page, and returns its keys. */
export function start(pane) {
  const picture = pane.querySelector("svg");
  const { width, height } = picture.viewBox.baseVal;
  let scale = 1;

  /** Keeps the middle of the window in its place. */
  function zoom(wanted) {
    const factor = Math.max(0.01, Math.min(4, wanted)) / scale;
    const [x, y] = [pane.scrollLeft + pane.clientWidth / 2, pane.scrollTop + pane.clientHeight / 2];
    scale *= factor;
    picture.setAttribute("width", width * scale);
    picture.setAttribute("height", height * scale);
    pane.scrollTo(x * factor - pane.clientWidth / 2, y * factor - pane.clientHeight / 2);
  }

  const fit = () => Math.min(1, (pane.clientWidth - PADDING) / width, (pane.clientHeight - PADDING) / height);
  const keys = {
    "+": () => zoom(scale * STEP),
    "=": () => zoom(scale * STEP),
    "-": () => zoom(scale / STEP),
    0: () => zoom(scale === 1 ? fit() : 1),
    j: () => pane.scrollBy(0, 80),
    k: () => pane.scrollBy(0, -80),
    h: () => pane.scrollBy(-80, 0),
    l: () => pane.scrollBy(80, 0),
    Escape: () => pane.focus(),
  };
  for (const button of document.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", keys[button.dataset.zoom]);
  }
  // The entry block comes first after the background, and need not be at the left.
  picture.querySelectorAll("rect")[1]?.scrollIntoView({ block: "nearest", inline: "center" });
  pane.focus();
  return keys;
}
