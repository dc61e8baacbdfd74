// What every page has: the keys.

import * as file from "./file.js";
import * as graph from "./graph.js";

const $ = (selector) => document.querySelector(selector);

/** Moves the focus among the links of the list that has it, or else of the page's main list. */
function step(by) {
  const list = document.activeElement.closest("#tree, aside section");
  const links = [...(list?.querySelectorAll("a[href]") ?? document.querySelectorAll("main :is(.hit, .entry)"))];
  links[Math.max(0, Math.min(links.length - 1, links.indexOf(document.activeElement) + by))]?.focus();
}

const listKeys = { j: () => step(1), k: () => step(-1) };
const keys = {
  ...listKeys,
  "/": () => $("#query").select(),
  "?": () => $("#keys").togglePopover(),
  t: () => ($("#tree [aria-current]") ?? $("#tree a"))?.focus(),
  Escape: () => document.activeElement.blur(),
  ...($("#code") && file.start($("#code"))),
  ...($("#graph") && graph.start($("#graph"))),
};

$("#tree [aria-current]")?.scrollIntoView({ block: "nearest" });

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const hasModifier = (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
  const isTyping = target.matches("input") && key !== "Escape";
  const isBrowsers = key === "Enter" ? target.matches("a, button") : key === "Escape" && $("#keys:popover-open");
  const action = (target.closest("#tree, aside") && listKeys[key]) || keys[key];
  if (!action || hasModifier || event.metaKey || isTyping || isBrowsers) return;
  event.preventDefault();
  action();
});
