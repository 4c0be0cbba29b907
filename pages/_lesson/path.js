// The lines behind the picture: from a window to its detector, and from the maxima to the topics.

const SVG = "http://www.w3.org/2000/svg";
const lines = document.createElementNS(SVG, "svg");
lines.ariaHidden = "true";

function edges(node) {
  const origin = lines.getBoundingClientRect(), own = node.getBoundingClientRect();
  const left = own.left - origin.left, top = own.top - origin.top;
  return {left, top, right: left + own.width, bottom: top + own.height, x: left + own.width / 2, y: top + own.height / 2};
}

function addLine(kind, course) {
  const line = document.createElementNS(SVG, "path");
  line.setAttribute("class", kind);
  line.setAttribute("d", course);
  lines.append(line);
}

// The window's images meet above the grid, and go down to the cell that holds their firing.
function lineFromWindow(images, firstRow, cell) {
  const end = edges(cell), meeting = edges(firstRow).top;
  const strands = images.map(edges).map(({x, bottom}) => {
    const middle = (bottom + meeting) / 2;
    return `M ${x} ${bottom} C ${x} ${middle} ${end.x} ${middle} ${end.x} ${meeting}`;
  });
  addLine("followed from-window", `${strands.join(" ")} V ${end.top}`);
}

function lineToMaximum(cell, maximum) {
  const start = edges(cell);
  addLine("followed to-maximum", `M ${start.right} ${start.y} H ${edges(maximum).left}`);
}

function lineToTopic(maximum, topic, isFollowed) {
  const start = edges(maximum), end = edges(topic), middle = (start.right + end.left) / 2;
  const course = `M ${start.right} ${start.y} C ${middle} ${start.y} ${middle} ${end.y} ${end.left} ${end.y}`;
  addLine(isFollowed ? "followed to-topic" : "to-topic", course);
}
