import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBoards, readBoards } from '../../../src/io/boards.js';
import { written } from '../../agents/external/programs.js';
import { anyBoard, expectRefusal, nimgymJson } from '../../helpers.js';

const CLEAN = [
  [3, 4, 6],
  [1, 0, 12],
];
const read = (text, header) => parseBoards(text, 'boards.csv', { header });

test.each(
  Object.entries({
    commas: '3,4,6\n1,0,12',
    blanks: '  3  4  6\n  1  0 12\n',
    'semicolons and CR': '3;4;6\r1;0;12\r',
    'tabs and CRLF': '3\t4\t6\r\n1\t0\t12\r\n',
    'each line in its own way': '3 4 6\n(1, 0, 12)\n',
    'a comma after each line': '3 4 6,\n1 0 12,\n',
    'commas and tabs': '\t3,\t4,\t6\n\t1,\t0,\t12\n',
    'a JSON array': '[\n  [3,4,6],\n  [1, 0, 12]\n]\n',
    'a printed numpy array': '[[ 3  4  6]\n [ 1  0 12]]\n',
    savetxt: '# my boards\n3.000000000000000000e+00 4.000e+00 6.0\n1. 0.000000000000000000e+00 1.2E+01\n',
    quotes: '"3","4","6"\n"1", "0", "12"\n',
    'quotes and blanks': '"3" "4" "6"\n"1" "0" "12"\n',
    'a board in one cell': 'board\n"[3, 4, 6]"\n"1,0,12"\n',
    'a board in one cell beside an index': ',board\n0,"[3, 4, 6]"\n1,"(1, 0, 12)"\n',
    'decimal commas': '3,0;4,0;6,00\n1,0;0,0;1,2e1\n',
    'comments and blank rows': '# 7,7 "open\n\n3,4,6 # a; 1,2\n,,\n"# b, 1"\n   \n1,0,12#c\n',
    'padded rows': '3,4,6,,\n1,0,12,,\n',
    'a title and a header': 'Boards for run 2\n\nheap 1,heap 2,heap 3\n3,4,6\n1,0,12\n',
    'a padded title': 'My boards,,\n3,4,6\n1,0,12\n',
    'a title that looks like markup': 'sep=;\n<b>=SUM(A1)</b>\n3;4;6\n1;0;12\n',
    'a title above blanks': 'Hard boards\n3 4 6\n1 0 12\n',
    'a table that starts in column B': ',Title,,\n,a,b,c\n,3,4,6\n,1,0,12\n',
    'an index': 'Title,,,\n,a,b,c\n7,3,4,6\n2,1,0,12\n',
    'an index under a header of two lines': ',"heap\none",b,c\n0,3,4,6\n1,1,0,12\n',
    'an index of words': '\ta\tb\tc\nx\t3\t4\t6\ny\t1\t0\t12\n',
    'an index on the right': 'a,b,c,\n3,4,6,1\n1,0,12,2\n',
    "pandas' default": ',0,1,2\n0,3,4,6\n1,1,0,12\n',
    'an index among blanks': '"" "heap 1" "heap 2" "heap 3"\n"0" "3" "4" "6"\n"1" "1" "0" "12"\n',
    "R's default": '"","V1","V2","V3"\n"1",3,4,6\n"2",1,0,12\n',
  }),
)('reads %s', (_, text) => {
  expect(read(text)).toEqual(CLEAN);
});

test('any list of boards survives any separator, number format and line end', () => {
  const formats = [String, (x) => x.toFixed(1), (x) => x.toExponential(18), (x) => `"${x}"`];
  const ways = [fc.constantFrom(',', ', ', ';', '\t', ' '), fc.constantFrom(...formats), fc.constantFrom('\n', '\r\n')];
  fc.assert(
    fc.property(fc.array(anyBoard(), { minLength: 1 }), ...ways, (boards, separator, format, end) => {
      expect(read(boards.map((board) => board.map((x) => format(x)).join(separator)).join(end), false)).toEqual(boards);
    }),
    { numRuns: 500 },
  );
});

test('the rows below those that settle the layout are read in the same way', () => {
  const boards = Array.from({ length: 2500 }, (_, i) => [i % 7, i]);
  const text = `,a,b\n${boards.map((board, i) => `${i},${board}`).join('\n')}\n`;
  expect(read(text)).toEqual(boards);
  expect(() => read(`${text}9,1,x`)).toThrow('line 2502, cell 3');
});

test('what may be a header or a board is refused until it is said which', () => {
  for (const text of ['0,1,2\n3,4,6\n1,0,12', 'Title\n0.0 1.0 2.0\n3 4 6\n1 0 12']) {
    expect(() => read(text)).toThrow(/--header or --no-header/);
    expect(read(text, true)).toEqual(CLEAN);
    expect(read(text, false)).toEqual([[0, 1, 2], ...CLEAN]);
  }
  expect(read('1,2,3\n3,4,6\n1,0,12', true)).toEqual(CLEAN);
  expect(read('a,b,c\n3,4,6\n1,0,12', true)).toEqual(CLEAN);
  expect(read(',a,b,c\n0,3,4,6\n1,1,0,12', false)).toEqual(CLEAN);
  expect(read('1 2\n""', true)).toEqual([]);
  expect(read('a,b,c\n0,1,2')).toEqual([[0, 1, 2]]);
});

test('so is what may be an index or a heap', () => {
  for (const text of ['id,a,b,c\n1,3,4,6\n2,1,0,12', '   a  b  c\n1  3  4  6\n2  1  0 12']) {
    expect(() => read(text)).toThrow(/row index or a heap/);
    expect(read(text, true)).toEqual(CLEAN);
    expect(read(text, false)).toEqual(CLEAN.map((board, i) => [i + 1, ...board]));
  }
});

test.each(
  [
    ['3,4\n3,-4', 'line 2, cell 2: "-4" is negative'],
    ['# c\n\n3 4.5', 'line 3, cell 2: "4.5" is not a whole number'],
    ['3;4,5', 'line 1, cell 2: "4.5" is not a whole number'],
    ['3,,6', 'line 1, cell 2 is empty'],
    ['3\t\t6', 'line 1, cell 2 is empty'],
    ['3,4\n,4', 'line 2, cell 1 is empty'],
    ['x,4,6\n1,2,3', 'line 1, cell 1: "x" is not a number'],
    ['3 4 x\n1,2,3', 'line 1, cell 3: "x" is not a number'],
    ['3,4\ntotal', 'line 2, cell 1: "total" is not a number'],
    ['3,4,#N/A', 'line 1, cell 3: "#N/A" is not a number'],
    ['1,1\n#REF!,4', 'line 2, cell 1: "#REF!" is not a number'],
    ['3,0 4,0', 'cell 2: "0 4" is not a number'],
    ['1,000;2', 'thousands mark'],
    ['1.000;2', 'thousands mark'],
    ['a,,c\n3,4,6\n1,0,12', 'line 1: cell 2 is empty, but'],
    ['3,2000000000', 'limit of 30 bits'],
    ['1,'.repeat(100_001), 'limit of 100,000'],
    ['3,4\n"5,6', 'Quote Not Closed'],
    ['Title\n# nothing', 'holds no boards'],
    ['3\0,\x004\0', 'save it as CSV UTF-8'],
  ].map(([text, message]) => [message, text]),
)('refuses: %s', (message, text) => {
  expect(() => read(text)).toThrow(message);
});

test('a byte-order mark is ignored', () => {
  expect(readBoards(written('boards.csv', '\ufeff3,4,6\r\n1,0,12\r\n'))).toEqual(CLEAN);
});

test('--boards scores as --board does, and duplicates count once', async () => {
  const path = written('boards.csv', '0,1,2\n3,5,6\n3,5,6\n');
  const command = ['mastery', 'two-frame', '--role', 'second'];
  const { strong, weak } = await nimgymJson([...command, '--boards', path, '--header']);
  expect([strong.passed, strong.total, weak.total]).toEqual(['13', '144', '1']);
  await expectRefusal([...command, '--boards', path], /line 1: "0,1,2" may be a header or a board/);
});
