
// The tabs. All that is shown follows from the address, #TARGET/TAB/ITEM/FORM, so views can be linked to.

function codeSection(title, hint, text, forms) {
  const { element, find } = listing(text);
  return html("section", {},
    html("div", { class: "bar" }, html("h2", {}, title), forms, html("span", { class: "hint" }, hint || `${text.Lines} lines`), finder("Find", find)),
    element);
}

const oneText = (title, hint, text) => ({ elements: [codeSection(title, hint, text)], select() {} });

// listView shows one of some passes or kernels. Each run of passes that changed nothing is folded into a row.
function listView(items, link) {
  const list = html("nav", { class: "list" }), links = new Map();
  let folded;
  items.forEach((item, i) => {
    if (item.Forms) {
      folded = null;
      links.set(i, list.appendChild(html("a", { title: item.Name }, html("span", {}, item.Name), html("small", {}, item.Note))));
    } else {
      folded ??= list.appendChild(html("details", {}, html("summary", {})));
      folded.append(html("div", {}, item.Name));
      folded.firstChild.textContent = `${folded.children.length - 1} unchanged`;
    }
  });
  let section = html("section", {}, html("div", { class: "bar" }, "There are none."));
  const select = (chosen, form) => {
    if (links.size === 0) return;
    if (!links.has(chosen)) chosen = links.keys().next().value;
    const item = items[chosen], text = item.Forms[form] ?? item.Forms[0];
    links.forEach((a, i) => {
      a.removeAttribute("aria-current");
      fill(a, { href: link(i, form), "aria-current": i === chosen }, []);
    });
    links.get(chosen).scrollIntoView({ block: "nearest" });
    const forms = html("nav", { class: "switch" }, item.Forms.map((f, i) => html("a", { href: link(chosen, i), "aria-current": f === text }, f.Title)));
    section.replaceWith((section = codeSection(item.Name, "", text, forms)));
  };
  return { elements: [list, section], select };
}

const tabs = {
  stages: { title: "Stages", count: (t) => t.Stages.length, view: (t, link, form) => graphView(t, form, link) },
  schedule: { title: "Schedule", view: (t) => oneText("Schedule", "What lux chose, as Go that you can paste and edit.", t.Schedule) },
  loops: { title: "Loops", view: (t) => oneText("Loop nests", "Where each stage is stored and computed. Ranges include both ends.", t.Loops) },
  passes: { title: "Passes", count: (t) => t.Passes.length, view: (t, link) => listView(t.Passes, link) },
  kernels: { title: "Kernels", count: (t) => t.Kernels?.length ?? 0, view: (t, link) => listView(t.Kernels ?? [], link) },
};

let shown = {};

function show() {
  const [kind, name, itemWord, formWord] = location.hash.slice(1).split("/");
  const target = data.Targets.find((t) => t.Kind === kind) ?? data.Targets[0];
  const tab = Object.hasOwn(tabs, name) ? name : "stages", form = formWord === "1" ? 1 : 0;
  let item = parseInt(itemWord, 10);
  if (tab === "stages" && !target.Stages[item]) item = 0;

  document.getElementById("targets").replaceChildren(...data.Targets.map((t) =>
    html("a", { href: `#${t.Kind}/${tab}`, title: t.Device, "aria-current": t === target }, t.Kind)));
  document.getElementById("tabs").replaceChildren(...Object.entries(tabs).map(([key, { title, count }]) =>
    html("a", { href: `#${target.Kind}/${key}`, "aria-current": key === tab }, title, count && html("small", {}, String(count(target))))));
  document.getElementById("device").textContent =
    [target.Device, target.Predicted && `predicted ${target.Predicted}`, target.Measured && `tuned to ${target.Measured}`].filter(Boolean).join(" · ");

  const key = [target.Kind, tab, tab === "stages" && form].join();
  if (shown.key !== key) {
    shown = { key, ...tabs[tab].view(target, (i, f) => `#${target.Kind}/${tab}/${i}/${f}`, form) };
    document.querySelector("main").replaceChildren(...shown.elements);
  }
  shown.select(item, form);
}

addEventListener("hashchange", show);
show();
