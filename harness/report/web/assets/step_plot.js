// A staircase whose steps can be read by pointer, touch and keyboard.
/* exported stepPlot */

/** @typedef {{first: number, last: number, height: number, words: string}} Step */

/** @param {string} tag @param {object} attributes @param {string|number} [words] */
function svgElement(tag, attributes, words = '') {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = words;
  return element;
}

/** Multiples of a power of two, as hardware counts. @param {number} most @param {number} count */
function ticksUpTo(most, count) {
  const step = Math.max(1, 2 ** Math.ceil(Math.log2(most / count)));
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {{title: string, label: string, steps: Step[], mostHeight: number, value: number}} plot
 * @returns {HTMLElement}
 */
function stepPlot({ title, label, steps, mostHeight, value }) {
  const [width, left, right, top, bottom] = [400, 40, 376, 36, 206];
  const most = steps.at(-1).last;
  const x = (amount) => left + ((right - left) * Math.min(amount, most)) / most;
  const y = (height) => bottom - ((bottom - top) * height) / mostHeight;
  const indexAt = (amount) => steps.findIndex((step) => Math.min(amount, most) <= step.last);

  const svg = svgElement('svg', {
    class: 'plot', viewBox: `0 0 ${width} 250`, tabindex: 0, role: 'slider', 'aria-label': `${title} against ${label}`,
    'aria-valuemin': 0, 'aria-valuemax': steps.length - 1,
  });
  const band = svgElement('rect', { class: 'cell c0', y: top, height: bottom - top, opacity: 0.15 });
  svg.append(svgElement('text', { class: 'title', x: 8, y: 20 }, title), band);
  for (const tick of ticksUpTo(mostHeight, 5)) {
    svg.append(
      svgElement('path', { class: 'grid', d: `M${left} ${y(tick)}H${right}` }),
      svgElement('text', { class: 'faint', x: left - 6, y: y(tick) + 4, 'text-anchor': 'end' }, tick));
  }
  for (const tick of ticksUpTo(most, 5)) {
    const words = most > 4096 && tick > 0 ? `${tick / 1024}K` : tick;
    svg.append(svgElement('text', { class: 'faint', x: x(tick), y: bottom + 18, 'text-anchor': 'middle' }, words));
  }
  const path = steps.map((step) => `V${y(step.height)}H${x(step.last)}`).join('');
  svg.append(
    svgElement('text', { class: 'faint', x: (left + right) / 2, y: bottom + 38, 'text-anchor': 'middle' }, label),
    svgElement('path', { class: 'steps c0', d: `M${left} ${y(steps[0].height)}${path}` }));
  if (value <= most) {
    svg.append(svgElement('circle', { class: 'cell c1', cx: x(value), cy: y(steps[indexAt(value)].height), r: 5 }));
  }

  const caption = document.createElement('figcaption');
  let shown = 0;
  const show = (index) => {
    shown = Math.max(0, Math.min(steps.length - 1, index));
    const start = x(shown === 0 ? 0 : steps[shown - 1].last);
    band.setAttribute('x', start);
    band.setAttribute('width', Math.max(1, x(steps[shown].last) - start));
    caption.textContent = steps[shown].words;
    svg.setAttribute('aria-valuenow', shown);
    svg.setAttribute('aria-valuetext', steps[shown].words);
  };
  for (const kind of ['pointermove', 'pointerdown']) {
    svg.addEventListener(kind, (event) => {
      const box = svg.getBoundingClientRect();
      const across = ((event.clientX - box.left) * width) / box.width;
      show(indexAt(((across - left) * most) / (right - left)));
    });
  }
  svg.addEventListener('keydown', (event) => {
    const index = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: steps.length - 1 }[event.key];
    if (index !== undefined) {
      event.preventDefault();
      show(index);
    }
  });
  show(indexAt(value));

  const figure = document.createElement('figure');
  figure.append(svg, caption);
  return figure;
}
