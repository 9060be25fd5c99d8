/** The languages of code search whose parsers ast-grep does not hold itself. */
export const PACKED_GRAMMARS = ['cpp', 'java', 'kotlin', 'python', 'rust'];
