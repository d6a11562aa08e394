// Links source, generic code and assembly. All text goes in through textContent.
const ROW = 18, SPARE_ROWS = 10, LONGEST_CHAIN = 40;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// A list that holds only the rows in view, so that its length does not matter.
class Pane {
  constructor(box, rows, draw, onPick) {
    Object.assign(this, { box, rows, draw, lit: new Set(), picked: null });
    this.sheet = box.appendChild(element("div", "sheet"));
    this.sheet.style.height = `${rows.length * ROW}px`;
    box.addEventListener("scroll", () => this.paint());
    box.addEventListener("click", (event) => {
      const row = event.target.closest("[data-index]");
      if (row) onPick(Number(row.dataset.index));
    });
    this.paint();
  }

  paint() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW) - SPARE_ROWS);
    const count = Math.ceil(this.box.clientHeight / ROW) + 2 * SPARE_ROWS;
    this.sheet.style.paddingTop = `${first * ROW}px`;
    this.sheet.replaceChildren(...this.rows.slice(first, first + count).map((data, offset) => {
      const index = first + offset, row = this.draw(data, index);
      row.dataset.index = index;
      row.classList.toggle("lit", this.lit.has(index));
      row.classList.toggle("picked", index === this.picked);
      return row;
    }));
  }

  // Lights the rows that pass `test`, and brings `picked`, or else the first of them, into view.
  light(test, picked = null) {
    this.lit = new Set([...this.rows.keys()].filter((index) => test(this.rows[index], index)));
    this.picked = picked;
    const [first] = this.lit, top = (picked ?? first) * ROW, { scrollTop, clientHeight } = this.box;
    if (top < scrollTop || top + ROW > scrollTop + clientHeight) this.box.scrollTop = top - 3 * ROW;
    this.paint();
  }
}

class Profile {
  constructor(root) {
    Object.assign(this, JSON.parse(root.querySelector("script").textContent), { root });
    const box = (name) => root.querySelector(`[data-pane=${name}]`);
    const span = (className, text) => element("span", className, text);
    const oneFile = new Set(this.source.map(({ name }) => name.replace(/\d+$/, ""))).size === 1;
    this.sourcePane = new Pane(box("source"), this.source, ({ name, text, share }) => element(
      "div", "", span("share", share >= 0.005 ? `${Math.round(100 * share)}%` : ""),
      span("margin", oneFile && text ? name.split(":").pop() : name), text,
    ), (index) => this.showPlace(index));
    this.stepPane = new Pane(box("steps"), this.steps, ({ text, became }) =>
      element("div", became.length ? "" : "pseudo", text), (index) => this.showStep(index));
    this.codePane = new Pane(box("code"), this.code, ([text, unit, , , block, vgprs], index) => element(
      "div", unit, span("margin", block === this.code[index - 1]?.[4] ? "" : block),
      span("share", vgprs || ""), text,
    ), (index) => this.showInstruction(index));
    root.addEventListener("click", (event) => this.follow(event));
  }

  follow(event) {
    const plot = event.target.closest(".plot"), link = event.target.closest("a");
    if (plot) {
      const { left, width } = plot.getBoundingClientRect(), { length } = this.code;
      this.showInstruction(Math.min(length - 1, Math.floor((event.clientX - left) / width * length)));
    } else if (link) {
      event.preventDefault();
      const { place, step, instruction } = link.dataset;
      if (place) this.showPlace(this.placeNamed(place));
      else if (step) this.showStep(Number(step));
      else this.showInstruction(Number(instruction));
      this.root.querySelector(".panes").scrollIntoView({ block: "nearest" });
    }
  }

  placeNamed(name) {
    return this.source.findIndex(({ place }) => place === name);
  }

  showPlace(place, instruction = null) {
    const isOwn = (step) => step.place === place || this.origins[step.origin]?.places.includes(place);
    const isMade = ([, , step, at]) => at === place || (step !== null && isOwn(this.steps[step]));
    // An access is most often what makes a line slow.
    const made = this.code.filter((row) => row[2] !== null && isMade(row));
    const shown = instruction === null ? made.find((row) => this.steps[row[2]].access) ?? made[0] : undefined;
    this.sourcePane.light((_, index) => index === place, place);
    this.stepPane.light(isOwn, shown?.[2] ?? null);
    this.lightCode(isMade, shown ? this.code.indexOf(shown) : instruction);
    this.tell(shown?.[2] ?? (instruction === null ? [...this.stepPane.lit][0] : undefined));
  }

  showStep(index, instruction = null) {
    const { place, into } = this.steps[index];
    this.sourcePane.light((_, at) => at === place);
    this.stepPane.light((step, at) => at === index || step.into.includes(index), index);
    this.lightCode(([, , step]) => step === index || into.includes(step), instruction);
    this.tell(index);
  }

  showInstruction(index) {
    const [, , step, place] = this.code[index];
    if (step === null) this.showPlace(place ?? -1, index);
    else this.showStep(step, index);
  }

  lightCode(test, picked) {
    this.codePane.light(test, picked);
    const marks = this.root.querySelector(".marks"), floor = marks?.ownerSVGElement.viewBox.baseVal.height;
    const shown = [...this.codePane.lit, ...(picked === null ? [] : [picked])];
    marks?.setAttribute("d", shown.map((index) => `M${index + 0.5} ${floor}v${-floor / 12}`).join(""));
  }

  // The history of a step, and why it is not scalar.
  tell(index) {
    const panel = this.root.querySelector(".history"), step = this.steps[index];
    if (!step) return panel.replaceChildren();
    const entry = (title, note, lines) => element("div", "entry", element("b", "", title),
      element("div", "", element("span", "aside", note), element("pre", "", lines.join("\n"))));
    const origin = this.origins[step.origin];
    const entries = origin ? [entry("given", "", [origin.text])] : [];
    for (const [pass, rules, code] of origin?.history ?? []) {
      entries.push(entry(pass, rules.join("; "), code.length ? code : ["(gone)"]));
    }
    entries.push(entry("instruction-select", step.rule ?? step.fate, step.became));
    if (step.access) entries.push(entry("address", "", [step.access]));
    const chain = [];
    for (let at = index; this.steps[at]?.cause; at = this.steps[at].cause[0]) {
      const { text, place, cause: [, reason, remedy] } = this.steps[at];
      chain.push(`${text}  ${this.source[place]?.name ?? ""}`);
      chain.push(...[reason, remedy].filter(Boolean).map((words) => `    ${words}`));
    }
    if (chain.length > LONGEST_CHAIN) chain.splice(LONGEST_CHAIN / 2, chain.length - LONGEST_CHAIN, "...");
    if (chain.length) entries.push(entry("why not scalar", "", chain));
    panel.replaceChildren(...entries);
  }
}

for (const root of document.querySelectorAll(".profile")) {
  const profile = new Profile(root), first = root.querySelector(".chances [data-place]");
  if (first) profile.showPlace(profile.placeNamed(first.dataset.place));
}
