// Finds and ranks the texts that fit a query. It follows src/share/search/matching.rs step by step, which has the
// reasons for each rule.

/** A word or a quoted phrase. For each of its words, what it costs to take each word of the vocabulary for that one.
 * @typedef {Uint8Array[]} Term */

const [WHOLE, START, INSIDE, NEAR, SPEAKER, UNLIKE] = [0, 1, 2, 2, 5, 255];

// biome-ignore lint/correctness/noUnusedVariables: search.js uses it.
class Index {
  /** The number of each word. @type {Map<string, number>} */
  vocabulary = new Map();
  /** The words of each piece between spaces, since folding every piece anew is slow. @type {Map<string, number[]>} */
  pieces = new Map();
  /** The words of all texts, end to end. @type {number[]} */
  words = [];
  /** @type {{label: string, start: number, end: number, continues: boolean}[]} */
  texts = [];
  /** The words of each speaker's label. @type {Map<string, number[]>} */
  speakers = new Map();

  /** @param {string[]} smallWords */
  constructor(smallWords) {
    this.smallWords = smallWords;
  }

  /** @param {string} label @param {string} text @param {boolean} follows */
  add(label, text, follows) {
    if (!this.speakers.has(label)) this.speakers.set(label, this.numbers(label));
    const start = this.words.length;
    for (const piece of text.split(" ")) {
      for (const number of this.numbers(piece)) this.words.push(number);
    }
    const continues = follows && this.texts.at(-1)?.label === label;
    this.texts.push({ label, start, end: this.words.length, continues });
  }

  /** @param {string} piece */
  numbers(piece) {
    let numbers = this.pieces.get(piece);
    if (!numbers) {
      const { vocabulary } = this;
      numbers = wordsOf(piece).map((word) => vocabulary.get(word) ?? vocabulary.set(word, vocabulary.size).size - 1);
      this.pieces.set(piece, numbers);
    }
    return numbers;
  }

  /** @param {string} query @param {string} order @param {(at: number) => boolean} isWanted */
  find(query, order, isWanted) {
    const typed = this.terms(query);
    const allInARow = typed.flatMap(({ term }) => term);
    const terms = typed.filter(({ isSmall }) => !isSmall || typed.every((all) => all.isSmall)).map(({ term }) => term);
    const beginnings = terms.map((term) => term.slice(0, 1));
    const candidates = this.texts.flatMap(({ label, start, end }, at) => {
      if (!isWanted(at) || beginnings.every((word) => cost(word, this.words, start, end) === Infinity)) return [];
      const last = Math.max(...[...terms, allInARow].map((term) => this.runsOn(term, at)));
      const inText = (/** @type {Term} */ term) => cost(term, this.words, start, this.texts[last].end);
      if (terms.every((term) => inText(term) === Infinity)) return [];
      const speaker = this.speakers.get(label) ?? [];
      const costs = terms.map((term) => (inText(term) < Infinity ? inText(term) : cost(term, speaker) + SPEAKER));
      return [{ at, last, costs, isScattered: inText(allInARow) === Infinity }];
    });

    const weights = terms.map((_, term) => {
      const count = candidates.filter(({ costs }) => costs[term] < Infinity).length;
      return count && 32 - Math.clz32(this.texts.length / count);
    });
    const isPartial = candidates.every(({ costs }) => costs.includes(Infinity));
    const ranks = candidates.flatMap(({ at, last, costs, isScattered }) => {
      const lacking = [...costs.keys()].filter((term) => costs[term] === Infinity);
      const lacked = sum(lacking.map((term) => weights[term]));
      const fits = lacking.every((term) => isPartial && terms[term].length === 1) && 2 * lacked <= sum(weights);
      const total = sum(costs.filter(Number.isFinite));
      return fits ? [{ lacked, total, scattered: Number(isScattered), at, last }] : [];
    });
    if (order === "newest") ranks.reverse();
    else if (order !== "oldest") {
      ranks.sort((a, b) => a.lacked - b.lacked || a.total - b.total || a.scattered - b.scattered || b.at - a.at);
    }
    /** Whether a piece of a text holds a word that was looked for. @param {string} piece */
    const isFound = (piece) =>
      wordsOf(piece).some((word) => terms.flat().some((costs) => costs[this.vocabulary.get(word) ?? -1] < UNLIKE));
    return { texts: ranks.map(({ at, last }) => [at, last]), isPartial: isPartial && ranks.length > 0, isFound };
  }

  /** The last text that it takes to hold `term`, if that starts in the text `at`. @param {Term} term @param {number} at */
  runsOn(term, at) {
    const { start, end } = this.texts[at];
    for (let from = start; from < end && from + term.length <= this.words.length; from++) {
      if (cost(term, this.words, from, from + term.length) === Infinity) continue;
      let last = at;
      while (this.texts[last].end < from + term.length) {
        if (!this.texts[++last].continues) return at;
      }
      return last;
    }
    return at;
  }

  /** @param {string} query */
  terms(query) {
    return query.split(/["“”„«»]/).flatMap((part, at) => {
      const words = wordsOf(part);
      return at % 2 === 1 && words.length > 0
        ? [{ term: words.map((word) => this.costs(word, true)), isSmall: false }]
        : words.map((word) => ({ term: [this.costs(word, false)], isSmall: this.smallWords.includes(word) }));
    });
  }

  /** @param {string} typed @param {boolean} isQuoted */
  costs(typed, isQuoted) {
    const [vocabulary, letters] = [[...this.vocabulary.keys()], [...typed]];
    const isKnown = vocabulary.some((word) => word.startsWith(typed));
    const mayBeInside = typed >= "\u0e00" || (!isQuoted && (letters.length >= 5 || !isKnown));
    const mostEdits = isQuoted || /\d/.test(typed) ? 0 : Math.min(Math.floor(letters.length / (isKnown ? 6 : 3)), 2);
    return Uint8Array.from(vocabulary, (word) => {
      if (word === typed) return WHOLE;
      if (!isQuoted && word.startsWith(typed)) return START;
      if (mayBeInside && word.includes(typed)) return INSIDE;
      const mayBeNear = mostEdits > 0 && Math.abs([...word].length - letters.length) <= mostEdits;
      const edits = mayBeNear ? editDistance([...word], letters) : Infinity;
      return edits <= mostEdits ? NEAR + edits : UNLIKE;
    });
  }
}

/** The least that it costs to find `term` in a range of `words`. @param {Term} term @param {number[]} words */
function cost(term, words, from = 0, to = words.length) {
  let least = Infinity;
  for (let start = from; start + term.length <= to; start++) {
    let total = 0;
    for (let at = 0; at < term.length && total < Infinity; at++) {
      const each = term[at][words[start + at]];
      total += each === UNLIKE ? Infinity : each;
    }
    if (total < least) least = total;
  }
  return least;
}

/** Words have no case, accents, apostrophes or final 's. @param {string} text */
function wordsOf(text) {
  const bare = text
    .replaceAll("´", "'")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|[\ufe00-\ufe0f]/g, "");
  const plain = bare
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/[`’‘ʼʻ′]/g, "'");
  const words = plain.match(/[\p{Alpha}\p{N}\p{M}]+(?:'[\p{Alpha}\p{N}\p{M}]+)*/gu) ?? [];
  return words.map((word) => word.replace(/'s$|'/g, ""));
}

/** Two neighbours that are swapped count as one edit. @param {string[]} a @param {string[]} b */
function editDistance(a, b) {
  const rows = [[...Array(b.length + 1).keys()]];
  for (let i = 1; i <= a.length; i++) {
    const [row, above] = [[i], rows[i - 1]];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + Number(a[i - 1] !== b[j - 1]));
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (isSwap) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
