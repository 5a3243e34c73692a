"use strict";
// The page is whole without this. It adds hover cards and sorting, and opens what links lead to.
// Text only ever moves as text or as whole nodes, so a name from a trace cannot become markup.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Hover cards

const card = make("div", { className: "card", role: "tooltip", hidden: true });
document.body.append(card);

// `facts` are pairs of a name and a value.
function showCard(x, y, heading, facts) {
  const gap = 14;
  const rows = facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
  card.replaceChildren(...[...heading].map((node) => node.cloneNode(true)), make("dl", {}, ...rows));
  card.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = y + gap + card.offsetHeight < clientHeight;
  card.style.left = `${Math.max(0, Math.min(x + gap, clientWidth - card.offsetWidth - 8))}px`;
  card.style.top = `${fitsBelow ? y + gap : Math.max(0, y - gap - card.offsetHeight)}px`;
}

function hideCard() {
  card.hidden = true;
}

// A finger cannot hover, so its tap shows a card, and follows no link.
let isTouch = false;
addEventListener("pointerdown", (event) => {
  isTouch = event.pointerType === "touch";
  hideCard();
});
addEventListener("keydown", (event) => {
  isTouch = false;
  if (event.key === "Escape") hideCard();
});
for (const type of ["wheel", "hashchange"]) addEventListener(type, hideCard);

// A dot's card is its op's row of the table.
function showCardOfDot(dot) {
  const row = document.querySelector(dot.getAttribute("href"));
  const titles = row.closest("table").tHead.rows[0].cells;
  const facts = [...row.cells].map((cell, at) => [titles[at].textContent, cell.textContent]);
  const box = dot.getBoundingClientRect();
  showCard(box.right, box.bottom, row.cells[0].childNodes, facts.slice(1).filter(([, value]) => value));
}

// Focus can scroll a dot into view after its card is placed.
addEventListener("scroll", () => {
  if (!card.hidden && document.activeElement.matches(".drawing a:focus-visible")) showCardOfDot(document.activeElement);
});

// A chart is one stop for Tab, and the arrows go from dot to dot.
function enlivenDots(drawing) {
  const dots = all("a", drawing);
  drawing.role = "group";
  // The browser's own tooltips would cover the cards.
  for (const title of all("title", drawing)) {
    (title.closest("a") ?? drawing).ariaLabel = title.textContent;
    title.remove();
  }
  dots.forEach((dot, at) => {
    dot.tabIndex = at === 0 ? 0 : -1;
    for (const type of ["mouseenter", "focus"]) dot.addEventListener(type, () => showCardOfDot(dot));
    for (const type of ["mouseleave", "blur"]) dot.addEventListener(type, hideCard);
    dot.addEventListener("click", (event) => {
      if (!isTouch) return;
      event.preventDefault();
      showCardOfDot(dot);
    });
    dot.addEventListener("keydown", (event) => {
      const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (!move || event.altKey) return;
      event.preventDefault();
      dots[at + move]?.focus();
    });
  });
}

// Sorting. A cell with no value comes last in either direction.

function sortKey(row, title) {
  const cell = row.cells[title.cellIndex];
  if (!("byValue" in title.dataset)) return cell.textContent || null;
  return "value" in cell.dataset ? Number(cell.dataset.value) : null;
}

function sortBy(title) {
  const table = title.closest("table");
  const byValue = "byValue" in title.dataset;
  const descends = title.ariaSort ? title.ariaSort === "ascending" : byValue;
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, key: sortKey(row, title) }));
  rows.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return (byValue ? a - b : a.localeCompare(b, "en", { numeric: true })) * (descends ? -1 : 1);
  });
  table.tBodies[0].append(...rows.map(({ row }) => row));
  for (const other of all("th", table)) other.ariaSort = null;
  title.ariaSort = descends ? "descending" : "ascending";
  table.parentElement.scrollTop = 0;
}

function enlivenTitle(title) {
  title.replaceChildren(make("button", { title: "Sort by this" }, title.textContent));
  title.addEventListener("click", () => sortBy(title));
}

// Folds

function openTarget(address) {
  const fold = document.getElementById(address.slice(1))?.closest(".fold");
  if (fold) fold.open = true;
}

addEventListener("hashchange", () => openTarget(location.hash));
// A link to where the page already is changes no hash.
addEventListener("click", (event) => openTarget(event.target.closest("a")?.getAttribute("href") ?? ""));

// The style sheet does this too, but only in newer browsers.
addEventListener("beforeprint", () => {
  const closed = all(".fold:not([open])");
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});

all(".drawing svg:has(a)").forEach(enlivenDots);
all(".sortable th").forEach(enlivenTitle);
openTarget(location.hash);
