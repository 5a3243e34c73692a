"use strict";
// Zooming and hover cards for the timeline, with what page.js defines. To zoom is to widen the
// sheet, so the browser does the panning.

const MOST_ZOOM = 256;
const LEAST_LABELLED = 44; // pixels, as are the next two
const LEAST_TICK_GAP = 80;
const HOVER_SLACK = 4;

// Starts and widths are shares of the lane.
function barsOf(lane, subjects) {
  const length = lane.querySelector("svg").viewBox.baseVal.width;
  return all("rect", lane).map((rect) => ({
    start: rect.x.baseVal.value / length,
    width: rect.width.baseVal.value / length,
    time: rect.dataset.time,
    count: rect.dataset.count,
    subject: subjects[rect.parentElement.dataset.subject],
  }));
}

function placed(element, start, width) {
  element.style.left = `${100 * start}%`;
  if (width) element.style.width = `${100 * width}%`;
  return element;
}

function labelBars(lane, bars, pixels) {
  const labels = bars
    .filter((bar) => !bar.count && bar.width * pixels >= LEAST_LABELLED)
    .map(({ subject, time, start, width }) => {
      const text = make("b", {}, `${subject.firstChild.textContent} · ${time}`);
      return placed(make("span", { className: subject.className }, text), start, width);
    });
  for (const old of all("span", lane)) old.remove();
  lane.append(...labels);
}

function ticksFor(nanoseconds, pixels) {
  const least = Math.max(1, (nanoseconds * LEAST_TICK_GAP) / pixels);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * decade).find((size) => size >= least);
  const [unit, size] = [["s", 1e9], ["ms", 1e6], ["µs", 1e3]].find(([, one]) => nanoseconds >= 2 * one) ?? ["ns", 1];
  const ticks = [];
  for (let time = 0; time + (least * 2) / 3 < nanoseconds; time += step) {
    ticks.push(placed(make("span", {}, time ? `${time / size} ${unit}` : "0"), time / nanoseconds));
  }
  return ticks;
}

function nearestBar(lane, bars, event) {
  const box = lane.getBoundingClientRect();
  const at = (event.clientX - box.left) / box.width;
  const distance = (bar) => Math.max(bar.start - at, at - bar.start - bar.width);
  const nearest = bars.reduce((best, bar) => (distance(bar) < distance(best) ? bar : best));
  return distance(nearest) * box.width <= HOVER_SLACK ? nearest : null;
}

function enlivenLane(lane, bars) {
  const hover = (event) => {
    const bar = nearestBar(lane, bars, event);
    lane.style.cursor = bar?.subject.dataset.link ? "pointer" : "";
    if (!bar) return hideCard();
    const facts = bar.count
      ? [["Merged", `this and ${bar.count - 1} more`], ["Together", bar.time]]
      : [["Duration", bar.time]];
    showCard(event.clientX, event.clientY, bar.subject.childNodes, facts);
  };
  lane.addEventListener("mousemove", hover);
  lane.addEventListener("mouseleave", hideCard);
  lane.addEventListener("click", (event) => {
    const link = nearestBar(lane, bars, event)?.subject.dataset.link;
    if (link && !isTouch) location.assign(link);
  });
}

function enlivenTimeline(timeline) {
  const scroller = timeline.querySelector(".scroller");
  const subjects = all("li", timeline);
  const lanes = all(".lane", scroller).map((lane) => [lane, barsOf(lane, subjects)]);
  let zoom = 1;

  const relabel = () => {
    const pixels = scroller.clientWidth * zoom;
    scroller.querySelector(".ruler").replaceChildren(...ticksFor(Number(timeline.dataset.nanoseconds), pixels));
    for (const [lane, bars] of lanes) labelBars(lane, bars, pixels);
  };
  // What is at `x` in the scroller stays there.
  const zoomBy = (factor, x = scroller.clientWidth / 2) => {
    const fixed = (scroller.scrollLeft + x) / zoom;
    zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    scroller.style.setProperty("--zoom", zoom);
    scroller.scrollLeft = fixed * zoom - x;
    relabel();
  };
  const button = (text, name, factor) => make("button", { ariaLabel: name, onclick: () => zoomBy(factor) }, text);
  const hint = make("span", {}, "Ctrl and the wheel zoom at the pointer.");
  timeline.prepend(
    make("div", { className: "zoom" }, button("+", "Zoom in", 2), button("−", "Zoom out", 0.5), button("Fit", "Fit", 0), hint),
  );

  scroller.addEventListener("keydown", (event) => {
    const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[event.key];
    if (factor !== undefined && !event.ctrlKey && !event.metaKey) zoomBy(factor);
  });
  scroller.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    // A wheel sends few large steps, and a pinch many small ones.
    const doublings = Math.min(Math.max(-event.deltaY / 50, -1), 1);
    zoomBy(2 ** doublings, event.clientX - scroller.getBoundingClientRect().left);
  }, { passive: false });
  addEventListener("beforeprint", () => zoomBy(0));
  addEventListener("resize", relabel);
  for (const [lane, bars] of lanes) enlivenLane(lane, bars);
  relabel();
}

all(".timeline").forEach(enlivenTimeline);
