// Listings: unpacked when first shown, and coloured only where they are in view.

const data = JSON.parse(document.getElementById("data").textContent);

// fill is the only way in which content enters the page. Strings become text, never markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

async function unpack(text) {
  const bytes = Uint8Array.from(atob(data.Texts[text.Place]), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).split("\n");
}

const number = String.raw`(?<number>(?<![\w.%])-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b)`;
const irTokens = String.raw`(?<keyword>\b(?:serial|parallel|vectorized|unrolled|gpu_\w+|if|else|let|in|of|with|where|over|realize|allocate|produce|dispatch|call|barrier|assert|evaluate|exchange|prefetch)(?=[ :]|$)(?![ ]=))` +
  String.raw`|(?<type>\b(?:(?:u?int|b?float)\d+|index|bool)(?:x\d+)?\b|\b(?:heap|private|shared|scratch)\b)|(?<call>\b[a-z_][\w.]*(?=[(\[]))|` + number;
const languages = {
  ir: irTokens,
  diff: irTokens,
  go: String.raw`(?<comment>\/\/.*)|(?<type>"(?:[^"\\]|\\.)*")|(?<keyword>\b(?:func|return)\b)|(?<call>\b\w+(?=\())|` + number,
  spirv: String.raw`(?<comment>;.*)|(?<keyword>\bOp\w+)|(?<call>%\d+)|(?<type>%\w+)|` + number,
  assembly: String.raw`(?<comment>(?:# |\/\/).*)|(?<call>\.L\w+)|(?<keyword>(?<=^\s+)[a-z][\w.]*)|(?<type>%\w+|\b(?:[xyz]mm|[xwvqds])\d+\b)|` + number,
};

function row(line, n, language) {
  const change = language === "diff" && { "+": "added", "-": "removed", "@": "hunk" }[line[0]];
  const indent = Math.min(line.match(/^[-+]? */)[0].length, 40);
  const element = html("div", { class: `row ${change || ""}`, "data-n": language !== "diff" && n + 1, style: `--hang: ${indent + 2}ch` });
  let end = 0;
  for (const token of change === "hunk" ? [] : line.matchAll(new RegExp(languages[language], "g"))) {
    const kind = Object.keys(token.groups).find((name) => token.groups[name] !== undefined);
    element.append(line.slice(end, token.index), html("span", { class: kind }, token[0]));
    end = token.index + token[0].length;
  }
  element.append(line.slice(end));
  return element;
}

const chunkLines = 100, lineHeight = 19;

// listing gives an element for a text, and a function that goes to the next line with some words.
// Chunks that are out of view hold plain text, so the browser's own search and copying see it all.
function listing(text) {
  const element = html("div", { class: "code", tabindex: 0, "aria-busy": true });
  let lines = [], at = -1;
  const draw = (chunk) => {
    if (chunk.classList.contains("drawn")) return;
    const first = Number(chunk.dataset.first);
    chunk.replaceChildren(...lines.slice(first, first + chunkLines).map((line, i) => row(line, first + i, text.Language)));
    chunk.classList.add("drawn");
  };
  const watcher = new IntersectionObserver((seen) => seen.filter((s) => s.isIntersecting).forEach((s) => draw(s.target)), { root: element, rootMargin: "600px" });
  unpack(text).then((all) => {
    lines = all;
    for (let first = 0; first < lines.length; first += chunkLines) {
      const part = lines.slice(first, first + chunkLines);
      const chunk = html("div", { class: "chunk", "data-first": first, style: `contain-intrinsic-height: auto ${part.length * lineHeight}px` }, part.join("\n"));
      watcher.observe(element.appendChild(chunk));
    }
    draw(element.firstChild);
    element.removeAttribute("aria-busy");
  });
  const find = (words, onward) => {
    element.querySelector(".found")?.classList.remove("found");
    const hits = words ? lines.flatMap((line, n) => (line.includes(words) ? [n] : [])) : [];
    if (hits.length === 0) return words && "no lines";
    at = hits.find((n) => onward && n > at) ?? hits[0];
    const chunk = element.children[Math.floor(at / chunkLines)];
    draw(chunk);
    chunk.children[at % chunkLines].classList.add("found");
    chunk.children[at % chunkLines].scrollIntoView({ block: "center" });
    return `${hits.indexOf(at) + 1} of ${hits.length}`;
  };
  return { element, find };
}

// finder is a search field. Enter goes to the next hit.
function finder(placeholder, find) {
  const count = html("small", { "aria-live": "polite" });
  return [count, html("input", {
    type: "search", placeholder, "aria-label": placeholder,
    input: (e) => (count.textContent = find(e.target.value, false)),
    keydown: (e) => e.key === "Enter" && (count.textContent = find(e.target.value, true)),
  })];
}
