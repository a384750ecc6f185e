"""The parts of a flame graph that are the same for every profile: its page, style and script."""

HEADER_HEIGHT = 84
"""The pixels above the frames."""
ROW_HEIGHT = 18
"""The pixels of one row of frames."""

PAGE = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{{height}}">
<title>{{title}}</title>
<style>{{style}}</style>
<rect width="100%" height="100%" fill="#fff"/>
<svg x="1%" width="60%" height="30"><text id="heading" y="22">{{title}}</text></svg>
<text id="legend" x="1%" y="42">{{legend}}</text>
<text id="details" x="1%" y="60"><tspan id="name"/><tspan id="figures" x="1%" dy="16"/></text>
<foreignObject id="controls" x="62%" y="5" width="37%" height="26" display="none">
<div xmlns="http://www.w3.org/1999/xhtml">
<output id="matched"></output>
<input id="search" type="search" placeholder="Search" aria-label="Search"/>
<button id="reset" disabled="">Reset zoom</button>
</div>
</foreignObject>
<svg id="frames" x="1%" y="{HEADER_HEIGHT}" width="98%">
{{frames}}
</svg>
<script><![CDATA[
const HEADER_HEIGHT = {HEADER_HEIGHT}, ROW_HEIGHT = {ROW_HEIGHT};
{{script}}]]></script>
</svg>
"""

STYLE = """
svg { font: 12px system-ui, sans-serif; }
#heading { font-size: 16px; font-weight: 600; }
#legend, #figures { fill: #555; }
#controls div { display: flex; gap: 8px; align-items: center; justify-content: end; padding: 2px; }
#controls input { min-width: 0; }
#controls output, #controls button { white-space: nowrap; }
.frame { cursor: pointer; }
.frame rect { stroke: #fff; stroke-width: 0.6; }
.frame:hover rect { stroke: #000; stroke-width: 1.5; }
.caller { opacity: 0.55; }
.match rect { fill: #d77cf0; }
"""

SCRIPT = r"""
const byId = (id) => document.getElementById(id);
const VISIBLE_PIXELS = 0.3, LABELLED_PIXELS = 24, LONGEST_LABEL = 300;

// Each frame is followed by all that it calls, and `end` is the index after those.
const frames = Array.from(byId("frames").children, (element, index) => {
  const [name, figures] = element.firstElementChild.textContent.split("\n");
  const number = (attribute) => parseFloat(element.getAttribute(attribute));
  const depth = number("y") / ROW_HEIGHT;
  return { element, index, name, figures, depth, left: number("x"), width: number("width") };
});
const open = [];
for (const frame of frames) {
  while (open.length > frame.depth) open.pop().end = frame.index;
  frame.end = frames.length;
  open.push(frame);
}
const frameOf = new Map(frames.map((frame) => [frame.element, frame]));
const frameAt = (event) => frameOf.get(event.target.closest(".frame"));
const holds = (outer, inner) => outer.index <= inner.index && inner.index < outer.end;
let zoomed = frames[0];

function zoom(target) {
  zoomed = target;
  let rows = 0;
  for (const frame of frames) {
    const { element } = frame;
    const isCaller = frame !== target && holds(frame, target);
    const share = isCaller ? 1 : holds(target, frame) ? frame.width / target.width : 0;
    const pixels = share * innerWidth;
    element.setAttribute("display", pixels < VISIBLE_PIXELS ? "none" : "inline");
    if (pixels < VISIBLE_PIXELS) continue;
    const left = isCaller ? 0 : (frame.left - target.left) / target.width;
    element.setAttribute("x", `${100 * left}%`);
    element.setAttribute("width", `${100 * share}%`);
    element.classList.toggle("caller", isCaller);
    const label = pixels < LABELLED_PIXELS ? "" : frame.name.slice(0, LONGEST_LABEL);
    element.lastElementChild.textContent = label;
    rows = Math.max(rows, frame.depth + 1);
  }
  document.documentElement.setAttribute("height", HEADER_HEIGHT + ROW_HEIGHT * (rows + 1));
  byId("reset").disabled = target === frames[0];
  describe(target);
}

function describe(frame) {
  byId("name").textContent = frame.name;
  byId("figures").textContent = frame.figures;
}

// Names are full of punctuation, so the text counts both as it is and as a regular expression.
function search() {
  const text = byId("search").value;
  let pattern = null;
  try {
    pattern = new RegExp(text, "i");
  } catch {}
  let matched = 0, counted = 0;
  for (const frame of frames.slice(1)) {
    const isFound = frame.name.toLowerCase().includes(text.toLowerCase());
    const isMatch = text !== "" && (isFound || Boolean(pattern?.test(frame.name)));
    frame.element.classList.toggle("match", isMatch);
    // A match inside another one is counted already.
    if (isMatch && frame.index >= counted) {
      matched += frame.width;
      counted = frame.end;
    }
  }
  byId("matched").textContent = text && `${matched.toFixed(2)}% matched`;
}

byId("frames").addEventListener("click", (event) => zoom(frameAt(event) ?? zoomed));
byId("frames").addEventListener("mouseover", (event) => describe(frameAt(event) ?? zoomed));
byId("frames").addEventListener("mouseleave", () => describe(zoomed));
byId("reset").addEventListener("click", () => zoom(frames[0]));
byId("search").addEventListener("input", search);
addEventListener("resize", () => zoom(zoomed));
addEventListener("keydown", (event) => {
  const asksToFind = event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey));
  if (asksToFind && document.activeElement !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "Escape") {
    byId("search").value = "";
    search();
    zoom(frames[0]);
  }
});
byId("controls").removeAttribute("display");
zoom(zoomed);
"""
