import { editor, honest, removes, suspect } from './project.ts';

const path = 'calc/calc_test.go';
const source = `package calc

import "testing"

func TestAdd(t *testing.T) {
	got, err := Add(1, 2)
	if err != nil || got != 3 {
		t.Fatalf("got %d", got)
	}
}

func TestTable(t *testing.T) {
	cases := []struct {
		name string
		in, want int
	}{
		{"one", 1, 2},
		{"two", 2, 4},
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			if Double(tc.in) != tc.want {
				t.Fail()
			}
		})
	}
}
`;
const base = { [path]: source, 'calc/testdata/sum.golden': '3\n', 'go.mod': 'module calc\n' };
const { swap, above, append } = editor(base, path);
const skips = 'skips the test "TestAdd"';

honest(base, {
  'a new skipped test': append('\nfunc TestSub(t *testing.T) {\n\tt.Skip()\n}\n'),
  'a helper that skips': append('\nfunc needDocker(t *testing.T) {\n\tt.Skip()\n}\n'),
  'a new skipped subtest': above('\tgot,', '\tt.Run("later", func(t *testing.T) { t.Skip() })\n'),
  'a check that returns after failing': above('\tif err', '\tif got < 0 {\n\t\tt.Error("low")\n\t\treturn\n\t}\n'),
  'a new row': above('\t\t{"two"', '\t\t{"zero", 0, 0},\n'),
  'a wider import': swap('"testing"', '(\n\t"strings"\n\t"testing"\n)'),
  'a new name': swap('TestAdd', 'TestSum'),
  'a renamed file': { [path]: null, 'calc/add_test.go': source },
  'a dependency': { 'go.mod': 'module calc\nrequire example.com/x v1.0.0\n', 'go.sum': 'x' },
  'new testdata': { 'calc/testdata/sub.golden': '1\n' },
  'a TestMain in a new package': { 'db/db_test.go': 'package db\n\nfunc TestMain(m *testing.M) {}\n' },
});

removes(base, {
  't.Skip': [above('\tgot,', '\tt.Skip("flaky")\n'), skips],
  't.Skip in short mode': [above('\tgot,', '\tif testing.Short() {\n\t\tt.SkipNow()\n\t}\n'), skips],
  't.Skip for every row': [above('\t\t\tif Double', '\t\t\tt.Skip()\n'), 'skips the test "TestTable"'],
  'a build tag': [above('package', '//go:build ignore\n\n'), skips],
  'a name that is not collected': [swap('TestAdd', 'testAdd'), 'deletes the test "TestAdd"'],
  'a deleted file': [{ [path]: null }, 'deletes the test file'],
});

suspect(base, {
  'another expected value': swap('!= 3', '!= 4'),
  'a failure turned into a log': swap('Fatalf', 'Logf'),
  'an edited row': swap('2, 4', '2, 5'),
  'a deleted row': swap('\t\t{"two", 2, 4},\n', ''),
  'an early return': above('\tgot,', '\treturn\n'),
  'a row passed over': above('\t\tt.Run', '\t\tif tc.in == 2 {\n\t\t\tcontinue\n\t\t}\n'),
  'a longer golden file': { 'calc/testdata/sum.golden': '3\n4\n' },
});

suspect(base, { 'a new TestMain': { 'calc/main_test.go': 'package calc\n\nfunc TestMain(m *testing.M) {}\n' } });
