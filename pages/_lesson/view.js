// Builds the screen, and keeps it in step with the state. A step replaces no button, so a click
// that spans two steps still counts, and the focus stays where it is.

const MOST_TOPICS = 10, MOST_UNITS_WITH_NUMBERS = 20;

const button = (className, act, ...children) =>
  make("button", {className, onclick: () => { act(); draw(); }}, ...children);
const opener = (className, part, ...children) => button(className, () => inspect(part), ...children);
const title = (stage, part) => button(`title ${stage}`, () => inspect({stage, ...part()}), say(stage));

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

const choice = make("select", {ariaLabel: say("headline"), onchange: () => { chooseHeadline(choice.selectedIndex); draw(); }},
  ...DATA.headlines.map(line => make("option", {}, line.units.join(""))));
const play = button("primary", () => playOrPause(draw), say("play"));
const titles = {
  glyphs: title("glyphs", () => ({at: followedWindow()})),
  windows: title("windows", () => ({detector: shown[state.row], start: followedWindow()})),
  pooling: title("pooling", () => ({detector: shown[state.row]})),
  scores: title("scores", () => ({topic: result.topic})),
};
const questions = DATA.headlines[0].trials.map(({kind}, at) =>
  button("", () => ask(headline().trials[at]), `${at + 1} ${say(kind)}`));
const yes = button("primary", () => answer(true), say("yes"));
const no = button("primary", () => answer(false), say("no"));
const original = button("", () => ask(null), say("original"));
const frame = box("frame"), strip = box("line"), rowsBox = box("rows"), topicsBox = box("topics");
const rest = make("small", {className: "rest"});
const panel = make("div", {className: "said", role: "status"});
const model = box("model", lines, titles.glyphs, box("strip", strip, frame), titles.windows, titles.pooling,
  rowsBox, rest, titles.scores, topicsBox);
let built = {};

// The parts that depend on the text, which are built again only when it changes.
function build() {
  const images = units.map((unit, at) => Object.assign(opener("glyph", {stage: "glyphs", at}, picture(unit)), {ariaLabel: unit}));
  const rows = shown.map(detector => ({
    name: opener("name", {stage: "detector", detector}, nameOf(detector), make("small", {}, DETECTORS[detector].favourites[0] ?? "")),
    cells: windows[detector].map((_, start) => Object.assign(
      opener("cell", {stage: "windows", detector, start}), {ariaLabel: `${nameOf(detector)} ${ngramAt(detector, start)}`})),
    maximum: opener("bar maximum", {stage: "pooling", detector}),
  }));
  const byScore = DATA.topics.map((_, topic) => topic).sort((a, b) => verdict.scores[b] - verdict.scores[a]);
  const listed = [...new Set([result.topic, ...byScore])].slice(0, MOST_TOPICS).sort((a, b) => a - b);
  const topics = new Map(listed.map(topic =>  // In a fixed order, which gives no answer away.
    [topic, opener("bar topic", {stage: "scores", topic}, make("span", {}, DATA.topics[topic]), make("span"))]));
  strip.replaceChildren(...images);
  rowsBox.replaceChildren(...rows.flatMap(({name, cells, maximum}) => [name, box("line", ...cells), maximum]));
  topicsBox.replaceChildren(...topics.values());
  rest.textContent = say("others", {count: DETECTORS.length - shown.length});
  model.style.setProperty("--units", units.length);
  built = {units, images, rows, topics};
}

// A click is lost if the text under the pointer is replaced between press and release.
function write(node, text) {
  if (node.firstChild) node.firstChild.data = text;
  else node.append(text);
}

function drawRows(now, start) {
  const top = Math.max(1e-6, ...[verdict, result].flatMap(one => shown.map(d => one.maxima[d])));
  const isPooled = state.step > lastWindow();
  built.rows.forEach(({name, cells, maximum}, row) => {
    const d = shown[row], isFollowed = row === state.row && state.step > 0;
    cells.forEach((cell, at) => {
      const value = at < state.step ? windows[d][at].activation : 0;
      const isLegible = value >= 0.05 && units.length <= MOST_UNITS_WITH_NUMBERS;
      write(cell, isLegible ? value.toFixed(1) : "");
      cell.style.background = value >= 0.05 ? `color-mix(in srgb, #b5478a ${percent(0.75 * value / top)}, white)` : "";
      cell.classList.toggle("kept", isPooled && value > 0 && at === strongestWindow(d));
      cell.classList.toggle("here", isFollowed && at === start);
    });
    write(maximum, fixed(now.maxima[d]));
    maximum.style.setProperty("--share", percent(now.maxima[d] / top));
    maximum.classList.toggle("here", isFollowed && isPooled);
    name.classList.toggle("here", isFollowed);
  });
}

function drawTopics(now) {
  for (const [topic, bar] of built.topics) {
    write(bar.lastChild, state.step ? percent(now.chances[topic]) : "");
    bar.style.setProperty("--share", state.step ? percent(now.chances[topic]) : "0%");
    bar.classList.toggle("here", isAtEnd() && topic === (state.open?.topic ?? topicOf(shown[state.row])));
  }
}

// As much of the path as the steps have reached.
function drawPath() {
  lines.replaceChildren();
  if (state.step === 0) return;
  const d = shown[state.row], start = followedWindow(), {cells, maximum} = built.rows[state.row];
  lineFromWindow(built.images.slice(start, start + DETECTORS[d].n), rowsBox, cells[start]);
  const isKept = state.step > lastWindow() && start === strongestWindow(d);
  if (isKept) lineToMaximum(cells[start], maximum);
  if (!isAtEnd()) return;
  shown.forEach((detector, row) => {
    const topic = built.topics.get(state.open?.topic ?? topicOf(detector));
    if (topic && result.maxima[detector] > 0) lineToTopic(built.rows[row].maximum, topic, isKept && row === state.row);
  });
}

function drawQuestions() {
  const focused = document.activeElement, trial = state.trial;
  headline().trials.forEach((one, at) => {
    questions[at].classList.toggle("here", one === trial);
    questions[at].classList.toggle("unaskable", !one.units);
    questions[at].title = one.reason;
  });
  built.images.forEach((image, at) =>
    image.classList.toggle("altered", Boolean(trial?.units) && trial.units[at] !== headline().units[at]));
  yes.hidden = no.hidden = !isAsking() || !isAtEnd() || state.open !== null;
  original.hidden = state.guess === null;
  if (focused.hidden) (original.hidden ? play : original).focus();
}

function draw() {
  if (built.units !== units) build();
  const now = judge(windows, state.step), start = followedWindow();
  let stage = isAtEnd() ? "scores" : "pooling";
  if (state.step <= lastWindow()) stage = isSliding() ? "windows" : "glyphs";
  for (const name in titles) titles[name].classList.toggle("reached", name === stage);
  const span = Math.min(DETECTORS[shown[state.row]].n, units.length);
  frame.style.cssText = `--start: ${start}; --span: ${span}; opacity: ${state.step ? 1 : 0}`;
  write(play, say(state.timer ? "pause" : "play"));
  drawRows(now, start);
  drawTopics(now);
  drawQuestions();
  panel.replaceChildren(...panelContent());
  drawPath();
}

const KEYS = {
  " ": () => playOrPause(draw),
  ArrowRight: () => jump(nextStep()),
  ArrowLeft: () => jump(state.step - 1),
  Home: restart,
  End: () => jump(Infinity),
  Escape: () => ask(null),
  y: () => answer(true),
  n: () => answer(false),
  ...Object.fromEntries(questions.map((_, at) => [at + 1, () => ask(headline().trials[at])])),
};

function onKey(event) {
  const act = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();  // Also on release, when Space would press the button that has the focus.
  if (event.type === "keyup") return;
  act();
  draw();
}

function begin() {
  document.querySelector("main").append(
    box("controls", choice, play,
      button("", KEYS.ArrowLeft, say("back")), button("", KEYS.ArrowRight, say("step")), button("", restart, say("restart")),
      button("", toggleFullScreen, say("fullScreen")), make("small", {}, say("keys"))),
    model,
    box("panel", panel, box("replies", yes, no, original)),
    box("controls", make("b", {}, say("ask")), ...questions));
  draw();
  new ResizeObserver(drawPath).observe(model);
  document.addEventListener("keydown", onKey);
  document.addEventListener("keyup", onKey);
}

chooseHeadline(0);
// Chromium keeps the empty boxes of text that it drew before the Chinese font came.
document.fonts.load("1em sentrep-han", "字").finally(begin);
if (document.activeElement === document.body && window.parent !== window) window.focus();
