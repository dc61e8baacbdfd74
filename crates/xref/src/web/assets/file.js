// A file's page. What is selected is all in the address: `#L12` is a line, and `#L12:5` a name on it.

import { Lines } from "./lines.js";
import { filler, request } from "./request.js";

const $ = (selector) => document.querySelector(selector);
const spotOf = (name) => new URL(name.href).searchParams.get("definition");
const lineOf = (link) => parseInt(link.hash.slice(2));

/** Starts the page, and returns its keys. */
export function start(code) {
  const [uses, findings, outline] = [$("#uses"), $("#findings"), $("#outline .list")];
  const [fillUses, fillOutline] = [filler(uses), filler(outline)];
  const version = `&version=${code.dataset.version}`;
  const findingsByLine = new Map();
  const lines = new Lines(code, (block) => {
    showSelection(block);
    showFindings(block);
  });
  /** The selected line, and the selected name's spot and identity. */
  let selected = {};

  function showSelection(part) {
    for (const old of part.querySelectorAll(".selected, .same")) old.classList.remove("selected", "same");
    part.querySelector(`#L${selected.line}`)?.classList.add("selected");
    selected.identity ??= selectedName()?.dataset.name;
    for (const name of part.querySelectorAll(`[data-name="${selected.identity}"]`)) {
      name.classList.add(spotOf(name) === selected.spot ? "selected" : "same");
    }
  }

  function showFindings(part) {
    for (const line of findingsByLine.size ? part.querySelectorAll(".line:not(.marked)") : []) {
      for (const finding of findingsByLine.get(Number(line.id.slice(1))) ?? []) {
        const remark = line.appendChild(document.createElement("span"));
        remark.className = `remark ${finding.classList[1]}`;
        remark.textContent = finding.querySelector(".message").textContent;
        line.classList.add("marked", finding.classList[1]);
      }
    }
  }

  const namesOnLine = () => [...document.querySelectorAll(`#L${selected.line} [data-name]`)];
  const selectedName = () => namesOnLine().find((name) => spotOf(name) === selected.spot);

  /** Makes the page agree with its address. */
  async function select() {
    const [hash, line, column] = location.hash.match(/^#L(\d+)(?::(\d+))?$/) ?? [];
    const mine = (selected = hash ? { line: Math.max(1, Math.min(Number(line), lines.count)) } : {});
    if (hash) await lines.show(mine.line);
    if (mine !== selected) return;
    showSelection(code);
    if (!uses || !(await fillUses(column && `?uses=${line}:${column}${version}`))) return;
    uses.hidden = !uses.firstChild;
    // The server knows which name covers the column.
    const own = uses.querySelector("[aria-current]");
    if (!own || mine !== selected) return;
    own.scrollIntoView({ block: "nearest" });
    selected.spot = own.hash.slice(2);
    showSelection(code);
    const { left, right } = selectedName()?.getBoundingClientRect() ?? {};
    const pane = code.getBoundingClientRect();
    if (left < pane.left + 120 || right > pane.right - 20) code.scrollLeft += left - pane.left - pane.width / 2;
  }

  /** Moves without adding to the history. */
  function move(place) {
    history.replaceState(null, "", `#L${place}`);
    return select();
  }

  function stepLine(step) {
    return move(selected.line ? Math.max(1, Math.min(lines.count, selected.line + step)) : lines.firstVisible);
  }

  function stepName(step) {
    const names = namesOnLine();
    const index = names.findIndex((name) => `#L${spotOf(name)}` === location.hash || spotOf(name) === selected.spot);
    const name = names.at(index < 0 ? Math.min(step, 0) : (index + step) % names.length);
    if (name) move(spotOf(name));
  }

  function stepUse(step) {
    const all = [...(uses?.querySelectorAll(".hit") ?? [])];
    const index = all.findIndex((use) => use.hash === `#L${selected.spot}` || use.hash === location.hash);
    if (all.length) move(all.at((index + step) % all.length).hash.slice(2));
  }

  function stepFinding(step) {
    const all = [...findingsByLine.keys()].sort((a, b) => (a - b) * step);
    const line = all.find((line) => (line - (selected.line ?? 0)) * step > 0) ?? all[0];
    if (line) move(line);
  }

  /** Goes to the definition of the name at `spot`, so that Back returns to that name. */
  async function follow(spot) {
    history.replaceState(null, "", `#L${spot}`);
    let address = await request(`?definition=${spot}${version}`);
    if (address.startsWith("/definition")) {
      $("#status").textContent = "Searching the other files…";
      address = await request(address);
      const isHere = new URL(address, location).pathname === location.pathname;
      $("#status").textContent = isHere ? "No file defines this name." : "";
    }
    if (new URL(address, location).href === location.href) select();
    else location.href = address;
  }

  code.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    $("#status").textContent = "";
    if (link?.dataset.name) {
      event.preventDefault();
      if (event.shiftKey) move(spotOf(link));
      else follow(spotOf(link));
    } else if (link?.matches(".number")) {
      event.preventDefault();
      move(lineOf(link));
    } else return;
    code.focus({ preventScroll: true });
  });
  uses?.addEventListener("click", ({ target }) => {
    if (target.dataset.from) fillUses(`?uses=${selected.spot}&from=${target.dataset.from}${version}`);
  });
  $("#go").addEventListener("submit", (event) => {
    event.preventDefault();
    const line = parseInt($("#line").value.replace(/[,_ ]/g, ""));
    $("#line").value = "";
    if (line > 0) location.hash = `L${line}`;
    code.focus();
  });
  addEventListener("hashchange", () => {
    code.focus({ preventScroll: true });
    select();
  });

  async function loadPanels() {
    if (!outline) return;
    const filter = () => fillOutline(`?outline=${encodeURIComponent($("#filter").value)}${version}`);
    $("#filter").addEventListener("input", filter);
    $("#filter").addEventListener("keydown", async ({ key }) => {
      if (key === "Enter" && (await filter())) outline.querySelector("a")?.click();
    });
    filter();
    if (!code.matches(".is-ir")) return;
    await filler(findings)(`?errors${version}`);
    findings.hidden = false;
    for (const finding of findings.querySelectorAll(".error[href], .warning[href]")) {
      findingsByLine.set(lineOf(finding), [...(findingsByLine.get(lineOf(finding)) ?? []), finding]);
    }
    showFindings(code);
  }

  addEventListener("unhandledrejection", ({ reason }) => ($("#status").textContent = reason.message));
  code.focus({ preventScroll: true });
  (location.hash ? select() : lines.show(1)).finally(loadPanels);

  const open = (part) => code.matches(".is-ir") && location.assign(`?${part}=${selected.line ?? lines.firstVisible}`);
  return {
    j: () => stepLine(1),
    k: () => stepLine(-1),
    l: () => stepName(1),
    h: () => stepName(-1),
    n: () => stepUse(1),
    p: () => stepUse(-1),
    e: () => stepFinding(1),
    E: () => stepFinding(-1),
    u: () => uses?.querySelector("[aria-current]")?.focus(),
    g: () => open("graph"),
    s: () => open("source"),
    o: () => $("#filter")?.select(),
    ":": () => $("#line").focus(),
    Enter: () => location.hash.includes(":") && follow(location.hash.slice(2)),
    Escape: () => (document.activeElement === code && selected.line ? move(selected.line) : code.focus()),
  };
}
