// The lines of a file. Of a large one, only the blocks near the window are in the page.

import { request } from "./request.js";

/** It is `--line` in the style sheet. */
const LINE = 20;
/** Browsers cut off taller elements. */
const TALLEST = 8_000_000;
/** So near its ends, a shortened scroll bar is still true to scale. */
const MARGIN = 100_000;
/** A longer move comes from dragging the scroll bar, not from a wheel or a key. */
const LONGEST_STEP = 4_000;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class Lines {
  /** The loads of blocks by their numbers, begun or done. */
  #loads = new Map();
  /** How far the text's own offsets are ahead of the scroll bar's. */
  #shift = 0;
  #scrolled = 0;
  #isFilling = false;

  /** `decorate` is called with each block that comes in. */
  constructor(view, decorate) {
    this.view = view;
    this.decorate = decorate;
    this.blocks = view.querySelector("#blocks");
    this.count = Number(view.dataset.lines);
    this.blockLines = Number(view.dataset.block);
    this.isWhole = "whole" in view.dataset;
    this.height = Math.min(this.count * LINE, TALLEST);
    this.excess = this.count * LINE - this.height;
    view.style.setProperty("--digits", Math.max(3, view.dataset.lines.length));
    if (this.isWhole) return;
    this.blocks.style.height = `${this.height}px`;
    view.addEventListener("scroll", () => this.#follow());
    view.addEventListener("scrollend", () => this.excess && this.#scrollTo(this.#top));
    // The browser would glide there, and miss if the scroll bar were put right on the way.
    view.addEventListener("keydown", (event) => {
      const line = { Home: 1, End: this.count }[event.key];
      if (!line || event.altKey || event.shiftKey) return;
      event.preventDefault();
      this.show(line);
    });
    new ResizeObserver(() => this.#fill()).observe(view);
  }

  get #top() {
    return this.view.scrollTop + this.#shift;
  }

  get firstVisible() {
    return Math.min(this.count, Math.ceil(this.#top / LINE) + 1);
  }

  /** Scrolls a line into view, and gives its element. There is none if the window has moved on meanwhile. */
  async show(line) {
    const [y, top, height] = [(line - 1) * LINE, this.#top, this.view.clientHeight];
    if (y < top - 2 * LINE || y > top + height + LINE) this.#scrollTo(y - height / 3);
    else this.#scrollTo(clamp(top, y + 3 * LINE - height, y - 2 * LINE));
    if (!this.isWhole) await this.#load(Math.floor((line - 1) / this.blockLines));
    return document.getElementById(`L${line}`);
  }

  /** The share of the excess that lies before `offset`, in a scroll range with `extra` pixels added. */
  #shiftAt(offset, extra) {
    const range = this.height - this.view.clientHeight - 2 * MARGIN + extra;
    return this.excess && Math.round(this.excess * clamp((offset - MARGIN) / range, 0, 1));
  }

  #scrollTo(top) {
    this.#shift = this.#shiftAt(top, this.excess);
    this.view.scrollTop = top - this.#shift;
    this.#scrolled = this.view.scrollTop;
    if (!this.isWhole) this.#follow();
  }

  #follow() {
    const now = this.view.scrollTop;
    const isAtEnd = now <= 0 || now >= this.height - this.view.clientHeight;
    if (isAtEnd || Math.abs(now - this.#scrolled) > LONGEST_STEP) this.#shift = this.#shiftAt(now, 0);
    this.#scrolled = now;
    const wanted = this.#blocksNear(4);
    for (const block of [...this.blocks.children]) {
      const number = Number(block.dataset.number);
      if (wanted.includes(number)) {
        this.#place(block);
      } else {
        if (block.contains(document.activeElement)) this.view.focus();
        block.remove();
        this.#loads.delete(number);
      }
    }
    this.#fill();
  }

  /** The blocks in the window, and then `extra` on each side. */
  #blocksNear(extra) {
    const at = (y) => Math.floor(y / LINE / this.blockLines);
    const [first, last] = [at(this.#top), at(this.#top + this.view.clientHeight)];
    const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    for (let step = 1; step <= extra; step++) numbers.push(last + step, first - step);
    return numbers.filter((number) => number >= 0 && number * this.blockLines < this.count);
  }

  /** Loads one block at a time, so that dragging the scroll bar piles up no requests. */
  async #fill() {
    if (this.#isFilling) return;
    this.#isFilling = true;
    try {
      for (;;) {
        const missing = this.#blocksNear(1).find((number) => !this.#loads.has(number));
        const draft = this.blocks.querySelector(".draft");
        if (missing !== undefined) await this.#load(missing);
        else if (draft) this.#replace(draft, await this.#fetch(draft.dataset.number, ""));
        else break;
      }
    } finally {
      this.#isFilling = false;
    }
  }

  /** The block may come as a draft, with no highlighting yet. */
  #load(number) {
    const insert = (block) => {
      const later = [...this.blocks.children].find((other) => Number(other.dataset.number) > number);
      this.#settle(this.blocks.insertBefore(block, later ?? null));
    };
    const forget = (error) => {
      this.#loads.delete(number);
      throw error;
    };
    if (!this.#loads.has(number)) this.#loads.set(number, this.#fetch(number, "&draft").then(insert, forget));
    return this.#loads.get(number);
  }

  async #fetch(number, options) {
    const holder = document.createElement("template");
    holder.innerHTML = await request(`?lines=${number}${options}&version=${this.view.dataset.version}`);
    return holder.content.firstElementChild;
  }

  #replace(draft, block) {
    draft.replaceWith(block);
    this.#settle(block);
  }

  #settle(block) {
    this.#place(block);
    this.decorate(block);
  }

  #place(block) {
    block.style.top = `${block.dataset.number * this.blockLines * LINE - this.#shift}px`;
  }
}
