// Reads the tables that the C++ model wrote (analysis/step_tables.hpp).
/* exported StepTables */

/** @typedef {Object<string, number>} Values The value of each variable, by its key. */
/** @typedef {{variable: string, hasSubtables: boolean, ends: number[], entries: number[]}} StepTable */

class StepTables {
  /** @param {Array[]} packedTables @param {string[]} texts */
  constructor(packedTables, texts) {
    const unpack = (items) => items.flatMap((item) => {
      if (!Array.isArray(item)) {
        return item;
      }
      const [first, step, count] = item;
      return Array.from({ length: count }, (_, index) => first + index * step);
    });
    /** @type {StepTable[]} */
    this.tables = packedTables.map(([variable, hasSubtables, ends, entries]) => (
      { variable, hasSubtables: hasSubtables === 1, ends: unpack(ends), entries: unpack(entries) }));
    this.texts = texts;
  }

  /** The last entry covers all that is above its end. @param {StepTable} table @param {Values} values */
  static entryIn(table, values) {
    const value = values[table.variable] ?? -Infinity;
    return table.entries.at(table.ends.findIndex((end) => value <= end));
  }

  /** @param {number} index @param {Values} values @returns {number} */
  number(index, values) {
    const table = this.tables[index];
    const entry = StepTables.entryIn(table, values);
    return table.hasSubtables ? this.number(entry, values) : entry;
  }

  /** @param {number} index @param {Values} values @returns {string} */
  text(index, values) {
    return this.texts[this.number(index, values)];
  }

  /**
   * The values of one variable after which the entry can change, with the others as given.
   * @param {number} index @param {Values} values @param {string} variable @returns {number[]}
   */
  endsAlong(index, values, variable) {
    const table = this.tables[index];
    if (table.variable === variable) {
      return table.ends;
    }
    return table.hasSubtables ? this.endsAlong(StepTables.entryIn(table, values), values, variable) : [];
  }
}
