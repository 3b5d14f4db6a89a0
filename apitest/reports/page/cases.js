// The run's cases, held as columns, and the one pass over them that answers a filter.

async function unpack(script) {
  const text = atob(script.textContent);
  script.remove();
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const literal = (text) => text.replace(/[^\w\s]/g, "\\$&");

// A glob stands for the end of an API's name. A function's name also finds its method, and the reverse.
function patternOf(word) {
  const name = /^[\w.*?]+$/.test(word);
  const [, prefix, rest] = (name && /^(paddle\.(?:Tensor\.|_C_ops\.)?|Tensor\.)(.+)/i.exec(word)) || [word, "", word];
  const start = prefix && "paddle\\.(?:\\w+\\.)*";
  if (!name || !/[*?]/.test(word)) return new RegExp(start + literal(rest), "i");
  const glob = rest.replace(/\*+|\?|\./g, (sign) => ({ "?": "\\w", ".": "\\." })[sign] ?? "[\\w.]*");
  return new RegExp(`(?<!\\w)${start}${glob}\\s*\\(`, "i");
}

class Cases {
  constructor(index) {
    this.index = index;
    this.families = [...new Set(index.families)].sort();
    this.familyOfApi = index.families.map((name) => this.families.indexOf(name));
    this.groups = [];
    for (const group of index.groups) this.groups[group.number] = group;
    this.lines = [];
    this.ids = [];
    this.family = new Uint16Array(index.cases);
    this.verdict = new Uint8Array(index.cases);
    this.kind = new Uint8Array(index.cases);
    this.group = new Int32Array(index.cases).fill(-1);
    // Only cases in a group have one.
    this.messages = new Array(index.cases);
    this.errors = [];
    this.timings = [];
  }

  add(part) {
    const start = this.lines.length;
    for (const line of part.lines) this.lines.push(line);
    for (const id of part.ids) this.ids.push(id);
    this.family.set(part.apis.map((api) => this.familyOfApi[api]), start);
    this.verdict.set(part.verdicts, start);
    this.kind.set(part.kinds, start);
    for (const [row, group, message] of part.grouped) {
      this.group[start + row] = group;
      this.messages[start + row] = message;
    }
    const point = (row, x, y) => ({ at: start + row, kind: part.kinds[row], x, y });
    for (const [row, error, allowance] of part.errors) this.errors.push(point(row, allowance, error));
    for (const [row, ...steps] of part.timings) {
      const [forward, , backward, , theirForward, , theirBackward] = steps;
      const both = backward && theirBackward;
      const ours = forward + (both || !theirForward ? backward : 0);
      const theirs = theirForward + (both ? theirBackward : 0);
      this.timings.push({ ...point(row, theirs, ours), steps, ratio: theirs ? ours / theirs : 0 });
    }
    this.searched = null;
  }

  // Which cases hold every word of a search. It is the slow part of a filter, so the last answer is kept.
  search(text) {
    if (this.searched?.text === text) return this.searched.found;
    let found = new Uint8Array(this.lines.length).fill(1);
    // A whole config line is looked for as it stands: its words alone would match its neighbours.
    for (const word of /^(paddle\.\S+\(|[\w, ]+=.*\()/.test(text) ? [text] : text.split(/\s+/).filter(Boolean)) {
      const matching = (test) => found.map((so, at) => so && test(at));
      const lower = word.toLowerCase();
      const verdict = this.index.verdicts.findIndex(([name]) => name === lower);
      const inText = matching(verdict >= 0 ? (at) => this.verdict[at] === verdict : this.textTest(word));
      // A short number is more likely a size than the start of an id.
      const isId = /^[0-9a-f]{2,}$/.test(lower) && (word.length >= 6 || !inText.includes(1));
      const hasId = (at) => this.ids[at].startsWith(lower) || !!this.groups[this.group[at]]?.id.startsWith(lower);
      found = isId ? matching((at) => inText[at] || hasId(at)) : inText;
    }
    this.searched = { text, found };
    return found;
  }

  textTest(word) {
    const pattern = patternOf(word);
    const inGroup = this.groups.map((group) => pattern.test(group.text));
    const explained = (at) => this.group[at] >= 0 && (inGroup[this.group[at]] || pattern.test(this.messages[at]));
    return (at) => pattern.test(this.lines[at]) || explained(at);
  }

  // The counts of verdicts leave the filter's own verdicts out, so that their buttons show what each would add.
  select(filter) {
    const found = this.search(filter.search.trim());
    const family = this.families.indexOf(filter.family);
    const kind = filter.kind === "" ? -1 : Number(filter.kind);
    const wanted = this.index.verdicts.map(([name]) => !filter.verdicts.length || filter.verdicts.includes(name));
    const chosen = {
      has: new Uint8Array(found.length),
      byKind: [[], [], [], []],
      verdicts: new Uint32Array(wanted.length),
      groups: new Uint32Array(this.groups.length),
      families: this.families.map(() => [0, 0, 0, 0]),
    };
    for (let at = 0; at < found.length; at++) {
      if (!found[at] || (family >= 0 && this.family[at] !== family) || (kind >= 0 && this.kind[at] !== kind)) continue;
      chosen.verdicts[this.verdict[at]]++;
      if (!wanted[this.verdict[at]]) continue;
      chosen.has[at] = 1;
      chosen.byKind[this.kind[at]].push(at);
      chosen.families[this.family[at]][this.kind[at]]++;
      if (this.group[at] >= 0) chosen.groups[this.group[at]]++;
    }
    return chosen;
  }
}
