// What `residency predict` says of a kernel. There is no occupancy arithmetic here: each bound is
// looked up in a table that the C++ model wrote, and the rest is a search among those.
/* exported UnitAnswers */

/** @typedef {Object<string, number>} Kernel The value of each field, by its key. */
/** @typedef {{key: string, name: string, bound: number, allocated: ?number, isLimiter: boolean}} Bound */
/** @typedef {{blocks: number, fewest: number, wavesPerBlock: number, waves: number, reason: string, bounds: Bound[]}} Occupancy */

class UnitAnswers {
  /** @param {object} tables A StepTables. @param {object} unit From calculator_data.cpp. */
  constructor(tables, unit) {
    this.tables = tables;
    this.unit = unit;
  }

  /** @param {Kernel} kernel */
  valuesOf(kernel) {
    return { ...kernel, allocated_vgprs: this.tables.number(this.unit.allocated.vgprs, kernel) };
  }

  /** The blocks that one resource allows. @param {string} key @param {Kernel} kernel */
  bound(key, kernel) {
    const resource = this.unit.resources.find((each) => each.key === key);
    const blocks = this.tables.number(resource.bound, this.valuesOf(kernel));
    return blocks < 0 ? Infinity : blocks;
  }

  /** @param {Kernel} kernel */
  blocks(kernel) {
    return Math.min(...this.unit.resources.map(({ key }) => this.bound(key, kernel)));
  }

  /** @param {Kernel} kernel @returns {Occupancy} */
  occupancy(kernel) {
    const { tables, unit } = this;
    const values = this.valuesOf(kernel);
    const blocks = this.blocks(kernel);
    const wavesPerBlock = tables.number(unit.allocated.waves, values);
    const floors = unit.resources.filter((each) => each.fewest !== null).map((each) => tables.number(each.fewest, values));
    const reasonOf = (key) => tables.text(unit.resources.find((each) => each.key === key).reason, values);
    const bounds = unit.resources.map(({ key, name }) => ({
      key,
      name: tables.text(name, values),
      bound: this.bound(key, kernel),
      allocated: key in unit.allocated ? tables.number(unit.allocated[key], values) : null,
      isLimiter: this.bound(key, kernel) === blocks,
    }));
    const reason = ['waves', 'lds', ...unit.resources.map(({ key }) => key)].map(reasonOf).find((words) => words !== '') ?? '';
    return { blocks, fewest: Math.min(blocks, ...floors), wavesPerBlock, waves: blocks * wavesPerBlock, reason, bounds };
  }

  /** The values of a field after which the answer can change, rising. @param {Kernel} kernel @param {string} field */
  endsAlong(kernel, field) {
    const { tables, unit } = this;
    const most = unit.launchable[field] ?? unit.fields[field].most;
    const indices = [unit.allocated.waves, unit.allocated.vgprs, ...unit.resources.map((each) => each.bound)];
    const ends = indices.flatMap((index) => tables.endsAlong(index, this.valuesOf(kernel), field));
    return [...new Set([...ends.filter((end) => end < most), most])].sort((one, other) => one - other);
  }

  /**
   * The most of a field, up to the kernel's, at which a resource allows these blocks. -1 if none does.
   * @param {Kernel} kernel @param {string} field @param {string} resource @param {number} blocks
   */
  mostAllowed(kernel, field, resource, blocks) {
    const candidates = [...this.endsAlong(kernel, field).filter((end) => end < kernel[field]), kernel[field]];
    return candidates.findLast((value) => this.bound(resource, { ...kernel, [field]: value }) >= blocks) ?? -1;
  }

  /** The kernel with as little as possible cut to fit one more block. @param {Kernel} kernel @returns {?Kernel} */
  nextStep(kernel) {
    const blocks = this.blocks(kernel) + 1;
    const next = { ...kernel };
    for (const field of ['vgprs', 'sgprs', 'lds'].filter((key) => key in kernel)) {
      next[field] = this.mostAllowed(kernel, field, field, blocks);
    }
    const leastVgprs = Math.min(1, kernel.vgprs);
    if (next.vgprs < leastVgprs && kernel.agprs > 0) {
      next.vgprs = this.mostAllowed({ ...kernel, agprs: 0 }, 'vgprs', 'vgprs', blocks);
      next.agprs = this.mostAllowed({ ...next, vgprs: Math.max(1, next.vgprs) }, 'agprs', 'vgprs', blocks);
    }
    const isPossible = next.vgprs >= leastVgprs && ['agprs', 'sgprs', 'lds'].every((field) => !(next[field] < 0));
    return isPossible && this.blocks(next) >= blocks ? next : null;
  }

  /**
   * The sizes in a range that keep the most waves resident however their blocks are placed.
   * @param {Kernel} kernel @param {number} least @param {number} most @returns {number[]} Rising.
   */
  bestBlockSizes(kernel, least, most) {
    const ends = this.endsAlong(kernel, 'block');
    const last = Math.max(least, Math.min(most, ends.at(-1)));
    const sizes = [...ends.filter((end) => end >= least && end < last), last];
    const sureWaves = sizes.map((block) => this.occupancy({ ...kernel, block })).map((each) => each.fewest * each.wavesPerBlock);
    return sizes.filter((_, index) => sureWaves[index] === Math.max(1, ...sureWaves));
  }
}
