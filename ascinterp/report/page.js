// Draws the timelines and heat maps. Text from the data reaches only canvases and `textContent`.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const tip = document.getElementById("tip");
const number = (value) => Math.round(value).toLocaleString("en");
const ROW = 34, PAD = 7, AXIS = 24, MOST_ARROWS = 400, FIRST_VIEW = 120;

function showTip(event, lines) {
  tip.style.display = lines ? "block" : "none";
  if (!lines) return;
  tip.textContent = lines.filter(Boolean).join("\n");
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
}

class Timeline {
  constructor(root) {
    Object.assign(this, data.timelines[root.dataset.index]);
    this.canvas = root.querySelector("canvas");
    this.arrows = root.querySelector("input");
    this.gutter = this.lanes.some((lane) => lane.name.includes(" ")) ? 84 : 52;
    const blocks = [...new Set(this.lanes.map((lane) => lane.block))];
    const select = root.querySelector("select");
    for (const block of blocks) {
      const text = `Block ${block}` + (block === this.last && blocks.length > 1 ? " (ends last)" : "");
      select.add(new Option(text, block, false, block === this.last));
    }
    if (blocks.length > 1) select.add(new Option("Together", "all"));
    select.onchange = () => this.choose(select.value);
    this.arrows.onchange = () => this.draw();
    for (const button of root.querySelectorAll("button")) {
      button.onclick = () => (+button.dataset.zoom ? this.zoom(+button.dataset.zoom, 0.5) : this.view(this.first, Infinity));
    }
    this.listen();
    this.choose(select.value);
    new ResizeObserver(() => this.draw()).observe(root);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
  }

  choose(block) {
    this.together = block === "all";
    this.rows = this.lanes.filter((lane) => this.together || lane.block === +block);
    const marks = this.rows.flatMap((lane) => [...lane.spans, ...lane.waits]);
    this.first = marks.reduce((least, mark) => Math.min(least, mark[0]), marks.length ? Infinity : 0);
    this.end = marks.reduce((most, mark) => Math.max(most, mark[1]), this.first + 1);
    // A long kernel opens on its first few tiles, where single operations can be told apart.
    const starts = this.rows.flatMap((lane) => lane.spans.map((span) => span[0])).sort((a, b) => a - b);
    this.view(this.first, starts.length > 2 * FIRST_VIEW ? starts[FIRST_VIEW] - this.first : Infinity);
  }

  view(from, length) {
    this.length = Math.min(Math.max(length, 20), this.end - this.first);
    this.from = Math.max(this.first, Math.min(from, this.end - this.length));
    this.draw();
  }

  zoom(factor, around) {
    this.view(this.from + this.length * around * (1 - factor), this.length * factor);
  }

  get left() { return this.gutter + (this.together ? 26 : 0); }
  get width() { return this.canvas.clientWidth - this.left - 8; }
  x(time) { return this.left + ((time - this.from) / this.length) * this.width; }
  y(row) { return AXIS + row * ROW; }

  listen() {
    const canvas = this.canvas;
    let drag = null;
    canvas.onpointerdown = (event) => {
      drag = { x: event.clientX, from: this.from };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (drag) this.view(drag.from - ((event.clientX - drag.x) / this.width) * this.length, this.length);
      const mark = !drag && this.markAt(event);
      const [name, place, , detail] = mark ? this.labels[mark[2]] : [];
      showTip(event, mark && [name, place, detail, `an estimated ${number(mark[1] - mark[0])} cycles, from ${number(mark[0])}`]);
    };
    canvas.onpointerup = (event) => {
      const mark = drag && Math.abs(event.clientX - drag.x) < 3 && this.markAt(event);
      if (mark && this.labels[mark[2]][2]) location.hash = this.labels[mark[2]][2];
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = (event) => showTip(event, null);
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.max(-60, Math.min(event.deltaY, 60)) / 150), (event.offsetX - this.left) / this.width);
    }, { passive: false });
  }

  markAt(event) {
    const lane = this.rows[Math.floor((event.offsetY - AXIS) / ROW)];
    const holds = (mark) => mark[1] > mark[0] && this.x(mark[0]) - 1 <= event.offsetX && event.offsetX <= this.x(mark[1]) + 1;
    return lane && event.offsetX >= this.left && (lane.spans.find(holds) || lane.waits.find(holds));
  }

  draw() {
    const { canvas } = this, height = this.y(this.rows.length) + 2, style = getComputedStyle(canvas);
    this.colour = (name) => style.getPropertyValue(`--${name}`);
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = (this.pen = canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.drawFrame(height);
    pen.beginPath();
    pen.rect(this.left, AXIS, this.width + 4, height);
    pen.clip();
    const hatching = this.hatching();
    this.rows.forEach((lane, row) => {
      this.drawMarks(lane.waits, row, hatching, false);
      this.drawMarks(lane.spans, row, this.colour(lane.pipe), true);
    });
    canvas.dataset.arrows = this.arrows.checked ? this.drawArrows() : 0;
  }

  drawFrame(height) {
    const { pen } = this, rough = (this.length / Math.max(this.width, 1)) * 110, power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(1, power * [1, 2, 5, 10].find((factor) => factor * power >= rough));
    for (let time = Math.ceil(this.from / step) * step; time <= this.from + this.length; time += step) {
      pen.fillStyle = this.colour("rule");
      pen.fillRect(Math.round(this.x(time)), AXIS - 14, 1, height);
      pen.fillStyle = this.colour("quiet");
      if (this.x(time) < this.left + this.width - 40) pen.fillText(number(time), this.x(time) + 4, 14);
    }
    pen.fillText("cycles", 0, 14);
    this.rows.forEach((lane, row) => {
      pen.fillStyle = this.colour("rule");
      pen.fillRect(0, this.y(row), this.canvas.clientWidth, 1);
      pen.fillStyle = this.colour("text");
      pen.fillText((this.together ? `${lane.block}: ` : "") + lane.name, 0, this.y(row) + ROW / 2);
    });
  }

  hatching() {
    const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 }), pen = tile.getContext("2d");
    pen.fillStyle = this.colour("quiet");
    pen.globalAlpha = 0.35;
    for (let step = 0; step < 6; step++) pen.fillRect(step, 5 - step, 1, 1);
    return this.pen.createPattern(tile, "repeat");
  }

  drawMarks(marks, row, fill, isNamed) {
    const { pen } = this;
    for (const [start, end, label] of marks) {
      if (end <= start || end < this.from || start > this.from + this.length) continue;
      const left = Math.max(this.x(start), this.left), width = Math.min(this.x(end), this.left + this.width) - left;
      pen.fillStyle = fill;
      pen.fillRect(left, this.y(row) + PAD, width > 4 ? width - 1 : width, ROW - 2 * PAD);
      const name = this.labels[label][0];
      if (isNamed && width > 24 && pen.measureText(name).width < width - 8) {
        pen.fillStyle = "#fff";
        pen.fillText(name, left + 4, this.y(row) + ROW / 2 + 1);
      }
    }
  }

  // Signals that held a pipe up are drawn dark. Returns how many were drawn: too many would hide the spans.
  drawArrows() {
    const { pen } = this, arrows = [];
    this.rows.forEach((lane, row) => {
      for (const [start, end, , sender, sent] of lane.waits) {
        const from = this.rows.indexOf(this.lanes[sender]);
        if (from >= 0 && from !== row && end >= this.from && sent <= this.from + this.length) {
          arrows.push({ from, row, sent, end, stalls: end > start });
        }
      }
    });
    if (arrows.length > MOST_ARROWS) return 0;
    pen.strokeStyle = pen.fillStyle = this.colour("text");
    for (const { from, row, sent, end, stalls } of arrows) {
      const down = row > from ? 1 : -1, edge = (ROW / 2 - PAD) * down;
      const x0 = this.x(sent), y0 = this.y(from) + ROW / 2 + edge, x1 = this.x(end), y1 = this.y(row) + ROW / 2 - edge;
      pen.globalAlpha = stalls ? 0.85 : 0.22;
      pen.beginPath();
      pen.moveTo(x0, y0);
      pen.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2, x1, y1 - 4 * down);
      pen.stroke();
      pen.beginPath();
      pen.moveTo(x1, y1);
      pen.lineTo(x1 - 3, y1 - 6 * down);
      pen.lineTo(x1 + 3, y1 - 6 * down);
      pen.fill();
    }
    return arrows.length;
  }
}

const UNWRITTEN = 1e30;
const mix = (a, b, part) => a.map((value, index) => value + (b[index] - value) * Math.min(part, 1));

function heatColour(error) {
  if (error < 0) return [0, 0, 0, 0];
  if (error >= UNWRITTEN) return [107, 47, 179, 255];
  if (error > 1) return mix([251, 164, 68, 255], [179, 18, 31, 255], Math.log10(error) / 3);
  return mix([234, 243, 251, 255], [74, 144, 207, 255], error);
}

function drawHeatMap(canvas) {
  const { name, cells, steps, grid, flat, tolerance } = data.heatMaps[canvas.dataset.index];
  const rows = (canvas.height = cells.length), columns = (canvas.width = cells[0].length);
  canvas.style.height = `${Math.min(rows * 18, rows * Math.max(3, Math.floor(280 / rows)))}px`;
  canvas.style.maxWidth = `${columns * 24}px`;
  const pixels = Uint8ClampedArray.from(cells.flat().flatMap(heatColour));
  canvas.getContext("2d").putImageData(new ImageData(pixels, columns, rows), 0, 0);
  const range = (cell, axis) => {
    const low = cell * steps[axis], high = Math.min(low + steps[axis], grid[axis]) - 1;
    return low === high ? `${low}` : `${low}..${high}`;
  };
  canvas.onpointermove = (event) => {
    const row = Math.floor((event.offsetY / canvas.clientHeight) * rows);
    const column = Math.floor((event.offsetX / canvas.clientWidth) * columns), error = cells[row]?.[column];
    const first = row * steps[0] * grid[1] + column * steps[1], isOne = steps[0] * steps[1] === 1;
    const where = flat ? `${isOne ? "" : "from "}${name}[${first}]` : `${name}[${range(row, 0)}, ${range(column, 1)}]`;
    const size = tolerance !== "exact" ? `${error} times the tolerance` : error > 1 ? "differs" : "equal";
    showTip(event, error >= 0 && [where, error >= UNWRITTEN ? "unwritten" : size]);
  };
  canvas.onpointerleave = (event) => showTip(event, null);
}

for (const root of document.querySelectorAll(".timeline")) new Timeline(root);
document.querySelectorAll(".heat").forEach(drawHeatMap);
document.body.dataset.drawn = "yes";
