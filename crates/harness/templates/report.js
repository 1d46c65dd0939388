// Makes the tables sort, and lets the arrow keys walk a chart. The page is whole without this.
"use strict";

/**
 * Orders two cells by their numbers if they have them, and else by their texts.
 * @param {HTMLElement} a
 * @param {HTMLElement} b
 * @returns {number}
 */
function compareCells(a, b) {
  if (a.dataset.order && b.dataset.order) {
    return Number(a.dataset.order) - Number(b.dataset.order);
  }
  return a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

/**
 * Sorts by a column: upwards, or downwards if it is sorted upwards already. Empty cells stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} header
 */
function sortBy(table, header) {
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) {
    other.ariaSort = null;
  }
  header.ariaSort = direction > 0 ? "ascending" : "descending";
  const rows = [...table.tBodies[0].rows].sort((one, other) => {
    const [a, b] = [one.cells[header.cellIndex], other.cells[header.cellIndex]];
    return Number(!a.textContent) - Number(!b.textContent) || direction * compareCells(a, b);
  });
  table.tBodies[0].append(...rows);
}

/** @param {HTMLTableElement} table */
function makeSortable(table) {
  for (const header of table.querySelectorAll("th")) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => sortBy(table, header));
  }
}

/**
 * Makes a chart one stop for Tab, however many marks it has.
 * @param {Element} chart
 */
function makeWalkable(chart) {
  const spots = [...chart.querySelectorAll("span")];
  /** @type {Record<string, number | undefined>} */
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  spots.forEach((spot, at) => {
    spot.role = "img";
    spot.ariaLabel = spot.dataset.tip ?? null;
    spot.tabIndex = at === 0 ? 0 : -1;
    spot.addEventListener("keydown", (event) => {
      const step = steps[event.key];
      if (step) {
        event.preventDefault();
        const next = spots[(at + step + spots.length) % spots.length];
        [spot.tabIndex, next.tabIndex] = [-1, 0];
        next.focus();
      } else if (event.key === "Escape") {
        spot.blur();
      }
    });
  });
}

document.querySelectorAll("table").forEach(makeSortable);
document.querySelectorAll(".chart").forEach(makeWalkable);
