// The forward pass of sentrep_core/models/glyph.py, keeping every step's numbers.

const bytes = text => Uint8Array.from(atob(text), c => c.charCodeAt(0));
const floats = text => new Float32Array(bytes(text).buffer);
const sum = values => values.reduce((a, b) => a + b, 0);
const largest = values => values.indexOf(Math.max(...values));

const BITMAPS = bytes(DATA.bitmaps), FEATURES = floats(DATA.features);
const WIDTH = FEATURES.length / DATA.units.length, BLANK = DATA.units[0];
const [HEAD, HEAD_BIASES] = DATA.head.map(floats);
const DETECTORS = DATA.kernels.flatMap(({n, weights, biases, favourites}) => {
  const all = floats(weights), own = floats(biases);
  return Array.from(own, (bias, k) => ({
    n, k, bias, favourites: favourites[k],
    slices: Array.from({length: n}, (_, i) => all.subarray((i * own.length + k) * WIDTH)),
  }));
});

const featuresOf = unit => FEATURES.subarray(DATA.units.indexOf(unit) * WIDTH).slice(0, WIDTH);
const weightOf = (topic, detector) => HEAD[topic * DETECTORS.length + detector];

// For each detector and window: a dot product with each image, and the activation.
function slide(units) {
  const rows = [...units, ...Array(12).fill(BLANK)].map(featuresOf);
  return DETECTORS.map(({n, bias, slices}) =>
    Array.from({length: Math.max(units.length - n + 1, 1)}, (_, start) => {
      const dots = slices.map((slice, i) => rows[start + i].reduce((s, x, f) => s + x * slice[f], 0));
      return {dots, activation: Math.max(0, bias + sum(dots))};
    }));
}

// From the first `seen` windows alone, so that the topics move as the window slides.
function judge(windows, seen = Infinity) {
  const maxima = windows.map(row => Math.max(0, ...row.slice(0, seen).map(w => w.activation)));
  const scores = Array.from(HEAD_BIASES, (b, t) => b + sum(maxima.map((m, d) => m * weightOf(t, d))));
  const powers = scores.map(score => Math.exp(score - Math.max(...scores)));
  return {maxima, scores, chances: powers.map(power => power / sum(powers)), topic: largest(scores)};
}

// What a detector adds to a topic's score, beyond what it adds to the average topic's.
function effectOf({maxima}, topic, d) {
  const mean = sum(DATA.topics.map((_, t) => weightOf(t, d))) / DATA.topics.length;
  return maxima[d] * (weightOf(topic, d) - mean);
}
