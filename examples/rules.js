// A game of your own: npx nimgym mastery optimal --heaps any --bits 4 --rules examples/rules.js
export default {
  name: 'at-most-half',
  // A move takes at most half of a heap, rounded up.
  allows: (from, to) => to < from && to >= Math.floor(from / 2),
};
