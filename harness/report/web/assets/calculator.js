// The calculator's form and words. The address is the one record of what was entered, so Back, a
// reload and a link all give the same page.
/* global StepTables, UnitAnswers, stepPlot */

const modelData = JSON.parse(document.getElementById('model').textContent);
const tables = new StepTables(modelData.tables, modelData.texts);
const element = (/** @type {string} */ id) => document.getElementById(id);
const numberFields = [...element('inputs').querySelectorAll('input')];
const streamsField = { least: 1, most: modelData.mostStreams, unset: 1, label: 'Streams' };

/** Kept while a target that lacks it is chosen. */
let chosenMode = '';

class InputError extends Error {}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const capitalised = (words) => words[0].toUpperCase() + words.slice(1);
const span = (low, high) => (low === high ? `${low}` : `${low}-${high}`);
const decimal = (value) => Number(value.toFixed(2));

/** @param {string} typed @param {{least: number, most: number, label: string}} field */
function parseSize(typed, field) {
  const [, hexadecimal, digits, suffix] = typed.trim().match(/^(?:(0x[\da-f]+)|(\d+) *(?:([km])(?:i?b)?)?)$/i) ?? [];
  const value = Number(hexadecimal ?? digits) * ({ k: 1024, m: 1024 * 1024 }[suffix?.toLowerCase()] ?? 1);
  if (!(value >= field.least && value <= field.most)) {
    throw new InputError(`${field.label} must be a whole number from ${field.least} to ${field.most} on this GPU.`);
  }
  return value;
}

/** @returns {{kernel: object, blockRange: ?number[]}} */
function readKernel(unit, fields) {
  const vgprs = Number(element('vgprs').value);
  const { most } = fields.vgprs;
  if (unit.countsAgprsWithVgprs && vgprs > most && vgprs <= 2 * most) {
    throw new InputError(`A kernel has at most ${most} VGPRs. A count over that includes the AGPRs: enter ${most}, and ${vgprs - most} AGPRs.`);
  }
  const kernel = {};
  let blockRange = null;
  for (const [key, field] of Object.entries(fields)) {
    const typed = element(key).value.trim();
    if (key === 'block' && (typed === '' || typed.split(':').length === 2)) {
      const [least, last] = typed === '' ? ['1', `${field.most}`] : typed.split(':');
      kernel.block = parseSize(least, field);
      blockRange = [kernel.block, parseSize(last, { ...field, least: kernel.block })];
    } else {
      kernel[key] = typed === '' ? field.unset : parseSize(typed, field);
    }
  }
  return { kernel, blockRange };
}

function answerText(unit, { blocks, waves, reason }) {
  if (blocks === 0) {
    return `This kernel cannot launch: ${reason}.`;
  }
  const { wave, simd } = unit.words;
  const share = Math.round((100 * waves) / unit.slots);
  return `${counted(blocks, 'block')} per ${unit.name}: ${waves} of ${unit.slots} ${wave}s (${share}%), ${decimal(waves / unit.simds)} per ${simd}`;
}

function nextStepText(answers, kernel) {
  const next = answers.nextStep(kernel);
  if (next === null) {
    return 'Next step: none at this block size.';
  }
  const { fields, words, simds } = answers.unit;
  const cuts = Object.keys(fields).filter((key) => next[key] < kernel[key]).map((key) => counted(kernel[key] - next[key], fields[key].unit));
  const { blocks, waves } = answers.occupancy(next);
  return `Next step: cut ${cuts.join(' and ')} to reach ${counted(decimal(waves / simds), words.wave)} per ${words.simd} (${counted(blocks, 'block')}).`;
}

function totalText(mode, unit, kernel, occupancy) {
  if (!mode.device || occupancy.blocks === 0) {
    return '';
  }
  const [fewest, most] = [occupancy.fewest, occupancy.blocks].map((blocks) => ({ ...kernel, blocks_per_cu: blocks }));
  const [low, high] = [fewest, most].map((values) => tables.number(mode.device.blocks, values));
  const waves = span(low * occupancy.wavesPerBlock, high * occupancy.wavesPerBlock);
  return `Whole device, on ${counted(kernel.streams, 'stream')}: ${span(low, high)} blocks, ${waves} ${unit.words.wave}s. `
    + tables.text(mode.device.remarks, most);
}

function notesText(mode, answers, kernel, { blocks, fewest, wavesPerBlock }) {
  const matters = (doubt) => {
    if ('unit' in doubt) {
      return new UnitAnswers(tables, modelData.units[doubt.unit]).blocks(kernel) !== blocks;
    }
    return !('unset' in doubt) || answers.blocks({ ...kernel, [doubt.unset]: answers.unit.fields[doubt.unset].unset }) !== blocks;
  };
  const notes = mode.doubts.filter(matters).map((doubt) => `Uncertain: ${modelData.texts[doubt.note]}.`);
  if (kernel.lds > 0 && kernel.carveout < 0) {
    notes.unshift('This assumes the largest carve-out.');
  }
  if (fewest < blocks) {
    notes.unshift(`Blocks of ${wavesPerBlock} waves load the SIMDs unevenly, so a ${answers.unit.name} may hold as few as ${fewest}.`);
  }
  return notes.join(' ');
}

function boundsRows(unit, kernel, occupancy) {
  const row = (tag, cells) => {
    const line = document.createElement('tr');
    line.append(...cells.map((words) => Object.assign(document.createElement(tag), { textContent: words })));
    line.firstChild.className = 'l';
    return line;
  };
  const isPastTheTables = { waves: kernel.block > unit.launchable.block, lds: kernel.lds > unit.launchable.lds };
  const rows = occupancy.bounds.map(({ key, name, bound, allocated, isLimiter }) => {
    const line = row('td', [name, isPastTheTables[key] ? '' : allocated || '', bound === Infinity ? 'any' : bound]);
    line.className = isLimiter ? 'limiter' : '';
    return line;
  });
  return [row('th', ['resource', 'allocated', 'blocks allowed']), ...rows];
}

/** Waves against one field, with the others as entered. */
function curve(answers, kernel, key) {
  const { unit } = answers;
  const field = unit.fields[key];
  const steps = [];
  for (const last of answers.endsAlong(kernel, key)) {
    const { blocks, waves } = answers.occupancy({ ...kernel, [key]: last });
    const isSame = steps.at(-1)?.height === waves && steps.at(-1).blocks === blocks;
    const first = isSame ? steps.pop().first : (steps.at(-1)?.last ?? field.least - 1) + 1;
    const result = blocks === 0 ? 'cannot launch' : `${counted(blocks, 'block')}, ${counted(waves, unit.words.wave)}`;
    steps.push({ first, last, blocks, height: waves, words: `${span(first, last)} ${field.unit}s: ${result}` });
  }
  const title = `${capitalised(unit.words.wave)}s per ${unit.name}`;
  return stepPlot({ title, label: field.label, steps, mostHeight: unit.slots, value: kernel[key] });
}

function show({ bounds = [], curves = [], ...words }) {
  for (const id of ['recommended', 'answer', 'limiter', 'next', 'total', 'notes']) {
    element(id).textContent = words[id] ?? '';
  }
  element('bounds').replaceChildren(...bounds);
  element('curves').replaceChildren(...curves);
}

function showAnswer(mode, unit, fields) {
  const answers = new UnitAnswers(tables, unit);
  const { kernel, blockRange } = readKernel(unit, fields);
  let recommended = '';
  if (blockRange !== null) {
    const sizes = answers.bestBlockSizes(kernel, ...blockRange);
    const distance = (size) => Math.abs(size - 256);
    kernel.block = [...sizes].sort((one, other) => distance(one) - distance(other))[0] ?? kernel.block;
    recommended = `Recommended sizes: ${sizes.join(', ') || 'none'}. With ${kernel.block} threads per block:`;
  }
  const occupancy = answers.occupancy(kernel);
  const limiters = occupancy.bounds.filter((each) => each.isLimiter).map((each) => each.name);
  const isPlotted = (key) => key in fields && (unit.launchable[key] ?? fields[key].most) > 0;
  show({
    recommended,
    answer: answerText(unit, occupancy),
    limiter: `Limited by ${limiters.join(' and ')}.`,
    next: nextStepText(answers, kernel),
    total: totalText(mode, unit, kernel, occupancy),
    notes: notesText(mode, answers, kernel, occupancy),
    bounds: boundsRows(unit, kernel, occupancy),
    curves: ['block', 'vgprs', 'agprs', 'sgprs', 'lds'].filter(isPlotted).map((key) => curve(answers, kernel, key)),
  });
}

/** Fits the form to the chosen GPU, and answers. */
function update() {
  const target = modelData.targets.find((each) => each.name === element('target').value);
  if (target === undefined) {
    show({ answer: 'This page does not know the GPU that its address names. Choose one.' });
    return;
  }
  const mode = (target.modes.length > 1 && target.modes.find((each) => each.name === chosenMode)) || target.modes[0];
  element('mode').replaceChildren(...target.modes.map((each) => new Option(each.label, each.name, false, each === mode)));
  element('mode').parentElement.hidden = target.modes.length === 1;
  const unit = modelData.units[mode.unit];
  const fields = mode.device ? { ...unit.fields, streams: streamsField } : unit.fields;
  for (const input of numberFields) {
    input.parentElement.hidden = !(input.id in fields);
    input.previousElementSibling.textContent = fields[input.id]?.label ?? '';
  }
  try {
    showAnswer(mode, unit, fields);
  } catch (error) {
    if (!(error instanceof InputError)) {
      throw error;
    }
    show({ answer: error.message });
  }
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const inputs = address.has('target') ? Object.fromEntries(address) : modelData.start;
  element('target').value = inputs.target;
  chosenMode = inputs.mode ?? '';
  numberFields.forEach((input) => { input.value = inputs[input.id] ?? ''; });
  update();
}

function takeInput(event) {
  if (event.target.id === 'mode') {
    chosenMode = event.target.value;
  }
  const entered = [['target', element('target').value], ['mode', chosenMode], ...numberFields.map((input) => [input.id, input.value])];
  history.replaceState(null, '', `#${new URLSearchParams(entered.filter(([, value]) => value !== ''))}`);
  update();
}

function listTargets() {
  const groups = new Map();
  for (const { name, target, vendor, cus } of modelData.targets) {
    const label = `${vendor === 'other' ? 'Other' : vendor.toUpperCase()} ${cus === 0 ? 'targets' : 'devices'}`;
    if (!groups.has(label)) {
      groups.set(label, Object.assign(document.createElement('optgroup'), { label }));
    }
    groups.get(label).append(new Option(name === target ? name : `${name} (${target})`, name));
  }
  element('target').append(...groups.values());
}

listTargets();
numberFields.forEach((input) => input.addEventListener('input', takeInput));
['target', 'mode'].forEach((id) => element(id).addEventListener('change', takeInput));
element('inputs').addEventListener('submit', (event) => event.preventDefault());
['hashchange', 'pageshow'].forEach((kind) => window.addEventListener(kind, readAddress));
readAddress();
