// Draws the model and steps through it. Headlines go in as text nodes, never as markup.

const ROWS = 8, FOR_THE_RIVAL = 3, PAUSE = 650;
const state = {line: 0, trial: null, guess: null, step: 0, timer: null, open: null, row: 0};
let units, windows, verdict, shown;

const say = (key, values = {}) => DATA.texts[key].replace(/{(\w+)}/g, (_, name) => values[name]);
const capital = word => word[0].toUpperCase() + word.slice(1);
const percent = chance => `${Math.round(100 * chance)}%`;
const fixed = value => value.toFixed(2).replace("-", "−");
const signed = value => `${value < 0 ? "−" : "+"} ${Math.abs(value).toFixed(2)}`;
const nameOf = d => say("detector", {n: DETECTORS[d].n, k: DETECTORS[d].k + 1});
const ngramAt = (d, start) => units.slice(start, start + DETECTORS[d].n).join("").replaceAll(BLANK, "□");
const headline = () => DATA.headlines[state.line];
const lastWindow = () => Math.max(...windows.map(row => row.length));
const lastStep = () => lastWindow() + 2;

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
const box = (className, ...children) => make("div", {className}, ...children);
const button = (className, act, ...children) =>
  make("button", {className, onclick: () => { act(); draw(); }}, ...children);
const opener = (className, what, ...children) => button(className, () => open(what), ...children);

function picture(unit) {
  const canvas = make("canvas", {width: 20, height: 20}), start = DATA.units.indexOf(unit) * 400;
  const image = new ImageData(20, 20);
  BITMAPS.subarray(start, start + 400).forEach((ink, at) => { image.data[4 * at + 3] = ink; });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// The rows are the detectors that do most for the headline's two likeliest topics, also during a trial.
function load(newUnits, step) {
  const own = judge(slide(headline().units));
  const mean = d => sum(DATA.topics.map((_, t) => weightOf(t, d))) / DATA.topics.length;
  const ranked = topic => {
    const effects = own.maxima.map((m, d) => m * (weightOf(topic, d) - mean(d)));
    return effects.map((_, d) => d).sort((a, b) => effects[b] - effects[a]);
  };
  const rival = largest(own.scores.map((score, t) => t === own.topic ? -Infinity : score));
  shown = [...new Set([...ranked(own.topic).slice(0, ROWS - FOR_THE_RIVAL), ...ranked(rival)])].slice(0, ROWS);
  [verdict, units, windows] = [own, newUnits, slide(newUnits)];
  Object.assign(state, {open: null, step: Math.min(step, lastStep())});
}

function stop() { clearInterval(state.timer); state.timer = null; }
function go(step) {
  state.step = Math.max(0, Math.min(step, lastStep()));
  if (state.step === lastStep()) stop();
}
function play() {
  if (state.timer) return stop();
  go(state.step % lastStep() + 1);
  state.timer = setInterval(() => { go(state.step + 1); draw(); }, PAUSE);
}
function open(what) {
  stop();
  state.open = what;
  if ("detector" in what) state.row = shown.indexOf(what.detector);
  if (what.stage === "windows") go(Math.max(state.step, what.start + 1));
  if (what.stage === "pooling" || what.stage === "scores") go(lastStep());
}
function ask(trial) {
  stop();
  Object.assign(state, {trial: trial ?? null, guess: null});
  load(headline().units, Infinity);
}
function answer(stays) {
  if (!state.trial || state.guess !== null) return;
  state.guess = stays;
  load(state.trial.units, Infinity);
}

function arithmetic({stage, detector: d, start, topic, at}, now) {
  const sums = (...parts) => box("sums", ...parts.map(part => make("span", {}, part)));
  if (stage === "glyphs") {
    const first = Array.from(featuresOf(units[at]).slice(0, 12), fixed);
    return [picture(units[at]), say("ofGlyph", {unit: units[at], count: WIDTH}), sums(...first, "…")];
  }
  if (stage === "windows") {
    const {dots, activation} = windows[d][start];
    const terms = dots.map((dot, i) => `${signed(dot)} (${(units[start + i] ?? BLANK).trim() || say("blankName")})`);
    return [say("ofWindow", {detector: nameOf(d), ngram: ngramAt(d, start)}),
      sums(`max(0, ${fixed(DETECTORS[d].bias)} (${say("bias")})`, ...terms, `) = ${fixed(activation)}`)];
  }
  if (stage === "pooling") {
    const values = windows[d].map(w => w.activation);
    return [say("ofPooling", {detector: nameOf(d), ngram: ngramAt(d, largest(values))}),
      sums(`max(${values.map(fixed).join(", ")}) = ${fixed(now.maxima[d])}`)];
  }
  if (stage === "scores") {
    const terms = shown.map(row => `${signed(weightOf(topic, row))} × ${fixed(now.maxima[row])}`);
    const rest = now.scores[topic] - HEAD_BIASES[topic] - sum(shown.map(row => weightOf(topic, row) * now.maxima[row]));
    const others = `${signed(rest)} (${say("others", {count: DETECTORS.length - shown.length})})`;
    return [say("ofScore", {topic: DATA.topics[topic]}),
      sums(`${fixed(HEAD_BIASES[topic])} (${say("bias")})`, ...terms, others, `= ${fixed(now.scores[topic])}`),
      say("ofSoftmax", {score: fixed(now.scores[topic]), chance: percent(now.chances[topic])})];
  }
  const favourite = DATA.topics[largest(DATA.topics.map((_, t) => weightOf(t, d)))];
  return [say("ofDetector", {detector: nameOf(d), topic: favourite}),
    box("sums favourites", ...DETECTORS[d].favourites.map(ngram => make("span", {}, ngram)))];
}

function trialPanel(now) {
  const {kind, old} = state.trial, topic = DATA.topics[verdict.topic];
  if (state.guess === null) {
    return [say(`ask${capital(kind)}`, {old, new: state.trial.new, topic}),
      box("sums", button("primary", () => answer(true), say("yes")), button("primary", () => answer(false), say("no")))];
  }
  const [before, after] = [verdict, now].map(one => percent(one.chances[verdict.topic]));
  return [make("b", {}, say(state.guess === (now.topic === verdict.topic) ? "right" : "wrong")),
    ` ${say("outcome", {topic, before, after, now: DATA.topics[now.topic]})} ${say(`why${capital(kind)}`)}`,
    box("sums", button("", () => ask(null), say("original")))];
}

function narration(now, start, d) {
  if (state.step === 0) return [say("atStart"), " ", headline().note];
  if (state.step <= lastWindow()) return [say("atWindow", {ngram: ngramAt(d, start)}),
    box("", ...arithmetic({stage: "windows", detector: d, start}, now))];
  if (state.step < lastStep()) return [say("atPooling")];
  const doubt = DATA.doubts.find(([, limit]) => now.chances[now.topic] < limit);
  return [say("atScores", {topic: DATA.topics[now.topic], chance: percent(now.chances[now.topic])}), " ", doubt ? say(doubt[0]) : ""];
}

function detectorRow(d, row, now, top, start) {
  const values = windows[d].map(w => w.activation), isPooled = state.step > lastWindow();
  const cells = values.map((value, at) => {
    const marks = (!isPooled && at === start && row === state.row ? " here" : "") + (isPooled && at === largest(values) ? " kept" : "");
    const cell = opener(`cell${marks}`, {stage: "windows", detector: d, start: at});
    if (at < state.step) {
      cell.style.background = `rgb(181 71 138 / ${0.85 * value / top})`;
      cell.append(value >= 0.05 && units.length <= 20 ? value.toFixed(1) : "");
    }
    cell.ariaLabel = `${nameOf(d)} ${ngramAt(d, at)}`;
    return cell;
  });
  const pooled = opener("bar maximum", {stage: "pooling", detector: d}, fixed(now.maxima[d]));
  pooled.style.setProperty("--share", percent(now.maxima[d] / top));
  return [opener(`name${row === state.row ? " here" : ""}`, {stage: "detector", detector: d},
    nameOf(d), make("small", {}, DETECTORS[d].favourites[0] ?? "")), box("line", ...cells), pooled];
}

function draw() {
  const now = judge(windows, state.step), d = shown[state.row];
  const isSliding = state.step > 0 && state.step <= lastWindow();
  const start = state.open?.start ?? Math.min(Math.max(state.step - 1, 0), windows[d].length - 1);
  const top = Math.max(1e-6, ...[verdict, judge(windows)].flatMap(one => shown.map(row => one.maxima[row])));
  const stage = state.step === 0 ? "glyphs" : isSliding ? "windows" : state.step < lastStep() ? "pooling" : "scores";
  const title = (name, what) => opener(`title${name === stage ? " here" : ""}${name === "glyphs" ? " first" : ""}`, {stage: name, ...what}, say(name));
  const choice = make("select", {ariaLabel: say("headline"), onchange: () => { state.line = choice.selectedIndex; ask(null); go(0); draw(); }},
    ...DATA.headlines.map((line, at) => make("option", {selected: at === state.line}, line.units.join(""))));
  const topics = now.chances.map((_, t) => t).sort((a, b) => verdict.scores[b] - verdict.scores[a]).slice(0, 10)
    .sort((a, b) => a - b).map(t => {  // In a fixed order, which gives no answer away.
    const bar = opener("bar topic", {stage: "scores", topic: t}, make("span", {}, DATA.topics[t]), state.step ? percent(now.chances[t]) : "");
    bar.style.setProperty("--share", state.step ? percent(now.chances[t]) : "0%");
    return bar;
  });
  frame.style.cssText = `--start: ${start}; --span: ${Math.min(DETECTORS[d].n, units.length)}; opacity: ${+(isSliding || state.open?.stage === "windows")}`;
  strip.replaceChildren(...units.map((unit, at) => opener("glyph", {stage: "glyphs", at}, picture(unit))));
  main.style.setProperty("--cell", `min(40px, 100% / ${units.length})`);
  bar.replaceChildren(choice,
    button("primary", play, say(state.timer ? "pause" : "play")),
    ...[["back", -1], ["step", 1], ["restart", -Infinity]].map(([name, by]) => button("", () => move(by), say(name))),
    button("", () => document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(), say("fullScreen")),
    make("small", {}, say("keys")));
  corner.replaceChildren(title("glyphs", {at: start}));
  grid.replaceChildren(title("windows", {detector: d, start}), box(""), title("pooling", {detector: d}),
    ...shown.flatMap((row, at) => detectorRow(row, at, now, top, start)),
    make("small", {}, say("others", {count: DETECTORS.length - shown.length})));
  side.replaceChildren(title("scores", {topic: verdict.topic}), ...topics);
  panel.replaceChildren(...(state.open ? arithmetic(state.open, now) : state.trial ? trialPanel(judge(windows)) : narration(now, start, d)));
  trials.replaceChildren(make("b", {}, say("ask")), ...headline().trials.map((trial, at) =>
    button(trial === state.trial ? "here" : "", () => ask(trial), `${at + 1} ${say(trial.kind)}`)));
}

function move(by) { stop(); state.open = null; go(state.step + by); }

function onKey(event) {
  const trial = headline().trials[event.key - 1];
  const act = trial ? () => ask(trial) : {
    " ": () => { state.open = null; play(); }, ArrowRight: () => move(1), ArrowLeft: () => move(-1),
    Home: () => move(-Infinity), End: () => move(Infinity), Escape: () => ask(null),
    y: () => answer(true), n: () => answer(false),
  }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!act || event.ctrlKey || event.metaKey || event.altKey || event.target.closest?.("input, textarea, select")) return;
  event.preventDefault();
  act();
  draw();
}

// The frame stays between drawings, so that it glides.
const main = document.querySelector("main"), frame = box("frame"), strip = box("line");
const [bar, corner, grid, side, panel, trials] = ["controls", "", "grid", "side", "panel", "controls"].map(name => box(name));
panel.role = "status";
main.append(bar, box("model", box("", box("grid top", corner, box("strip", strip, frame)), grid), side), panel, trials);
document.addEventListener("keydown", onKey);
load(headline().units, 0);
// Chromium keeps the empty boxes of text that it drew before the Chinese font came.
document.fonts.load("1em sentrep-han", "字").finally(draw);
if (document.activeElement === document.body && window.parent !== window) window.focus();
