// The page does no occupancy arithmetic. `model` holds tables made by the C++ model, and the answer
// is the lowest bound found in them.
'use strict';

/** @typedef {number[][]} Steps Rows of [largest amount, value...], rising. */
/** @typedef {{block: number, vgprs: number, sgprs: number, lds: number}} Kernel */

const model = JSON.parse(document.getElementById('model').textContent);
const field = (/** @type {string} */ id) => document.getElementById(id);
const axes = { block: 'Threads per block', vgprs: 'VGPRs', sgprs: 'SGPRs', lds: 'LDS bytes' };

/** @param {Steps} steps @param {number} amount */
const lookUp = (steps, amount) => steps.find((row) => amount <= row[0]);

/** @param {object} tables @param {Kernel} kernel */
function occupancy(tables, kernel) {
  const size = tables.sizes.find((each) => kernel.block <= each.block);
  const rows = { vgprs: lookUp(size.vgprs, kernel.vgprs), sgprs: lookUp(size.sgprs, kernel.sgprs) };
  const bounds = {
    waves: size.slots, vgprs: rows.vgprs[1], sgprs: rows.sgprs[1],
    lds: lookUp(tables.lds, kernel.lds)[1], barriers: size.barriers,
  };
  const blocks = Math.min(...Object.values(bounds));
  return {
    blocks,
    fewest: Math.min(blocks, rows.vgprs[2], rows.sgprs[2]),
    waves: blocks * size.waves,
    limiters: Object.keys(bounds).filter((name) => bounds[name] === blocks),
  };
}

/** @param {string} tag @param {object} attributes @param {string} [words] */
function svgElement(tag, attributes, words = '') {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = words;
  return element;
}

/** Waves against one resource, with the others as typed. @param {Kernel} kernel @param {string} axis */
function curve(tables, kernel, axis) {
  const size = tables.sizes.find((each) => kernel.block <= each.block);
  const steps = { block: tables.sizes.map((each) => [each.block]), vgprs: size.vgprs, sgprs: size.sgprs, lds: tables.lds }[axis];
  const x = (amount) => 44 + (416 * amount) / tables.most[axis];
  const y = (waves) => 220 - (180 * waves) / tables.slots;
  const title = `Waves per ${tables.unit} against ${axis === 'block' ? 'block size' : axes[axis]}`;
  const plot = svgElement('svg', { class: 'plot', viewBox: '0 0 480 264', role: 'img', 'aria-label': title });
  plot.append(svgElement('text', { class: 'title', x: 8, y: 20 }, title));
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const waves = Math.round(share * tables.slots);
    const amount = Math.round(share * tables.most[axis]);
    plot.append(
      svgElement('path', { class: 'grid', d: `M44 ${y(waves)}H460` }),
      svgElement('text', { class: 'faint', x: 38, y: y(waves) + 4, 'text-anchor': 'end' }, waves),
      svgElement('text', { class: 'faint', x: x(amount), y: 238, 'text-anchor': 'middle' }, amount));
  }
  const heights = steps.map(([amount]) => y(occupancy(tables, { ...kernel, [axis]: amount }).waves));
  const path = steps.map(([amount], index) => `V${heights[index]}H${x(amount)}`).join('');
  plot.append(
    svgElement('text', { class: 'faint', x: 252, y: 256, 'text-anchor': 'middle' }, axes[axis]),
    svgElement('path', { class: 'steps c0', d: `M44 ${heights[0]}${path}` }),
    svgElement('circle', { class: 'cell c1', cx: x(kernel[axis]), cy: y(occupancy(tables, kernel).waves), r: 5 }));
  return plot;
}

/** @param {string} answer @param {string} [limiter] @param {string} [notes] @param {Element[]} [curves] */
function show(answer, limiter = '', notes = '', curves = []) {
  field('answer').textContent = answer;
  field('limiter').textContent = limiter;
  field('notes').textContent = notes;
  field('curves').replaceChildren(...curves);
}

function update() {
  const tables = model.tables[field('mode').value];
  const kernel = {};
  for (const [axis, label] of Object.entries(axes)) {
    const input = field(axis);
    input.max = tables.most[axis];
    input.disabled = tables.most[axis] === 0;
    if (!input.disabled && !input.validity.valid) {
      show(`${label} must be a whole number from ${input.min} to ${input.max} on this target.`);
      return;
    }
    kernel[axis] = input.disabled ? 0 : Number(input.value);
  }
  const { blocks, fewest, waves, limiters } = occupancy(tables, kernel);
  const notes = tables.doubts.map((doubt) => `Uncertain: ${doubt}.`);
  if (fewest < blocks) {
    notes.unshift(`Such blocks load the SIMDs unevenly, so a ${tables.unit} may hold as few as ${fewest}.`);
  }
  show(
    blocks === 0 ? 'This kernel cannot launch.'
      : `${blocks} block${blocks === 1 ? '' : 's'} per ${tables.unit}: ${waves} of ${tables.slots} waves, ` +
        `${Number((waves / tables.simds).toFixed(2))} per SIMD`,
    `Limited by ${limiters.join(' and ')}.`,
    notes.join(' '),
    Object.keys(axes).filter((axis) => tables.most[axis] > 0).map((axis) => curve(tables, kernel, axis)));
}

function listModes() {
  const chosen = field('mode').selectedIndex;
  const modes = model.targets[field('target').selectedIndex].modes;
  field('mode').replaceChildren(...modes.map(([name, index]) => new Option(name, index)));
  field('mode').selectedIndex = chosen >= 0 && chosen < modes.length ? chosen : 0;
}

field('target').append(...model.targets.map((target) => new Option(target.label, target.name)));
field('target').value = model.start.target;
listModes();
field('mode').selectedIndex = model.start.mode;
Object.keys(axes).forEach((axis) => { field(axis).value = model.start[axis]; });
for (const kind of ['input', 'change']) {
  field('target').addEventListener(kind, listModes);
  field('inputs').addEventListener(kind, update);
}
field('inputs').addEventListener('submit', (event) => event.preventDefault());
update();
