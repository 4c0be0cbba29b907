// What the panel says. Headlines go in as text nodes, never as markup.

const say = (key, values = {}) => DATA.texts[key].replace(/{(\w+)}/g, (_, name) => values[name]);
const capital = word => word[0].toUpperCase() + word.slice(1);
const percent = chance => `${Math.round(100 * chance)}%`;
const fixed = value => value.toFixed(2).replace("-", "−");
const signed = value => `${value < 0 ? "−" : "+"} ${Math.abs(value).toFixed(2)}`;
const nameOf = d => say("detector", {n: DETECTORS[d].n, k: DETECTORS[d].k + 1});
const ngramAt = (d, start) => units.slice(start, start + DETECTORS[d].n).join("").replaceAll(BLANK, "□");
// Chinese puts no space after its full stop.
const sentences = (...parts) => parts.filter(Boolean).join(" ").replace(/(?<=[。？]) /g, "");

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
const box = (className, ...children) => make("div", {className}, ...children);
const spans = (className, ...parts) => box(className, ...parts.map(part => make("span", {}, part)));

function picture(unit) {
  const canvas = make("canvas", {width: 20, height: 20}), start = DATA.units.indexOf(unit) * 400;
  const image = new ImageData(20, 20);
  BITMAPS.subarray(start, start + 400).forEach((ink, at) => { image.data[4 * at + 3] = ink; });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function arithmetic({stage, detector: d, start, topic, at}) {
  if (stage === "glyphs") {
    const first = Array.from(featuresOf(units[at]).slice(0, 12), fixed);
    return [picture(units[at]), say("ofGlyph", {unit: units[at], count: WIDTH}), spans("sums", ...first, "…")];
  }
  if (stage === "windows") {
    const {dots, activation} = windows[d][start];
    const terms = dots.map((dot, i) => `${signed(dot)} (${(units[start + i] ?? BLANK).trim() || say("blankName")})`);
    return [say("ofWindow", {detector: nameOf(d), ngram: ngramAt(d, start)}),
      spans("sums", `max(0, ${fixed(DETECTORS[d].bias)} (${say("bias")})`, ...terms, `) = ${fixed(activation)}`)];
  }
  if (stage === "pooling") {
    const values = windows[d].map(w => fixed(w.activation));
    return [say("ofPooling", {detector: nameOf(d), ngram: ngramAt(d, strongestWindow(d))}),
      spans("sums", `max(${values.join(", ")}) = ${fixed(result.maxima[d])}`)];
  }
  if (stage === "scores") {
    const score = result.scores[topic];
    const terms = shown.map(row => `${signed(weightOf(topic, row))} × ${fixed(result.maxima[row])}`);
    const rest = score - HEAD_BIASES[topic] - sum(shown.map(row => weightOf(topic, row) * result.maxima[row]));
    const others = `${signed(rest)} (${say("others", {count: DETECTORS.length - shown.length})})`;
    return [say("ofScore", {topic: DATA.topics[topic]}),
      spans("sums", `${fixed(HEAD_BIASES[topic])} (${say("bias")})`, ...terms, others, `= ${fixed(score)}`),
      say("ofSoftmax", {score: fixed(score), chance: percent(result.chances[topic])})];
  }
  const favourite = DATA.topics[largest(DATA.topics.map((_, t) => weightOf(t, d)))];
  const {favourites} = DETECTORS[d];
  return [sentences(say("ofDetector", {detector: nameOf(d), topic: favourite}), say(favourites.length ? "favourites" : "noFavourites")),
    spans("sums favourites", ...favourites)];
}

function question() {
  const {kind, old} = state.trial;
  const text = state.trial.units.join("").replaceAll(BLANK, "□");
  if (doubtOf(verdict) === DATA.noTopic) return [say("askOfNoTopic", {text})];
  return [say(`ask${capital(kind)}`, {old, new: state.trial.new, text, topic: DATA.topics[verdict.topic]})];
}

function outcome() {
  const {kind, old} = state.trial;
  const values = {
    old,
    new: state.trial.new,
    topic: DATA.topics[verdict.topic],
    now: DATA.topics[result.topic],
    before: percent(verdict.chances[verdict.topic]),
    after: percent(result.chances[verdict.topic]),
    count: units.filter((unit, at) => unit !== headline().units[at]).length,
    total: units.length,
  };
  // When no topic fits, the one that happens to lead is no answer, and has no clue behind it.
  const fitsNone = one => doubtOf(one) === DATA.noTopic;
  const hasHeld = fitsNone(result) ? fitsNone(verdict) : !fitsNone(verdict) && result.topic === verdict.topic;
  let told = [say(DATA.noTopic)];
  if (!fitsNone(result)) {
    told = hasHeld ? [say("stillSays", values), say(`held${capital(kind)}`, values)] : [say("nowSays", values)];
    if (!hasHeld && !fitsNone(verdict)) told.push(say(`fell${capital(kind)}`, values));
  }
  return [make("b", {}, say(state.guess === hasHeld ? "right" : "wrong")), " ", sentences(say("moved", values), ...told)];
}

function narration() {
  const d = shown[state.row], start = followedWindow(), ngram = ngramAt(d, start);
  if (state.step === 0) return [sentences(say("atStart"), headline().note)];
  if (isSliding()) return [say("atWindow", {ngram}), box("", ...arithmetic({stage: "windows", detector: d, start}))];
  if (!isAtEnd()) return [say("atPooling")];
  const doubt = doubtOf(result);
  const answered = say("atScores", {topic: DATA.topics[result.topic], chance: percent(result.chances[result.topic])});
  const path = say("ofPath", {ngram, detector: nameOf(d), value: fixed(result.maxima[d]), topic: DATA.topics[topicOf(d)]});
  return [sentences(answered, doubt && say(doubt), headline().note),
    box("", sentences(result.maxima[d] > 0 && path, say("greyText"), say("invitation")))];
}

function panelContent() {
  if (state.open) return arithmetic(state.open);
  if (!state.trial || !isAtEnd()) return narration();
  if (!state.trial.units) return [state.trial.reason];
  return isAsking() ? question() : outcome();
}
