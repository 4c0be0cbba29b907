// Where the lesson stands, and what the teacher can do to it. Nothing here draws.

const ROWS = 8, FOR_THE_RIVAL = 3, PAUSE = 650;
const state = {line: 0, trial: null, guess: null, step: 0, timer: null, open: null, row: 0};
// `verdict` is on the headline as typed. `units`, `windows` and `result` follow a change to it.
let verdict, rival, shown, units, windows, result;

const headline = () => DATA.headlines[state.line];
const lastWindow = () => Math.max(...windows.map(row => row.length));
const lastStep = () => lastWindow() + 2;
const isSliding = () => state.step > 0 && state.step <= lastWindow();
const isAtEnd = () => state.step === lastStep();
const isAsking = () => Boolean(state.trial?.units) && state.guess === null;
const strongestWindow = d => largest(windows[d].map(w => w.activation));
const doubtOf = ({chances, topic}) => DATA.doubts.find(([, limit]) => chances[topic] < limit)?.[0];

// Of the topics in the running, the one that weighs this detector most.
function topicOf(d) {
  const candidates = [result.topic, verdict.topic, rival];
  return candidates[largest(candidates.map(topic => weightOf(topic, d)))];
}

// The window that the picture follows: the one clicked, the sliding one, or the one that is kept.
function followedWindow() {
  const d = shown[state.row];
  if (state.open?.stage === "windows") return state.open.start;
  if (state.step > lastWindow()) return strongestWindow(d);
  return Math.min(Math.max(state.step - 1, 0), windows[d].length - 1);
}

function stop() {
  clearInterval(state.timer);
  state.timer = null;
}

function go(step) {
  state.open = null;
  state.step = Math.max(0, Math.min(step, lastStep()));
  if (isAtEnd()) stop();
}

// The whole picture of these units, following the row that does most for their topic.
function show(newUnits) {
  units = newUnits;
  windows = slide(units);
  result = judge(windows);
  state.row = largest(shown.map(d => effectOf(result, result.topic, d)));
  go(Infinity);
}

// The rows are the detectors that do most for the two likeliest topics. They stay during a trial.
function chooseHeadline(line) {
  state.line = line;
  verdict = judge(slide(headline().units));
  rival = largest(verdict.scores.map((score, topic) => topic === verdict.topic ? -Infinity : score));
  const ranked = topic => {
    const effects = DETECTORS.map((_, d) => effectOf(verdict, topic, d));
    return effects.map((_, d) => d).sort((a, b) => effects[b] - effects[a]);
  };
  const leaders = ranked(verdict.topic).slice(0, ROWS - FOR_THE_RIVAL);
  shown = [...new Set([...leaders, ...ranked(rival)])].slice(0, ROWS);
  ask(null);
}

// With null, it returns to the headline as typed.
function ask(trial) {
  Object.assign(state, {trial, guess: null});
  show(headline().units);
}

function answer(stays) {
  if (!isAsking()) return;
  state.guess = stays;
  show(state.trial.units);
}

function restart() {
  ask(null);
  go(0);
}

function jump(step) {
  stop();
  go(step);
}

// After the whole picture comes the first window again.
const nextStep = () => state.step % lastStep() + 1;

function playOrPause(afterStep) {
  if (state.timer) return stop();
  state.timer = setInterval(() => { go(state.step + 1); afterStep(); }, PAUSE);
  go(nextStep());
}

// Open the arithmetic of one part, at a step that has reached it.
function inspect(part) {
  const needed = {windows: part.start + 1, pooling: lastStep(), scores: lastStep()}[part.stage] ?? 0;
  jump(Math.max(state.step, needed));
  state.open = part;
  if ("detector" in part) state.row = shown.indexOf(part.detector);
}
