// Finds a device's points by the values of their keys. point_lookup.cpp writes the data.

/** @typedef {{heading: string, isKey: boolean, values: string[], rows: number[]}} Column */

/** @type {{points: number, columns: Column[]}} */
const { points, columns } = JSON.parse(document.getElementById('lookup-data').textContent);
const mostRows = 12;
const varies = (/** @type {Column} */ column) => column.values.length > 1;
const cellOf = (/** @type {Column} */ column, /** @type {number} */ row) => column.values[column.rows[row] ?? 0];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const byNumber = new Intl.Collator('en', { numeric: true }).compare;

/** @type {Map<Column, HTMLSelectElement>} */
const filters = new Map(columns.filter((column) => column.isKey && varies(column)).map((column) => [column, make('select')]));

/** The rows that pass every filter but one. @param {?Column} ignored @returns {number[]} */
function rowsPassing(ignored) {
  const chosen = [...filters].filter(([column, select]) => column !== ignored && select.value !== '');
  const wanted = chosen.map(([column, select]) => [column.rows, Number(select.value)]);
  return Array.from({ length: points }, (_, row) => row).filter((row) => wanted.every(([rows, value]) => rows[row] === value));
}

/** Offers only the values that some point has, beside what else is chosen. */
function offerValues(column, select) {
  const chosen = select.value;
  const present = [...new Set(rowsPassing(column).map((row) => column.rows[row]))];
  present.sort((one, other) => byNumber(column.values[one], column.values[other]));
  select.replaceChildren(new Option('any', ''), ...present.map((value) => new Option(column.values[value] || 'none', value)));
  select.value = chosen;
}

function showRows() {
  const rows = rowsPassing(null);
  const shown = rows.slice(0, mostRows);
  const differs = (column) => shown.some((row) => cellOf(column, row) !== cellOf(column, shown[0]));
  const keys = columns.filter((column) => column.isKey);
  const answers = columns.filter((column) => !column.isKey && shown.some((row) => cellOf(column, row) !== ''));
  // A phone shows only the first few columns.
  const isNotes = (column) => column.heading === 'notes';
  const order = [...answers.filter((column) => !isNotes(column)), ...keys.filter(differs), ...answers.filter(isNotes)];
  const line = (tag, wordsOf) => {
    const row = make('tr');
    row.append(...order.map((column) => make(tag, { textContent: wordsOf(column), className: isNotes(column) ? 'l' : '' })));
    return row;
  };
  document.getElementById('lookup-rows').replaceChildren(
    line('th', (column) => column.heading), ...shown.map((row) => line('td', (column) => cellOf(column, row))));

  const shared = keys.filter((column) => !differs(column) && cellOf(column, shown[0]) !== '');
  const count = rows.length > mostRows ? `The first ${mostRows} of ${rows.length} points` : `${rows.length} of ${points} points`;
  document.getElementById('lookup-count').textContent = `${count}, with ${
    shared.map((column) => `${column.heading} ${cellOf(column, shown[0])}`).join('; ')}.`;
}

function update() {
  filters.forEach((select, column) => offerValues(column, select));
  showRows();
}

for (const [column, select] of filters) {
  const label = make('label', { textContent: column.heading });
  label.append(select);
  select.addEventListener('change', update);
  document.getElementById('lookup-filters').append(label);
}
update();
