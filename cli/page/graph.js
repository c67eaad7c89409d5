
// The stage graph, whose boxes and edges come already placed.

const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const places = {
  given: "An input or a table.",
  stored: "Computed whole, by kernels of its own.",
  fused: "Computed a part at a time, inside another stage's loops.",
  inlined: "Computed again wherever it is read.",
};

// edgePath runs straight down through each row, and curves between rows.
function edgePath(points, half) {
  let path = `M${points[0][0]},${points[0][1] + half}`;
  for (let i = 1; i < points.length; i++) {
    const [x0, y0] = points[i - 1], [x, y] = points[i], middle = (y0 + y) / 2;
    path += `C${x0},${middle} ${x},${middle - 6} ${x},${y - half - 7}V${i < points.length - 1 ? y + half : y - half - 1}`;
  }
  return path;
}

function drawBox(box, stage, height, href) {
  return svg("a", { href, class: `box ${stage.Place}${stage.Output ? " output" : ""}`, "data-stage": box.Stage },
    svg("title", {}, stage.Name),
    svg("rect", { x: box.X - box.Width / 2, y: box.Y - height / 2, width: box.Width, height, rx: 7 }),
    svg("text", { x: box.X, y: box.Y - 3 }, box.Label),
    svg("text", { x: box.X, y: box.Y + 13 }, [stage.Type, stage.Predicted].filter(Boolean).join(" · ")));
}

function describeStage(target, id, link) {
  const stage = target.Stages[id];
  const chips = (title, ids) => ids?.length ? [html("h3", {}, title),
    html("div", { class: "key" }, ids.map((i) => html("a", { class: `chip ${target.Stages[i].Place}`, href: link(i) }, target.Stages[i].Name)))] : [];
  const those = (test) => target.Stages.flatMap((other, i) => (i !== id && test(other) ? [i] : []));
  return [
    html("h2", {}, stage.Name),
    html("small", {}, [stage.Output && "output", stage.Type, `${stage.Rank} dimensions`, stage.Pos].filter(Boolean).join(" · ")),
    html("h3", {}, stage.Place), html("p", {}, places[stage.Place]),
    html("p", { class: "hint" }, [stage.Reason && !stage.Output && `Why: ${stage.Reason}.`, stage.Predicted && `Its own loops should take about ${stage.Predicted}.`].filter(Boolean).join(" ")),
    chips("Reads", stage.Reads), chips("Read by", those((other) => other.Reads?.includes(id))),
    stage.Place === "stored" ? chips("Its kernels also compute", those((other) => other.Within?.includes(id))) : chips("In the kernels of", stage.Within),
    stage.Place === "given" ? [] : [html("h3", {}, "Definition"), listing(stage.Formulas).element],
  ].flat();
}

// graphView gives the elements of the tab, and a function that selects a stage without drawing them again.
function graphView(target, form, link) {
  const drawing = target.Graphs[form], margin = 24;
  const [width, height] = [drawing.Width + 2 * margin, drawing.Height + 2 * margin];
  const edges = (drawing.Edges ?? []).map((e) => svg("path", { class: "edge", d: edgePath(e.Points, drawing.BoxHeight / 2) }));
  const boxes = drawing.Boxes.map((b) => drawBox(b, target.Stages[b.Stage], drawing.BoxHeight, link(b.Stage, form)));
  const wires = svg("g", {}, edges);
  const picture = svg("svg", { viewBox: `${-margin} ${-margin} ${width} ${height}`, width, height, "aria-label": "The stages" },
    svg("marker", { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: "auto" }, svg("path", { d: "M0,0L8,4L0,8z" })),
    wires, boxes);
  const canvas = html("div", { class: "canvas", tabindex: 0 }, picture), aside = html("aside", {});
  let scale = 1, hit = -1;
  const zoom = (to) => {
    const [x, y] = [(canvas.scrollLeft + canvas.clientWidth / 2) / scale, (canvas.scrollTop + canvas.clientHeight / 2) / scale];
    scale = Math.min(Math.max(to, 0.05), 2);
    fill(picture, { width: width * scale, height: height * scale }, []);
    canvas.scrollTo(x * scale - canvas.clientWidth / 2, y * scale - canvas.clientHeight / 2);
  };
  const find = (words, onward) => {
    const hits = boxes.filter((box) => box.classList.toggle("found", words !== "" && target.Stages[box.dataset.stage].Name.includes(words)));
    if (hits.length === 0) return words && "no stages";
    hit = onward ? (hit + 1) % hits.length : 0;
    hits[hit].scrollIntoView({ block: "center", inline: "center" });
    return `${hit + 1} of ${hits.length}`;
  };
  const forms = html("nav", { class: "switch" });
  const bar = html("div", { class: "bar" }, forms,
    html("div", { class: "switch" },
      html("button", { "aria-label": "Zoom out", click: () => zoom(scale / 1.3) }, "−"),
      html("button", { click: () => zoom(Math.min(canvas.clientWidth / width, canvas.clientHeight / height, 1)) }, "Fit"),
      html("button", { "aria-label": "Zoom in", click: () => zoom(scale * 1.3) }, "+")),
    html("div", { class: "key" }, Object.entries(places).map(([place, title]) =>
      html("span", { class: `chip ${place}`, title }, `${target.Stages.filter((s) => s.Place === place).length} ${place}`))),
    finder("Find a stage", find));
  const select = (id) => {
    forms.replaceChildren(...["All", "Not inlined"].map((title, i) => html("a", { href: link(id, i), "aria-current": i === form }, title)));
    aside.replaceChildren(...describeStage(target, id, (i) => link(i, form)));
    edges.forEach((path, i) => path.classList.toggle("near", [drawing.Edges[i].From, drawing.Edges[i].To].includes(id)) && wires.append(path));
    picture.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const box = boxes.find((b) => Number(b.dataset.stage) === id);
    box?.setAttribute("aria-current", true);
    box?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  return { elements: [html("section", {}, bar, canvas), aside], select };
}
